from concurrent.futures import ThreadPoolExecutor

import pytest

from leaderboard.service import actions
from leaderboard.service.access import OPERATOR, STRANGER
from leaderboard.service.actions import decide
from leaderboard.service.errors import ConflictError
from leaderboard.service.history import entry_page
from leaderboard.service.leases import fail_overdue, lease_next
from leaderboard.service.ranking import update_standings
from leaderboard.service.records import Changes
from leaderboard.service.rows import all_rows, current_standings, get_row
from leaderboard.standings.records import Details
from leaderboard.worker.process import work_once
from scoring.errors import InputError
from tests.leaderboard.boards import attack_lines, enter, honest_lines, member, scored

pytestmark = pytest.mark.slow


def test_an_attack_is_flagged_and_every_decision_can_be_reversed(either_board):
    board = either_board
    row = scored(board, enter(board, attack_lines()))
    assert (row.status, row.verdict, row.rank) == ("flagged", "flagged", None)
    assert row.would_rank
    assert [waiting.row.id for waiting in actions.review_items(board, OPERATOR)] == [row.id]
    steps = [
        ("accept", "listed"),
        ("reverse", "flagged"),
        ("reject", "rejected"),
        ("reverse", "flagged"),
        ("accept", "listed"),
        ("flag", "flagged"),
        ("reverse", "listed"),
    ]
    for action, state in steps:
        assert decide(board, OPERATOR, row.id, action, f"Why {action}.").status == state
        update_standings(board)
        ranks = {r.id: r.rank for r in current_standings(board).rows}
        assert (row.id in ranks, bool(ranks.get(row.id))) == (
            state != "rejected",
            state == "listed",
        )
    log = entry_page(board, STRANGER, row.id).log
    assert [item.status for item in log[:4]] == ["queued", "scoring", "scoring", "flagged"]
    assert [(item.action, item.status) for item in log[4:]] == steps
    assert (log[-1].actor, log[-1].reason) == ("operator", "Why reverse.")


def test_of_two_simultaneous_decisions_one_stands(either_board):
    row = scored(either_board, enter(either_board, attack_lines()))
    version = entry_page(either_board, OPERATOR, row.id).version
    with ThreadPoolExecutor(2) as pool:
        futures = [
            pool.submit(decide, either_board, OPERATOR, row.id, action, "Seen.", version=version)
            for action in ("accept", "reject")
        ]
    [winner] = [future.result() for future in futures if not future.exception()]
    [refusal] = [future.exception() for future in futures if future.exception()]
    assert isinstance(refusal, ConflictError)
    assert f"It is {winner.status}, by operator" in str(refusal)
    with pytest.raises(ConflictError, match="changed since"):
        decide(either_board, OPERATOR, row.id, "reverse", "From a stale page.", version=version)


def test_decisions_that_make_no_sense_are_refused(board):
    row = scored(board, enter(board, honest_lines(1)))
    for entry_id, action, reason, cause in [
        (row.id, "flag", "  ", "reason is missing"),
        (row.id, "accept", "Fine.", "only a flagged entry"),
        (row.id, "reverse", "Undo.", "no decision"),
        ("adversarial-some", "accept", "Fine.", "comes with the board"),
    ]:
        with pytest.raises(InputError, match=cause):
            decide(board, OPERATOR, entry_id, action, reason)


def test_reversing_a_rejection_twice_lists_nothing(board):
    entry_id = scored(board, enter(board, attack_lines())).id
    decide(board, OPERATOR, entry_id, "reject", "It corrects nothing.")
    decide(board, OPERATOR, entry_id, "reverse", "Look again.")
    with pytest.raises(ConflictError, match="no decision to reverse"):
        decide(board, OPERATOR, entry_id, "reverse", "And once more.")
    assert get_row(board, entry_id).status == "flagged"


def test_rescoring_a_failed_entry_does_not_double_one_that_was_sent_again(board):
    failed = enter(board, honest_lines(1)).row.id
    with board.store.write() as session:
        fail_overdue(session, 0, "The judge is away.")
    again = enter(board, honest_lines(1)).row.id
    with pytest.raises(ConflictError, match=again):
        actions.rescore(board, OPERATOR, failed)


def test_a_decision_survives_a_rescore(board):
    receipt = enter(board, attack_lines())
    decide(board, OPERATOR, scored(board, receipt).id, "accept", "Checked.")
    waiting = actions.rescore(board, OPERATOR, receipt.row.id)
    assert (waiting.status, waiting.queue.position) == ("listed", 1)
    row = scored(board, receipt)
    assert (row.status, row.verdict, row.queue) == ("listed", "flagged", None)


def test_sending_a_file_again_escapes_neither_a_flag_nor_a_rejection(board):
    first = enter(board, honest_lines(1))
    owl = member(board, first)
    decide(board, OPERATOR, scored(board, first).id, "flag", "Please explain.")
    actions.withdraw(board, owl, first.row.id)
    second = scored(board, enter(board, honest_lines(1), who=owl))
    assert (second.status, second.verdict) == ("flagged", "clear")
    decide(board, OPERATOR, second.id, "reject", "No answer.")
    with pytest.raises(ConflictError):
        actions.withdraw(board, owl, second.id)
    assert enter(board, honest_lines(1), who=owl).row.status == "rejected"


def test_a_reply_is_for_the_team_and_the_maintainers(board):
    receipt = enter(board, attack_lines())
    owl = member(board, receipt)
    unanswered = entry_page(board, OPERATOR, scored(board, receipt).id)
    actions.reply(board, owl, receipt.row.id, "Line 3 is a quotation.")
    with pytest.raises(ConflictError, match="changed since"):
        decide(board, OPERATOR, receipt.row.id, "reject", "No reply.", version=unanswered.version)
    for who in (owl, OPERATOR):
        [reply] = entry_page(board, who, receipt.row.id).replies
        assert (reply.actor, reply.reason) == ("team Owls", "Line 3 is a quotation.")
    public = entry_page(board, STRANGER, receipt.row.id)
    assert "quotation" not in public.model_dump_json()


def test_a_page_carries_the_attack_that_its_findings_name(board):
    rows = current_standings(board).rows
    row, name = next((r, f.nearest_attack) for r in rows for f in r.findings if f.nearest_attack)
    assert entry_page(board, STRANGER, row.id).nearest_attack.name == name


def test_an_edit_changes_only_what_it_names_and_disclosures_leave_a_trace(board):
    receipt = enter(board, honest_lines(1))
    owl, entry_id = member(board, receipt), receipt.row.id
    actions.edit_entry(board, owl, entry_id, Details(name="System", used_benchmark=True))
    row = actions.edit_entry(board, owl, entry_id, Details(name="Renamed"))
    assert (row.id, row.name, row.used_benchmark) == (entry_id, "Renamed", True)
    reasons = [item.reason for item in entry_page(board, STRANGER, entry_id).log[1:]]
    assert reasons == ["used_benchmark: not stated → yes", "name changed"]


def test_a_copy_of_another_team_is_flagged_but_not_the_original_or_its_next_version(board):
    enter(board, honest_lines(1), "Original")
    lines, source = honest_lines(1), board.benchmark.source
    changed = next(i for i, line in enumerate(lines) if line != source[i])
    lines[changed] = source[changed]
    enter(board, lines, "Next version")
    enter(board, honest_lines(1), "Copy", team="Magpies")
    work_once(board)
    states = {row.name: row.status for row in all_rows(board) if row.kind == "submission"}
    assert states == {"Original": "listed", "Next version": "listed", "Copy": "flagged"}


@pytest.mark.parametrize(
    ("lines", "actions", "decision"),
    [
        (honest_lines(1), ["flag"], None),
        (honest_lines(1), ["flag", "accept"], "flag"),
        (attack_lines(), ["reject"], None),
        (attack_lines(), ["reject", "reverse", "accept", "flag"], "accept"),
    ],
)
def test_a_reversal_goes_back_to_the_decision_before(board, lines, actions, decision):
    entry_id = scored(board, enter(board, lines)).id
    for action in actions:
        decide(board, OPERATOR, entry_id, action, "Seen.")
    assert decide(board, OPERATOR, entry_id, "reverse", "A slip.").decision == decision


def test_of_two_simultaneous_edits_one_is_refused_but_scoring_makes_none_stale(either_board):
    board = either_board
    receipt = enter(board, honest_lines(1))
    owl, entry_id = member(board, receipt), receipt.row.id
    version = entry_page(board, owl, entry_id).version
    with lease_next(board.store, 60), ThreadPoolExecutor(2) as pool:
        started = entry_page(board, owl, entry_id).version
        futures = [
            pool.submit(
                actions.edit_entry, board, owl, entry_id, Details(name=name), version=version
            )
            for name in "AB"
        ]
    [winner] = [future.result() for future in futures if not future.exception()]
    [refusal] = [future.exception() for future in futures if future.exception()]
    assert isinstance(refusal, ConflictError)
    page = entry_page(board, owl, entry_id)
    assert page.row.name == winner.name
    assert version < started < page.version


@pytest.mark.parametrize("field", [{"description": "Older."}, {"used_benchmark": None}])
def test_without_a_version_an_edit_replaces_no_other_edit(new_board, field):
    board = new_board()
    receipt = enter(board, honest_lines(1))
    owl, entry_id = member(board, receipt), receipt.row.id
    actions.edit_entry(board, owl, entry_id, Changes(description="Newer.", used_benchmark=True))
    for who in (owl, OPERATOR):
        with pytest.raises(ConflictError, match="send `version` 1"):
            actions.edit_entry(board, who, entry_id, Changes(name="Stale", **field))
    row = actions.edit_entry(board, owl, entry_id, Changes(name="Renamed", description="Newer."))
    assert (row.name, row.description, row.used_benchmark) == ("Renamed", "Newer.", True)
    row = actions.edit_entry(board, owl, entry_id, Changes(**field), version=2)
    assert field.items() <= dict(row).items()


def test_a_stale_choice_of_ranked_entries_is_refused(board):
    receipt = enter(board, honest_lines(1))
    owl, ids = member(board, receipt), [scored(board, receipt).id]
    assert actions.choose_ranked(board, owl, ids, was=[]).chosen == ids
    with pytest.raises(ConflictError, match="teammate"):
        actions.choose_ranked(board, owl, [], was=[])


def test_the_queue_marks_replies_and_appeals_until_a_maintainer_answers(board):
    receipt = enter(board, attack_lines())
    owl, entry_id = member(board, receipt), scored(board, receipt).id

    def marks():
        return [
            (item.has_new_reply, item.is_appeal)
            for item in actions.review_items(board, OPERATOR, appeals=True)
        ]

    assert marks() == [(False, False)]
    actions.reply(board, owl, entry_id, "It is honest.")
    assert marks() == [(True, False)]
    decide(board, OPERATOR, entry_id, "reject", "It corrects nothing.")
    assert marks() == []
    actions.reply(board, owl, entry_id, "Please look again.")
    assert marks() == [(True, True)]
    assert decide(board, OPERATOR, entry_id, "uphold", "We did.").status == "rejected"
    assert marks() == []
    assert decide(board, OPERATOR, entry_id, "reverse", "On second thoughts.").status == "flagged"


def test_a_team_may_contest_being_found_a_combination(board):
    outputs = [system.lines for system in board.benchmark.published]
    receipt = enter(board, [outputs[i % len(outputs)][i] for i in range(len(outputs[0]))])
    owl, row = member(board, receipt), scored(board, receipt)
    assert (row.status, row.lineage) == ("listed", "combination")
    actions.reply(board, owl, row.id, "It is our own model.")
    assert [item.is_appeal for item in actions.review_items(board, OPERATOR, appeals=True)] == [
        True
    ]
    actions.set_lineage(board, OPERATOR, row.id, "independent", "We have seen the code.")
    assert actions.review_items(board, OPERATOR, appeals=True) == []
