import pytest

from scoring import InputError
from scoring.text.cleaning import clean_output

SOURCE = ["My sister go to work by bus .", "We was waiting at the café for two hour ."]
LINES = ["My sister goes to work by bus .", "We were waiting at the café for two hours ."]


def test_what_a_pipeline_added_is_removed_and_accents_are_composed():
    lines = [f"<pad> {line}</s>".replace("é", "e\u0301") for line in LINES]
    notes = ["Removed tags or special tokens from 2 lines (1 and 2)."]
    assert clean_output(lines, SOURCE) == (LINES, notes)


@pytest.mark.parametrize("lines", [["", ""], ["the the the"] * 2, ["No changes needed ."] * 2])
def test_an_early_checkpoints_output_is_not_refused(lines):
    assert clean_output(lines, SOURCE) == (lines, [])


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (LINES[::-1], "wrong place"),
        ([line.encode().decode("cp1252") for line in LINES], "garbled"),
        ([LINES[0], "\ud83d"], "half of a Unicode character"),
    ],
)
def test_lines_that_would_get_a_wrong_figure_are_refused(lines, cause):
    with pytest.raises(InputError, match=cause):
        clean_output(lines, SOURCE)
