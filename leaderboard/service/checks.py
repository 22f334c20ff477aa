"""Sharing out the work of reading uploads, so that one sender can't hold up the site.

Files are read one at a time: Python would not run two any sooner, and each more would slow the
pages. The counts are this process's own, and hold an address for a minute.
"""

import math
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from leaderboard.config.settings import Settings
from leaderboard.service.errors import BusyError

_MINUTE = 60
_CPU_SECONDS_PER_CHECK = 0.5
"""A file that takes longer counts as several."""
_RETRY_SECONDS_WHEN_FULL = 5


@dataclass(eq=False)
class Charge:
    sender: str
    at: float = 0
    checks: float = 1


class CheckLimiter:
    def __init__(self, settings: Settings) -> None:
        self._per_minute = settings.checks_per_address_per_minute
        self._max_waiting = settings.max_waiting_checks
        self._reading, self._counting = threading.Lock(), threading.Lock()
        self._waiting: Counter[str] = Counter()
        self._charges: list[Charge] = []

    @contextmanager
    def turn(self, sender: str) -> Iterator[Charge]:
        """Wait for the sender's turn to have a file read, or raise BusyError."""
        with self._place_in_line(sender), self._reading:
            self._require_allowance(sender)  # Their earlier files may have used it up meanwhile.
            charge, started = Charge(sender), time.thread_time()
            try:
                yield charge
            finally:
                charge.at = time.monotonic()
                charge.checks = max(1, (time.thread_time() - started) // _CPU_SECONDS_PER_CHECK)
                with self._counting:
                    self._charges.append(charge)

    def refund(self, charge: Charge) -> None:
        with self._counting, suppress(ValueError):
            self._charges.remove(charge)

    @contextmanager
    def _place_in_line(self, sender: str) -> Iterator[None]:
        self._require_allowance(sender)
        with self._counting:
            is_full = self._waiting.total() >= self._max_waiting
            if is_full or self._waiting[sender] >= self._max_waiting // 2:
                raise BusyError("Too many files are waiting to be read.", _RETRY_SECONDS_WHEN_FULL)
            self._waiting[sender] += 1
        try:
            yield
        finally:
            with self._counting:
                self._waiting -= Counter([sender])

    def _require_allowance(self, sender: str) -> None:
        with self._counting:
            minute_ago = time.monotonic() - _MINUTE
            self._charges = [charge for charge in self._charges if charge.at > minute_ago]
            used = 0.0
            for charge in reversed(self._charges):
                used += charge.checks if charge.sender == sender else 0
                if used >= self._per_minute:
                    raise BusyError(
                        "Your network address has had as many files read as it may in a minute. "
                        "`gec-leaderboard check` does the same on your own machine.",
                        math.ceil(charge.at - minute_ago),
                    )
