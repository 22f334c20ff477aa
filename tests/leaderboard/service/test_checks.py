import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import count, islice
from types import SimpleNamespace

import pytest

from leaderboard.config.settings import Settings
from leaderboard.service import checks
from leaderboard.service.access import OPERATOR, Identity
from leaderboard.service.errors import BusyError
from leaderboard.service.submitting import check_upload
from scoring.errors import InputError
from tests.leaderboard.boards import as_file, enter, honest_lines

pytestmark = pytest.mark.usefixtures("clean_environment")


@pytest.fixture
def clock(monkeypatch):
    fake = SimpleNamespace(seconds=1000, thread_time=lambda: 0)
    fake.time = lambda: fake.seconds
    monkeypatch.setattr(checks, "time", fake)
    monkeypatch.setattr("limits.storage.memory.time", fake)
    return fake


def test_checks_and_refused_uploads_are_counted_by_address_for_a_minute(new_board, clock):
    board, file = new_board(checks_per_address_per_minute=2), as_file(honest_lines(1))
    who = Identity(address="2001:db8::1")
    assert enter(board, honest_lines(1), who=who).is_new
    check_upload(board, file, who=who)
    clock.seconds += 20
    with pytest.raises(InputError, match="50 lines"):
        enter(board, honest_lines(1)[:50], who=who)
    with pytest.raises(BusyError, match="Try again in 40 s"):
        check_upload(board, file, who=Identity(address="2001:db8::2"))
    with pytest.raises(BusyError):
        enter(board, honest_lines(2), team="Larks", who=who)
    for other in (Identity(address="192.0.2.1"), OPERATOR):
        check_upload(board, file, who=other)
    clock.seconds += 41
    check_upload(board, file, who=who)


def test_a_slow_file_counts_as_several(clock):
    limiter, clock.thread_time = checks.CheckLimiter(Settings()), count(step=16).__next__
    with limiter.turn("a"):
        pass
    with pytest.raises(BusyError), limiter.turn("a"):
        pass


@pytest.mark.parametrize(("senders", "refused"), [("aaaaaa", 4), ("aabbcc", 2)])
def test_a_crowd_is_turned_away_while_a_file_is_being_read(senders, refused):
    limiter, go_on = checks.CheckLimiter(Settings(max_waiting_checks=4)), threading.Event()

    def read(sender):
        with limiter.turn(sender):
            assert go_on.wait(60)

    with ThreadPoolExecutor(len(senders)) as pool:
        futures = [pool.submit(read, sender) for sender in senders]
        early = list(islice(as_completed(futures), refused))
        go_on.set()
    assert all(isinstance(future.exception(), BusyError) for future in early)
    assert sum(future.exception() is None for future in futures) == len(senders) - refused
    read("a")
