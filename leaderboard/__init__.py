"""The leaderboard service. Its public interface is the command line and the HTTP API."""

__version__ = "0.3.0"
