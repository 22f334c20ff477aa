"""An entry's bulk: its lines and its per-line numbers, both compressed."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.store.tables import LIVE, Entry, EntryScores, EntryText
from scoring.cache import Numbers, content_key
from scoring.metrics.base import LineScores, MetricInfo
from scoring.scorer import Scores

_METRIC = TypeAdapter(MetricInfo)


def save_lines(
    session: Session, entry_id: str, lines: Sequence[str], hashes: NDArray[np.uint64]
) -> None:
    packed = zlib.compress("\n".join(lines).encode())
    session.merge(
        EntryText(entry_id=entry_id, lines=packed, line_hashes=hashes.astype("<u8").tobytes())
    )


def load_lines(session: Session, entry_id: str) -> tuple[str, ...]:
    packed = session.scalars(select(EntryText.lines).where(EntryText.entry_id == entry_id)).one()
    return tuple(zlib.decompress(packed).decode().split("\n"))


def load_rivals(session: Session, entry: Entry) -> dict[str, NDArray[np.uint64]]:
    """The line hashes of other teams' earlier submissions, by name."""
    rows = session.execute(
        select(Entry.id, Entry.name, EntryText.line_hashes)
        .join(EntryText)
        .where(Entry.kind == "submission", Entry.status.in_(LIVE))
        .where(Entry.team_id.is_distinct_from(entry.team_id))
        .where(Entry.submitted_at < entry.submitted_at)
        .order_by(Entry.submitted_at)
    )
    rivals: dict[str, NDArray[np.uint64]] = {}
    for entry_id, name, hashes in rows:
        rivals[f"{name} ({entry_id})" if name in rivals else name] = np.frombuffer(hashes, "<u8")
    return rivals


def totals(scores: Scores) -> dict[str, float | None]:
    """JSON has no NaN, so a missing score is None."""
    values = {metric_id: line_scores.score for metric_id, line_scores in scores.items()}
    return {metric_id: None if np.isnan(value) else value for metric_id, value in values.items()}


def signatures(scores: Scores) -> dict[str, str]:
    return {metric_id: line_scores.metric.signature for metric_id, line_scores in scores.items()}


def save_scores(session: Session, entry_id: str, scores: Scores) -> None:
    for line_scores in scores.values():
        session.merge(
            EntryScores(
                entry_id=entry_id,
                signature_key=content_key(line_scores.metric.signature),
                metric=_METRIC.dump_python(line_scores.metric, mode="json"),
                line_count=len(line_scores.numbers),
                # Field by field, so that ranking can unpack the leading fields alone.
                numbers=zlib.compress(line_scores.numbers.astype("<f4").tobytes("F"), 3),
            )
        )


def load_scores(session: Session, entry_id: str, signatures: Collection[str]) -> Scores:
    """All fields, for those of the signatures that the entry was scored under."""
    scores = {}
    for signature in signatures:
        if row := session.get(EntryScores, (entry_id, content_key(signature))):
            metric = _METRIC.validate_python(row.metric)
            numbers = _unpack(row.numbers, row.line_count, len(metric.fields))
            scores[metric.id] = LineScores(metric, numbers)
    return scores


def load_scores_for_ranking(session: Session, metrics: Sequence[MetricInfo]) -> dict[str, Scores]:
    """The fields that add up to a score, for each live entry that has all of these metrics."""
    found: defaultdict[str, Scores] = defaultdict(dict)
    for metric in metrics:
        rows = session.execute(
            select(EntryScores.entry_id, EntryScores.line_count, EntryScores.numbers)
            .join(Entry)
            .where(EntryScores.signature_key == content_key(metric.signature))
            .where(Entry.status.in_(LIVE))
        )
        for entry_id, line_count, packed in rows:
            numbers = _unpack(packed, line_count, metric.aggregation.width)
            found[entry_id][metric.id] = LineScores(metric, numbers)
    return {entry_id: scores for entry_id, scores in found.items() if len(scores) == len(metrics)}


def _unpack(packed: bytes, line_count: int, width: int) -> Numbers:
    raw = zlib.decompressobj().decompress(packed, 4 * line_count * width)
    return np.frombuffer(raw, "<f4").reshape(width, line_count).T.copy()
