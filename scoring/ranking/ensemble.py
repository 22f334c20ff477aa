"""The old names of scoring.ranking.ranks, until their last user has switched."""

from scoring.ranking.ranks import mean_rank as ensemble
from scoring.ranking.ranks import rank

__all__ = ["ensemble", "rank"]
