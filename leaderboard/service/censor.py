"""Hiding, in rows, snapshots and the log, what maintainers removed and what quotes the corpus.

It is done on reading, because snapshots and the log are never rewritten.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from leaderboard.screening.rule import Finding
from leaderboard.service.details import TEXT_FIELDS
from leaderboard.service.records import LogItem
from leaderboard.standings.records import Row, Snapshot
from leaderboard.store.log import FORMER_NAME, SCORER
from leaderboard.store.tables import Event

REMOVED = "[removed]"
_QUOTED_NAME = re.compile("(?<=“).+?(?=”)")
_KEPT_SNAPSHOTS = 8


class Censor:
    def __init__(self, mask: Callable[[str], str], removals: Sequence[Any]) -> None:
        """`removals` are the rows of their table, oldest first."""
        self.text, self.removals = mask, removals
        self._fields: defaultdict[str | None, dict[str, str]] = defaultdict(dict)
        for removal in removals:
            if removal.field in TEXT_FIELDS:
                self._fields[removal.entry_id][removal.field] = removal.new
        self._without_reason = {x.entry_id for x in removals if x.field == "reason"}
        self._hidden_until = {
            (x.entry_id, x.field): datetime.fromisoformat(x.new)
            for x in removals
            if x.field in ("replies", "lines", "decisions")
        }
        names_now = {removal.team_id: removal.new for removal in removals}
        self._teams = {x.old: names_now[x.team_id] for x in removals if x.team_id}
        renamed = {x.entry_id for x in removals if x.entry_id and x.field == "name"}
        # A former name is only on record, and hides nothing until the entry's name is removed.
        self.count = sum(x.field != FORMER_NAME or x.entry_id in renamed for x in removals)
        # A finding tells two entries of one name apart by their ids.
        self._entry_names = {
            name
            for x in removals
            if x.field in ("name", FORMER_NAME) and x.entry_id in renamed
            for name in (x.old, f"{x.old} ({x.entry_id})")
        }
        self.snapshot = lru_cache(_KEPT_SNAPSHOTS)(self._snapshot)

    def _snapshot(self, snapshot: Snapshot) -> Snapshot:
        rows = list(map(self.row, snapshot.rows))
        return snapshot.model_copy(update={"rows": rows, "removals": self.count})

    def row(self, row: Row) -> Row:
        if row.kind != "submission":
            return row
        typed = {field: getattr(row, field) for field in TEXT_FIELDS}
        typed |= {"reason": self._reason(row.reason)} | self._fields.get(row.id, {})
        if row.reason and self._hides(row.id, "decisions", row.status_since):
            typed["reason"] = REMOVED
        return row.model_copy(
            update={field: self.text(text) for field, text in typed.items()}
            | {"team": row.team and self._team(row.team)}
            | {"findings": list(map(self._finding, row.findings))}
        )

    def event(self, event: Event) -> LogItem:
        actor, action, reason = event.actor, event.action, self.text(self._reason(event.reason))
        if actor.startswith("team "):
            actor = f"team {self._team(actor.removeprefix('team '))}"
        elif actor != SCORER and reason and self._hides(event.entry_id, "decisions", event.at):
            reason = REMOVED
        if action == "withdraw" and event.entry_id in self._without_reason:
            reason = REMOVED
        elif action == "reply":  # It is not public, so it may quote the corpus at any length.
            reason = REMOVED if self._hides(event.entry_id, "replies", event.at) else event.reason
        elif action == "reissue key":
            reason = self._team(event.reason)
        return LogItem(at=event.at, actor=actor, action=action, status=event.status, reason=reason)

    def hides_lines(self, entry_id: str) -> bool:
        return (entry_id, "lines") in self._hidden_until

    def _hides(self, entry_id: str | None, field: str, written_at: datetime) -> bool:
        return written_at < self._hidden_until.get((entry_id, field), written_at)

    def _team(self, name: str) -> str:
        return self.text(self._teams.get(name, name))

    def _reason(self, reason: str) -> str:
        for old, new in self._teams.items():
            reason = reason.replace(f"by team {old}.", f"by team {new}.")
            reason = reason.replace(f"“{old}”", f"“{new}”")
        return reason

    def _finding(self, finding: Finding) -> Finding:
        """Findings name other entries, in quotation marks."""
        message = finding.message
        for name in self._entry_names:
            message = message.replace(f"“{name}”", f"“{REMOVED}”")
        names = [REMOVED if x in self._entry_names else self.text(x) for x in finding.draws_on]
        message = _QUOTED_NAME.sub(lambda name: self.text(name[0]), message)
        return finding.model_copy(update={"message": message, "draws_on": names})
