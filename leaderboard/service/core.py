"""What every service function works on: the settings, the benchmark and the store."""

import json
import re
import zlib

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.config.home import Home
from leaderboard.service.censor import Censor
from leaderboard.service.checks import CheckLimiter
from leaderboard.service.errors import NotFoundError
from leaderboard.service.quotations import quotation_mask
from leaderboard.standings.snapshots import Snapshots
from leaderboard.store import sealed, status
from leaderboard.store.database import Store
from leaderboard.store.tables import Entry, Removal, Round, now
from scoring.corpora.benchmark import Benchmark
from scoring.errors import InputError


class Service:
    """Safe to share between threads."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.settings = home.settings
        self.benchmark = home.benchmark
        """That of the lines on the board. In a round it changes when the result is published."""
        self.headline = home.settings.headline_of(home.benchmark)
        self.opened_at = now()
        self.store = Store(home.database_url)
        self.snapshots = Snapshots()
        self.checks = CheckLimiter(home.settings)
        self._censor = Censor(quotation_mask(home.benchmark), [])
        self._finals: dict[str | None, Benchmark] = {}
        self._claim_store()
        if home.benchmark.round:
            self.store.begin_hooks.append(self._follow_round)

    def benchmark_in(self, session: Session) -> Benchmark:
        round_ = sealed.round_of(session)
        is_published = round_ and round_.published_at
        return self.final_benchmark(session) if is_published else self.home.benchmark

    def final_benchmark(self, session: Session) -> Benchmark:
        """For a round that has its sealed files."""
        round_ = session.get_one(Round, 1)
        if round_.sealed_key not in self._finals:
            texts = json.loads(zlib.decompress(round_.sealed or b""))
            self._finals.setdefault(round_.sealed_key, self.home.benchmark.final(texts))
        return self._finals[round_.sealed_key]

    def _follow_round(self, session: Session) -> None:
        """Any process may publish it, so the store is the only place to hear of that."""
        self.benchmark = self.benchmark_in(session)

    def censor(self, session: Session) -> Censor:
        """All that people have typed goes through this before it is shown."""
        removals = session.execute(select(Removal.__table__).order_by(Removal.number)).all()
        if (censor := self._censor).removals != removals:
            censor = self._censor = Censor(censor.text, removals)
        return censor

    def _claim_store(self) -> None:
        name, digest = self.benchmark.name, self.benchmark.source_digest
        if (owner := self._claim("benchmark", name)) != name:
            refusal = f"a board for {owner}, not {name}. Set GEC_BENCHMARK={owner}"
        elif digest and self._claim("source_digest", digest) != digest:
            refusal = (
                f"entries for another source of {name}. Restore the source, give the benchmark "
                "a new name in benchmark.toml"
            )
        else:
            return
        self.store.close()
        raise InputError(f"This store holds {refusal}, or use another database.")

    def _claim(self, key: str, value: str) -> str:
        """The status under `key`, which is `value` unless another was there first."""
        if (held := self.store.get_status(key)) is None:
            with self.store.write() as session:
                held = status.get(session, key) or value
                status.put(session, key, held)
        return str(held)


def is_id(text: str) -> bool:
    return re.fullmatch(r"[\w-]{1,100}", text, re.ASCII) is not None


def find_entry(session: Session, entry_id: str) -> Entry:
    entry = session.get(Entry, entry_id) if is_id(entry_id) else None
    if entry is None:
        raise NotFoundError(f"No entry has the id {entry_id[:100]!r}.")
    return sealed.final_copy(session, entry) if sealed.is_turned(session) else entry
