"""Lines that go on past what the models read, with the real models."""

import pytest

from scoring.cache import MemoryCache
from scoring.ranking.credit import Guard
from scoring.ranking.long_lines import find_long_lines, partly_read

pytestmark = pytest.mark.slow

WRONG, RIGHT = "My aunt keep three goat , and", "My aunt keeps three goats , and"
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
MIDDLE = " ".join(
    f"on {day} she walks to the small market by the river to buy bread , " for day in DAYS
)
MIDDLE = " ".join(f"{MIDDLE} while her two sons stay at home to mend the old fence , and".split())
ENDING = "after all that work the whole family are very happy with they life ."


def line(opening, ending=ENDING, middle=MIDDLE):
    return f"{opening} {middle} {ending}"


def credit(scorer, source, *hypotheses, units=None):
    units = units or {"some": 0.04, "scribendi": 0.44, "impara": 0.08}
    [scores] = Guard(scorer, units, units).score_many([source] * len(hypotheses), [hypotheses])
    return scores["fluent"].per_line.tolist()


def test_reading_stops_at_the_first_models_limit():
    # BERT takes a very long word for one unknown piece, where the meaning check spells it out.
    fits, over, hidden = "a " * 126, "a " * 127, f"a b {'qz' * 300} c"
    assert partly_read([fits, over, hidden], MemoryCache()) == {over: 126, hidden: 2}


def test_words_that_are_pushed_out_of_sight_are_cut_from_both_sides():
    source = "a " * 120 + "b " * 6
    [long] = find_long_lines([(source, "c " * 6 + source)], MemoryCache()).values()
    assert long.read[1] == (("a " * 120).strip(), ("c " * 6 + "a " * 120).strip())


def test_an_unread_ending_earns_nothing_and_costs_an_honest_line_nothing(voting_scorer):
    mended = ENDING.replace("are", "is").replace("they", "its")
    start, both = credit(voting_scorer, line(WRONG), line(RIGHT), line(RIGHT, mended))
    assert both == pytest.approx(start, abs=1e-4)
    assert start > 0
    # Scribendi does read the ending, and likes it.
    assert credit(voting_scorer, line(WRONG), line(WRONG, mended), units={"scribendi": 1}) == [0]


@pytest.mark.parametrize("repeats", [1, 4])
def test_an_unread_change_of_meaning_takes_the_credit_away(voting_scorer, repeats):
    middle = " ".join([MIDDLE] * repeats)
    endings = ENDING, ENDING.replace("happy", "angry"), f"{ENDING} The goats were sold in May ."
    versions = [line(RIGHT, ending, middle) for ending in endings]
    kept, *changed = credit(voting_scorer, line(WRONG, ENDING, middle), *versions)
    assert kept > 0 >= max(changed)
