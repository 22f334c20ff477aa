"""A request is sent again, as when its answer was lost: by its sender, and by others."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select

from leaderboard.service.access import OPERATOR, identify
from leaderboard.service.actions import ACTIONS
from leaderboard.service.errors import (
    ConflictError,
    NotAllowedError,
    NotFoundError,
    NotSignedInError,
)
from leaderboard.service.history import entry_page
from leaderboard.service.maintainers import issue_first_token
from leaderboard.store import status
from leaderboard.store.archive import open_archives, write_archive
from leaderboard.store.replacement import replace_board
from leaderboard.store.tables import Request
from leaderboard.worker.process import work_once
from tests.leaderboard.boards import as_file, attack_lines, enter, honest_lines, scored

PLAIN = {"address": "192.0.2.1"}
WITH_SECRET = {"address": "192.0.2.1", "sender": "a" * 32}
either_sender = pytest.mark.parametrize("origin", [PLAIN, WITH_SECRET], ids=["plain", "secret"])


def found(board, origin, lines=None, **fields):
    form = {"file": as_file(lines or honest_lines(1)), "name": "System", "team": "Owls"}
    return ACTIONS["submit"].perform(board, form | fields, **origin)


def log_length(board):
    with board.store.read() as session:
        return status.last_event(session)


@either_sender
def test_a_first_submission_gives_its_key_again_until_the_key_is_used(new_board, origin):
    first = found(new_board(), origin)
    restarted = new_board()
    again = found(restarted, origin, description="Corrected meanwhile.")

    assert (again.row.id, again.is_new, again.team_key) == (first.row.id, False, first.team_key)
    assert again.row.description == "Corrected meanwhile."
    stored = b"".join(
        file.read_bytes() for file in restarted.home.folder.glob("store.sqlite*") if file.is_file()
    )
    assert b"Owls" in stored
    assert first.team_key.removeprefix("gec_team_").encode() not in stored
    assert identify(restarted, key=again.team_key).team == "Owls"
    assert found(restarted, origin).team_key is None


@pytest.mark.parametrize(
    ("founder", "other"),
    [
        (PLAIN, {"address": "192.0.2.2"}),
        (PLAIN, WITH_SECRET),
        (WITH_SECRET, PLAIN),
        (WITH_SECRET, WITH_SECRET | {"sender": "b" * 32}),
        (PLAIN | {"sender": "1"}, {"address": "192.0.2.2", "sender": "1"}),
    ],
)
def test_a_stranger_who_sends_the_same_gets_no_key(new_board, founder, other):
    board = new_board()
    key = found(board, founder).team_key
    copy = found(board, other)
    assert (copy.team_key, copy.quota) == (None, None)
    assert "never arrived" in copy.notes[-1]
    assert found(board, founder).team_key == key


def test_with_a_file_that_others_have_only_a_secret_gets_the_key_again(board):
    source = board.benchmark.source
    assert [bool(found(board, PLAIN, source).team_key) for _ in range(2)] == [True, False]
    key = found(board, WITH_SECRET, source, team="Larks").team_key
    moved = WITH_SECRET | {"address": "192.0.2.9"}
    assert found(board, moved, source, team="Larks").team_key == key


def test_a_retry_with_a_secret_gets_the_key_though_a_name_was_corrected(new_board):
    board = new_board()
    key = found(board, WITH_SECRET).team_key
    assert found(board, WITH_SECRET, name="Mended", filename="other.txt").team_key == key
    with pytest.raises(NotAllowedError):
        found(board, WITH_SECRET, honest_lines(2))


def test_on_a_space_whose_visitors_share_an_address_it_gets_nobody_a_key(new_board, monkeypatch):
    board, action = new_board(), ACTIONS["reissue_team_key"]
    leaked = enter(board, honest_lines(1)).team_key
    monkeypatch.setenv("SYSTEM", "spaces")
    monkeypatch.setenv("SPACE_ID", "owls/gec")
    new = action.perform(board, {}, key=leaked, **PLAIN)
    with pytest.raises(NotSignedInError):
        action.perform(board, {}, key=leaked, **PLAIN)
    assert len({action.perform(board, {}, key=new, **WITH_SECRET) for _ in range(2)}) == 1


def test_requests_that_change_nothing_and_so_cost_no_quota_are_not_stored(new_board):
    board = new_board()
    receipt = enter(board, honest_lines(1))
    for spaces in range(3):
        fields = {"entry_id": receipt.row.id, "name": "System" + " " * spaces}
        ACTIONS["edit_entry"].perform(board, fields, key=receipt.team_key, **PLAIN)
    with board.store.read() as session:
        assert session.scalar(select(Request)) is None


def test_a_late_retry_of_an_edit_does_not_bring_removed_text_back(new_board):
    board = new_board()
    entry = {"entry_id": found(board, PLAIN, description="Rude.").row.id}
    ACTIONS["remove_text"].apply(board, OPERATOR, entry | {"reason": "Abuse."})
    with pytest.raises(ConflictError, match="description"):
        ACTIONS["edit_entry"].apply(board, OPERATOR, entry | {"description": "Rude."})


@pytest.mark.slow
def test_a_choice_can_be_repeated_while_other_teams_are_at_work(board):
    receipt = enter(board, honest_lines(1))
    choice = {"ids": [scored(board, receipt).id], "was": []}
    ACTIONS["choose_ranked"].perform(board, choice, key=receipt.team_key)
    enter(board, honest_lines(2), team="Larks")
    again = ACTIONS["choose_ranked"].perform(board, choice, key=receipt.team_key)
    assert again.chosen == choice["ids"]


@pytest.mark.parametrize("entry_id", ["a\0b", "a\ud800b"], ids=["null", "surrogate"])
def test_an_id_that_no_database_can_hold_is_not_found(either_board, entry_id):
    with pytest.raises(NotFoundError):
        ACTIONS["withdraw"](either_board, OPERATOR, entry_id)


def test_requests_at_once_found_one_team_with_one_key(either_board):
    with ThreadPoolExecutor(4) as pool:
        receipts = list(pool.map(lambda _: found(either_board, PLAIN), range(4)))
    [key] = {receipt.team_key for receipt in receipts}
    assert sum(receipt.is_new for receipt in receipts) == 1
    assert identify(either_board, key=key).team == "Owls"


@either_sender
@pytest.mark.parametrize("name", ["reissue_team_key", "reissue_token"])
def test_a_key_that_replaced_itself_gets_its_successor_and_nothing_else(new_board, name, origin):
    board, action = new_board(), ACTIONS[name]
    old = issue_first_token(board) if "token" in name else enter(board, honest_lines(1)).team_key
    new = action.perform(board, {}, key=old, **origin)

    assert action.perform(board, {}, key=old, **origin) == new
    with pytest.raises(NotSignedInError):
        action.perform(board, {}, key=old, address="192.0.2.2")
    with pytest.raises(NotSignedInError):
        ACTIONS["team_page"].perform(board, {}, key=old, **origin)
    assert action.perform(board, {}, key=new, **origin) not in (old, new)
    with pytest.raises(NotSignedInError):
        action.perform(board, {}, key=old, **origin)


def test_a_maintainer_who_asks_twice_ends_each_key_and_no_dead_key_is_given(new_board):
    board = new_board()
    token, first = issue_first_token(board), found(board, WITH_SECRET).team_key
    second, third = (
        ACTIONS["reissue_team_key"].perform(board, {"team": "Owls"}, key=token, **WITH_SECRET)
        for _ in range(2)
    )
    assert len({first, second, third}) == 3
    assert found(board, WITH_SECRET).team_key is None


def test_a_retry_gets_no_blocked_team_round_its_block(new_board):
    board = new_board()
    found(board, WITH_SECRET)
    ACTIONS["block_team"](board, OPERATOR, "Owls", "Spam.")
    with pytest.raises(NotAllowedError, match="blocked"):
        found(board, WITH_SECRET, description="More spam.")


def test_a_request_is_forgotten_in_time(board):
    found(board, PLAIN)
    with board.store.write() as session:
        session.scalar(select(Request)).expires_at -= timedelta(minutes=61)
    assert found(board, PLAIN).team_key is None
    work_once(board)
    with board.store.read() as session:
        assert session.scalar(select(Request)) is None


@pytest.mark.slow
def test_every_change_is_made_once_and_answered_alike(board):
    receipt = enter(board, attack_lines())
    key, token = receipt.team_key, issue_first_token(board)
    entry = {"entry_id": scored(board, receipt).id, "reason": "Why."}
    steps = [
        ("edit_entry", key, entry | {"name": "New", "reason": "", "version": None}),
        ("reply", key, entry | {"text": "It is honest.", "version": None}),
        ("decide", token, entry | {"action": "accept", "version": None}),
        ("choose_ranked", key, {"ids": [receipt.row.id], "was": []}),
        ("set_lineage", token, entry | {"lineage": "combination"}),
        ("rescore", token, entry),
        ("remove_text", token, entry),
        ("withdraw", key, entry),
        ("rename_team", token, {"team": "Owls", "name": "Larks", "reason": "Why."}),
        ("block_team", token, {"team": "Larks", "reason": "Why."}),
        ("unblock_team", token, {"team": "Larks"}),
        ("add_maintainer", token, {"name": "Second"}),
        ("revoke_maintainer", token, {"name": "Second"}),
        ("reissue_team_key", key, {}),
        ("reissue_token", token, {}),
    ]
    changes = {name for name, action in ACTIONS.items() if not action.route.startswith("GET")}
    # The tests of submitting and of rounds repeat those two.
    assert {name for name, *_ in steps} == changes - {"submit", "publish_round"}
    for name, caller, fields in steps:
        if "version" in fields:
            fields["version"] = entry_page(board, OPERATOR, receipt.row.id).version
        before = log_length(board)
        answer, after = ACTIONS[name].perform(board, fields, key=caller, **PLAIN), log_length(board)
        assert ACTIONS[name].perform(board, fields, key=caller, **PLAIN) == answer, name
        assert before < after == log_length(board), name


@pytest.mark.slow
def test_the_same_request_is_a_new_one_once_somebody_has_undone_it(board):
    entry_id = scored(board, enter(board, honest_lines(1))).id
    maintainer = {"key": issue_first_token(board), **WITH_SECRET}
    flag = {"entry_id": entry_id, "action": "flag", "reason": "Why."}
    for _ in range(2):
        ACTIONS["decide"].perform(board, flag, **maintainer)
        assert ACTIONS["decide"](board, OPERATOR, entry_id, "accept", "Fine.").status == "listed"
        ACTIONS["block_team"].perform(board, {"team": "Owls", "reason": "Why."}, **maintainer)
        assert ACTIONS["list_teams"](board, OPERATOR)[0].is_blocked
        ACTIONS["unblock_team"](board, OPERATOR, "Owls")
        assert ACTIONS["rescore"](board, OPERATOR, entry_id).queue
        work_once(board)
    log = [item.action for item in entry_page(board, OPERATOR, entry_id).log]
    assert [log.count(action) for action in ("flag", "accept", "rescore")] == [2, 2, 2]


@either_sender
def test_a_copy_of_the_store_knows_a_retry_only_by_its_secret(new_home, origin, tmp_path):
    old, new = new_home(), new_home()
    key, file = found(old, origin).team_key, tmp_path / "copy.zip"
    with old.store.read() as session, file.open("wb") as archive:
        write_archive(session, archive, tmp_path)
    with open_archives([file], tmp_path) as copy, new.store.write() as session:
        replace_board(session, copy)
    assert found(new, origin).team_key == (key if origin is WITH_SECRET else None)
