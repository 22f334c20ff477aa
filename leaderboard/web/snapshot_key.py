"""Lets `lru_cache` keep what is made from a snapshot."""

from dataclasses import dataclass, field

from leaderboard.service import Snapshot


@dataclass(frozen=True)
class SnapshotKey:
    """A snapshot never changes, so its id is key enough."""

    id: str
    snapshot: Snapshot = field(compare=False)
