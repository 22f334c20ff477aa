"""Screening: pure functions from an entry's lines and scores to findings."""

from leaderboard.screening.evidence import EarlierEntry, LineHashes, Output, line_hashes
from leaderboard.screening.findings import Screener, screen, screen_bundled
from leaderboard.screening.rule import Finding, finds_a_combination, verdict
from leaderboard.screening.rules import RULES

__all__ = [
    "RULES",
    "EarlierEntry",
    "Finding",
    "LineHashes",
    "Output",
    "Screener",
    "finds_a_combination",
    "line_hashes",
    "screen",
    "screen_bundled",
    "verdict",
]
