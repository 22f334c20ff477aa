"""An entry's lines as a file to download."""

from leaderboard.service.records import Excerpt
from scoring.spreadsheet import csv_text


def lines_csv(excerpt: Excerpt) -> str:
    """A row for each line. Text that the caller may not see is blank."""
    metrics = list(dict.fromkeys(metric for line in excerpt.lines for metric in line.scores[0]))
    rows = (
        [line.number, line.source, line.hypotheses[0], *map(line.scores[0].get, metrics)]
        for line in excerpt.lines
    )
    return csv_text(["line", "source", "hypothesis", *metrics], rows, for_excel=True)
