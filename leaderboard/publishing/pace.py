"""Keeping the state dataset under the Hub's cap, which is about 128 commits an hour."""

import time
from typing import Literal

from pydantic import BaseModel

from leaderboard.publishing.hub import wait_until
from scoring.errors import GecError

Committer = Literal["team", "maintainer", "scorer"]

COMMITS_AN_HOUR = 120
KEPT_FOR_MAINTAINERS = 10
"""So that a team which has used up the rest can still be blocked."""
BUSY_FROM = 20
_BUSY_SCORER_SECONDS = 300
_HOUR = 3600


class Pace(BaseModel):
    commit_times: list[float] = []
    scorer_saved_at: float = 0

    def scorer_should_wait(self) -> bool:
        """In a busy hour its work mostly rides along with people's changes, which can't wait."""
        is_busy = len(self._last_hour()) >= BUSY_FROM
        return is_busy and time.time() < self.scorer_saved_at + _BUSY_SCORER_SECONDS

    def with_commit(self, by: Committer) -> "Pace":
        """The pace after one more commit. Raises if there is no room for it."""
        times, now = self._last_hour(), time.time()
        limit = COMMITS_AN_HOUR - (0 if by == "maintainer" else KEPT_FOR_MAINTAINERS)
        if len(times) >= limit:
            wait = wait_until(times[-limit] + _HOUR)
            raise GecError(f"The board has saved all that the Hub allows in an hour.{wait}")
        scorer_saved_at = now if by == "scorer" else self.scorer_saved_at
        return Pace(commit_times=[*times, now], scorer_saved_at=scorer_saved_at)

    def _last_hour(self) -> list[float]:
        return [moment for moment in self.commit_times if moment > time.time() - _HOUR]
