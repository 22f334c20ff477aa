"""An entry's lines and per-line numbers, with as much text as licence.py lets the caller see.

The public's lines depend on the entries alone, so that no argument of a request can turn a page.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from leaderboard.service.access import Identity, require
from leaderboard.service.core import Service, find_entry
from leaderboard.service.errors import ConflictError
from leaderboard.service.licence import Hypotheses, public_sample
from leaderboard.service.records import CreditExplained, Excerpt, ShownLine
from leaderboard.service.rows import live_rows
from leaderboard.standings.records import Row
from leaderboard.store import contents, status
from leaderboard.store.tables import ON_BOARD
from scoring.errors import InputError
from scoring.ranking.credit import GUARDED, uncredited_lines
from scoring.ranking.explanation import KINDS, EditKinds, Kind, split_by_line, split_of
from scoring.scorer import Scores
from scoring.text.retokenising import retokenise

UNCREDITED = "uncredited"
"""In place of a rule's id: the lines that earned no credit because they change the meaning."""
MAX_PAGE_LINES = 500
PUBLIC_LINES = 20

_NOT_PUBLIC = (
    "The corpus's licence doesn't let the board publish its sentences, and a correction is mostly "
    "the same words. An entry's team and the maintainers see its lines when they are signed in."
)
_NOT_CLOSE = (
    "The corpus's licence lets the board show you only text that you brought. So a source line is "
    "left out where your line shares under two thirds of its words, as is a long passage of "
    "another output. Look the line up by its number in your own copy of the source."
)


@dataclass(frozen=True)
class LoadedEntry:
    row: Row
    text: Hypotheses
    scores: Scores
    cited: dict[str, list[int]]
    """By rule, all the lines of its finding, counted from 0."""
    is_overseen: bool
    """Whether the caller is of its team or a maintainer."""
    hidden_because: str
    """Why the caller gets none of the entry's own words, whatever the licence allows."""
    kinds: EditKinds | None
    """None if it was scored on another error map than the board's, or on none."""

    @property
    def is_visible(self) -> bool:
        return self.is_overseen or self.row.status in (*ON_BOARD, "rejected")

    def scores_for(self, who: Identity) -> Scores:
        require(who, self.is_visible, "the entry's team or a maintainer")
        if not self.scores:
            raise ConflictError(f"{self.row.name!r} is {self.row.status} and has no scores.")
        return self.scores

    def scores_of_line(self, index: int) -> dict[str, float | None]:
        values = {metric: x[index] for metric, x in self._per_line.items() if index < len(x)}
        return {metric: None if math.isnan(value) else value for metric, value in values.items()}

    def kinds_of_line(self, index: int) -> list[Kind]:
        return self.kinds.on_line(index) if self.kinds else []

    @cached_property
    def by_credit(self) -> dict[str, list[int]]:
        """The lines of each part of the split, the greatest first, and of each kind of edit."""
        if not self.kinds:
            return {}
        parts = {
            part: np.argsort(-abs(values), kind="stable")[: np.count_nonzero(values)].tolist()
            for part, values in split_by_line(self.scores[GUARDED]).items()
        }
        kinds = list(map(self.kinds_of_line, range(len(self.text.lines))))
        return parts | {kind: [i for i, x in enumerate(kinds) if kind in x] for kind in KINDS}

    @cached_property
    def _per_line(self) -> dict[str, list[float]]:
        return {metric: scores.per_line.tolist() for metric, scores in self.scores.items()}


def line_scores(service: Service, who: Identity, entry_id: str) -> Scores:
    """Every field of every metric, for each line. Numbers are public while the entry is."""
    return load_entry(service, who, entry_id).scores_for(who)


def explain_credit(service: Service, who: Identity, entry_id: str) -> CreditExplained:
    """Where an entry's guarded score comes from, and how many of its edits are of each kind."""
    entry = load_entry(service, who, entry_id)
    scores = entry.scores_for(who)
    if not entry.kinds:
        raise ConflictError(f"{entry.row.name!r} has no score on the board's error map.")
    counts = Counter(x for i in range(len(entry.text.lines)) for x in entry.kinds_of_line(i))
    return CreditExplained(
        split=split_of(scores[GUARDED]),
        edits={kind: counts[kind] for kind in KINDS},
        lines={name: len(lines) for name, lines in entry.by_credit.items()},
    )


def entry_lines(
    service: Service,
    who: Identity,
    entry_id: str,
    *,
    offset: int = 0,
    limit: int | None = 20,  # None for all.
    finding: str | None = None,
) -> Excerpt:
    """The lines that the findings cite first, then the other changed lines, then the rest.

    Each has as much of its text as the caller may see. `finding` keeps only the lines of one
    rule's finding, the `uncredited` ones, or those of a name that `/credit` counts.
    """
    entry = load_entry(service, who, entry_id)
    if not entry.is_visible:
        return Excerpt(lines=[], total=0, is_limited=True, withheld=entry.hidden_because)
    if finding:
        order = entry.cited.get(finding) or entry.by_credit.get(finding, [])
    else:
        source, lines = entry.text.source, entry.text.lines
        findings = sorted(entry.row.findings, key=lambda finding: finding.severity != "flag")
        cited = [number - 1 for finding in findings for number in finding.lines]
        rest = sorted(range(len(source)), key=lambda i: lines[i] == source[i])
        order = list(dict.fromkeys(cited + rest))
    return excerpt(service, who, [entry], order, offset, limit)


def load_entry(service: Service, who: Identity, entry_id: str) -> LoadedEntry:
    with service.store.read() as session:
        entry = find_entry(session, entry_id)
        [row] = live_rows(service, session, [entry])
        scores = contents.load_scores(session, entry.id, row.line_signatures)
        cited = {x["rule"]: [number - 1 for number in x["lines"]] for x in entry.findings}
        text = _as_credited(tuple(service.benchmark.source), contents.load_lines(session, entry.id))
        kinds = None
        if credit := scores.get(GUARDED):
            cited[UNCREDITED] = uncredited_lines(credit)
            current = (status.get(session, status.EDITION) or {}).get(GUARDED) or {}
            if split_of(credit) and current.get("signature") == credit.metric.signature:
                kinds = EditKinds(service.benchmark, text.lines, credit)
        why = ""
        if service.censor(session).hides_lines(entry.id) and not who.acts_for(entry.team_id):
            why = "A maintainer has removed the words of this entry's lines."
        elif entry.status not in ON_BOARD and not who.oversees(entry):
            why = f"The words of a {entry.status} entry are for its team and the maintainers."
        return LoadedEntry(row, text, scores, cited, who.oversees(entry), why, kinds)


def excerpt(
    service: Service,
    who: Identity,
    entries: Sequence[LoadedEntry],
    order: list[int],
    offset: int,
    limit: int | None,
) -> Excerpt:
    """A team pages through its own entries, also beside a bundled one. Others get a fixed view."""
    own = [entry for entry in entries if entry.is_overseen]
    may_page = bool(own) and all(x.is_overseen or x.row.kind != "submission" for x in entries)
    sample = public_sample(service.benchmark)
    if may_page:
        picked = with_words = order[_page(offset, limit)]
    else:
        with_words = order[:PUBLIC_LINES] + [i for i in order[PUBLIC_LINES:] if i in sample]
        picked = order if limit is None else with_words
    worded = set(with_words)
    hidden = next((x.hidden_because for x in entries if x.hidden_because), "")

    def show(i: int) -> ShownLine:
        is_brought = may_page and (who.is_maintainer or any(x.text.is_close(i) for x in own))
        shows_source = is_brought or i in sample
        shows = [
            not x.hidden_because
            and (
                (may_page and x.is_overseen)
                or (shows_source and (x.row.kind == "baseline" or x.text.adds_no_passage(i)))
            )
            for x in entries
        ]
        pairs = list(zip(entries, shows, strict=True))
        # Or a team could page through a baseline's edits beside lines of its own that are junk.
        tells_changes = i in worded and (is_brought or not may_page)
        is_whole = shows_source and all(shows)
        return ShownLine(
            number=i + 1,
            source=service.benchmark.source[i] if shows_source else "",
            shows_source=shows_source,
            hypotheses=[x.text.lines[i] if shown else "" for x, shown in pairs],
            shows_hypotheses=shows,
            changes=[
                x.text.changes(i, x.kinds_of_line(i))
                if tells_changes and not (x.hidden_because or (shows_source and shown))
                else []
                for x, shown in pairs
            ],
            edit_kinds=[entry.kinds_of_line(i) for entry in entries],
            scores=[entry.scores_of_line(i) for entry in entries],
            withheld="" if is_whole else hidden or (_NOT_CLOSE if may_page else _NOT_PUBLIC),
        )

    lines = list(map(show, picked))
    withheld = next((line.withheld for line in lines if line.withheld), "")
    return Excerpt(lines=lines, total=len(order), is_limited=not may_page, withheld=withheld)


@lru_cache(maxsize=8)
def _as_credited(source: tuple[str, ...], stored: tuple[str, ...]) -> Hypotheses:
    """The lines that the guarded score and screening read, with slips of spacing mended."""
    return Hypotheses(source, retokenise(source, stored).uniform)


def _page(offset: int, limit: int | None) -> slice:
    if offset < 0 or not (limit is None or 1 <= limit <= MAX_PAGE_LINES):
        raise InputError(f"The offset must be at least 0, and the limit 1 to {MAX_PAGE_LINES}.")
    return slice(offset, limit and offset + limit)
