"""How numbers, times and states are put into words, the same on the page and in exports."""

from datetime import datetime

from leaderboard.service import Row

DISCLOSURES: dict[bool | None, str] = {False: "no", True: "yes", None: "not stated"}

_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


def number(value: float | None, decimals: int) -> str:
    return "–" if value is None else f"{value:z.{decimals}f}"


def ordinal(place: int) -> str:
    suffix = {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place}{'th' if place % 100 in (11, 12, 13) else suffix}"


def duration(seconds: float) -> str:
    for unit, length in _UNITS:
        if (count := int(seconds // length)) >= 1:
            return f"{count} {unit}{'s' if count > 1 else ''}"
    return "less than a minute"


def utc(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"


def disclosure(answer: bool | None) -> str:
    return DISCLOSURES[answer]


def standing(row: Row) -> str:
    """A flag is no finding of guilt, so a flagged entry is said to be under review."""
    if row.kind != "submission":
        return "adversarial baseline" if row.kind == "attack" else "baseline"
    return "under review" if row.status == "flagged" else row.status
