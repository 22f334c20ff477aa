"""What the service takes and hands out, besides rows and snapshots."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from leaderboard.standings.records import Details, Record, Row, Snapshot
from leaderboard.store.tables import Phase, State
from scoring.ranking.explanation import Kind

EntryId = Annotated[str, Field(description="The entry's id.")]
Reason = Annotated[str, Field(description="Why. It is logged, and public.")]
Version = Annotated[
    int | None,
    Field(description="The entry's version when you looked at it. Refused if that is outdated."),
]
Column = Annotated[
    str | None, Field(description="The column or key of a table that holds the hypotheses.")
]


class Changes(Details):
    """Only the fields that are given count."""

    name: str = ""


class Quota(Record):
    limit: int
    left: int
    resets_at: datetime | None
    """When one more submission becomes free. Null if none is used."""


class AboutARow(Record):
    row: Row

    def flat(self) -> dict[str, Any]:
        """The row with the other fields beside its own, as the API and `--json` give it."""
        return self.row.model_dump(mode="json") | self.model_dump(mode="json", exclude={"row"})


class Receipt(AboutARow):
    is_new: bool
    """False if the team had sent the same file before; this is then that first entry."""
    just_sent: bool = False
    """Whether that first entry was made a moment ago, as by a double click."""
    notes: list[str]
    """What intake changed or noticed, and what became of details that were sent again."""
    column: str | None = None
    """The column that the hypotheses were taken from, if the file has several."""
    team_key: str | None = None
    """Given with a team's first submission, and with its retry until the key is first used."""
    quota: Quota | None = None


class TeamPage(Record):
    name: str
    rows: list[Row]
    chosen: list[str]
    """The ids that the team picked for ranking. Empty: its newest are ranked."""
    quota: Quota
    blocked_reason: str | None = None
    """Set while a maintainer has blocked the team."""


class TeamInfo(Record):
    name: str
    entries: int
    is_blocked: bool
    blocked_reason: str | None


class Maintainer(Record):
    name: str
    added_at: datetime


class QueueItem(AboutARow):
    version: int
    has_new_reply: bool
    """Whether the team has written since a maintainer last decided."""
    is_appeal: bool
    """Whether that reply contests a rejection or a lineage, rather than answering a flag."""


class LogItem(Record):
    at: datetime
    actor: str
    action: str
    status: State | None
    reason: str


class RoundInfo(Record):
    phase: Phase
    closes: datetime
    sealed_sha256: str
    """The checksum of the final references and of the baselines' final lines."""
    lines: int
    practice: int
    """So many of the source's first lines are for practice. The rest are final."""
    headline: str
    late_entries: bool
    """Whether uploads reopen once the final standings are out."""
    practice_snapshot: str | None
    final_snapshot: str | None
    """The one to cite. Both are null until the round is published."""
    log: list[LogItem]


class RoundResult(Record):
    standings: Snapshot | None
    """With the entries whose final lines are scored so far."""
    to_do: list[str]


class EntryPage(Record):
    row: Row
    version: int
    """To be sent back with a decision or an edit."""
    log: list[LogItem]
    nearest_attack: Row | None
    actions: list[str]
    """What the caller may do to the entry now."""
    locked: list[str]
    """The fields that a maintainer has set, which the team can't change."""
    sees_everything: bool
    """Whether the caller is of its team or a maintainer. If not, what follows is empty."""
    replies: list[LogItem]
    notes: list[str]
    details: Details | None = None
    """As they were typed. The row leaves out what quotes the corpus."""


class Change(Record):
    """The words of one edit, without their place in the line."""

    deleted: str
    inserted: str
    kind: Kind | None = None


class ShownLine(Record):
    number: int
    source: str
    """Empty unless `shows_source`."""
    shows_source: bool
    hypotheses: list[str]
    """One for each entry that was asked about. Each is empty unless `shows_hypotheses` says so."""
    shows_hypotheses: list[bool]
    changes: list[list[Change]]
    """For each of those entries, a few short edits where the two texts can't both be shown."""
    edit_kinds: list[list[Kind]]
    """For each of those entries, what the guarded score made of each run of changed tokens."""
    scores: list[dict[str, float | None]]
    """For each of those entries, the line's score under the metrics that have one."""
    withheld: str = ""
    """Why the source or a hypothesis is not shown."""


class Excerpt(Record):
    lines: list[ShownLine]
    total: int
    """How many lines there are to page through."""
    is_limited: bool
    """The public's view: a fixed few lines, whatever page was asked for."""
    withheld: str = ""
    """Why some of the text is not shown, or why the caller gets no lines."""


class CreditExplained(Record):
    split: dict[str, float]
    """As in the row's `guarded`."""
    edits: dict[Kind, int]
    """How many are of each kind. An edit is a run of changed tokens."""
    lines: dict[str, int]
    """How many have each part of the split, or an edit of each kind. `finding=NAME` lists them."""


class Health(Record):
    ok: bool
    reason: str | None = None
    scorer_age_seconds: float | None = None
    oldest_queued_age_seconds: float | None = None
    queued: int = 0
    rescoring: int = 0
    stranded: tuple[str, ...] = ()
    """The ids of entries that wait but are not in the queue."""
    snapshot: str | None = None
    scorer_activity: str | None = None
    """Set while the scorer prepares the baselines, or is held up."""
    publishing: str | None = None
    """Set while publishing is behind."""
