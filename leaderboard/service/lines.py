"""Access to an entry's lines and per-line numbers.

The corpus's licence allows the public only short excerpts. So the public's lines depend on the
entries alone, and no argument of a request can turn a page.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from leaderboard.service.access import Identity, require
from leaderboard.service.core import Service, find_entry
from leaderboard.service.errors import ConflictError
from leaderboard.service.records import Comparison, Excerpt, MetricDifference, ShownLine
from leaderboard.service.rows import live_rows
from leaderboard.standings.records import Row
from leaderboard.store import contents
from leaderboard.store.tables import ON_BOARD
from scoring.errors import InputError
from scoring.metrics.base import LineScores
from scoring.scorer import Scores

EXCERPT_WORDS = 100
"""The public sees fewer words than this, sources and hypotheses together."""
MAX_PAGE_LINES = 500


@dataclass(frozen=True)
class _Loaded:
    row: Row
    lines: tuple[str, ...]
    scores: Scores
    is_overseen: bool


def line_scores(service: Service, who: Identity, entry_id: str) -> Scores:
    """Every field of every metric, for each line. Numbers are public while the entry is."""
    entry = _load(service, who, entry_id)
    require(who, _is_visible(entry), "the entry's team or a maintainer")
    return _scored(entry).scores


def entry_lines(
    service: Service, who: Identity, entry_id: str, *, offset: int = 0, limit: int = 20
) -> Excerpt:
    """The lines that the findings cite, then the other changed lines, then the rest."""
    entry = _load(service, who, entry_id)
    if not _is_visible(entry):
        return Excerpt(lines=[], total=0, is_limited=True)
    source = service.benchmark.source
    findings = sorted(entry.row.findings, key=lambda finding: finding.severity != "flag")
    cited = [number - 1 for finding in findings for number in finding.lines]
    rest = sorted(range(len(source)), key=lambda i: entry.lines[i] == source[i])
    order = list(dict.fromkeys(cited + rest))
    return _excerpt(source, [entry], order, _page(offset, limit) if entry.is_overseen else None)


def compare(
    service: Service,
    who: Identity,
    first_id: str,
    second_id: str,
    *,
    offset: int = 0,
    limit: int = 20,
) -> Comparison:
    """A team pages through its own entry beside a baseline or another of its own."""
    from scoring.ranking.bootstrap import paired_test

    first, second = pair = [_load(service, who, entry_id) for entry_id in (first_id, second_id)]
    require(who, all(map(_is_visible, pair)), "the entries' teams or a maintainer")
    theirs = {scores.metric.signature: scores for scores in _scored(second).scores.values()}
    shared = [
        (scores, theirs[scores.metric.signature])
        for scores in _scored(first).scores.values()
        if scores.metric.signature in theirs
    ]
    source = service.benchmark.source
    gaps = _gaps(shared, len(source))
    order = [
        i for i in np.argsort(-gaps, kind="stable").tolist() if first.lines[i] != second.lines[i]
    ]
    may_page = any(entry.is_overseen for entry in pair) and all(
        entry.is_overseen or entry.row.kind != "submission" for entry in pair
    )
    return Comparison(
        first=first.row,
        second=second.row,
        differences=[
            MetricDifference(metric=a.metric, **vars(paired_test(a, b)))
            for a, b in shared
            if a.metric.ranked and not math.isnan(a.score - b.score)
        ],
        excerpt=_excerpt(source, pair, order, _page(offset, limit) if may_page else None),
    )


def _load(service: Service, who: Identity, entry_id: str) -> _Loaded:
    with service.store.read() as session:
        entry = find_entry(session, entry_id)
        [row] = live_rows(service, session, [entry])
        scores = contents.load_scores(session, entry.id, (row.signatures or {}).values())
        return _Loaded(row, contents.load_lines(session, entry.id), scores, who.oversees(entry))


def _is_visible(entry: _Loaded) -> bool:
    return entry.is_overseen or entry.row.status in (*ON_BOARD, "rejected")


def _scored(entry: _Loaded) -> _Loaded:
    if not entry.scores:
        raise ConflictError(f"{entry.row.name!r} is {entry.row.status} and has no scores.")
    return entry


def _gaps(shared: Sequence[tuple[LineScores, LineScores]], line_count: int) -> np.ndarray:
    """How far apart two entries are on each line, with each voting metric on its own scale."""
    gaps = np.zeros(line_count)
    for a, b in shared:
        gap = np.nan_to_num(np.abs(a.per_line - b.per_line))
        if a.metric.votes and gap.any():
            gaps[: len(gap)] += gap / gap.max()
    return gaps


def _page(offset: int, limit: int) -> slice:
    if offset < 0 or not 1 <= limit <= MAX_PAGE_LINES:
        raise InputError(f"The offset must be at least 0, and the limit 1 to {MAX_PAGE_LINES}.")
    return slice(offset, offset + limit)


def _excerpt(
    source: Sequence[str], entries: Sequence[_Loaded], order: list[int], page: slice | None
) -> Excerpt:
    texts = [source, *(entry.lines for entry in entries)]
    shown = [
        ShownLine(
            number=i + 1,
            source=source[i],
            hypotheses=[entry.lines[i] for entry in entries],
            scores=[_scores_of_line(entry.scores, i) for entry in entries],
        )
        for i in (order[page] if page else _within_the_limit(texts, order))
    ]
    return Excerpt(lines=shown, total=len(order), is_limited=page is None)


def _within_the_limit(texts: Sequence[Sequence[str]], order: list[int]) -> list[int]:
    """The first lines that fit, looking no further than is still telling."""
    chosen, words = [], 0
    for i in order[:20]:
        cost = sum(len(lines[i].split()) for lines in texts)
        if words + cost < EXCERPT_WORDS:
            chosen.append(i)
            words += cost
    return chosen


def _scores_of_line(scores: Scores, index: int) -> dict[str, float | None]:
    values = {
        metric_id: float(line_scores.per_line[index])
        for metric_id, line_scores in scores.items()
        if line_scores.metric.aggregation.width == 1 and index < len(line_scores.numbers)
    }
    return {metric_id: None if math.isnan(value) else value for metric_id, value in values.items()}
