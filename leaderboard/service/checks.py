"""Sharing out the work of reading uploads, so that one sender can't hold up the site.

Files are read one at a time: Python would not run two any sooner, and each more would slow the
pages. The counts are this process's own.
"""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from leaderboard.config.settings import Settings
from leaderboard.service.errors import BusyError

_CPU_SECONDS_PER_CHECK = 0.5
"""A file that takes longer counts as several."""
_RETRY_SECONDS_WHEN_FULL = 5


class CheckLimiter:
    def __init__(self, settings: Settings) -> None:
        self._rate = RateLimitItemPerMinute(settings.checks_per_address_per_minute)
        self._limiter = MovingWindowRateLimiter(MemoryStorage())
        self._max_waiting = settings.max_waiting_checks
        self._reading = threading.Lock()
        self._waiting: list[str] = []

    @contextmanager
    def turn(self, sender: str) -> Iterator[None]:
        """Wait for the sender's turn to have a file read, or raise BusyError."""
        self._require_allowance(sender)
        self._waiting.append(sender)
        try:
            own, everyone = self._waiting.count(sender), len(self._waiting)
            if everyone > self._max_waiting or own > self._max_waiting // 2:
                raise BusyError("Too many files are waiting to be read.", _RETRY_SECONDS_WHEN_FULL)
            with self._reading:
                self._require_allowance(sender)  # Their earlier files may have used it up.
                started = time.thread_time()
                try:
                    yield
                finally:
                    for _ in range(1, int((time.thread_time() - started) / _CPU_SECONDS_PER_CHECK)):
                        self.count(sender)
        finally:
            self._waiting.remove(sender)

    def count(self, sender: str) -> None:
        """For each file that was read and made no entry. The daily quota counts the others."""
        self._limiter.hit(self._rate, sender)

    def _require_allowance(self, sender: str) -> None:
        window = self._limiter.get_window_stats(self._rate, sender)
        if not window.remaining:
            raise BusyError(
                "Your network address has had as many files read as it may in a minute. "
                "`gec-leaderboard check` does the same on your own machine.",
                math.ceil(window.reset_time - time.time()),
            )
