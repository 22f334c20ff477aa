"""Gathers what an entry's page shows, as far as the caller may see it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from leaderboard import service as board
from leaderboard.service import EntryPage, Excerpt, Identity, RefusalError, Service, ShownLine
from leaderboard.web.views.plots import Profile, score_profiles
from scoring.counts import Counts
from scoring.metrics.errant import OPERATIONS, breakdown, total_counts

LINES_PER_PAGE = 20
_LINES_PER_FINDING = 3


@dataclass(frozen=True)
class EntryReport:
    page: EntryPage
    profiles: list[Profile]
    errant: dict[str, dict[str, Counts]]
    """By the heading of each table, the counts of its groups."""
    evidence: list[list[ShownLine]]
    """For each finding, its worst lines. Empty for the public, who see only the excerpt."""
    excerpt: Excerpt
    offset: int


def entry_report(service: Service, who: Identity, entry_id: str, offset: int = 0) -> EntryReport:
    page = board.entry_page(service, who, entry_id)
    snapshot = board.current_standings(service)
    cited = sum(len(finding.lines) for finding in page.row.findings)
    lines: Iterable[ShownLine] = ()
    if cited and page.sees_everything:
        lines = board.entry_lines(service, who, entry_id, limit=cited).lines
    by_number = {line.number: line for line in lines}
    return EntryReport(
        page=page,
        profiles=score_profiles(snapshot, page.row) if snapshot else [],
        errant=_errant_tables(service, who, entry_id),
        evidence=[
            [by_number[n] for n in finding.lines[:_LINES_PER_FINDING] if n in by_number]
            for finding in page.row.findings
        ],
        excerpt=board.entry_lines(service, who, entry_id, offset=offset, limit=LINES_PER_PAGE),
        offset=offset,
    )


def page_offset(page: int | str) -> int:
    """An empty box for the page number means the first page."""
    return (max(page, 1) - 1) * LINES_PER_PAGE if isinstance(page, int) else 0


def _errant_tables(service: Service, who: Identity, entry_id: str) -> dict[str, dict[str, Counts]]:
    # An entry that is unscored, or withdrawn and so private, still has a page.
    with suppress(RefusalError):
        if scores := board.line_scores(service, who, entry_id).get("errant"):
            by_size = sorted(breakdown(scores).items(), key=lambda item: -sum(item[1]))
            return {
                "Operation": {"All": total_counts(scores), **breakdown(scores, OPERATIONS)},
                "Error type": dict(by_size),
            }
    return {}
