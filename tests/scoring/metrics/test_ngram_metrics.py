import tracemalloc

import numpy as np
import pytest

from scoring import Scorer, parse_m2
from scoring.ranking.bootstrap import paired_test

SOURCE = ["She have two cat at home now .", "It rain a lot in the spring .", "Yes ."]
REFERENCES = [
    ["She has two cats at home now .", "It rains a lot in the spring .", "Yes ."],
    ["She now has two cats at home .", "It rains a lot in spring .", "Yes !"],
]
OUTPUT = ["She has two cat at home now .", "It rains a lot in spring .", ""]


@pytest.fixture(scope="module")
def scorer():
    return Scorer(["gleu", "green"])


# GLEU from JFLEG's script, and GREEN from gec-metrics.
@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "gleu", "green"),
    [
        ("test-src", 0.4054, 0.687061),
        ("gpt-4.1-neutral", 0.6534, 0.894240),
        ("gpt-4.1-fluency", 0.6037, 0.858720),
    ],
)
def test_gives_the_figures_of_the_usual_tools_on_jfleg(scorer, corpora, name, gleu, green):
    source, output = corpora.lines("jfleg-test-src"), corpora.lines(f"jfleg-{name}")
    references = [corpora.lines(f"jfleg-test-ref{i}") for i in range(4)]
    scores = scorer.score(source, output, references=references)
    assert scores["gleu"].score == pytest.approx(gleu, abs=0.001)
    assert scores["green"].score == pytest.approx(green, abs=1e-6)


def test_green_reports_its_parts(scorer):
    green = scorer.score(["a b"], ["a c"], references=[["a d"]])["green"]
    # Right: keeping "a", deleting "b" and "a b". Wrong: "c", "a c". Missed: "d", "a d".
    rate = pytest.approx((2 / 3 * 1 / 2) ** 0.25)
    assert green.details == {"precision": rate, "recall": rate, "tp": 3, "fp": 2, "fn": 2}


def test_gold_edits_serve_as_references(scorer):
    gold = parse_m2(
        "S It rain a lot .\nA 1 2|||X|||rains|||REQUIRED|||-NONE-|||0\n"
        "A 1 2|||X|||rained|||REQUIRED|||-NONE-|||1\n"
    )
    given = [gold[0].source], ["It rained a lot ."]
    from_gold = scorer.score(*given, gold=gold)
    from_text = scorer.score(*given, references=[["It rains a lot ."], ["It rained a lot ."]])
    assert from_gold["green"].score == 1
    assert 0 < from_gold["gleu"].score == from_text["gleu"].score < 1


@pytest.mark.parametrize("metric", ["gleu", "green"])
def test_a_resample_is_the_score_of_the_lines_drawn(scorer, metric):
    one = [REFERENCES[0]]
    first, second = (scorer.score(SOURCE, x, references=one)[metric] for x in (OUTPUT, SOURCE))
    both = np.stack([first.numbers, second.numbers], axis=1)
    draws = first.metric.aggregation.add_up(both, np.array([[1.0, 1, 1], [2, 1, 0]]))
    expected = [
        [x.subset(lines).score for x in (first, second)] for lines in ([0, 1, 2], [0, 0, 1])
    ]
    np.testing.assert_allclose(draws, expected)


@pytest.mark.parametrize("metric", ["gleu", "green"])
def test_a_better_output_wins_by_line_and_in_a_paired_test(scorer, metric):
    scored = [scorer.score(SOURCE, x, references=REFERENCES) for x in (REFERENCES[0], SOURCE)]
    better, worse = (x[metric] for x in scored)
    assert (better.per_line > worse.per_line).tolist() == [True, True, False]
    difference = paired_test([better], [worse])
    assert difference.low < difference.delta == better.score - worse.score < difference.high


@pytest.mark.slow
def test_gleu_never_holds_all_its_draws(scorer):
    gleu = scorer.score(SOURCE, OUTPUT, references=REFERENCES)["gleu"]
    many = gleu.subset([0, 1, 2] * 500)
    tracemalloc.start()
    score = many.score
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert 0 < score < 1
    assert peak < 1500 * 500 * 8  # The counts of one draw of one line take 40 bytes.


def test_an_empty_output_scores_zero_on_gleu(scorer):
    assert scorer.score(SOURCE, [""] * 3, references=REFERENCES)["gleu"].score == 0
