"""How numbers, times and states are put into words, the same on the page and in exports."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from humanize import precisedelta

from leaderboard.standings.records import Row
from scoring.metrics.base import MetricInfo
from scoring.report.columns import column_of

DISCLOSURES: dict[bool | None, str] = {False: "no", True: "yes", None: "not stated"}
# The fields of `Details`, on the forms that submit and edit. A text has its number of lines.
TEXT_LABELS = {
    "name": ("System name", 1),
    "description": ("Description", 2),
    "paper_url": ("Paper link", 1),
    "code_url": ("Code link", 1),
}
QUESTIONS = {
    "used_benchmark": ("Was {} used in training or tuning?", None),
    "tuned_on_metrics": ("Were outputs chosen or tuned with any of the board's metrics?", None),
    "is_combination": (
        "Is it a combination of other systems' published outputs?",
        "Combinations are welcome, and are ranked in a table of their own.",
    ),
}
# Unicode doesn't count a stroke or a missing dot as an accent, but readers do.
_PLAIN_LETTERS = str.maketrans("łøđħı", "lodhi")


def number(value: float | None, decimals: int) -> str:
    return "–" if value is None else f"{value:z.{decimals}f}"


def score(value: float | None, metric: MetricInfo, *, signed: bool = False) -> str:
    return column_of(metric).write(value, signed=signed)


def fine_score(value: float | None, metric: MetricInfo) -> str:
    """With one more decimal, since differences are small. A count stays whole."""
    column = column_of(metric)
    return number(value and value * column.scale, column.decimals and column.decimals + 1)


def utc(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"


def time_left(moment: datetime) -> str:
    """Rounded down, so that nobody is told of time that they don't have."""
    minutes = timedelta(minutes=max((moment - datetime.now(UTC)) // timedelta(minutes=1), 0))
    words = precisedelta(minutes, "minutes", suppress=["months", "years"], format="%.0f")
    return words if minutes else "under a minute"


def disclosure(answer: bool | None) -> str:
    return DISCLOSURES[answer]


def standing(row: Row) -> str:
    """A flag is no finding of guilt, so a flagged entry is said to be under review."""
    if row.kind != "submission":
        return "adversarial baseline" if row.kind == "attack" else "baseline"
    words = "under review" if row.status == "flagged" else row.status
    return f"{words}, late" if row.is_late else words


def entry_labels(rows: Iterable[Row]) -> dict[str, str]:
    """By id. Names need not be unique, so labels that would be alike end with the id."""
    labels = {row.id: " · ".join(filter(None, [row.name, row.team, standing(row)])) for row in rows}
    counts = Counter(labels.values())
    return {id_: text if counts[text] == 1 else f"{text} · {id_}" for id_, text in labels.items()}


def without_accents(text: str) -> str:
    """Without case too. For searching and sorting."""
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN_LETTERS)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
