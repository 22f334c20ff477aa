"""The site and the HTTP API. Both only call `leaderboard.service`, which checks permissions."""
