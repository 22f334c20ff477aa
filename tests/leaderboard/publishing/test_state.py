import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from sqlalchemy import update

from leaderboard.operations.backups import back_up, restore
from leaderboard.publishing import pace, state
from leaderboard.publishing.publisher import publish
from leaderboard.publishing.state import StateDataset
from leaderboard.service.access import OPERATOR, identify
from leaderboard.service.actions import (
    add_maintainer,
    decide,
    edit_entry,
    remove_text,
    revoke_maintainer,
)
from leaderboard.service.health import get_health
from leaderboard.service.history import entry_page
from leaderboard.service.lines import line_scores
from leaderboard.service.ranking import update_standings
from leaderboard.service.rows import all_rows, current_standings, get_row, get_snapshot
from leaderboard.standings.records import Details
from leaderboard.store.database import StoreError
from leaderboard.store.tables import SnapshotPart
from leaderboard.worker.process import work_once
from leaderboard.worker.worker import Worker
from scoring.errors import GecError, InputError
from tests.hub_stand_in import Repo
from tests.leaderboard.boards import attack_lines, enter, honest_lines, member, scored, wait_for
from tests.leaderboard.copies import durable_rows

pytestmark = pytest.mark.slow

NAME = "owls/state"


@pytest.fixture
def container(hub, new_home):
    """Starts the board with an empty disk."""
    return lambda **settings: new_home(state_repo=NAME, **settings)


def names(service):
    return sorted(row.name for row in all_rows(service) if row.kind == "submission")


def test_an_empty_home_gets_back_all_that_was_acknowledged(hub, container):
    old = container()
    receipt = enter(old, honest_lines(1), "Honest")
    cheat = scored(old, enter(old, attack_lines(), "Cheat"))
    decide(old, OPERATOR, cheat.id, "reject", "It corrects nothing.")
    remove_text(old, OPERATOR, cheat.id, ["name"], "Abuse.")
    waiting = enter(old, honest_lines(2), "Waiting").row

    new = container()
    assert hub.repos[NAME].private
    assert durable_rows(new) == durable_rows(old)
    assert identify(new, key=receipt.team_key).team == "Owls"
    assert line_scores(new, OPERATOR, receipt.row.id)
    assert current_standings(new) == current_standings(old)
    work_once(new)
    assert get_row(new, waiting.id).status == "listed"


def test_a_commit_holds_the_change_and_not_the_board(hub, container):
    board = container()
    work_once(board)
    repo = hub.repos[NAME]
    commits, whole = repo.commits, back_up(board).file.stat().st_size
    publish(board)
    assert repo.commits == commits

    enter(board, honest_lines(1))
    assert repo.commits == commits + 1
    add_maintainer(board, OPERATOR, "Ada")
    revoke_maintainer(board, OPERATOR, "Ada")
    assert all(len(repo.files[path]) < whole / 4 for path in sorted(repo.files)[-3:])
    assert durable_rows(container()) == durable_rows(board)


def test_a_snapshot_is_kept_and_published_only_once_it_is_saved(hub, container, monkeypatch):
    board = container(dataset_repo="owls/standings", publish_interval_seconds=0)
    row = scored(board, enter(board, honest_lines(1)))
    edit_entry(board, OPERATOR, row.id, Details(name="Renamed"))
    update_standings(board)
    newest, published = current_standings(board).id, hub.repos["owls/standings"].sha
    with monkeypatch.context() as busy:
        busy.setattr(pace.Pace, "scorer_should_wait", lambda _: True)
        publish(board, batch=True)
    assert hub.repos["owls/standings"].sha == published
    assert [get_snapshot(board, x).is_kept for x in (row.snapshot, newest)] == [True, False]
    assert current_standings(container()).id == row.snapshot

    publish(board, batch=True)
    assert get_snapshot(board, newest).is_kept
    assert get_snapshot(container(), newest).is_kept
    assert hub.repos["owls/standings"].sha != published


def test_a_long_journal_is_folded_into_one_file(hub, container, monkeypatch):
    monkeypatch.setattr(state, "MAX_FILES", 3)
    board = container()
    for seed in range(2):
        enter(board, honest_lines(seed), f"Entry {seed}")
    work_once(board)
    assert (len(hub.repos[NAME].files), hub.repos[NAME].commits) == (1, 1)
    enter(board, honest_lines(2))
    assert durable_rows(container()) == durable_rows(board)


def test_damage_that_reached_the_state_dataset_is_mended_there_too(container):
    board = container()
    work_once(board)
    with board.store.write() as session:
        session.execute(update(SnapshotPart).values(body=b"noise"))
    publish(board)
    work_once(board)
    assert durable_rows(container()) == durable_rows(board)


def test_a_public_repo_is_refused_at_the_start_and_later(hub, container):
    board = container()
    hub.repos[NAME].private = False
    with pytest.raises(InputError, match="is public"):
        container()
    with pytest.raises(StoreError, match="is public"):
        enter(board, honest_lines(1))
    assert hub.repos[NAME].commits == 1


@pytest.mark.parametrize("damage", ["outage", "download", "gap", "cut", "no whole"])
def test_a_failed_restore_stops_the_start(hub, container, damage):
    board = container()
    for seed in range(2):
        enter(board, honest_lines(seed), f"Entry {seed}")
    repo = hub.repos[NAME]
    whole, first, second = sorted(repo.files)
    if damage in ("outage", "download"):
        hub.fail(*(("/api/", 503) if damage == "outage" else (second, 403)))
    elif damage == "cut":
        repo.commit(repo.files | {first: repo.files[first][:-50]})
    else:
        lost = first if damage == "gap" else whole
        repo.commit({path: content for path, content in repo.files.items() if path != lost})
    commits = repo.commits

    with pytest.raises(GecError, match=r"can't be restored|gap|damaged"):
        container(dataset_repo="owls/standings")
    assert repo.commits == commits
    assert "owls/standings" not in hub.repos


def test_an_outage_refuses_changes_but_not_scoring_or_a_restart(hub, new_board):
    board = new_board(state_repo=NAME)
    early = enter(board, honest_lines(1), "Early").row
    hub.fail("/api/", 503)

    board = new_board(state_repo=NAME)
    with pytest.raises(StoreError, match="nothing was changed"):
        enter(board, honest_lines(2), "Late")
    with pytest.raises(GecError, match="503"):
        work_once(board)
    assert names(board) == ["Early"]
    assert get_row(board, early.id).status == "listed"
    assert "503" in get_health(board).publishing

    hub.mend()
    assert enter(board, honest_lines(2), "Late").is_new


def test_a_hub_that_limits_requests_is_left_alone_for_as_long_as_it_asks(hub, container):
    board = container()
    work_once(board)
    hub.fail("/commit/", 429, times=1, headers={"RateLimit": '"api";r=0;t=300'})
    for _ in range(2):
        hub.requests.clear()
        with pytest.raises(StoreError, match=r"nothing was changed.*429.*5 min"):
            enter(board, honest_lines(1))
    assert (hub.requests, names(board)) == ([], [])


def test_a_busy_hour_stays_under_the_cap_and_loses_nothing(hub, container, monkeypatch):
    for name, value in {"COMMITS_AN_HOUR": 9, "KEPT_FOR_MAINTAINERS": 1, "BUSY_FROM": 3}.items():
        monkeypatch.setattr(pace, name, value)
    board = container()
    receipt = enter(board, honest_lines(1))
    Worker(board).drain()
    update_standings(board)
    publish(board, batch=True)
    team, row, repo = member(board, receipt), receipt.row, hub.repos[NAME]

    def rename(board, who, name):
        version = entry_page(board, who, row.id).version
        edit_entry(board, who, row.id, Details(name=name), version=version)
        update_standings(board)

    for commits in range(repo.commits + 1, 9):
        rename(board, team, f"Name {commits}")
        publish(board, batch=True)
        assert repo.commits == commits  # The scorer's work waits for the next change.
    restarted = container()
    with pytest.raises(StoreError, match=r"nothing was changed.*in an hour.*60 min"):
        rename(restarted, team, "Refused")
    assert names(restarted) == ["Name 8"]
    remove_text(restarted, OPERATOR, row.id, ["description"], "Abuse.")
    assert repo.commits == 9

    later = time.time() + 3601
    monkeypatch.setattr(pace, "time", type("Clock", (), {"time": lambda: later}))
    rename(restarted, team, "An hour later")
    publish(restarted, batch=True)
    assert durable_rows(container()) == durable_rows(restarted)


def test_a_commit_whose_answer_is_lost_counts(hub, container):
    board = container()
    hub.fail("/commit/", 504, times=1, after_acting=True)
    enter(board, honest_lines(1), "Arrived")
    assert names(board) == names(container()) == ["Arrived"]


def test_a_refused_change_that_arrives_late_is_taken_out_again(hub, container):
    board, let_through = container(hub_timeout_seconds=2), threading.Event()
    hub.fail("/commit/", times=1, before=let_through.wait)
    with pytest.raises(StoreError, match="in time"):
        enter(board, honest_lines(1), "Refused")
    let_through.set()
    wait_for(lambda: hub.repos[NAME].commits == 2)

    publish(board)
    assert names(board) == names(container()) == []


def test_the_container_that_is_behind_refuses_and_catches_up(container):
    old = container()
    work_once(old)
    new = container()
    first = enter(old, honest_lines(1), "To the old").row

    with pytest.raises(StoreError, match="restarted"):
        enter(new, honest_lines(2), "To the new")
    wait_for(lambda: names(new) == ["To the old"])
    enter(new, honest_lines(2), "To the new")
    work_once(new)
    work_once(old)

    assert names(old) == ["To the new", "To the old"]
    assert get_row(old, first.id).status == "listed"
    assert durable_rows(container()) == durable_rows(new)


def test_overlapping_containers_lose_nothing_that_either_acknowledged(container):
    boards, acknowledged = [container(), container()], []

    def submit_some(side):
        draw = random.Random(side)
        for seed in range(side * 10, side * 10 + 4):
            with suppress(StoreError):
                receipt = enter(boards[side], honest_lines(seed), f"Entry {seed}", team=None)
                acknowledged.append(receipt.row.name)
            if draw.random() < 0.7:
                with suppress(GecError):
                    StateDataset(boards[side]).synchronise("maintainer")

    with ThreadPoolExecutor() as pool:
        list(pool.map(submit_some, (0, 1)))
    assert acknowledged
    assert names(container()) == sorted(acknowledged)


def test_a_change_during_the_scorers_commit_is_not_refused(hub, container):
    board = container()
    meanwhile = threading.Thread(target=enter, args=(board, honest_lines(1), "Meanwhile"))
    hub.fail("/commit/", times=1, before=meanwhile.start)
    work_once(board)
    meanwhile.join()
    assert names(board) == names(container()) == ["Meanwhile"]


def test_a_board_of_its_own_seeds_a_new_repo_but_is_never_overwritten(hub, container, new_board):
    enter(new_board(), honest_lines(1), "Local")
    hub.repos[NAME] = Repo(private=True)
    new_board(state_repo=NAME)
    enter(container(), honest_lines(2), "Remote")

    enter(new_board(), honest_lines(3), "Unsaved")
    with pytest.raises(GecError, match="each hold something"):
        new_board(state_repo=NAME)
    assert names(new_board()) == ["Local", "Unsaved"]
    assert names(container()) == ["Local", "Remote"]


def test_a_restored_backup_takes_the_datasets_place(container):
    board = container()
    enter(board, honest_lines(1), "Kept")
    backup = back_up(board).file
    enter(board, honest_lines(2), "Undone")

    restore(board.home, backup, may_replace=True)
    assert names(container()) == ["Kept"]


def test_a_restore_that_is_overtaken_changes_nothing(hub, container):
    enter(container(), honest_lines(1), "Before")
    laptop, space = container(), container()
    hub.fail("/commit/", times=1, before=lambda: enter(space, honest_lines(2), "After"))
    with pytest.raises(StoreError, match="nothing was changed"):
        restore(laptop.home, back_up(laptop).file, may_replace=True)
    assert names(container()) == ["After", "Before"]
    wait_for(lambda: names(laptop) == ["After", "Before"])
