"""Which benchmark is served, and where its files lie in `GEC_HOME`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from leaderboard.config.settings import Settings
from scoring.corpora.bea_dev import BeaDev
from scoring.corpora.benchmark import Benchmark
from scoring.corpora.download import Corpora
from scoring.errors import DataUnavailableError
from scoring.progress import Progress, silent

_STORE_FILE = "store.sqlite"
_DEMO_NOTICE = (
    "Using the demo benchmark, because BEA-dev could not be downloaded. To get it, check the "
    "network or set GEC_MIRROR, and start again."
)


@dataclass(frozen=True)
class Home:
    settings: Settings
    benchmark: Benchmark
    notice: str = ""
    """Set when the demo stands in for BEA-dev. It is shown on every page."""
    cause: str = ""
    """For the operator: what came of each address that was tried."""

    @property
    def folder(self) -> Path:
        """The demo has a folder of its own, so that its entries never mix with real ones."""
        return self.settings.home / "demo" if self.benchmark.is_demo else self.settings.home

    @property
    def dataset(self) -> Path:
        return self.folder / "dataset"

    @property
    def has_store(self) -> bool:
        elsewhere = self.settings.database_url or self.settings.state_repo
        return bool(elsewhere) or (self.folder / _STORE_FILE).exists()

    @property
    def database_url(self) -> str:
        if self.settings.database_url:
            return self.settings.database_url.get_secret_value()
        return f"sqlite:///{self.folder / _STORE_FILE}"


def each_stage_once(say: Callable[[str], object]) -> Progress:
    say_once = cache(say)

    def report(stage: str, done: int, total: int) -> None:
        say_once(stage)

    return report


def corpora_of(settings: Settings, progress: Progress = silent) -> Corpora:
    return Corpora(settings.home / "corpora", settings.mirror, progress=progress)


def line_scores_file(settings: Settings) -> Path:
    """The cache of the commands that enter nothing."""
    return settings.home / "line-scores.sqlite"


def open_home(settings: Settings, progress: Progress = silent) -> Home:
    if settings.benchmark == "demo":
        return Home(settings, _demo())
    bea_dev = BeaDev(corpora_of(settings, progress))
    if settings.benchmark == "auto" and not _may_hold_real_entries(settings):
        try:
            _ = bea_dev.source
        except DataUnavailableError as error:
            return Home(settings, _demo(), _DEMO_NOTICE, str(error))
    return Home(settings, bea_dev)


def _may_hold_real_entries(settings: Settings) -> bool:
    """A board that exists must fail loudly rather than be replaced by the demo."""
    elsewhere = settings.database_url or settings.state_repo or settings.dataset_repo
    return bool(elsewhere) or (settings.home / _STORE_FILE).exists()


def _demo() -> Benchmark:
    from scoring.corpora.demo import Demo

    return Demo()
