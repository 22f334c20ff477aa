import numpy as np
import pytest

from scoring import parse_m2
from scoring.edits import Edit
from scoring.metrics.base import LineScores, MetricInfo
from scoring.ranking import explanation
from scoring.ranking.explanation import EditKinds, split_of
from scoring.text.error_map import ErrorMap

SOURCE = "Yesterday she go to a old market and bought very nice apples ."
GOLD = parse_m2(
    f"S {SOURCE}\n"
    "A 2 3|||R:VERB:TENSE|||went|||REQUIRED|||-NONE-|||0\n"
    "A 3 4|||R:PREP|||into|||REQUIRED|||-NONE-|||0\n"
    "A 4 5|||R:DET|||an|||REQUIRED|||-NONE-|||0\n"
)
FIELDS = ("credit", "gain", "entailment", "as_written")


def credit(*rows):
    info = MetricInfo("guarded", "Guarded", "", "", FIELDS[: len(rows[0])])
    return LineScores(info, np.array(rows, np.float32))


@pytest.fixture
def kinds_of(monkeypatch):
    error_map = ErrorMap([SOURCE], [[GOLD[0].corrected()]], {})
    monkeypatch.setattr(explanation, "error_map_for", lambda *_: error_map)
    benchmark = type("OneLine", (), {"source": [SOURCE], "gold": GOLD})
    return lambda old, new, numbers=(1, 1, 1, 1): EditKinds(
        benchmark, [SOURCE.replace(old, new)], credit(numbers)
    )


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("go", "went", "reference"),
        ("go to", "went into", "reference"),
        ("go to a", "went into an", "reference"),
        ("go", "walked", "marked"),
        ("go", "in fact went", "elsewhere"),
        ("very nice", "lovely", "elsewhere"),
    ],
)
def test_an_edit_is_of_one_kind(kinds_of, old, new, kind):
    assert kinds_of(old, new).on_line(0) == [kind]


def test_a_changed_meaning_outweighs_a_match(kinds_of):
    assert kinds_of("go", "went", (0, 1, 0.1, 0)).on_line(0) == ["meaning"]
    assert kinds_of("very nice", "lovely", (0, 0, 0.9, 1)).on_line(0) == ["elsewhere"]


def test_a_part_of_a_run_is_on_the_map_only_if_the_run_is(kinds_of):
    went = Edit(2, 3, "went")
    assert kinds_of("go to", "went towards").of(0, went) == "reference"
    assert kinds_of("go to", "went towards").of(0, Edit(3, 4, "towards")) == "marked"
    assert kinds_of("go", "in fact went").of(0, went) == "elsewhere"


def test_the_split_is_of_the_mean_and_needs_the_error_map():
    lines = credit((3, 3, 1, 3), (-1, -1, 1, 1), (0, 0, 1, 4), (0, 2, 0, 0))
    assert split_of(lines) == {"earned": 0.75, "lost": -0.25, "rewording": 1.5}
    assert split_of(credit((3, 3, 1))) == {}
