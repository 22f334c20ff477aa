"""Judges that come late, and line scores that were lost."""

import threading

import pytest
from sqlalchemy import delete, update

from leaderboard.service import actions
from leaderboard.service.access import OPERATOR
from leaderboard.service.health import get_health
from leaderboard.service.history import entry_page
from leaderboard.service.lines import line_scores
from leaderboard.service.ranking import update_standings
from leaderboard.service.rows import current_standings, get_row
from leaderboard.standings.damage import find_damage
from leaderboard.store.tables import EntryScores
from leaderboard.worker.process import work_once
from leaderboard.worker.schedule import run_timetable
from leaderboard.worker.worker import Worker
from scoring.errors import GecError
from tests import chat_stand_in
from tests.chat_stand_in import ChatStandIn, Reply
from tests.leaderboard.boards import (
    attack_lines,
    enter,
    honest_lines,
    scored,
    wait_for,
    with_new_lines,
)

pytestmark = pytest.mark.slow


@pytest.fixture
def judge():
    with ChatStandIn(lambda request: chat_stand_in.scores(4)) as stand_in:
        yield stand_in


@pytest.fixture
def judged_board(new_board, judge):
    judges = [judge.judge(attempts=1)]
    return new_board(metrics="some,scribendi,impara,llm_s", judges=judges, judged_lines=20)


def damage_in(service):
    with service.store.read() as session:
        return find_damage(session)


def test_a_judge_without_a_vote_comes_after_the_rank_and_changes_nothing_else(judged_board, judge):
    board = judged_board
    entry_id = enter(board, attack_lines()).row.id
    Worker(board).drain()
    update_standings(board)
    actions.decide(board, OPERATOR, entry_id, "accept", "Looked at.")
    update_standings(board)
    before = entry_page(board, OPERATOR, entry_id)
    assert (before.row.in_pool, before.row.scores["llm_s"], judge.requests) == (True, None, [])
    assert "llm_s" not in before.row.places.metrics
    assert damage_in(board) == []

    work_once(board)
    after = entry_page(board, OPERATOR, entry_id)
    assert {row.scores["llm_s"] for row in current_standings(board).rows} == {4}
    assert (after.version, after.log) == (before.version, before.log)
    late = {"scores", "signatures", "places", "snapshot"}
    assert after.row.model_dump(exclude=late) == before.row.model_dump(exclude=late)


def test_a_remote_judge_does_not_hide_that_scoring_has_stalled(judged_board, judge):
    worker = Worker(judged_board)
    worker.drain()
    worker.busy_since = 1.0
    worker.judge()
    assert judge.requests
    assert worker.busy_since == 1.0


def test_a_judge_gives_way_to_a_new_entry(judged_board, judge):
    board, entered = judged_board, []

    def answer(request):
        entered.append(len(judge.requests) == 1 and enter(board, honest_lines(1)))
        return chat_stand_in.scores(4)

    judge.script, worker = answer, Worker(board)
    worker.drain()
    worker.judge()
    assert 0 < len(judge.requests) <= 16


def test_a_running_scorer_ranks_an_entry_while_the_judge_hangs(judged_board, judge, monkeypatch):
    board, worker, answering = judged_board, Worker(judged_board), threading.Event()
    judge.script = lambda request: answering.wait() and chat_stand_in.scores(4)
    monkeypatch.setattr(board.settings, "scorer_interval_seconds", 3600)
    scorer = threading.Thread(target=run_timetable, args=[board, worker, worker.stopping])
    scorer.start()
    try:
        wait_for(lambda: judge.requests)
        entry_id = enter(board, honest_lines(1)).row.id
        wait_for(lambda: get_row(board, entry_id).in_pool)
        answering.set()
        wait_for(lambda: get_row(board, entry_id).scores["llm_s"])
    finally:
        answering.set()
        worker.stopping.set()
        scorer.join()


def test_no_entry_waits_for_a_judge_that_is_down(judged_board, judge, monkeypatch):
    board, working = judged_board, judge.script
    # Each failure then outlasts the wait before a retry, as when the judge times out.
    monkeypatch.setattr(board.settings, "scorer_interval_seconds", 1e-6)
    judge.script = lambda request: Reply("overloaded", 503)
    entry_id = enter(board, honest_lines(1)).row.id
    with pytest.raises(GecError, match=r"is ranked, but.*llm_s.*scripted"):
        work_once(board)
    row = get_row(board, entry_id)
    assert (row.in_pool, row.scores["llm_s"], row.queue) == (True, None, None)
    assert (get_health(board).queued, get_health(board).rescoring) == (0, 0)
    assert len(judge.requests) <= 3 * 16, "it is not asked again for every entry"
    judge.script = working
    work_once(board)
    assert get_row(board, entry_id).scores["llm_s"] == 4


def test_an_entry_that_the_judge_always_fails_on_keeps_its_rank_and_holds_up_no_other(
    judged_board, judge
):
    board, working = judged_board, judge.script
    lines = with_new_lines(honest_lines(1))
    judge.script = lambda request: Reply("no", 503) if "Truly" in str(request) else working(request)
    entry_id = enter(board, lines).row.id
    with pytest.raises(GecError, match="some lack llm_s"):
        work_once(board)
    rows = current_standings(board).rows
    assert [(x.id, x.in_pool) for x in rows if x.scores["llm_s"] is None] == [(entry_id, True)]


@pytest.mark.parametrize(
    "harm",
    [delete(EntryScores), update(EntryScores).values(numbers=b"noise")],
    ids=["gone", "damaged"],
)
def test_lost_line_scores_are_noticed_and_computed_again(board, harm):
    before = scored(board, enter(board, honest_lines(1)))
    numbers = line_scores(board, OPERATOR, before.id)
    with board.store.write() as session:
        session.execute(harm.where(EntryScores.entry_id.in_([before.id, "do-nothing"])))
    [problem] = damage_in(board)
    assert (before.id in problem, "do-nothing" in problem) == (True, True)

    actions.decide(board, OPERATOR, before.id, "flag", "A new pool needs the line scores.")
    update_standings(board)
    assert before.id in {row.id for row in current_standings(board).rows}, "nobody drops out"

    assert scored(board, enter(board, honest_lines(2))).in_pool
    assert damage_in(board) == []
    assert get_row(board, before.id).guarded == before.guarded
    restored = line_scores(board, OPERATOR, before.id)
    assert {m: x.numbers.tobytes() for m, x in restored.items()} == {
        m: x.numbers.tobytes() for m, x in numbers.items()
    }
