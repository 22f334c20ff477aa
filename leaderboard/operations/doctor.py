"""Tries each thing that a board depends on, and says how to mend what fails. Publishes nothing."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC
from functools import cached_property, partial
from typing import Literal

from sqlalchemy import func, select

from leaderboard.config.home import Home, open_home
from leaderboard.config.settings import Settings
from leaderboard.operations.damaged_store import damage_in
from leaderboard.operations.sealing import lacks
from leaderboard.publishing.hub import HubRepo, within
from leaderboard.publishing.journal import read_journal
from leaderboard.publishing.local import damaged_files
from leaderboard.publishing.space import blocked_connections
from leaderboard.screening.bundled import bundled_systems
from leaderboard.service.access import on_space
from leaderboard.service.core import Service
from leaderboard.service.final import to_do
from leaderboard.service.rounds import require_same_terms
from leaderboard.standings.damage import find_damage
from leaderboard.store import status
from leaderboard.store.database import Store
from leaderboard.store.engine import make_engine, sqlite_file
from leaderboard.store.sealed import round_of
from leaderboard.store.tables import Entry, now
from scoring.cache import MemoryCache
from scoring.errors import GecError, full_reason
from scoring.known_answers import check_known_answers
from scoring.metrics.base import Line
from scoring.metrics.judged import JudgedMetric
from scoring.models.annotator import Annotator
from scoring.models.judges.config import JudgeConfig
from scoring.models.judges.prompts import sentence_prompt
from scoring.models.shelf import ModelShelf
from scoring.scorer import Scorer

_SOURCE, _HYPOTHESIS = "She have two cats .", "She has two cats ."
_LOW_DISK_BYTES = 1_000_000_000


@dataclass(frozen=True)
class Check:
    name: str
    status: Literal["ok", "warning", "failed"]
    """With a warning the board runs, but lacks something."""
    detail: str
    remedy: str = ""


class _LackError(GecError):
    """Worth a warning. Its message holds the remedy."""


def examine(settings: Settings) -> Iterator[Check]:
    board, dataset, state = _Board(settings), settings.dataset_repo, settings.state_repo
    yield _check("home", board.folder, "Set GEC_HOME to a folder that this user may write.")
    yield _check("data", board.data, "To try the board without BEA-dev, set GEC_BENCHMARK=demo.")
    remedy = "Check GEC_DATABASE_URL. For a damaged store: gec-leaderboard restore BACKUP --replace"
    yield _check("database", board.database, remedy)
    yield _check("stored results", board.results, "If that leaves damage, restore a backup.")
    if board.is_round:
        yield _check("round", board.round, "Mend the served benchmark.toml.")
    yield _check("local dataset", board.local_dataset, "Run: gec-leaderboard publish")
    remedy = "Check GEC_METRICS, GEC_DEVICE and the weights' settings. A first run needs the Hub."
    yield _check("models", board.models, remedy)
    remedy = "A scorer won't start without it, unless GEC_METRICS has no metric that needs it."
    yield _check("spaCy", board.spacy, remedy)
    for config in settings.judges if board.uses("llm_s", "llm_e") else ():
        remedy = "Check it in GEC_JUDGES, and its key in GEC_JUDGE_KEYS."
        yield _check(f"judge {config.name}", partial(board.judge, config), remedy)
    remedy = "Set GEC_HUB_TOKEN to a token that may write to the repo, and check the network."
    yield _check("Hub dataset", partial(board.repo, "GEC_DATASET_REPO", dataset), remedy)
    yield _check("Hub state", partial(board.repo, "GEC_STATE_REPO", state), remedy)
    if on_space() or state or settings.maintainers:  # Those two are for a Space.
        yield _check("Space", board.ports, "Serve it on one of those ports.")


def _check(name: str, probe: Callable[[], str], remedy: str) -> Check:
    try:
        return Check(name, "ok", probe())
    except _LackError as error:
        return Check(name, "warning", str(error))
    except (GecError, OSError) as error:
        return Check(name, "failed", full_reason(error), remedy)


class _Board:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._has_sound_store = settings, False
        self._metrics, self.is_round = list(settings.metrics), False

    def uses(self, *ids: str) -> bool:
        return not self._metrics or any(x in self._metrics for x in ids)

    @cached_property
    def _home(self) -> Home:
        return open_home(self._settings)

    def folder(self) -> str:
        home = self._settings.home
        home.mkdir(parents=True, exist_ok=True, mode=0o700)
        tempfile.TemporaryFile(dir=home).close()
        free = shutil.disk_usage(home).free
        if free < _LOW_DISK_BYTES:
            raise _LackError(f"Only {free / 1e6:.0f} MB are free in {home}. Free some space.")
        return f"{home} can be written, and has {free / 1e9:.0f} GB free."

    def data(self) -> str:
        if self._home.notice:
            raise _LackError(f"{self._home.notice}\n{self._home.cause}")
        benchmark = self._home.benchmark
        self._metrics, self.is_round = self._settings.metrics_of(benchmark), bool(benchmark.round)
        outputs = len(bundled_systems(benchmark))
        return f"{benchmark.title}: {len(benchmark.gold):,} lines and {outputs} bundled outputs."

    def database(self) -> str:
        url = self._home.database_url
        file = sqlite_file(make_engine(url))
        if file and not file.exists():
            return f"There is no store yet. The first start makes {file}."
        if file and (damage := damage_in(file)):
            raise GecError(f"{file} is damaged: {damage}.")
        with closing(Store(url)) as store, store.read() as session:
            owner = status.get(session, "benchmark")
            if owner not in (None, self._home.benchmark.name):
                raise GecError(f"The store holds a board for {owner}. Set GEC_BENCHMARK={owner}.")
            self._has_sound_store = True
            count = session.scalar(select(func.count()).where(Entry.kind == "submission"))
            if behind := status.get(session, status.PUBLISHING):
                raise _LackError(f"{behind} To see more, run: gec-leaderboard publish")
        return f"{'SQLite' if file else 'PostgreSQL'} answers. Submissions: {count}."

    def results(self) -> str:
        if not self._has_sound_store:
            return "There is no store to look in."
        with closing(Store(self._home.database_url)) as store, store.read() as session:
            if problems := find_damage(session):
                raise GecError("\n".join(problems))
        return "Every entry's line scores and every snapshot can be read."

    def round(self) -> str:
        benchmark, steps = self._home.benchmark, []
        assert benchmark.round
        said = f"It closes at {benchmark.round.closes.astimezone(UTC):%F %R} UTC."
        phase = "open" if now() < benchmark.round.closes else "closed"
        if self._has_sound_store:
            service = Service(self._home)
            with closing(service.store) as store, store.read() as session:
                if round_ := round_of(session):
                    require_same_terms(service, session)
                    phase, steps = round_.phase, to_do(service, session)
        if phase == "open":
            steps = list(lacks(benchmark))
            if (benchmark.folder.parent / "sealed").exists():
                steps.append("`sealed` lies beside the served folder. Keep it off the server.")
        elif phase == "closed":
            said, steps = "It is closed.", steps or ["Next: gec-leaderboard round show"]
        if steps:
            raise _LackError("\n".join([said, *steps]))
        return said if phase == "open" else "It is published."

    def local_dataset(self) -> str:
        folder = self._home.dataset
        if damaged := damaged_files(folder):
            raise GecError(f"These files in {folder} are not as written: {', '.join(damaged)}.")
        return f"{folder} is as it was written." if folder.exists() else "There is none yet."

    def ports(self) -> str:
        if blocked := "\n".join(blocked_connections(self._settings)):
            raise GecError(blocked) if on_space() else _LackError(blocked)
        return "No setting names a port that a Space can't reach."

    def models(self) -> str:
        scorer = Scorer(self._metrics or None, config=self._settings)
        check_known_answers(scorer)
        own = [m for m in scorer.metrics if m.info.votes and not isinstance(m, JudgedMetric)]
        for metric in own:
            metric.score_lines([Line(_SOURCE, _HYPOTHESIS)])
        if not own:
            return "The board's metrics use none."
        labels = ", ".join(metric.info.label for metric in own)
        return f"{labels} run on {scorer.models.device}, and give the known answers."

    def spacy(self) -> str:
        if not self.uses("errant", "count_f1", "llm_e"):
            return "The board's metrics don't need it."
        Annotator().check()
        return "ERRANT types a known edit rightly."

    def judge(self, config: JudgeConfig) -> str:
        judge = ModelShelf(self._settings, MemoryCache()).judge(config)
        [(_, [score])] = judge.rate([sentence_prompt(_SOURCE, _HYPOTHESIS)])
        if not 1 <= score <= 5:
            raise GecError("It answers, but not with a score that can be read.")
        return f"It rates a sample line {score:.1f} out of 5."

    def repo(self, setting: str, name: str | None) -> str:
        is_state, seconds = setting == "GEC_STATE_REPO", self._settings.hub_timeout_seconds
        if name is None and is_state and on_space() and not self._settings.database_url:
            raise _LackError("This Space loses its board at each restart. Set GEC_STATE_REPO.")
        if name is None:
            return f"{setting} is not set, so the Hub has no copy."
        repo = HubRepo(self._settings, name)
        if (head := within(seconds, repo.head)) is None:
            raise _LackError(
                f"{name} doesn't exist, or the token can't see it. It is made on first use; "
                "if it should be there already, check its name and the token."
            )
        if is_state:
            read_journal(head)
        within(seconds, repo.check_write_access)
        return f"{name} is {'private' if head.is_private else 'public'}, and the token may write."
