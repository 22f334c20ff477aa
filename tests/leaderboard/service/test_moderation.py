import pytest
from pydantic_core import to_json

from leaderboard import service as api
from leaderboard.service import OPERATOR, STRANGER, Details, NotAllowedError, some_details
from leaderboard.service.ranking import update_standings
from leaderboard.worker.process import work_once
from scoring.errors import InputError
from tests.leaderboard.boards import as_file, enter, honest_lines, member, scored

RUDE = Details(name="Rude name", description="Rude words.", code_url="https://rude.example.org")


def all_that_is_public(board, snapshot_id):
    rows = api.all_rows(board)
    pages = [api.entry_page(board, STRANGER, row.id) for row in rows if row.kind == "submission"]
    snapshots = [api.get_snapshot(board, snapshot_id), api.current_standings(board)]
    return to_json([rows, pages, snapshots]).decode()


def test_removed_text_is_gone_from_old_snapshots_findings_and_the_log(either_board):
    board = either_board
    receipt = api.submit(board, STRANGER, as_file(honest_lines(1)), RUDE, team="Rude team")
    copy = scored(board, enter(board, honest_lines(1), "Copy", team="Magpies"))
    assert "Rude name" in to_json(copy.findings).decode()
    old, entry_id = api.current_standings(board), receipt.row.id
    owner = member(board, receipt)
    with pytest.raises(NotAllowedError, match="Only a maintainer gives a reason"):
        api.edit_entry(board, owner, entry_id, Details(name="Ruder"), reason="A rude remark.")
    api.edit_entry(board, owner, entry_id, Details(name="Ruder"))
    assert api.entry_page(board, owner, entry_id).locked == []
    assert "Rude name" in to_json(api.get_row(board, copy.id).findings).decode()
    api.withdraw(board, owner, entry_id, "A rude farewell.")
    api.reissue_team_key(board, member(board, receipt))
    assert "Rude words." in all_that_is_public(board, old.id)

    api.remove_text(board, OPERATOR, entry_id, api.REMOVABLE, "It is abuse.")
    api.rename_team(board, OPERATOR, "rude TEAM", "Team 7", "So is this.")

    assert "rude" not in all_that_is_public(board, old.id).lower()
    assert "rude" not in to_json(api.maintainers_log(board, OPERATOR)).decode().lower()
    rest = [(x.id, x.rank, x.scores, x.reason) for x in api.get_snapshot(board, old.id).rows]
    assert rest == [(x.id, x.rank, x.scores, x.reason) for x in old.rows]
    removal, renaming = api.entry_page(board, STRANGER, entry_id).log[-2:]
    assert removal.reason == "Removed: name, description, paper_url, code_url, reason. It is abuse."
    assert "earlier name was removed" in renaming.reason
    with pytest.raises(InputError, match="out of use"):
        enter(board, honest_lines(2), team="Rude team", who=STRANGER)


def test_a_team_cannot_undo_a_maintainers_edit(board):
    receipt = api.submit(board, STRANGER, as_file(honest_lines(1)), RUDE, team="Owls")
    owl, entry_id = member(board, receipt), scored(board, receipt).id
    old = api.current_standings(board).id
    api.edit_entry(board, OPERATOR, entry_id, Details(name="Polite"), reason="See the rules.")
    with pytest.raises(NotAllowedError, match="only a maintainer"):
        api.edit_entry(board, owl, entry_id, RUDE)
    api.edit_entry(board, owl, entry_id, Details(name="Polite", description="Still ours to edit."))
    [row] = [row for row in api.get_snapshot(board, old).rows if row.id == entry_id]
    assert (row.name, row.description) == ("Polite", "Rude words.")
    page = api.entry_page(board, owl, entry_id)
    assert page.locked == ["name"]
    assert page.log[-2].reason == "name changed; the earlier text was removed. See the rules."


def test_a_team_cannot_undo_a_maintainers_withdrawal(new_board):
    board = new_board()
    receipt = enter(board, honest_lines(1))
    owl = member(board, receipt)
    api.withdraw(board, OPERATOR, receipt.row.id, "It is spam.")
    assert api.entry_page(board, owl, receipt.row.id).actions == []
    with pytest.raises(NotAllowedError, match="maintainer has withdrawn"):
        api.edit_entry(board, owl, receipt.row.id, RUDE)
    with pytest.raises(NotAllowedError, match="maintainer has withdrawn"):
        enter(board, honest_lines(1), who=owl)


def test_a_blocked_team_can_read_but_change_nothing(either_board):
    board = either_board
    receipt = enter(board, honest_lines(1))
    owl, entry_id = member(board, receipt), receipt.row.id
    api.block_team(board, OPERATOR, "Owls", "It sends spam.")
    for act in (
        lambda: enter(board, honest_lines(2), who=owl),
        lambda: api.edit_entry(board, owl, entry_id, RUDE),
        lambda: api.withdraw(board, owl, entry_id, "A rude farewell."),
        lambda: api.choose_ranked(board, owl, []),
        lambda: api.reissue_team_key(board, owl),
    ):
        with pytest.raises(NotAllowedError, match="blocked your team: It sends spam"):
            act()
    assert api.team_page(board, owl).blocked_reason == "It sends spam."
    assert [(t.name, t.entries, t.is_blocked) for t in api.list_teams(board, OPERATOR)] == [
        ("Owls", 1, True)
    ]
    api.unblock_team(board, OPERATOR, "Owls")
    assert enter(board, honest_lines(2), who=owl).is_new


def test_each_maintainer_has_a_token_and_a_name_in_the_log(either_board):
    board = either_board
    shared = api.issue_first_token(board)
    first_token = api.add_maintainer(board, api.identify(board, key=shared), "Second reader")
    token = api.reissue_token(board, api.identify(board, key=first_token))
    named, entry_id = api.identify(board, key=token), enter(board, honest_lines(1)).row.id
    api.withdraw(board, named, entry_id)
    assert api.entry_page(board, STRANGER, entry_id).log[-1].actor == "maintainer Second reader"
    assert [each.name for each in api.list_maintainers(board, named)] == ["Second reader"]
    with pytest.raises(api.ConflictError, match="already"):
        api.add_maintainer(board, named, "Se\N{CYRILLIC SMALL LETTER ES}ond reader")

    api.revoke_maintainer(board, api.identify(board, key=shared), "second reader")
    for old in (first_token, token):
        with pytest.raises(api.NotSignedInError):
            api.identify(board, key=old)
    assert [(item.actor, item.action) for item in api.maintainers_log(board, OPERATOR)][1:] == [
        ("maintainer", "add maintainer"),
        ("maintainer Second reader", "issue token"),
        ("maintainer", "revoke maintainer"),
    ]


def test_a_quotation_of_the_corpus_is_shown_only_to_those_who_typed_it(board):
    line = max(board.benchmark.source, key=len)
    details = Details(name="System", description=f"It mends “{line}” well.")
    receipt = api.submit(board, STRANGER, as_file(honest_lines(1)), details, team="Owls")
    api.decide(board, OPERATOR, scored(board, receipt).id, "flag", f"Look at: {line}")
    update_standings(board)
    public = all_that_is_public(board, api.current_standings(board).id)
    assert "It mends “[…]" in public
    assert " ".join(line.split()[2:7]) not in public
    assert api.entry_page(board, member(board, receipt), receipt.row.id).details == details


def test_a_team_declares_a_combination_and_a_maintainer_overrules_it(board):
    receipt = enter(board, honest_lines(1))
    owl, entry_id = member(board, receipt), scored(board, receipt).id

    def standing():
        work_once(board)
        row = api.get_row(board, entry_id)
        return row.lineage, bool(row.rank), bool(row.combination_rank)

    api.edit_entry(board, owl, entry_id, some_details(is_combination=True))
    assert standing() == ("combination", False, True)
    api.set_lineage(board, OPERATOR, entry_id, "independent", "It runs its own models.")
    assert standing() == ("independent", True, False)
    last = api.entry_page(board, STRANGER, entry_id).log[-1]
    assert (last.action, last.reason) == ("lineage", "Set to independent. It runs its own models.")
    api.set_lineage(board, OPERATOR, entry_id, None, "A slip.")
    assert standing() == ("combination", False, True)
