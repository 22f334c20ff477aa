import numpy as np
import pytest
from scipy import stats

from scoring.corpora.m2 import M2Sentence, parse_m2
from scoring.counts import Counts
from scoring.edits import Edit
from scoring.errors import InputError
from scoring.models.annotator import Annotator
from scoring.studies.errorbench.analysis import analyse
from scoring.studies.errorbench.answers import Answer, ListedError
from scoring.studies.errorbench.measures import against_each_annotator, choose_references, tally
from scoring.studies.errorbench.passages import Condition, Passage, make_passages
from scoring.studies.errorbench.report import Missing
from tests.errant_tools import errant_compare

pytestmark = pytest.mark.slow

FAULTY = M2Sentence("He go to home .", {0: (Edit(1, 2, "goes"),)})
FINE = M2Sentence("It is late .", {})
PASSAGE = Passage(1, (FAULTY, FAULTY, FAULTY, FINE))
UNREADABLE = Answer(None, None, None)


def test_windows_have_three_to_seven_errors_and_stay_in_their_essay():
    sentences = [*[FAULTY] * 10, *[FINE] * 2, *[FAULTY] * 3]
    assert [p.first_line for p in make_passages(sentences)] == [1, 5]
    assert [p.first_line for p in make_passages(sentences, essay_starts=[4, 12])] == [4, 8, 12]
    with pytest.raises(InputError, match="no window"):
        make_passages([FINE] * 8)
    with pytest.raises(InputError, match="line 99"):
        make_passages(sentences, essay_starts=[99])


def test_a_larger_sample_holds_the_smaller():
    small, large = ({p.first_line for p in make_passages([FAULTY] * 200, limit=n)} for n in (5, 9))
    assert small < large


def test_conditions_differ_in_the_cue_alone():
    blind = Condition.BLIND.prompt(PASSAGE).material.splitlines()
    added = [set(c.prompt(PASSAGE).material.splitlines()) ^ set(blind) for c in Condition]
    cues = ["errors", "exactly 3 errors", "exactly 5 errors", "exactly 1 error"]
    assert added == [set(), *({f"This passage has {cue}."} for cue in cues)]


def test_span_rules_grow_more_lenient_and_match_one_to_one():
    listed = [
        ListedError(1, "go", "goes"),
        ListedError(1, "go to", "went"),
        ListedError(2, "go", "went"),
        ListedError(3, "go to", "walks"),
        ListedError(4, "absent", "present"),
    ]
    found = tally([Answer(tuple(listed), 2, None)], [PASSAGE], Missing.AS_EMPTY, Annotator())
    assert {name: row[0].tolist() for name, row in found.items()} == {
        "count_f1_mean": [2, 0, 1],
        "count_f1_corpus": [2, 0, 1],
        "strict": [1, 4, 2],
        "detection": [2, 3, 1],
        "overlap": [3, 2, 0],
        "errant_sentence": [0, 0, 3],
        "errant_corpus": [0, 0, 3],
    }


def test_the_two_reference_rules_can_disagree():
    passages = [[[Counts(20, 0, 0)]], None, [[Counts(1, 0, 9), Counts(0, 1, 0)]]]
    assert choose_references(passages, cumulative=False)[1:] == [None, (1, 0, 9)]
    assert choose_references(passages, cumulative=True)[1:] == [None, (0, 1, 0)]


def test_errants_rule_gives_errant_compares_counts_on_two_annotators(corpora, tmp_path):
    # The rules seldom disagree, so the file begins with a sentence on which they do.
    many_edits = [f"A {i} {i + 1}|||X|||x|||-|||-|||0" for i in range(20)]
    long_block = "\n".join([f"S {'word ' * 20}", *many_edits])
    text = f"{long_block}\n\n{long_block}\nA -1 -1|||noop|||-|||-|||-|||1\n\n"
    text += corpora.text("conll14-reference").replace("|||Um|||", "|||UNK|||")
    gold = parse_m2(text)
    rng = np.random.default_rng(0)
    either = (sorted({*sentence.corrections(0), *sentence.corrections(1)}) for sentence in gold)
    proposed = [[edit for edit in edits if rng.random() < 0.5] for edits in either]
    proposed[:2] = gold[0].edits(), gold[1].edits()[:1]
    blocks = (
        f"S {sentence.source}"
        + "".join(f"\nA {e.start} {e.end}|||X|||{e.correction}|||-|||-|||0" for e in edits)
        for sentence, edits in zip(gold, proposed, strict=True)
    )
    (tmp_path / "hypotheses.m2").write_text("\n\n".join(blocks))
    (tmp_path / "gold.m2").write_text(text)
    expected, _ = errant_compare(tmp_path / "hypotheses.m2", tmp_path / "gold.m2")
    options = [list(map(against_each_annotator, proposed, gold))]
    assert choose_references(options, cumulative=True) == [expected]
    assert choose_references(options, cumulative=False) != [expected]


def test_missing_output_scores_zero_or_is_left_out():
    exact, short = Answer((), 3, None), Answer((), 1, None)
    answers = dict.fromkeys(Condition, (exact, exact, exact))
    answers[Condition.BLIND] = (exact, short, UNREADABLE)
    as_empty, left_out = analyse(answers, [PASSAGE] * 3, Annotator())["missing_output"].values()

    assert as_empty["scores"]["Blind"]["count_f1_mean"] == pytest.approx(1.5 / 3)
    assert as_empty["scores"]["Blind"]["count_f1_corpus"] == pytest.approx(8 / 13)
    assert as_empty["scores"]["Blind"]["errant_corpus"] == 0
    assert left_out["scores"]["Blind"]["count_f1_mean"] == pytest.approx(1.5 / 2)
    assert np.isnan(left_out["scores"]["Blind"]["errant_corpus"])
    inflation = as_empty["inflation"][0], left_out["inflation"][0]
    assert [(x["passages"], x["inflation"]) for x in inflation] == [(3, 0.5), (2, 0.25)]

    draws = {"n_resamples": 1000, "method": "percentile", "rng": np.random.default_rng(42)}
    expected = stats.bootstrap(([0, 0.5, 1],), np.mean, **draws).confidence_interval
    assert inflation[0]["interval"] == pytest.approx(expected)
    test = next(t for t in as_empty["tests"] if t["measure"] == "count_f1_mean")
    assert test["p"] == pytest.approx(stats.ttest_rel([1, 1, 1], [1, 0.5, 0]).pvalue)
    adjusted = stats.false_discovery_control([t["p"] for t in as_empty["tests"]])
    assert np.allclose([t["adjusted_p"] for t in as_empty["tests"]], adjusted)
