"""Screening: pure functions from an entry's lines and scores to findings."""

from leaderboard.screening.evidence import LineHashes, Output, line_hashes
from leaderboard.screening.findings import Screener, screen, screen_bundled
from leaderboard.screening.rule import Finding, verdict
from leaderboard.screening.rules import RULES

__all__ = [
    "RULES",
    "Finding",
    "LineHashes",
    "Output",
    "Screener",
    "line_hashes",
    "screen",
    "screen_bundled",
    "verdict",
]
