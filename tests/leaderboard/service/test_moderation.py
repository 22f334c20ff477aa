import pytest
from pydantic_core import to_json

from leaderboard.service import actions
from leaderboard.service.access import OPERATOR, STRANGER, Identity, identify
from leaderboard.service.errors import ConflictError, NotAllowedError, NotSignedInError
from leaderboard.service.history import entry_page
from leaderboard.service.lines import entry_lines
from leaderboard.service.maintainers import issue_first_token
from leaderboard.service.ranking import update_standings
from leaderboard.service.records import Changes
from leaderboard.service.rows import all_rows, current_standings, get_row, get_snapshot
from leaderboard.standings.records import Details
from leaderboard.store.tables import Entry
from leaderboard.worker.process import work_once
from scoring.errors import InputError
from tests.leaderboard.boards import as_file, attack_lines, enter, honest_lines, member, scored

pytestmark = pytest.mark.slow

RUDE = Details(name="Rude name", description="Rude words.", code_url="https://rude.example.org")


def all_that_is_public(board, snapshot_id):
    rows = all_rows(board)
    pages = [entry_page(board, STRANGER, row.id) for row in rows if row.kind == "submission"]
    snapshots = [get_snapshot(board, snapshot_id), current_standings(board)]
    return to_json([rows, pages, snapshots]).decode()


def test_removed_text_is_gone_from_old_snapshots_findings_and_the_log(either_board):
    board = either_board
    receipt = actions.submit(board, STRANGER, as_file(honest_lines(1)), RUDE, team="Rude team")
    copy = scored(board, enter(board, honest_lines(1), "Copy", team="Magpies"))
    assert "Rude name" in to_json(copy.findings).decode()
    old, entry_id = current_standings(board), receipt.row.id
    owner = member(board, receipt)
    with pytest.raises(NotAllowedError, match="Only a maintainer gives a reason"):
        actions.edit_entry(board, owner, entry_id, Details(name="Ruder"), reason="A rude remark.")
    actions.edit_entry(board, owner, entry_id, Details(name="Ruder"))
    assert entry_page(board, owner, entry_id).locked == []
    assert "Rude name" in to_json(get_row(board, copy.id).findings).decode()
    actions.withdraw(board, owner, entry_id, "A rude farewell.")
    actions.reissue_team_key(board, member(board, receipt))
    assert "Rude words." in all_that_is_public(board, old.id)

    actions.remove_text(board, OPERATOR, entry_id, None, "It is abuse.")
    actions.rename_team(board, OPERATOR, "rude TEAM", "Team 7", "So is this.")

    assert "rude" not in all_that_is_public(board, old.id).lower()
    assert "rude" not in to_json(actions.maintainers_log(board, OPERATOR)).decode().lower()
    rest = [(x.id, x.rank, x.scores, x.reason) for x in get_snapshot(board, old.id).rows]
    assert rest == [(x.id, x.rank, x.scores, x.reason) for x in old.rows]
    removal, renaming = entry_page(board, STRANGER, entry_id).log[-2:]
    assert removal.reason.endswith("code_url, reason, replies, lines. It is abuse.")
    assert "earlier name was removed" in renaming.reason
    with pytest.raises(InputError, match="out of use"):
        enter(board, honest_lines(2), team="Rude team", who=STRANGER)


def test_replies_and_reasons_are_removed_up_to_that_moment(board):
    receipt = enter(board, attack_lines())
    owl, entry_id = member(board, receipt), scored(board, receipt).id
    actions.reply(board, owl, entry_id, "A rude reply.")
    actions.decide(board, OPERATOR, entry_id, "accept", "A rude acceptance.")
    update_standings(board)
    old = current_standings(board).id
    actions.decide(board, OPERATOR, entry_id, "flag", "A rude flag.")
    assert "rude acceptance" in all_that_is_public(board, old)

    actions.remove_text(board, OPERATOR, entry_id, ["replies", "decisions"], "Both sides swore.")
    actions.reply(board, owl, entry_id, "Sorry.")

    page = entry_page(board, OPERATOR, entry_id)
    assert [reply.reason for reply in page.replies] == ["[removed]", "Sorry."]
    assert "rude" not in all_that_is_public(board, old) + page.model_dump_json()
    assert page.log[-1].reason.endswith("Both sides swore.")
    assert page.locked == []


def words_shown(board, who, entry_id):
    excerpt = entry_lines(board, who, entry_id, limit=None)
    return "scoundrel" in excerpt.model_dump_json(), excerpt.withheld


def test_the_words_of_rejected_or_removed_lines_are_not_shown(board):
    lines = [f"scoundrel {line}" for line in board.benchmark.source]
    receipt = enter(board, lines)
    owl, entry_id, maintainer = member(board, receipt), receipt.row.id, Identity(is_maintainer=True)

    def put_in(state):
        with board.store.write() as session:
            session.get(Entry, entry_id).status = state

    put_in("flagged")
    assert words_shown(board, STRANGER, entry_id)[0]
    put_in("rejected")
    why = "The words of a rejected entry are for its team and the maintainers."
    assert words_shown(board, STRANGER, entry_id) == (False, why)
    assert words_shown(board, maintainer, entry_id) == (True, "")

    put_in("listed")
    actions.remove_text(board, maintainer, entry_id, ["lines"], "Abuse.")
    actions.withdraw(board, owl, entry_id)
    for each in (entry_id, enter(board, lines, who=owl).row.id):
        why = "A maintainer has removed the words of this entry's lines."
        assert words_shown(board, maintainer, each) == (False, why)
        assert words_shown(board, owl, each)[0]


def test_a_team_cannot_undo_a_maintainers_edit(board):
    receipt = actions.submit(board, STRANGER, as_file(honest_lines(1)), RUDE, team="Owls")
    owl, entry_id = member(board, receipt), scored(board, receipt).id
    old = current_standings(board).id
    actions.edit_entry(board, OPERATOR, entry_id, Details(name="Polite"), reason="See the rules.")
    with pytest.raises(NotAllowedError, match="only a maintainer"):
        actions.edit_entry(board, owl, entry_id, RUDE)
    actions.edit_entry(
        board, owl, entry_id, Details(name="Polite", description="Still ours to edit.")
    )
    [row] = [row for row in get_snapshot(board, old).rows if row.id == entry_id]
    assert (row.name, row.description) == ("Polite", "Rude words.")
    page = entry_page(board, owl, entry_id)
    assert page.locked == ["name"]
    assert page.log[-2].reason == "name changed; the earlier text was removed. See the rules."


def test_a_team_cannot_undo_a_maintainers_withdrawal(new_board):
    board = new_board()
    receipt = enter(board, honest_lines(1))
    owl = member(board, receipt)
    actions.withdraw(board, OPERATOR, receipt.row.id, "It is spam.")
    assert entry_page(board, owl, receipt.row.id).actions == []
    with pytest.raises(NotAllowedError, match="maintainer has withdrawn"):
        actions.edit_entry(board, owl, receipt.row.id, RUDE)
    with pytest.raises(NotAllowedError, match="maintainer has withdrawn"):
        enter(board, honest_lines(1), who=owl)


def test_a_blocked_team_can_read_but_change_nothing(either_board):
    board = either_board
    receipt = enter(board, honest_lines(1))
    owl, entry_id = member(board, receipt), receipt.row.id
    actions.block_team(board, OPERATOR, "Owls", "It sends spam.")
    for act in (
        lambda: enter(board, honest_lines(2), who=owl),
        lambda: actions.edit_entry(board, owl, entry_id, RUDE),
        lambda: actions.withdraw(board, owl, entry_id, "A rude farewell."),
        lambda: actions.choose_ranked(board, owl, []),
        lambda: actions.reissue_team_key(board, owl),
    ):
        with pytest.raises(NotAllowedError, match="blocked your team: It sends spam"):
            act()
    assert actions.team_page(board, owl).blocked_reason == "It sends spam."
    assert [(t.name, t.entries, t.is_blocked) for t in actions.list_teams(board, OPERATOR)] == [
        ("Owls", 1, True)
    ]
    actions.unblock_team(board, OPERATOR, "Owls")
    assert enter(board, honest_lines(2), who=owl).is_new


def test_each_maintainer_has_a_token_and_a_name_in_the_log(either_board):
    board = either_board
    shared = issue_first_token(board)
    first_token = actions.add_maintainer(board, identify(board, key=shared), "Second reader")
    token = actions.reissue_token(board, identify(board, key=first_token))
    named, entry_id = identify(board, key=token), enter(board, honest_lines(1)).row.id
    actions.withdraw(board, named, entry_id)
    assert entry_page(board, STRANGER, entry_id).log[-1].actor == "maintainer Second reader"
    assert [each.name for each in actions.list_maintainers(board, named)] == ["Second reader"]
    with pytest.raises(ConflictError, match="already"):
        actions.add_maintainer(board, named, "Se\N{CYRILLIC SMALL LETTER ES}ond reader")

    actions.revoke_maintainer(board, identify(board, key=shared), "second reader")
    for old in (first_token, token):
        with pytest.raises(NotSignedInError):
            identify(board, key=old)
    assert [(item.actor, item.action) for item in actions.maintainers_log(board, OPERATOR)][1:] == [
        ("maintainer", "add maintainer"),
        ("maintainer Second reader", "issue token"),
        ("maintainer", "revoke maintainer"),
    ]


def test_a_quotation_of_the_corpus_is_shown_only_to_those_who_typed_it(board):
    line = max(board.benchmark.source, key=len)
    details = Details(name="System", description=f"It mends “{line}” well.")
    receipt = actions.submit(board, STRANGER, as_file(honest_lines(1)), details, team="Owls")
    actions.decide(board, OPERATOR, scored(board, receipt).id, "flag", f"Look at: {line}")
    update_standings(board)
    public = all_that_is_public(board, current_standings(board).id)
    assert "It mends “[…]" in public
    assert " ".join(line.split()[2:7]) not in public
    assert entry_page(board, member(board, receipt), receipt.row.id).details == details


def test_a_team_declares_a_combination_and_a_maintainer_overrules_it(board):
    receipt = enter(board, honest_lines(1))
    owl, entry_id = member(board, receipt), scored(board, receipt).id

    def standing():
        work_once(board)
        row = get_row(board, entry_id)
        return row.lineage, bool(row.rank), bool(row.combination_rank)

    actions.edit_entry(board, owl, entry_id, Changes(is_combination=True))
    assert standing() == ("combination", False, True)
    actions.set_lineage(board, OPERATOR, entry_id, "independent", "It runs its own models.")
    assert standing() == ("independent", True, False)
    last = entry_page(board, STRANGER, entry_id).log[-1]
    assert (last.action, last.reason) == ("lineage", "Set to independent. It runs its own models.")
    actions.set_lineage(board, OPERATOR, entry_id, None, "A slip.")
    assert standing() == ("combination", False, True)
