"""Screening: pure functions from an entry's lines and scores to findings."""

from leaderboard.screening.evidence import LineHashes, Output, line_hashes
from leaderboard.screening.findings import Field, screen, screen_bundled
from leaderboard.screening.rule import Finding, verdict
from leaderboard.screening.rules import RULES

__all__ = [
    "RULES",
    "Field",
    "Finding",
    "LineHashes",
    "Output",
    "line_hashes",
    "screen",
    "screen_bundled",
    "verdict",
]
