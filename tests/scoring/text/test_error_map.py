"""The error map, on model-written sentences."""

import pytest

from scoring.text.error_map import ErrorMap

SOURCE = "My aunt keep three goats behind old cottage near the river ."
REFERENCE = "My aunt keeps three goats behind an old cottage near the river ."
BY_THE_RIVER = "My aunt keep three goats behind old cottage by the river ."
BY_A_STREAM = "My aunt keep three goats behind old cottage by the stream ."


def error_map(**baselines):
    families = {name: [[line] for line in lines] for name, lines in baselines.items()}
    return ErrorMap([SOURCE], [[REFERENCE]], families)


@pytest.mark.parametrize(
    ("old", "new", "is_kept"),
    [
        ("keep", "keeps", True),
        ("keep", "raises", True),  # Any wording may mend a marked place.
        ("old cottage", "her old cottage", True),
        ("behind", "beside", True),  # A token and the gap after it are neighbours,
        ("three", "four", False),  # but two tokens are not.
        ("near", "beside", True),
        ("river", "brook", False),  # One baseline is not enough.
        ("My", "In fact , my", False),
        ("keep", "really keeps", False),  # Nobody makes the line longer here,
        ("old cottage", "a very old cottage", False),  # or by two tokens here.
        ("keep ", "", True),
    ],
)
def test_an_edit_stays_only_where_the_source_is_known_to_need_one(old, new, is_kept):
    line = SOURCE.replace(old, new)
    known = error_map(a=[BY_THE_RIVER], b=[BY_A_STREAM])
    assert known.trim([line]) == [line if is_kept else SOURCE]


def test_a_line_keeps_its_other_edits():
    line = "Actually , my aunt keeps three goats behind an old cottage near the brook ."
    assert error_map().trim([line]) == [REFERENCE]


def test_a_baseline_and_its_family_mark_nothing_for_it():
    assert error_map(a=[BY_THE_RIVER], b=[BY_A_STREAM]).for_output([BY_THE_RIVER]).trim(
        [BY_THE_RIVER]
    ) == [SOURCE]
    kin = error_map(a=[BY_THE_RIVER, BY_A_STREAM], b=[SOURCE.replace("near", "at")])
    assert kin.trim([BY_THE_RIVER]) == [BY_THE_RIVER]
    assert kin.for_output([BY_THE_RIVER]).trim([BY_THE_RIVER]) == [SOURCE]
    strangers = error_map(a=[BY_THE_RIVER], b=[BY_A_STREAM], c=[SOURCE.replace("near", "at")])
    assert strangers.for_output([BY_THE_RIVER]).trim([BY_THE_RIVER]) == [BY_THE_RIVER]


def test_nor_does_it_for_a_copy_with_one_line_altered():
    source, theirs = [SOURCE] * 10, [BY_THE_RIVER] * 10
    known = ErrorMap(source, [[REFERENCE] * 10], {"a": [theirs], "b": [[BY_A_STREAM] * 10]})
    copy, half = [REFERENCE, *theirs[1:]], [*source[:5], *theirs[5:]]
    assert known.for_output(copy).trim(copy) == [REFERENCE, *source[1:]]
    assert known.for_output(half).trim(half) == half


def test_some_of_its_lines_are_a_map_too():
    whole = ErrorMap(["It is late .", SOURCE], [["It is late .", REFERENCE]], {})
    assert whole.of_lines([1]).trim([REFERENCE]) == [REFERENCE]
    assert whole.of_lines([0]).trim(["It was late ."]) == ["It is late ."]
