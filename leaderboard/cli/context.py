"""What commands start from: the settings, the benchmark, a scorer."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from leaderboard.cli.output import remark
from leaderboard.config.home import Home, open_home
from leaderboard.config.settings import Settings, load_settings
from scoring.cache import FileCache
from scoring.progress import progress_line
from scoring.scorer import Scorer

if TYPE_CHECKING:
    from leaderboard.service.core import Service


def load_home(settings: Settings | None = None) -> Home:
    """The settings and their benchmark. Says so when the demo stands in."""
    home = open_home(settings or load_settings(), progress_line())
    if home.notice:
        remark(f"{home.notice}\n{home.cause}")
    return home


def load_service() -> "Service":
    from leaderboard.operations.startup import open_service

    return open_service(load_home())


def metric_ids(option: str | None) -> list[str]:
    return [part.strip() for part in (option or "").split(",") if part.strip()]


def offline_scorer(
    settings: Settings, metrics: Sequence[str] | None = None, also: Sequence[str] = ()
) -> Scorer:
    """A scorer for commands that enter nothing. Its cache makes long runs resumable."""
    metrics = metrics or settings.metrics or None
    return Scorer(metrics, config=settings, cache=settings.line_cache(), also=also)


def for_shipping(settings: Settings) -> tuple[Settings, FileCache]:
    """What ships is computed in float32, past the cache that may hold lines from bfloat16."""
    exact = settings.model_copy(update={"precision": "float32"})
    return exact, FileCache(settings.home / "shipping.sqlite")
