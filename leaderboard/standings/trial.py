"""The row that an output would get on a new board, for commands that enter nothing."""

from collections.abc import Mapping, Sequence
from typing import Any

from leaderboard.intake import digest
from leaderboard.screening import Finding, Output, verdict
from leaderboard.screening.evidence import KnownOutputs
from leaderboard.standings.figures import figures_of, lineage_of
from leaderboard.standings.placings import place
from leaderboard.standings.pool import measure, with_ratings
from leaderboard.standings.records import Ensembles, Row, Snapshot
from leaderboard.store.tables import now
from scoring.ranking.credit import GUARDED

_ONLY_OF_ENTRIES = ("id", "status", "submitted_at", "status_since")


def trial_row(
    output: Output, subsets: Mapping[str, range], findings: Sequence[Finding] | None = None
) -> Row:
    """With no place yet. `findings` is None for an output that was not screened."""
    figures, screened = figures_of(output.scores, subsets), findings is not None
    return Row(
        **dict(figures),
        id="",
        name=output.name,
        kind="submission",
        status="listed",
        submitted_at=now(),
        status_since=now(),
        digest=digest(output.lines),
        ensemble=figures.guarded and Ensembles(guarded=figures.guarded.score),
        lineage=lineage_of(findings or (), output.is_ensemble) if screened else None,
        verdict=verdict(findings or ()) if screened else None,
        findings=[finding.brief() for finding in findings or ()],
    )


def among_baselines(row: Row, output: Output, known: KnownOutputs, headline: str) -> Row:
    """The row with the places that it would take. Unchanged if no metric votes."""
    shared = output.scores.keys() & known.unchanged.scores.keys() - {GUARDED}
    metrics = [lines.metric for metric, lines in output.scores.items() if metric in shared]
    if not any(metric.votes for metric in metrics):
        return row
    baselines = {str(i): x for i, x in enumerate([*known.baselines, known.unchanged])}
    rows = [row, *(trial_row(x, {}, ()).model_copy(update={"id": i}) for i, x in baselines.items())]
    scores = {row.id: output.scores} | {i: x.scores for i, x in baselines.items()}
    measures = with_ratings(rows, measure(rows, scores.keys(), scores), scores)
    draft = Snapshot(
        id="", created_at=now(), benchmark="", headline=headline, metrics=metrics, rows=rows
    )
    [placed] = [x for x in place(draft, measures).rows if x.id == row.id]
    return placed.model_copy(update={"rank": None, "would_rank": placed.rank or placed.would_rank})


def as_json(row: Row) -> dict[str, Any]:
    """With null for all that only an entry has."""
    return row.model_dump(mode="json") | dict.fromkeys(_ONLY_OF_ENTRIES)
