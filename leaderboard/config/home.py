"""Which benchmark is served, and where its files lie in `GEC_HOME`."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from leaderboard.config.settings import Settings
from scoring.corpora.benchmark import Benchmark, load_benchmark
from scoring.errors import DataUnavailableError
from scoring.progress import Progress, silent

_STORE_FILE = "store.sqlite"
# What holds licensed text or the hashes of keys. The home itself may be a folder that is shared.
_PRIVATE = ["corpora", "line-scores.sqlite*", "shipping.sqlite*"] + [
    board + name
    for board in ("", "demo/", "benchmarks/*/")
    for name in (f"{_STORE_FILE}*", "backups", "damaged-store-*")
]
_DEMO_NOTICE = (
    "Using the demo benchmark, because BEA-dev could not be downloaded. To get it, check the "
    "network or set GEC_MIRROR, and start again."
)


@dataclass(frozen=True)
class Home:
    settings: Settings
    """Its `benchmark` is never `auto`, so a process started with them chooses the same."""
    benchmark: Benchmark
    notice: str = ""
    """Set when the demo stands in for BEA-dev. It is shown on every page."""
    cause: str = ""
    """For the operator: what came of each address that was tried."""

    @property
    def folder(self) -> Path:
        """Each benchmark has a folder of its own, so that their entries never mix."""
        name = self.benchmark.name
        return self.settings.home / {"bea-dev": "", "demo": "demo"}.get(name, f"benchmarks/{name}")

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
        return sqlite_url(self.folder / _STORE_FILE)


def sqlite_url(file: Path) -> str:
    return f"sqlite:///{quote(str(file))}"


def make_private(path: Path) -> None:
    """Take it, and all in it, from other users. A link leads to what is not ours to change."""
    with suppress(OSError):  # It has just gone, or its file system has no modes.
        if not path.is_symlink():
            path.chmod(path.stat().st_mode & ~0o077)
            for child in path.glob("*"):
                make_private(child)


def open_home(settings: Settings, progress: Progress = silent) -> Home:
    for pattern in _PRIVATE:
        for path in settings.home.glob(pattern):
            make_private(path)
    corpora, is_auto = settings.corpora(progress), settings.benchmark == "auto"
    benchmark = load_benchmark("bea-dev" if is_auto else settings.benchmark, corpora)
    notice = cause = ""
    if is_auto and not _may_hold_real_entries(settings):
        try:
            _ = benchmark.source
        except DataUnavailableError as error:
            benchmark, notice, cause = load_benchmark("demo", corpora), _DEMO_NOTICE, str(error)
    chosen = benchmark.name if benchmark.is_builtin else str(benchmark.folder)
    return Home(settings.model_copy(update={"benchmark": chosen}), benchmark, notice, cause)


def _may_hold_real_entries(settings: Settings) -> bool:
    """A board that exists must fail loudly rather than be replaced by the demo."""
    elsewhere = settings.database_url or settings.state_repo or settings.dataset_repo
    return bool(elsewhere) or (settings.home / _STORE_FILE).exists()
