"""Tries each thing that a board depends on, and says how to mend what fails. Publishes nothing."""

import math
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

from sqlalchemy import func, select

from leaderboard.config.home import Home, open_home
from leaderboard.config.settings import Settings
from leaderboard.operations.damaged_store import damage_in
from leaderboard.publishing.hub import HubRepo, within
from leaderboard.publishing.journal import read_journal
from leaderboard.publishing.local import damaged_files
from leaderboard.publishing.space import blocked_connections
from leaderboard.screening.bundled import bundled_systems
from leaderboard.service import on_space
from leaderboard.standings.damage import find_damage
from leaderboard.store import Store, status
from leaderboard.store.engine import make_engine, sqlite_file
from leaderboard.store.tables import Entry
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
_NEEDS_SPACY = {"errant", "count_f1", "llm_e"}
_NEEDS_JUDGES = {"llm_s", "llm_e"}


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
    board = _Board(settings)
    yield _check("home", board.folder, "Set GEC_HOME to a folder that this user may write.")
    yield _check("data", board.data, "To try the board without BEA-dev, set GEC_BENCHMARK=demo.")
    yield _check(
        "database",
        board.database,
        "Check GEC_DATABASE_URL and that its server is up. If the store is damaged, stop the site "
        "and run: gec-leaderboard restore BACKUP --replace",
    )
    yield _check("stored results", board.results, "If that leaves damage, restore a backup.")
    yield _check("local dataset", board.local_dataset, "Run: gec-leaderboard publish")
    yield _check(
        "models",
        board.models,
        "Check GEC_METRICS, GEC_DEVICE and the weights' settings. The first run needs the Hub.",
    )
    yield _check("spaCy", board.spacy, "Run: python -m scoring.install_spacy_model")
    if _NEEDS_JUDGES & set(settings.metrics or _NEEDS_JUDGES):
        for config in settings.judges:
            remedy = "Check it in GEC_JUDGES, and its key in GEC_JUDGE_KEYS."
            yield _check(f"judge {config.name}", partial(board.judge, config), remedy)
    else:
        yield Check("judges", "ok", "GEC_METRICS uses none.")
    remedy = "Set GEC_HUB_TOKEN to a token that may write to the repo, and check the network."
    yield _check("Hub dataset", board.dataset, remedy)
    yield _check("Hub state", board.state, remedy)
    if on_space() or settings.state_repo or settings.maintainers:  # Those two are for a Space.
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
        self._settings = settings
        self._has_sound_store = False

    @cached_property
    def _home(self) -> Home:
        return open_home(self._settings)

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self._settings.metrics or None, config=self._settings)

    def folder(self) -> str:
        home = self._settings.home
        home.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
        free = shutil.disk_usage(home).free
        if free < _LOW_DISK_BYTES:
            raise _LackError(f"Only {free / 1e6:.0f} MB are free in {home}. Free some space.")
        return f"{home} can be written, and has {free / 1e9:.0f} GB free."

    def data(self) -> str:
        if self._home.notice:
            raise _LackError(f"{self._home.notice}\n{self._home.cause}")
        benchmark = self._home.benchmark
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
        check_known_answers(self._scorer)
        own = [m for m in self._scorer.metrics if m.info.votes and not isinstance(m, JudgedMetric)]
        for metric in own:
            metric.score_lines([Line(_SOURCE, _HYPOTHESIS)])
        # Those that lack spaCy or a judge have checks of their own.
        for name in self._scorer.unavailable.keys() - _NEEDS_SPACY - _NEEDS_JUDGES:
            raise GecError(self._scorer.unavailable[name])
        if not own:
            return "GEC_METRICS uses none."
        labels = ", ".join(metric.info.label for metric in own)
        return f"{labels} run on {self._scorer.models.device}, and give the known answers."

    def spacy(self) -> str:
        asked = _NEEDS_SPACY & set(self._settings.metrics)
        if self._settings.metrics and not asked:
            return "GEC_METRICS doesn't need it."
        try:
            annotator = Annotator()
            [edits] = annotator.annotate([(_SOURCE, _HYPOTHESIS)])
        except GecError as error:
            if asked:
                raise
            raise _LackError(
                f"{error} Until then ERRANT, Count-F1 and LLM-E are left out."
            ) from None
        if [edit.error_type for edit in edits] != ["R:VERB:SVA"]:
            raise GecError("ERRANT types a known edit wrongly, so spaCy's model is not sound.")
        return f"{annotator.signature} types a known edit rightly."

    def judge(self, config: JudgeConfig) -> str:
        judge = ModelShelf(self._settings, MemoryCache()).judge(config)
        [(_, [score])] = judge.rate([sentence_prompt(_SOURCE, _HYPOTHESIS)])
        if math.isnan(score):
            raise GecError("It answers, but not with a score that can be read.")
        return f"It rates a sample line {score:.1f} out of 5."

    def dataset(self) -> str:
        if name := self._settings.dataset_repo:
            return self._repo(name, is_state=False)
        return "GEC_DATASET_REPO is not set, so the dataset stays local."

    def state(self) -> str:
        if name := self._settings.state_repo:
            return self._repo(name, is_state=True)
        if on_space() and not self._settings.database_url:
            raise _LackError("This Space loses its board at each restart. Set GEC_STATE_REPO.")
        return "GEC_STATE_REPO is not set, so the store is the only copy."

    def _repo(self, name: str, *, is_state: bool) -> str:
        repo, seconds = HubRepo(self._settings, name), self._settings.hub_timeout_seconds
        head = within(seconds, repo.head)
        if head is None:
            raise _LackError(
                f"{name} doesn't exist, or the token can't see it. It is made on first use; "
                "if it should be there already, check its name and the token."
            )
        if is_state:
            read_journal(head)
        within(seconds, repo.check_write_access)
        return f"{name} is {'private' if head.is_private else 'public'}, and the token may write."
