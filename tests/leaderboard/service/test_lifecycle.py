from datetime import timedelta

import pytest
from sqlalchemy import delete, select

from leaderboard.service import actions, lifecycle
from leaderboard.service.access import OPERATOR, STRANGER, Identity
from leaderboard.service.health import get_health
from leaderboard.service.history import entry_page
from leaderboard.service.housekeeping import tidy
from leaderboard.service.leases import lease_next
from leaderboard.service.quotas import get_quota
from leaderboard.service.rows import get_row
from leaderboard.standings.records import Details
from leaderboard.store.tables import Entry, Job, Team
from leaderboard.worker.process import work_once
from tests.leaderboard.boards import attack_lines, enter, honest_lines, member, scored


def strand(board):
    with lease_next(board.store, 60), board.store.write() as session:
        session.execute(delete(Job))


@pytest.mark.parametrize(
    ("state", "action", "actor"),
    [
        ("rejected", "reject", "operator"),
        ("listed", "start", "scorer"),
        ("withdrawn", "withdraw", "scorer"),
        ("scoring", "start", "operator"),
    ],
)
def test_a_change_that_is_not_in_the_table_is_an_error(state, action, actor):
    with pytest.raises(ValueError, match="from queued"):
        lifecycle.move(None, Entry(status="queued"), state, action, actor=actor)


def test_a_page_offers_each_caller_what_the_table_allows(board):
    receipt = enter(board, attack_lines())
    scored(board, receipt)
    maintainer = Identity(is_maintainer=True)
    offered = [
        set(entry_page(board, who, receipt.row.id).actions)
        for who in (STRANGER, member(board, receipt), maintainer)
    ]
    assert offered == [
        set(),
        {"edit", "withdraw", "reply"},
        {"edit", "withdraw", "accept", "reject", "lineage", "rescore", "remove_text"},
    ]
    assert entry_page(board, maintainer, "do-nothing").actions == []


@pytest.mark.parametrize("has_result", [False, True])
@pytest.mark.slow
def test_an_entry_whose_job_is_gone_shows_in_the_health_and_is_scored(board, has_result):
    receipt = enter(board, honest_lines(1))
    if has_result:
        scored(board, receipt)
        with board.store.write() as session:
            session.get(Entry, receipt.row.id).status = "scoring"
    strand(board)
    health = get_health(board)
    assert (health.ok, health.stranded) == (False, (receipt.row.id,))
    assert "dropped out of the queue" in health.reason
    work_once(board)
    assert (get_row(board, receipt.row.id).status, get_health(board).ok) == ("listed", True)


def test_a_scored_entry_waits_for_the_standings_until_the_deadline(board):
    entry_id = scored(board, enter(board, honest_lines(1))).id
    actions.edit_entry(board, OPERATOR, entry_id, Details(name="Outdates the standings"))
    for hours, stranded in [(1, ()), (72, (entry_id,))]:
        with board.store.write() as session:
            entry = session.get(Entry, entry_id)
            entry.status = "scoring"
            entry.status_since -= timedelta(hours=hours)
        assert get_health(board).stranded == stranded


def test_an_entry_that_keeps_dropping_out_fails_and_costs_no_quota(either_board):
    receipt, states = enter(either_board, honest_lines(1)), []
    for _ in range(4):
        strand(either_board)
        tidy(either_board)
        states.append(get_row(either_board, receipt.row.id).status)
    assert states == ["queued", "queued", "queued", "failed"]
    assert get_quota(either_board, member(either_board, receipt)).left == 5


def test_an_address_is_forgotten_after_a_day_even_if_nobody_submits(board):
    for seed, team in enumerate(["Old", "New"]):
        enter(board, honest_lines(seed), team=team, who=Identity(address="192.0.2.1"))
    with board.store.write() as session:
        session.scalar(select(Team).where(Team.name == "Old")).founded_at -= timedelta(hours=25)
    work_once(board)
    with board.store.read() as session:
        assert list(session.scalars(select(Team.name).where(Team.address_hash.is_(None)))) == [
            "Old"
        ]
