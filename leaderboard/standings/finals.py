"""What a round's final table says besides: each practice place, and which neighbours differ."""

from collections.abc import Callable
from itertools import pairwise

from leaderboard.standings.records import Row, Snapshot
from scoring.metrics.base import LineScores
from scoring.ranking.bootstrap import paired_test

ROUND_FIELDS = ("practice_rank", "p_over_next")


def with_round_fields(
    final: Snapshot, practice: Snapshot | None, headline_of: Callable[[Row], LineScores | None]
) -> Snapshot:
    before = {row.id: row for row in practice.rows} if practice else {}
    tables = [x for x in final.rows if x.rank], [x for x in final.rows if x.combination_rank]
    p_values = {
        upper.id: paired_test([first], [second]).p_value
        for table in tables
        for (upper, first), (_, second) in pairwise((row, headline_of(row)) for row in table)
        if first and second
    }

    def filled(row: Row) -> Row:
        place = _place_beside(before[row.id], row) if row.id in before else None
        return row.model_copy(update={"practice_rank": place, "p_over_next": p_values.get(row.id)})

    return final.model_copy(update={"rows": list(map(filled, final.rows))})


def _place_beside(practice: Row, final: Row) -> int | None:
    """Among the combinations if it was one both times, and otherwise among the systems."""
    if final.lineage == "combination" and practice.combination_rank:
        return practice.combination_rank
    return (practice.rank or practice.would_rank) if practice.in_pool else None
