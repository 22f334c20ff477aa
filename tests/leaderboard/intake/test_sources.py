import json

import pytest

from leaderboard.intake import read_hypotheses, read_source
from scoring.errors import InputError
from tests.leaderboard.intake.samples import NUMBERED, PAIRS, SOURCE, as_csv, as_text, as_xlsx

SAVED = {
    "m2": as_text(
        f"S {s}\r\nA 0 1|||R|||It|||REQUIRED|||-NONE-|||{n % 2}\r\n" for n, s, _ in NUMBERED
    ),
    "json lines": as_text(json.dumps({"id": n, "src": s, "tgt": h}) for n, s, h in NUMBERED),
    "json lines of a data set": as_text(
        json.dumps({"sentence": s, "corrections": [h, h]}) for s, h in PAIRS
    ),
    "json lines of strings": as_text(map(json.dumps, SOURCE)),
    "json": json.dumps(SOURCE).encode(),
    "tsv": as_text(["target\tsource", *(f"{h}\t{s}" for s, h in PAIRS)]),
    "tsv with ids and no header": as_text(f"essay{n // 3}.{n}\t{s}" for n, s, _ in NUMBERED),
    "tsv with levels and no header": as_text(f"{s}\t{'AB'[n % 2]}" for n, s, _ in NUMBERED),
    "csv": as_csv([("id", "input", "output"), *NUMBERED]),
    "csv of one column": as_csv([["text"], *([line] for line in SOURCE)]),
    "xlsx": as_xlsx(Test=[("source", "reference"), *PAIRS]),
}


@pytest.mark.parametrize("way", SAVED)
def test_source_reads_like_the_plain_file(way):
    assert read_source(SAVED[way]) == SOURCE


@pytest.mark.parametrize("first", ["Answer", '["sic"] he wrote', '"Hello, you."', "Input , output"])
def test_plain_source_that_opens_like_another_format_is_text(first):
    lines = (first, SOURCE[0], *SOURCE[2:])
    assert read_source(as_text(lines)) == lines


def test_source_is_not_guessed_among_unnamed_columns():
    with pytest.raises(InputError, match=r"test\.tsv: .* 'column 1' and 'column 2'"):
        read_source(as_text(map("\t".join, PAIRS)), filename="test.tsv")


def test_a_reference_may_leave_most_lines_empty():
    lines = tuple(line * (at in (3, 4)) for at, line in enumerate(SOURCE))
    result = read_hypotheses(as_text(lines), SOURCE, is_reference=True)
    assert (result.lines, result.notes) == (lines, ())
