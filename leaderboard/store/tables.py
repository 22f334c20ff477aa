"""The schema. A change here needs a migration beside it.

Rows are numbered under the store's write lock and not by sequences, so that they can be copied
between databases as they are.
"""

from datetime import UTC, datetime
from typing import Any, ClassVar, Literal

from sqlalchemy import JSON, DateTime, Dialect, ForeignKey, MetaData, Text, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

Kind = Literal["submission", "baseline", "attack"]
State = Literal["queued", "scoring", "listed", "flagged", "rejected", "withdrawn", "failed"]
Verdict = Literal["clear", "flagged"]
Decision = Literal["accept", "reject", "flag"]
Lineage = Literal["independent", "combination"]
Phase = Literal["open", "closed", "final"]

WAITING: tuple[State, ...] = ("queued", "scoring")
ON_BOARD: tuple[State, ...] = ("listed", "flagged")
LIVE = WAITING + ON_BOARD


def now() -> datetime:
    return datetime.now(UTC)


class _UtcTime(TypeDecorator[datetime]):
    """SQLite keeps no time zone, so both databases hold plain UTC."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map: ClassVar = {str: Text, datetime: _UtcTime, Any: JSON}


class Team(Base):
    __tablename__ = "teams"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    key_hash: Mapped[str] = mapped_column(unique=True)
    hub_id: Mapped[str | None] = mapped_column("hub_user", unique=True)
    address_hash: Mapped[str | None]
    founded_at: Mapped[datetime]
    blocked_reason: Mapped[str | None]
    """Set while a maintainer has blocked the team."""


class Credential(Base):
    """A maintainer's token, under the name by which the log calls its holder."""

    __tablename__ = "credentials"

    name: Mapped[str] = mapped_column(primary_key=True)
    secret_hash: Mapped[str]

    @property
    def holder(self) -> str:
        """The name after the word "maintainer". The shared token has none."""
        return self.name.partition(" ")[2]


class Entry(Base):
    """A submission, a baseline or an attack."""

    __tablename__ = "entries"

    id: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[Kind] = mapped_column(Text)
    team_id: Mapped[str | None] = mapped_column(ForeignKey("teams.id"), index=True)
    team: Mapped[Team | None] = relationship(lazy="joined")
    submitted_at: Mapped[datetime]
    digest: Mapped[str] = mapped_column(index=True)
    notes: Mapped[list[str]] = mapped_column(JSON, default=list)

    name: Mapped[str]
    description: Mapped[str] = mapped_column(default="")
    paper_url: Mapped[str] = mapped_column(default="")
    code_url: Mapped[str] = mapped_column(default="")
    used_benchmark: Mapped[bool | None]
    tuned_on_metrics: Mapped[bool | None]
    is_combination: Mapped[bool | None]
    chosen: Mapped[bool] = mapped_column(default=False)

    status: Mapped[State] = mapped_column(Text, index=True)
    status_since: Mapped[datetime]
    reason: Mapped[str] = mapped_column(default="")
    decision: Mapped[Decision | None] = mapped_column(Text)
    lineage_decision: Mapped[Lineage | None] = mapped_column(Text)
    """A maintainer's, which overrules the team's word and the scorer's finding."""
    version: Mapped[int] = mapped_column(default=0)
    """Rises when the state, the decision or the findings change, and with each edit or reply."""
    edited_version: Mapped[int] = mapped_column(server_default="0")
    """The version that the last edit made. An edit that is based on an earlier one is stale."""

    edition: Mapped[str | None]
    """The metrics and the calibration under which the fields below were last filled."""
    signatures: Mapped[dict[str, str]] = mapped_column(JSON, default=dict)
    scores: Mapped[dict[str, float | None]] = mapped_column(JSON, default=dict)
    figures: Mapped[dict[str, Any] | None] = mapped_column(JSON)
    """The guarded score, the parts of the reference-based scores, and the subsets."""
    verdict: Mapped[Verdict | None] = mapped_column(Text)
    findings: Mapped[list[dict[str, Any]]] = mapped_column(JSON, default=list)


class EntryText(Base):
    __tablename__ = "entry_texts"

    entry_id: Mapped[str] = mapped_column(ForeignKey("entries.id"), primary_key=True)
    lines: Mapped[bytes]
    line_hashes: Mapped[bytes]


class EntryScores(Base):
    """An entry's per-line numbers under one signature."""

    __tablename__ = "entry_scores"

    entry_id: Mapped[str] = mapped_column(ForeignKey("entries.id"), primary_key=True)
    signature_key: Mapped[bytes] = mapped_column(primary_key=True)
    metric: Mapped[Any]
    line_count: Mapped[int]
    numbers: Mapped[bytes]


class Round(Base):
    """A board that is a round has one row."""

    __tablename__ = "rounds"

    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    terms: Mapped[Any]
    """By key, what the description may not change once a team has entered."""
    closes: Mapped[datetime]
    frozen_at: Mapped[datetime]
    """When it closed in fact. That is later if `closes` was moved into the past."""
    per_team: Mapped[int]
    """How many of a team's entries were ranked at that moment."""
    sealed: Mapped[bytes | None] = mapped_column(deferred=True)
    """From `round finish`, the text of each sealed file, as compressed JSON."""
    sealed_key: Mapped[str | None]
    edition: Mapped[Any] = mapped_column(nullable=True)
    """That of the final lines, once a scorer has made it."""
    published_at: Mapped[datetime | None]
    practice_snapshot: Mapped[str | None]
    final_snapshot: Mapped[str | None]

    @property
    def phase(self) -> Phase:
        is_closed = self.sealed_key or now() >= self.closes
        return "final" if self.published_at else "closed" if is_closed else "open"

    @property
    def is_under_review(self) -> bool:
        return bool(self.sealed_key and not self.published_at)

    def is_corrected_in(self, edition: str) -> bool:
        """Whether standings of this edition are the first on a gold corrected since publication."""
        is_awaited = self.published_at and not self.final_snapshot
        return bool(is_awaited and self.edition and self.edition["id"] == edition)

    def is_late(self, entry: Entry) -> bool | None:
        """None until it is published."""
        if not (since := self.published_at):
            return None
        return entry.kind == "submission" and entry.submitted_at > since


class SetAside(Base):
    """An entry's final lines in a round, and their result. Once it is published, the practice's."""

    __tablename__ = "set_aside"

    entry_id: Mapped[str] = mapped_column(ForeignKey("entries.id"), primary_key=True)
    lines: Mapped[bytes]
    line_hashes: Mapped[bytes]
    result: Mapped[Any] = mapped_column(default=dict)
    """Some of the fields of an `Entry`."""
    rulings: Mapped[Any] = mapped_column(default=dict)
    """Under `decision` and `lineage`, who set that last, and why."""


class Event(Base):
    """The log. Triggers refuse to update or delete a row."""

    __tablename__ = "events"

    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    at: Mapped[datetime]
    entry_id: Mapped[str | None] = mapped_column(ForeignKey("entries.id"), index=True)
    team_id: Mapped[str | None] = mapped_column(ForeignKey("teams.id"), index=True)
    """The team that acted, if one did."""
    actor: Mapped[str]
    action: Mapped[str]
    status: Mapped[State | None] = mapped_column(Text)
    """The entry's state afterwards."""
    reason: Mapped[str]


class Removal(Base):
    """A field that a maintainer has overwritten, of an entry or of a team.

    The log and the snapshots are never rewritten, so `new` is laid over them when they are read.
    """

    __tablename__ = "removals"

    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    entry_id: Mapped[str | None] = mapped_column(ForeignKey("entries.id"))
    team_id: Mapped[str | None] = mapped_column(ForeignKey("teams.id"))
    field: Mapped[str]
    old: Mapped[str]
    """Kept for names alone, since other entries' findings and the log quote those."""
    new: Mapped[str]


class Request(Base):
    """A request that was carried out a short while ago, in case its answer was lost."""

    __tablename__ = "requests"

    fingerprint: Mapped[str] = mapped_column(primary_key=True)
    expires_at: Mapped[datetime]
    last_change: Mapped[int | None]
    """The event that it ended with."""
    answer: Mapped[bytes]
    """For one that issued a key: only a salt, which gives the key with its sender's secrets."""
    key_hash: Mapped[str | None]
    by_address: Mapped[bool]
    """Its sender had no secret but an address, which can be guessed. Such a row is never copied."""


class SnapshotPart(Base):
    """A row or another piece of a snapshot, kept once for all the snapshots that hold it."""

    __tablename__ = "snapshot_parts"

    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    checksum: Mapped[bytes] = mapped_column(unique=True)
    body: Mapped[bytes]


class StoredSnapshot(Base):
    __tablename__ = "snapshots"

    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    id: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[datetime]
    edition: Mapped[str]
    pool_key: Mapped[str]
    """Names the ranking method and the pool. Snapshots with the same key share their ratings."""
    body: Mapped[bytes] = mapped_column(deferred=True)


class Job(Base):
    """An entry and a metric that it lacks. Jobs can be made anew from the entries."""

    __tablename__ = "jobs"

    entry_id: Mapped[str] = mapped_column(ForeignKey("entries.id"), primary_key=True)
    entry: Mapped[Entry] = relationship()
    metric: Mapped[str] = mapped_column(primary_key=True, server_default="")
    """Empty for all that the entry's rank needs, which are scored together and then screened."""
    is_rescore: Mapped[bool]
    queued_at: Mapped[datetime]
    not_before: Mapped[datetime]
    turn: Mapped[int] = mapped_column(server_default="0")
    """Jobs are served in turns, and a team has one job in each."""
    attempts: Mapped[int] = mapped_column(default=0)
    """Attempts in a row that made no progress, counting the one under way."""
    lease: Mapped[str | None]
    lease_until: Mapped[datetime | None]
    lines_total: Mapped[int | None]
    lines_left: Mapped[int | None]
    delay_reason: Mapped[str] = mapped_column(default="")
    last_error: Mapped[str] = mapped_column(default="")


class CachedLine(Base):
    __tablename__ = "cached_lines"
    __table_args__ = ({"sqlite_with_rowid": False},)

    signature_key: Mapped[bytes] = mapped_column(primary_key=True)
    key: Mapped[bytes] = mapped_column(primary_key=True)
    numbers: Mapped[bytes]


class Status(Base):
    """What the processes tell each other. Losing it loses nothing that was acknowledged."""

    __tablename__ = "status"

    key: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[Any]


DURABLE = (
    Team,
    Credential,
    Entry,
    EntryText,
    EntryScores,
    Round,
    SetAside,
    Event,
    Removal,
    Request,
    SnapshotPart,
    StoredSnapshot,
)
"""What a copy of the store must hold, parents first."""
