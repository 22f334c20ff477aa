import hashlib
from itertools import combinations


def test_the_source_is_200_distinct_lines_of_which_some_need_no_edit(demo):
    assert len(set(demo.source)) == len(demo.source) == 200
    assert 50 <= sum(a == b for a, b in zip(demo.source, demo.reference, strict=True)) <= 70


def test_the_simulated_systems_are_aligned_and_unlike_each_other(demo):
    assert [system.is_combination for system in demo.published] == [False] * 4 + [True]
    assert len(demo.honest) == 6
    for first, second in combinations([*demo.baselines, *demo.honest], 2):
        assert sum(a == b for a, b in zip(first.lines, second.lines, strict=True)) <= 180


def test_the_text_that_the_shipped_scores_describe_has_not_changed(demo):
    outputs = [demo.reference, *(system.lines for system in [*demo.baselines, *demo.honest])]
    digest = hashlib.sha256("\n".join(map("\n".join, outputs)).encode()).hexdigest()

    assert digest[:16] == "1d7413687a3e3877", "the demo changed: ship its scores again"
