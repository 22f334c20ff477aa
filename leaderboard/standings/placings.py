"""Filling rows with their ranks."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from leaderboard.standings.records import Ensembles, Headline, Places, Row
from scoring.ranking.ensemble import rank
from scoring.ranking.pool import Placing, rank_pool
from scoring.scorer import Scores


def place(
    rows: Sequence[Row],
    scores: Mapping[str, Scores],
    pool: Collection[str],
    headline: Headline,
    *,
    relative: bool,
) -> list[Row]:
    # TrueSkill depends a little on the order of play, so the text decides it and not the date.
    ids = [row.id for row in sorted(rows, key=lambda row: (row.digest, row.id))]
    ids.sort(key=lambda entry_id: entry_id not in pool)
    placings = rank_pool(
        {entry_id: scores[entry_id] for entry_id in ids[: len(pool)]},
        {entry_id: scores[entry_id] for entry_id in ids[len(pool) :]},
        relative=relative,
    )
    skill_ranks: dict[str, dict[str, int]] = {entry_id: {} for entry_id in ids}
    for metric in placings[ids[0]].relative_scores:
        skills = np.array([placings[entry_id].relative_scores[metric] for entry_id in ids])
        for entry_id, position in zip(ids, rank(skills, len(pool)).tolist(), strict=True):
            skill_ranks[entry_id][metric] = position
    return in_rank_order(
        _placed(row, placings[row.id], skill_ranks[row.id], row.id in pool, headline)
        for row in rows
    )


def in_rank_order(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda r: (not r.rank, r.rank or r.would_rank, r.name.casefold(), r.id))


def _placed(
    row: Row, placing: Placing, skill_ranks: dict[str, int], in_pool: bool, headline: Headline
) -> Row:
    absolute, relative = placing.absolute, placing.relative
    position = (relative if relative and headline == "relative" else absolute).rank
    return row.model_copy(
        update={
            "rank": position if in_pool else None,
            "would_rank": None if in_pool else position,
            "places": Places(
                absolute=absolute.rank,
                interval=placing.interval,
                relative=relative.rank if relative else None,
                metrics=placing.metric_ranks,
                relative_metrics=skill_ranks,
            ),
            "relative": placing.relative_scores or None,
            "ensemble": Ensembles(
                absolute=absolute.score, relative=relative.score if relative else None
            ),
        }
    )
