"""An entry's bulk: its lines and its per-line numbers, both compressed."""

import zlib
from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter
from sqlalchemy import delete, select, tuple_, update
from sqlalchemy.orm import Session

from leaderboard.store.sealed import is_turned
from leaderboard.store.tables import LIVE, Entry, EntryScores, EntryText, SetAside
from scoring.cache import Numbers, content_key
from scoring.metrics.base import LineScores, MetricInfo
from scoring.scorer import Scores

_METRIC = TypeAdapter(MetricInfo)
_SEALED = b"final lines "
_UNREADABLE = (zlib.error, ValueError, TypeError)


def save_lines(
    session: Session,
    entry_id: str,
    lines: Sequence[str],
    hashes: NDArray[np.uint64],
    *,
    aside: bool = False,
) -> None:
    packed, table = zlib.compress("\n".join(lines).encode(), 3), SetAside if aside else EntryText
    session.merge(
        table(entry_id=entry_id, lines=packed, line_hashes=hashes.astype("<u8").tobytes())
    )


def load_lines(session: Session, entry_id: str) -> tuple[str, ...]:
    table = _texts(session)
    packed = session.scalars(select(table.lines).where(table.entry_id == entry_id)).one()
    return tuple(zlib.decompress(packed).decode().split("\n"))


def load_earlier(session: Session, entry: Entry) -> list[tuple[Entry, NDArray[np.uint64]]]:
    """The live and rejected submissions that came before this one, with their line hashes."""
    rows = session.execute(
        select(Entry, _texts(session).line_hashes)
        .join(_texts(session))
        .where(Entry.kind == "submission", Entry.status.in_((*LIVE, "rejected")))
        .where(Entry.submitted_at < entry.submitted_at)
        .order_by(Entry.submitted_at)
    )
    return [(earlier, np.frombuffer(hashes, "<u8")) for earlier, hashes in rows]


def save_scores(session: Session, entry_id: str, scores: Scores) -> None:
    for line_scores in scores.values():
        session.merge(
            EntryScores(
                entry_id=entry_id,
                signature_key=_key(session, line_scores.metric.signature),
                metric=_METRIC.dump_python(line_scores.metric, mode="json"),
                line_count=len(line_scores.numbers),
                # Field by field, so that ranking can unpack the leading fields alone.
                numbers=zlib.compress(line_scores.numbers.astype("<f4").tobytes("F"), 3),
            )
        )


def load_scores(session: Session, entry_id: str, signatures: Collection[str]) -> Scores:
    """All fields, under those of the signatures whose numbers are stored and can be read."""
    rows = (session.get(EntryScores, (entry_id, _key(session, x))) for x in signatures)
    return {scores.metric.id: scores for row in rows if row and (scores := _read(row))}


def load_column(session: Session, metric: MetricInfo) -> dict[str, LineScores]:
    """By live entry, the first field under one metric: all that ranking reads of a voter."""
    rows = session.execute(
        select(EntryScores.entry_id, EntryScores.line_count, EntryScores.numbers)
        .join(Entry)
        .where(EntryScores.signature_key == _key(session, metric.signature))
        .where(Entry.status.in_(LIVE))
    )
    column = {}
    for entry_id, line_count, packed in rows:
        with suppress(*_UNREADABLE):
            first = zlib.decompressobj().decompress(packed, 4 * line_count)
            column[entry_id] = LineScores(metric, _as_numbers(first, line_count))
    return column


def entries_with_scores(session: Session, signature: str) -> set[str]:
    query = select(EntryScores.entry_id).where(EntryScores.signature_key == content_key(signature))
    return set(session.scalars(query))


def unreadable_scores(session: Session) -> list[tuple[str, bytes]]:
    """The keys of live entries' damaged rows. Reads every one."""
    query = select(EntryScores).join(Entry).where(Entry.status.in_(LIVE))
    rows = session.scalars(query.execution_options(yield_per=100))
    return [(row.entry_id, row.signature_key) for row in rows if not _read(row)]


def discard_scores(session: Session, keys: Collection[tuple[str, bytes]]) -> None:
    key = tuple_(EntryScores.entry_id, EntryScores.signature_key)
    if keys:
        session.execute(delete(EntryScores).where(key.in_(keys)))
    for entry_id in {id_ for id_, signature_key in keys if signature_key.startswith(_SEALED)}:
        aside = session.get_one(SetAside, entry_id)
        aside.result = aside.result | {"edition": None}  # So that it gets a job.


def unseal_scores(session: Session) -> None:
    """Put the numbers of a round's final lines in the place of the practice lines'."""
    column = EntryScores.signature_key
    final = [key for key in session.scalars(select(column).distinct()) if key.startswith(_SEALED)]
    session.execute(delete(EntryScores).where(column.not_in(final)))
    for key in final:
        unsealed = key.removeprefix(_SEALED)
        session.execute(update(EntryScores).where(column == key).values(signature_key=unsealed))


def _texts(session: Session) -> type[EntryText | SetAside]:
    return SetAside if is_turned(session) else EntryText


def _key(session: Session, signature: str) -> bytes:
    return _SEALED * is_turned(session) + content_key(signature)


def _read(row: EntryScores) -> LineScores | None:
    try:
        numbers = _as_numbers(zlib.decompress(row.numbers), row.line_count)
        return LineScores(_METRIC.validate_python(row.metric), numbers)
    except _UNREADABLE:
        return None


def _as_numbers(raw: bytes, line_count: int) -> Numbers:
    if not raw:
        raise ValueError("There are no numbers.")
    return np.frombuffer(raw, "<f4").reshape(-1, line_count).T.copy()
