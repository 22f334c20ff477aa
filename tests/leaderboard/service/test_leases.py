import time

import pytest

from leaderboard.service.access import OPERATOR
from leaderboard.service.actions import withdraw
from leaderboard.service.history import entry_page
from leaderboard.service.leases import MAX_ATTEMPTS, LeaseLostError, fail_overdue, lease_next
from leaderboard.service.rows import get_row
from tests.leaderboard.boards import enter, honest_lines

pytestmark = pytest.mark.slow


def queued(service, count):
    return [enter(service, honest_lines(i), team=None).row.id for i in range(count)]


def test_entries_are_leased_in_order_and_once(either_board):
    store, ids = either_board.store, queued(either_board, 2)
    with lease_next(store, 60) as a, lease_next(store, 60) as b, lease_next(store, 60) as c:
        assert [a.entry_id, b.entry_id, c] == [*ids, None]


def test_teams_are_served_in_turn(either_board):
    names = ["A1", "A2", "A3", "A4", "B1", "B2", "C1"]
    ids = [enter(either_board, honest_lines(i), x, x[0]).row.id for i, x in enumerate(names)]
    assert [get_row(either_board, id_).queue.position for id_ in ids] == [1, 4, 6, 7, 2, 5, 3]
    served = []
    for _ in range(len(names) + 1):
        with lease_next(either_board.store, 60) as lease:
            served.append(withdraw(either_board, OPERATOR, lease.entry_id).name)
        if served[-1] == "B2":
            enter(either_board, honest_lines(9), "D1", "D")
    assert served == ["A1", "B1", "C1", "A2", "B2", "A3", "D1", "A4"]


def test_a_silent_scorer_is_replaced_and_can_write_no_more(either_board):
    queued(either_board, 1)
    with lease_next(either_board.store, 0.01) as silent:
        time.sleep(0.02)
        with lease_next(either_board.store, 60) as successor:
            assert successor.entry_id == silent.entry_id
            with pytest.raises(LeaseLostError):
                silent.renew()
            successor.renew()


def test_an_entry_that_kills_its_scorer_fails_and_lets_others_pass(either_board):
    poison, other = queued(either_board, 2)
    order = []
    for _ in range(MAX_ATTEMPTS + 2):
        # Leaving the block without a word is all that the store sees of a crash.
        with lease_next(either_board.store, 60) as lease:
            order.append(lease and lease.entry_id)
            if order[-1] == other:
                withdraw(either_board, OPERATOR, other)
    assert order == [poison, other, *[poison] * (MAX_ATTEMPTS - 1), None]
    row = get_row(either_board, poison)
    assert row.status == "failed"
    assert "no progress in 5 attempts" in row.reason


def test_attempts_that_finish_lines_are_not_counted(either_board):
    [entry_id] = queued(either_board, 1)
    for left in range(100, 20, -10):
        with lease_next(either_board.store, 60) as lease:
            lease.report(left, has_advanced=False)
            lease.report(left - 10, has_advanced=True)
    row = get_row(either_board, entry_id)
    assert (row.status, row.queue.lines_done, row.queue.lines_total) == ("scoring", 80, 100)


def test_delays_use_no_attempts_and_do_not_fill_the_log(either_board):
    [entry_id] = queued(either_board, 1)
    for _ in range(2 * MAX_ATTEMPTS):
        with lease_next(either_board.store, 60) as lease:
            lease.report(100, has_advanced=False)
            lease.put_back(0, "The judge is away.")
    page = entry_page(either_board, OPERATOR, entry_id)
    assert (page.row.status, page.row.reason) == ("queued", "The judge is away.")
    assert [item.action for item in page.log] == ["submit", "start", "requeue"]


def test_only_an_entry_that_cannot_be_scored_fails_at_the_deadline(either_board):
    delayed, patient = queued(either_board, 2)
    with lease_next(either_board.store, 60) as lease:
        lease.put_back(60, "The judge is away.")
    for hours, state in [(1, "queued"), (1e-9, "failed")]:
        with either_board.store.write() as session:
            fail_overdue(session, hours)
        assert get_row(either_board, delayed).status == state
    assert "The judge is away." in get_row(either_board, delayed).reason
    assert get_row(either_board, patient).status == "queued"
