import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring import Scorer, parse_m2
from scoring.cache import MemoryCache
from scoring.edits import Edit, find_edits
from scoring.metrics.m2 import max_match

# Precision, recall and F0.5 from the official scorer, on CoNLL-2014's two annotators.
OFFICIAL = {
    "CTC-Copy": (0.7264, 0.4704, 0.6551),
    "Chat-LLaMa-2-13B-FT": (0.7707, 0.4525, 0.6757),
    "Chat-LLaMa-2-7B-FT": (0.7517, 0.4652, 0.6693),
    "ENS-ENS": (0.8393, 0.4749, 0.7276),
    "ENS-GRECO": (0.8159, 0.4927, 0.7213),
    "ENS-Voting": (0.8370, 0.4568, 0.7176),
    "EditScorer": (0.7854, 0.3941, 0.6553),
    "GECToR-2024": (0.7495, 0.4468, 0.6601),
    "T5-11B": (0.7091, 0.5654, 0.6748),
    "UL2-20B": (0.7065, 0.5458, 0.6672),
}
TAIL = "|||REQUIRED|||-NONE-|||"


@pytest.mark.slow
def test_equals_the_official_scorer(corpora):
    gold = parse_m2(corpora.text("conll14-reference"))
    outputs = [corpora.lines(f"conll14-{name}") for name in OFFICIAL]
    afresh = Scorer(["m2"], cache=MemoryCache())
    scored = afresh.score_many([x.source for x in gold], outputs, gold=gold)
    for name, scores in zip(OFFICIAL, scored, strict=True):
        m2 = scores["m2"]
        ours = m2.details["precision"], m2.details["recall"], m2.score
        assert ours == pytest.approx(OFFICIAL[name], abs=5.1e-5), name


@pytest.mark.parametrize(
    ("hypothesis", "gold", "counts"),
    [
        pytest.param("a b c d e f", [(1, 2, "x")], (0, 0, 1), id="unchanged"),
        pytest.param("", [(1, 2, "")], (1, 2, 0), id="empty"),
        pytest.param("a x c d e f", [(0, 3, "a x c")], (1, 0, 0), id="two unchanged words"),
        pytest.param("a x c d e f", [(0, 4, "a x c d")], (0, 1, 1), id="three unchanged words"),
        pytest.param("x b c y e f", [], (0, 1, 0), id="near wrong edits merge"),
        pytest.param("x b c d y f", [], (0, 2, 0), id="far wrong edits do not"),
        pytest.param("a x c d e f", [(1, 1, "x"), (1, 2, "")], (2, 0, 0), id="split in two"),
        pytest.param("x a b c d e f", [(0, 0, "x")], (1, 0, 0), id="inserted first"),
        pytest.param("a x x b c d e f", [(1, 1, "x")], (1, 1, 0), id="inserted twice"),
        pytest.param("a x y b c d e f", [(1, 1, "x"), (1, 1, "y")], (2, 0, 0), id="two insertions"),
        pytest.param("a y c d e f", [(1, 2, "x", "", ("y",))], (1, 0, 0), id="alternative"),
        pytest.param("a x c d e f", [(1, 2, "x"), (1, 2, "x")], (1, 0, 1), id="one hit an edit"),
        pytest.param(
            "a b c x e f", [(0, 1, "a"), (3, 4, "x")], (1, 0, 1), id="no change is no hit"
        ),
    ],
)
def test_reads_the_line_in_the_way_that_matches_most(hypothesis, gold, counts):
    assert max_match("a b c d e f", hypothesis, [Edit(*edit) for edit in gold]) == counts


lines = st.lists(st.sampled_from("abcd"), max_size=8).map(" ".join)


@settings(derandomize=True, database=None)
@given(lines, lines)
def test_the_reference_itself_gets_every_edit(source, reference):
    gold = find_edits(source, reference)
    assert max_match(source, reference, gold) == (len(gold), 0, 0)


def test_a_line_that_loops_ends_and_keeps_its_right_edit():
    words = [f"w{i}" for i in range(40)]
    looping = ["right", *words[1:20], *words[17:20] * 150]
    counts = max_match(" ".join(words), " ".join(looping), [Edit(0, 1, "right")])
    assert (counts.tp, counts.fn) == (1, 0)


def test_takes_the_annotator_who_does_most_for_the_running_score():
    gold = parse_m2(
        f"S a b\nA 0 1|||X|||x||y{TAIL}0\nA 1 2|||X|||z{TAIL}1\n\n"
        f"S c d\nA 0 1|||X|||x{TAIL}0\nA -1 -1|||noop|||-NONE-{TAIL}1\n\n"
        f"S e f\nA 0 1|||X|||-NONE-{TAIL}0\n"
    )
    m2 = Scorer(["m2"]).score(["a b", "c d", "e f"], ["y b", "c d", "e f"], gold=gold)["m2"]
    assert m2.details == {"precision": 1, "recall": 0.5, "tp": 1, "fp": 0, "fn": 1}
    assert m2.per_line.tolist() == [1, 1, 0]
