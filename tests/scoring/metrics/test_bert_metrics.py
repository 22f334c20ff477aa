"""The expected figures are those of gec-metrics 0.1.1, on the same lines and model."""

import pytest

from scoring import Scorer, parse_m2

pytestmark = pytest.mark.slow
SOURCE = [
    "She have two cat at home now .",
    "It rain a lot in the spring .",
    "We are agree with you .",
]
OUTPUT = [
    "She has two cat at home now .",
    "It rains a lot in spring .",
    "We are agreeing with you .",
]
REFERENCES = [
    ["She has two cats at home now .", "It rains a lot in the spring .", "We agree with you ."],
    ["She now has two cats at home .", "It rains a lot in spring .", "We agree with you !"],
]


@pytest.fixture(scope="module")
def scorer():
    return Scorer(["bertscore", "pt-errant"])


def test_gives_the_figures_of_gec_metrics(scorer):
    scores = scorer.score(SOURCE, OUTPUT, references=REFERENCES)
    assert scores["bertscore"].per_line == pytest.approx([0.881544, 1, 0.853452], abs=1e-4)
    weighted = [scores["pt-errant"].details[outcome] for outcome in ("tp", "fp", "fn")]
    assert weighted == pytest.approx([0.266271, 0.069147, 0.374421], abs=1e-4)
    assert scores["pt-errant"].score == pytest.approx(0.6716, abs=1e-4)


def test_gold_edits_are_weighed_as_they_stand(scorer):
    gold = parse_m2(f"S {SOURCE[0]}\nA 1 4|||R:OTHER|||has two cats|||REQUIRED|||-NONE-|||0")
    scores = scorer.score(SOURCE[:1], REFERENCES[0][:1], gold=gold)
    assert (scores["pt-errant"].score, scores["bertscore"].score) == (0, pytest.approx(1, abs=1e-5))


def test_an_empty_line_scores_below_an_unrelated_one(scorer):
    lines = ["", "Trains leave every hour .", SOURCE[2]]
    empty, unrelated, _ = scorer.score(SOURCE, lines, references=REFERENCES)["bertscore"].per_line
    assert empty == pytest.approx(-0.5437, abs=1e-4)
    assert empty < unrelated < 0.5
