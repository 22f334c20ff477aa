"""What an ensemble is: one score and one rank for each system, from the metrics' totals."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from scoring.metrics.base import Floats
from scoring.ranking.ranks import Ranks

Ranking = tuple[Floats, Ranks]


@dataclass(frozen=True)
class Totals:
    """A number for each system: the pool's independent systems, the rest of it, then outsiders."""

    independent: int
    pool_size: int
    voters: Mapping[str, Floats]
    """The scores under each metric that votes."""
    ratings: Mapping[str, Floats]
    """TrueSkill's mu under each of those. Empty until it has been played."""
    guarded: Floats | None = None


@dataclass(frozen=True)
class Ensemble:
    """Stored snapshots are read through `compute`, so other arithmetic needs another id."""

    id: str
    label: str
    description: str
    compute: Callable[[Totals], Ranking | None]
    """None where the totals lack what it reads."""
    decimals: int = 2
    needs_ratings: bool = False
    separates_lineages: bool = False
    """Whether its ranks count the independent systems alone."""
