"""The public dataset, the private state dataset, and the Space."""

from leaderboard.publishing.publisher import publish

__all__ = ["publish"]
