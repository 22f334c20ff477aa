import signal
from unittest.mock import Mock

import uvicorn

from leaderboard.operations import server


def test_a_signal_during_a_signal_does_not_take_the_events_lock_again(monkeypatch):
    """`make` passes on a signal that its whole group has had already."""
    monkeypatch.setattr(server.threading, "Timer", Mock())
    stop_scorer = Mock()
    site = server._Server(uvicorn.Config(None, log_config=None), stop_scorer)
    stop_scorer.set.side_effect = lambda: site.handle_exit(signal.SIGTERM, None)
    site.handle_exit(signal.SIGTERM, None)
    assert site.should_exit
    assert stop_scorer.set.call_count == 1
