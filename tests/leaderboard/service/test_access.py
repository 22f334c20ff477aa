import pytest

from leaderboard.service import actions
from leaderboard.service.access import OPERATOR, STRANGER, identify
from leaderboard.service.errors import NotAllowedError, NotSignedInError, QuotaError
from leaderboard.service.history import entry_page
from leaderboard.service.maintainers import issue_first_token
from leaderboard.standings.records import Details
from leaderboard.worker.process import work_once
from scoring.errors import InputError
from tests.leaderboard.boards import attack_lines, enter, honest_lines, member

# In an order in which each can be done after the one before.
ACTIONS = {
    "edit": (
        lambda s, w, e: actions.edit_entry(s, w, e, Details(name="New")),
        {"owner", "maintainer"},
    ),
    "reply": (lambda s, w, e: actions.reply(s, w, e, "It is honest."), {"owner"}),
    "accept": (lambda s, w, e: actions.decide(s, w, e, "accept", "Fine."), {"maintainer"}),
    "rescore": (actions.rescore, {"maintainer"}),
    "queue": (lambda s, w, e: actions.review_items(s, w), {"maintainer"}),
    "key": (lambda s, w, e: actions.reissue_team_key(s, w, "Owls"), {"owner", "maintainer"}),
    "lineage": (
        lambda s, w, e: actions.set_lineage(s, w, e, "combination", "Why."),
        {"maintainer"},
    ),
    "remove": (lambda s, w, e: actions.remove_text(s, w, e, ["name"], "Why."), {"maintainer"}),
    "withdraw": (actions.withdraw, {"owner", "maintainer"}),
    "teams": (lambda s, w, e: actions.list_teams(s, w), {"maintainer"}),
    "rename": (lambda s, w, e: actions.rename_team(s, w, "Owls", "Wrens", "Why."), {"maintainer"}),
    "block": (lambda s, w, e: actions.block_team(s, w, "Wrens", "Why."), {"maintainer"}),
    "unblock": (lambda s, w, e: actions.unblock_team(s, w, "Wrens"), {"maintainer"}),
    "add": (lambda s, w, e: actions.add_maintainer(s, w, "Second reader"), {"maintainer"}),
    "revoke": (lambda s, w, e: actions.revoke_maintainer(s, w, "Second reader"), {"maintainer"}),
    "maintainers": (lambda s, w, e: actions.list_maintainers(s, w), {"maintainer"}),
    "log": (lambda s, w, e: actions.maintainers_log(s, w), {"maintainer"}),
    "token": (lambda s, w, e: actions.reissue_token(s, w), {"maintainer"}),
}


@pytest.fixture
def space(monkeypatch, clean_environment):
    monkeypatch.setenv("SYSTEM", "spaces")
    monkeypatch.setenv("SPACE_ID", "someone/board")


@pytest.mark.slow
def test_who_may_do_what(board):
    flagged = enter(board, attack_lines())
    callers = {
        "stranger": STRANGER,
        "rival": member(board, enter(board, honest_lines(1), team="Larks")),
        "owner": member(board, flagged),
        "maintainer": identify(board, key=issue_first_token(board)),
    }
    work_once(board)
    for act, allowed in ACTIONS.values():
        before = entry_page(board, OPERATOR, flagged.row.id)
        for role in callers.keys() - allowed:
            with pytest.raises(NotSignedInError if role == "stranger" else NotAllowedError):
                act(board, callers[role], flagged.row.id)
        assert entry_page(board, OPERATOR, flagged.row.id) == before
        for role in filter(allowed.__contains__, callers):
            act(board, callers[role], flagged.row.id)


def test_secrets_are_stored_hashed_and_can_be_reissued(new_board):
    board = new_board()
    token, key = issue_first_token(board), enter(board, honest_lines(1)).team_key
    assert issue_first_token(board) is None
    new_key = actions.reissue_team_key(board, identify(board, key=key))
    new_token = actions.reissue_token(board, identify(board, key=token))
    assert identify(board, key=f" {new_key}\n").team == "Owls"
    assert identify(board, key=new_token).is_maintainer
    for old in (key, token, "\udc80"):
        with pytest.raises(NotSignedInError):
            identify(board, key=old)
    stored = b"".join(file.read_bytes() for file in board.home.folder.glob("store.sqlite"))
    stored += (board.home.folder / "store.sqlite-wal").read_bytes()
    assert b"Owls" in stored
    assert not any(secret.encode() in stored for secret in (key, token, new_key, new_token))


def test_a_token_in_the_settings_replaces_the_stored_one(new_board):
    old = issue_first_token(new_board())
    board = new_board(maintainer_token="from-the-settings-123")
    maintainer = identify(board, key="from-the-settings-123")
    with pytest.raises(NotSignedInError):
        identify(board, key=old)
    with pytest.raises(InputError, match="GEC_MAINTAINER_TOKEN"):
        actions.reissue_token(board, maintainer)


def test_hub_sign_in_counts_for_nothing_off_a_space(new_board):
    assert identify(new_board(maintainers="ada"), hub_user="ada", hub_id="1") == STRANGER


def test_on_a_space_people_are_their_hub_accounts(space, new_board):
    board = new_board(maintainers="Ada, grace")
    assert issue_first_token(board) is None
    assert identify(board, hub_user="ada", hub_id="1").is_maintainer
    with pytest.raises(NotSignedInError, match="Hugging Face"):
        enter(board, honest_lines(1), who=STRANGER)
    before_founding = identify(board, hub_user="Bob", hub_id="2")
    receipt = enter(board, honest_lines(1), who=before_founding)
    assert identify(board, hub_user="bob", hub_id="3").team is None
    bob = identify(board, hub_user="renamed", hub_id="2")
    assert (bob.team, bob.is_maintainer) == ("Owls", False)
    assert member(board, receipt).team == "Owls"
    with pytest.raises(NotAllowedError, match="has a team"):
        enter(board, honest_lines(2), team="Second", who=before_founding)


def test_new_keys_count_as_edits_and_a_maintainer_can_still_issue_one(new_board, monkeypatch):
    monkeypatch.setattr("leaderboard.service.quotas._EDITS_PER_TEAM_PER_DAY", 1)
    board = new_board()
    owl = member(board, enter(board, honest_lines(1)))
    actions.reissue_team_key(board, owl)
    with pytest.raises(QuotaError):
        actions.reissue_team_key(board, owl)
    assert identify(board, key=actions.reissue_team_key(board, OPERATOR, "Owls")).team == "Owls"
