"""How numbers, times and states are put into words, the same on the page and in exports."""

import unicodedata
from datetime import datetime

from leaderboard.service import Row
from scoring.metrics.base import MetricInfo

DISCLOSURES: dict[bool | None, str] = {False: "no", True: "yes", None: "not stated"}
# Unicode doesn't count a stroke or a missing dot as an accent, but readers do.
_PLAIN_LETTERS = str.maketrans("łøđħı", "lodhi")


def number(value: float | None, decimals: int) -> str:
    return "–" if value is None else f"{value:z.{decimals}f}"


def score(value: float | None, metric: MetricInfo) -> str:
    return "–" if value is None else metric.format(value)


def fine_score(value: float | None, metric: MetricInfo) -> str:
    """With one more decimal, since differences are small. A count stays whole."""
    decimals = len(metric.format(0).partition(".")[2])
    return number(value and value * metric.scale, decimals and decimals + 1)


def utc(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"


def disclosure(answer: bool | None) -> str:
    return DISCLOSURES[answer]


def standing(row: Row) -> str:
    """A flag is no finding of guilt, so a flagged entry is said to be under review."""
    if row.kind != "submission":
        return "adversarial baseline" if row.kind == "attack" else "baseline"
    return "under review" if row.status == "flagged" else row.status


def without_accents(text: str) -> str:
    """Without case too. For searching and sorting."""
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN_LETTERS)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
