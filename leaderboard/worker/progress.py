"""Following long work, and leaving it."""

import math

from scoring.ranking.credit import MEANING_STAGE

MODEL_STAGES = ("Scoring", MEANING_STAGE)
"""The stages of progress in which models run."""


class StoppedError(Exception):
    """Raised through a progress callback to leave long work."""


class Countdown:
    """One count of lines for the metrics and the passes of the meaning check that follow them.

    How long a pass is shows only when it starts, so each takes two thirds of what is left.
    """

    def __init__(self) -> None:
        self._at_start = 0.0

    def left_after(self, done: int, total: int) -> int:
        start = self._at_start = self._at_start or total
        left = start * (1 - 2 / 3 * done / total) if total else start
        if done == total:
            self._at_start = left
        return math.ceil(left)
