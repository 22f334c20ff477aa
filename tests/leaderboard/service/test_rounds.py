"""What is fixed in a round, and when. Most are ranked by GLEU, which is quick."""

import json

import pytest
from sqlalchemy import update

from leaderboard.operations.backups import restore
from leaderboard.operations.doctor import examine
from leaderboard.operations.export import export
from leaderboard.operations.sealing import read_sealed
from leaderboard.service import actions, leases
from leaderboard.service.access import OPERATOR
from leaderboard.service.final import finish
from leaderboard.service.history import entry_page
from leaderboard.service.lines import entry_lines
from leaderboard.service.ranking import update_standings
from leaderboard.service.rounds import declare, get_round
from leaderboard.service.rows import current_standings, get_row, get_snapshot
from leaderboard.store import queue
from leaderboard.store.tables import Entry, EntryScores, Round, now
from leaderboard.worker.process import work_once
from scoring.errors import InputError
from tests.leaderboard.boards import as_file, enter, honest_lines, member, run
from tests.leaderboard.operations.freeze import FIXTURES
from tests.leaderboard.rounds import FUTURE, PAST, new_round, set_key

pytestmark = pytest.mark.slow


@pytest.fixture
def served(tmp_path):
    return new_round(tmp_path / "round", headline="gleu")


@pytest.fixture
def start(new_board, served):
    return lambda *url, **settings: new_board(*url, benchmark=str(served), metrics="", **settings)


def close(board):
    with board.store.write() as session:
        session.execute(update(Round).values(closes=now(), frozen_at=now()))


def hand_in(board, reason=""):
    benchmark = board.home.benchmark
    is_new = finish(board, *read_sealed(benchmark.folder.with_name("sealed"), benchmark), reason)
    work_once(board)
    return is_new


def ranked(board):
    work_once(board)
    return sorted(row.name for row in current_standings(board).rows if row.in_pool and row.team)


def test_after_the_close_no_entry_moves_up_and_no_setting_adds_one(start, database_url):
    board = start(database_url, ranked_entries_per_team=2)
    sent = [enter(board, honest_lines(i), name) for i, name in enumerate("ABC")]
    assert ranked(board) == ["B", "C"]
    close(board)

    actions.withdraw(board, member(board, sent[0]), sent[2].row.id)
    actions.decide(board, OPERATOR, sent[1].row.id, "flag", "To be looked at.")
    assert ranked(board) == []
    hand_in(board)
    with pytest.raises(InputError, match=f"flagged entry: {sent[1].row.id}"):
        actions.publish_round(board, OPERATOR)
    actions.decide(board, OPERATOR, sent[1].row.id, "accept", "It is honest.")
    assert actions.round_result(board, OPERATOR).to_do == []

    roomier = start(database_url, ranked_entries_per_team=3)
    assert ranked(roomier) == ["B"]
    first = actions.publish_round(roomier, OPERATOR)
    assert ranked(board) == ["B"]
    assert get_row(board, sent[1].row.id).decision is None  # That was about its practice lines.
    assert actions.publish_round(board, OPERATOR) == first


def test_once_a_team_has_entered_only_the_time_can_move_and_in_public(start, served):
    start()
    set_key(served, "headline", '"green"')
    enter(board := start(), honest_lines(1))
    sound = (served / "benchmark.toml").read_text()
    for key, value in (("sealed_sha256", f'"{"0" * 64}"'), ("headline", '"gleu"')):
        set_key(served, key, value)
        with pytest.raises(InputError, match=f"{key}` is .* can't change"):
            start()
        assert [x.status for x in examine(board.settings) if x.name == "round"] == ["failed"]
        (served / "benchmark.toml").write_text(sound)

    set_key(served, "closes", PAST)
    hand_in(start())
    set_key(served, "closes", "2998-01-01T00:00:00Z")
    told = get_round(start())
    assert told.phase == "closed"
    assert [x.action for x in told.log][1:] == ["open round", "move closing time", "finish round"]


def test_the_gold_is_corrected_only_with_a_public_reason(start, served):
    entry_id = enter(board := start(), honest_lines(1)).row.id
    close(board)
    assert (hand_in(board), hand_in(board)) == (True, False)
    gold, scores = served.with_name("sealed") / "gold.m2", []

    def score():
        rows = actions.round_result(board, OPERATOR).standings.rows
        scores.append(next(row.scores["gleu"] for row in rows if row.id == entry_id))

    score()
    original = gold.read_text()
    gold.write_text(original.replace("s|||REQUIRED", "z|||REQUIRED"))
    with pytest.raises(InputError, match="--reason"):
        hand_in(board)
    hand_in(board, "The spelling was changed.")
    score()
    cited = get_snapshot(board, actions.publish_round(board, OPERATOR).final_snapshot)
    gold.write_text(original)
    finish(board, *read_sealed(gold.parent, board.home.benchmark), "They were right at first.")
    update_standings(board)
    assert get_round(board).final_snapshot is None
    with pytest.raises(InputError, match="not all scored"):
        export(board, served.with_name("paper"))
    work_once(board)
    score()
    corrected = get_snapshot(board, actions.publish_round(board, OPERATOR).final_snapshot)
    assert next(x.scores["gleu"] for x in corrected.rows if x.id == entry_id) == scores[2]
    assert corrected.id in get_round(board).log[-1].reason

    assert scores[0] == scores[2] != scores[1]
    assert get_snapshot(board, cited.id) == cited
    assert [x.reason for x in get_round(board).log if x.action == "correct gold"] == [
        "The spelling was changed.",
        "They were right at first.",
    ]


def test_a_private_decision_can_be_reversed_and_a_public_one_appealed(start):
    entry_id = enter(board := start(), honest_lines(1)).row.id
    close(board)
    hand_in(board)
    steps = ("flag", "reverse", "flag", "reject", "reverse", "reject")
    states = [actions.decide(board, OPERATOR, entry_id, x, "Because.").status for x in steps]
    assert states == ["flagged", "listed", "flagged", "rejected", "flagged", "rejected"]

    actions.publish_round(board, OPERATOR)
    log = entry_page(board, OPERATOR, entry_id).log
    assert [x.action for x in log][-3:] == ["final", "screen", "reject"]
    assert actions.decide(board, OPERATOR, entry_id, "reverse", "On appeal.").status == "flagged"
    actions.decide(board, OPERATOR, entry_id, "accept", "On appeal.")
    assert ranked(board) == ["System"]


def test_a_flag_on_the_practice_lines_and_one_on_the_final_lines_are_settled_apart(start):
    board = start()
    _, copy = (enter(board, honest_lines(1), team, team).row.id for team in ("Owls", "Larks"))
    close(board)
    hand_in(board)
    for _ in range(2):
        assert [item.row.id for item in actions.review_items(board, OPERATOR)] == [copy]
        actions.decide(board, OPERATOR, copy, "accept", "They share a model.")
    actions.publish_round(board, OPERATOR)
    assert ranked(board) == ["Larks", "Owls"]


def test_an_old_copy_of_the_description_moves_no_closing_time(start, served):
    start()
    set_key(served, "closes", PAST)
    start()
    set_key(served, "closes", FUTURE)
    board = start()
    assert get_round(board).phase == "closed"
    declare(board, is_site=True)
    assert get_round(board).phase == "open"


def test_nothing_is_decided_or_published_past_an_entry_that_awaits_its_score(start, served):
    board = start()
    scored = enter(board, honest_lines(1)).row.id
    work_once(board)
    failed = enter(board, honest_lines(2)).row.id
    close(board)
    with board.store.write() as session:
        queue.dequeue(session, entry := session.get_one(Entry, failed))
        leases.fail(session, entry, "A model was away.")
    finish(board, *read_sealed(served.with_name("sealed"), board.benchmark), "")
    with pytest.raises(InputError, match="are being scored"):
        actions.decide(board, OPERATOR, scored, "flag", "For its final lines.")
    work_once(board)
    with pytest.raises(InputError, match=f"review rescore {failed}"):
        actions.publish_round(board, OPERATOR)
    actions.rescore(board, OPERATOR, failed)
    work_once(board)
    actions.publish_round(board, OPERATOR)
    assert get_row(board, failed).in_pool


def test_damaged_final_scores_are_made_again(start):
    entry_id = enter(board := start(), honest_lines(1)).row.id
    close(board)
    hand_in(board)
    with board.store.write() as session:
        session.execute(update(EntryScores).values(numbers=b"damaged"))
    work_once(board)
    actions.publish_round(board, OPERATOR)
    assert get_row(board, entry_id).p_over_next is not None


def test_a_baseline_that_was_not_sealed_has_no_final_row(start, served):
    with (served / "benchmark.toml").open("a") as description:
        description.write('[baselines.Added]\nfile = "output-Simulated-Weak.txt"\n')
    work_once(board := start())
    close(board)
    hand_in(board)
    actions.publish_round(board, OPERATOR)
    assert get_row(board, "added").status == "withdrawn"
    assert entry_lines(board, OPERATOR, "added").lines[0].source == board.benchmark.source[0]


def test_an_organiser_can_take_no_late_entries(start, served):
    set_key(served, "late_entries", "false")
    close(board := start())
    hand_in(board)
    actions.publish_round(board, OPERATOR)
    with pytest.raises(InputError, match="The round closed"):
        enter(board, honest_lines(1))


def test_a_state_dataset_keeps_the_sealed_files_and_the_publication(hub, new_home, served):
    settings = {"benchmark": str(served), "metrics": "", "state_repo": "owls/state"} | hub.settings
    entry_id = enter(new_home(**settings), honest_lines(1)).row.id
    set_key(served, "closes", PAST)
    board = new_home(**settings)
    finish(board, *read_sealed(served.with_name("sealed"), board.benchmark), "")

    work_once(new_home(**settings))
    snapshot = actions.publish_round(new_home(**settings), OPERATOR).final_snapshot
    board = new_home(**settings)
    assert get_row(board, entry_id).snapshot == snapshot
    assert get_snapshot(board, snapshot).is_kept


def test_errant_ranks_a_task_with_no_baselines_and_no_neural_model(new_board, tmp_path, demo):
    (whole := tmp_path / "essays").mkdir()
    (whole / "gold.m2").write_text(demo.text("gold.m2"))
    (whole / "benchmark.toml").write_text('gold = "gold.m2"\nheadline = "errant"')
    board = new_board(benchmark=str(new_round(tmp_path, whole)), metrics="")
    outputs = {x.name: x.lines for x in demo.published[:3]}
    for name, lines in outputs.items():
        enter(board, lines, name.removeprefix("Simulated-"), f"Team {name}")
    close(board)
    hand_in(board)
    actions.publish_round(board, OPERATOR)

    final = current_standings(board)
    assert (final.headline, [x.id for x in final.metrics]) == ("errant", ["errant"])
    assert [row.rank for row in final.rows] == [1, 2, 3, 4]
    scores = [row.scores["errant"] for row in final.rows]
    assert scores == sorted(scores, reverse=True)
    (file := tmp_path / "output.txt").write_bytes(as_file(demo.reference))
    [row] = run("score", file, "--test-set", board.benchmark.folder, "--json").json
    assert row["scores"] == {"errant": pytest.approx(1, abs=0.1)}
    assert {x.status for x in examine(board.settings)} == {"ok"}


@pytest.mark.parametrize("file", sorted(FIXTURES.glob("round-*.zip")), ids=lambda file: file.stem)
def test_a_round_that_an_earlier_release_finished_can_be_published(start, served, file):
    expected = json.loads(file.with_suffix(".json").read_text())
    set_key(served, "sealed_sha256", f'"{expected["sealed_sha256"]}"')
    restore((board := start()).home, file)
    actions.publish_round(board, OPERATOR)

    fields = set(expected["rows"][0])
    assert [x.model_dump(include=fields) for x in current_standings(board).rows] == expected["rows"]
    assert ranked(board) == ["In"]
