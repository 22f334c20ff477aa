import hashlib
from itertools import combinations

from scoring.corpora.demo.markup import parse_markup
from scoring.edits import Edit


def test_markup_gives_the_source_the_gold_edits_and_the_alternatives():
    (sentence,) = parse_markup("# note\nHe {go>goes:VERB:SVA|went|!going} [to>!at] {>the:DET} zoo")

    assert sentence.source == "He go to zoo"
    assert sentence.as_m2().corrected() == "He goes to the zoo"
    assert [edit.error_type for edit in sentence.as_m2().edits()] == ["R:VERB:SVA", "M:DET"]
    assert sentence.sites[0].valid == (Edit(1, 2, "went"),)
    assert [site.wrong for site in sentence.sites] == [
        (Edit(1, 2, "going"),),
        (Edit(2, 3, "at"),),
        (),
    ]


def test_the_source_is_200_distinct_lines_of_which_some_need_no_edit(demo):
    assert len(set(demo.source)) == len(demo.source) == 200
    assert not set("{}[]<>|") & set("".join(demo.source + demo.reference))
    assert 50 <= sum(a == b for a, b in zip(demo.source, demo.reference, strict=True)) <= 70


def test_the_simulated_systems_are_aligned_and_unlike_each_other(demo):
    assert [system.is_ensemble for system in demo.published] == [False] * 4 + [True]
    assert len(demo.honest) == 6
    for first, second in combinations([*demo.baselines, *demo.honest], 2):
        assert sum(a == b for a, b in zip(first.lines, second.lines, strict=True)) <= 180


def test_the_text_that_the_shipped_scores_describe_has_not_changed(demo):
    outputs = [demo.reference, *(system.lines for system in [*demo.baselines, *demo.honest])]
    digest = hashlib.sha256("\n".join(map("\n".join, outputs)).encode()).hexdigest()

    assert digest[:16] == "1d7413687a3e3877", "the demo changed: ship its scores again"
