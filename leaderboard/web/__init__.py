"""The site and the HTTP API. Both only call `leaderboard.service`, which checks permissions."""

from leaderboard.web.app import create_app

__all__ = ["create_app"]
