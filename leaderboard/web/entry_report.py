"""Gathers what an entry's page shows, as far as the caller may see it."""

from contextlib import suppress
from dataclasses import dataclass

from attacks.explanations import Explanation, explain
from leaderboard.service.access import Identity
from leaderboard.service.core import Service
from leaderboard.service.errors import RefusalError
from leaderboard.service.history import entry_page
from leaderboard.service.lines import entry_lines, explain_credit, line_scores
from leaderboard.service.records import CreditExplained, EntryPage, Excerpt
from leaderboard.service.rows import current_standings
from leaderboard.standings.records import Row
from leaderboard.web.views.plots import Profile, score_profiles
from scoring.corpora.benchmark import Benchmark
from scoring.counts import OPERATIONS, Counts
from scoring.metrics.base import LineScores

_LINES_PER_FINDING = 3


@dataclass(frozen=True)
class EntryReport:
    page: EntryPage
    benchmark: Benchmark
    is_kept: bool
    """Whether the standings that place it can be cited yet."""
    bundled: dict[str, Row]
    """The baselines and the attacks, by the names that findings call them."""
    explanation: Explanation | None
    profiles: list[Profile]
    credit: CreditExplained | None
    errant: dict[str, dict[str, Counts]]
    """By the heading of each table, the counts of its groups."""
    evidence: dict[str, Excerpt]
    """By rule, the clearest lines. Empty for the public."""
    sample: Excerpt | None
    """The public's lines. A team or a maintainer pages through them all instead."""


def entry_report(service: Service, who: Identity, entry_id: str) -> EntryReport:
    page = entry_page(service, who, entry_id)
    row, snapshot = page.row, current_standings(service)
    cited = [finding.rule for finding in row.findings if finding.lines and page.sees_everything]
    errant = credit = None
    with suppress(RefusalError):  # An entry that is unscored, or private, still has a page.
        errant = line_scores(service, who, entry_id).get("errant")
        credit = explain_credit(service, who, entry_id)
    return EntryReport(
        page=page,
        benchmark=service.benchmark,
        is_kept=snapshot is not None and snapshot.is_kept,
        bundled={x.name: x for x in snapshot.rows if x.kind != "submission"} if snapshot else {},
        explanation=explain(row.name) if row.kind == "attack" else None,
        profiles=score_profiles(snapshot, row) if snapshot else [],
        credit=credit,
        errant=_errant_tables(errant) if errant else {},
        evidence={
            rule: entry_lines(service, who, entry_id, limit=_LINES_PER_FINDING, finding=rule)
            for rule in cited
        },
        sample=None if page.sees_everything else entry_lines(service, who, entry_id),
    )


def _errant_tables(scores: LineScores) -> dict[str, dict[str, Counts]]:
    total = Counts(*(int(scores.details[outcome]) for outcome in Counts._fields))
    by_size = sorted(scores.by_type().items(), key=lambda item: -sum(item[1]))
    return {"Operation": {"All": total, **scores.by_type(OPERATIONS)}, "Error type": dict(by_size)}
