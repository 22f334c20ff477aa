from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.edits import Edit, apply_edits, find_edits

lines = st.lists(st.sampled_from(["a", "the", "cat", ",", "sat"]), max_size=8).map(" ".join)


def test_finds_one_edit_for_each_run_of_changes():
    assert find_edits("He have two cat now", "He has two black cats now .") == (
        Edit(1, 2, "has"),
        Edit(3, 4, "black cats"),
        Edit(5, 5, "."),
    )


@settings(derandomize=True, database=None)
@given(lines, lines)
def test_applying_the_edits_gives_the_hypothesis(source, hypothesis):
    assert apply_edits(source, find_edits(source, hypothesis)) == hypothesis
