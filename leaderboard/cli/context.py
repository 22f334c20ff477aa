"""What commands start from: the settings, the benchmark, a scorer."""

from collections.abc import Sequence

from leaderboard.cli.output import remark, show_progress
from leaderboard.home import Home, open_home
from leaderboard.settings import Settings, load_settings
from scoring.cache import FileCache
from scoring.scorer import Scorer
from scoring.shipped import WithShippedScores


def load_home(settings: Settings | None = None) -> Home:
    """The settings and their benchmark. Says so when the demo stands in."""
    with show_progress() as progress:
        home = open_home(settings or load_settings(), progress)
    if home.notice:
        remark(home.notice)
    return home


def offline_scorer(settings: Settings, metrics: Sequence[str] | None = None) -> Scorer:
    """A scorer for commands that enter nothing. Its cache makes long runs resumable."""
    cache = WithShippedScores(FileCache(settings.home / "line-scores.sqlite"))
    return Scorer(metrics or settings.metrics or None, config=settings, cache=cache)
