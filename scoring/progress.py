"""How long work reports on itself, and the one line in which that is shown."""

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

import humanize

Progress = Callable[[str, int, int], None]
"""Called with (step, done, total). It may raise to stop the work."""

_SECONDS_BETWEEN_UPDATES = 1


def silent(step: str, done: int, total: int) -> None:
    """Report nothing."""


def progress_line() -> Progress:
    """One line on standard error in a terminal or a notebook, wiped as each step ends."""
    return _ProgressLine() if sys.stderr.isatty() or "ipykernel" in sys.modules else silent


@contextmanager
def show_progress() -> Iterator[Progress]:
    """The same, and wiped too if the work fails."""
    line = progress_line()
    try:
        yield line
    finally:
        line("", 0, 0)


class _ProgressLine:
    def __init__(self) -> None:
        self._step, self._text, self._written_at = "", "", 0.0
        self._start: tuple[float, int] | None = None

    def __call__(self, step: str, done: int, total: int) -> None:
        now = time.monotonic()
        if done >= total:
            self._step = ""
            self.write("")
        elif step != self._step:
            self._step, self._start = step, None
            self.write(f"{step}…")
        elif self._start is None:
            self._start = now, done  # The first piece of work loads the models, so it sets no pace.
        elif now - self._written_at >= _SECONDS_BETWEEN_UPDATES and done > self._start[1]:
            pace = (now - self._start[0]) / (done - self._start[1])
            left = humanize.naturaldelta(timedelta(seconds=max(pace * (total - done), 1)))
            self.write(f"{step}: {done / total:.0%}, about {left} left")

    def write(self, text: str) -> None:
        # A line that wraps could not be written over.
        text = text[: shutil.get_terminal_size().columns - 1]
        if text != self._text:
            sys.stderr.write(f"\r{' ' * len(self._text)}\r{text}")
            sys.stderr.flush()
        self._text, self._written_at = text, time.monotonic()
