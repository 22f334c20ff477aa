import logging
import re
import time
from datetime import timedelta

import pytest

from leaderboard.service import actions, leases
from leaderboard.service.access import OPERATOR
from leaderboard.service.health import get_health
from leaderboard.service.history import entry_page
from leaderboard.service.lines import line_scores
from leaderboard.service.ranking import update_standings
from leaderboard.service.rows import current_standings, get_row
from leaderboard.standings.records import Details
from leaderboard.store import status
from leaderboard.store.line_cache import StoreCache
from leaderboard.store.tables import now
from leaderboard.web.views.exports import EXPORTS
from leaderboard.web.views.render import render
from leaderboard.web.views.table import View, build_table
from leaderboard.worker import edition
from leaderboard.worker import worker as worker_module
from leaderboard.worker.process import work_once
from leaderboard.worker.worker import Worker
from scoring.errors import GecError, ModelUnavailableError
from scoring.metrics import green
from scoring.metrics.scribendi import Scribendi
from scoring.models import spacy_model
from scoring.models.judges.admission import Admission, record_admission
from scoring.ranking.meaning import MEANING_STAGE
from tests import chat_stand_in
from tests.leaderboard.boards import (
    as_file,
    attack_lines,
    enter,
    honest_lines,
    scored,
    with_new_lines,
)

pytestmark = pytest.mark.slow


def metrics_of(service):
    return [metric.id for metric in current_standings(service).metrics]


def break_screening_of(monkeypatch, name):
    screen = edition.screen

    def broken(output, *rest):
        if output.name == name:
            raise RuntimeError(output.lines[0])
        return screen(output, *rest)

    monkeypatch.setattr(edition, "screen", broken)


def test_an_entry_that_always_breaks_fails_alone_and_can_be_rescored(new_board, monkeypatch):
    board = new_board(scorer_interval_seconds=0.01)
    broken, sound = (enter(board, honest_lines(i), name) for i, name in enumerate(["Bad", "Good"]))
    with monkeypatch.context() as patch:
        break_screening_of(patch, "Bad")
        row = scored(board, broken)
    assert (row.status, get_row(board, sound.row.id).status) == ("failed", "listed")
    assert "RuntimeError" in row.reason
    assert honest_lines(0)[0] not in row.reason
    assert sum(item.action == "start" for item in entry_page(board, OPERATOR, row.id).log) == 5
    actions.rescore(board, OPERATOR, row.id)
    assert scored(board, broken).status == "listed"


def test_a_failed_rescore_leaves_the_result_standing(new_board, monkeypatch):
    board = new_board(scorer_interval_seconds=0.01)
    receipt = enter(board, honest_lines(1))
    before = scored(board, receipt)
    break_screening_of(monkeypatch, "System")
    actions.rescore(board, OPERATOR, before.id)
    assert scored(board, receipt) == before


def test_a_wrong_known_answer_delays_only_entries_that_need_the_models(board, monkeypatch):
    def wrong(scorer):
        raise ModelUnavailableError("GPT-2's perplexity is off.")

    monkeypatch.setattr(worker_module, "check_known_answers", wrong)
    new, cached = enter(board, with_new_lines(honest_lines(1))), enter(board, honest_lines(2))
    for _ in range(6):
        with pytest.raises(GecError, match=r"still queued: 1.*perplexity"):
            work_once(board)
    row = get_row(board, new.row.id)
    assert (row.status, row.reason) == ("queued", "Delayed: GPT-2's perplexity is off.")
    assert get_row(board, cached.row.id).status == "listed"


def test_a_stopped_scorer_keeps_its_finished_lines(new_board, monkeypatch):
    board = new_board(metrics="scribendi")
    entry_id = enter(board, with_new_lines(honest_lines(1), 100)).row.id
    score_lines, seen = Scribendi.score_lines, []

    def stop_after_a_chunk(self, lines):
        seen.extend(lines)
        first.stopping.set()
        return score_lines(self, lines)

    monkeypatch.setattr(Scribendi, "score_lines", stop_after_a_chunk)
    first = Worker(board)
    first.drain()
    assert get_row(board, entry_id).status == "queued"
    assert 0 < len(seen) < 100
    work_once(board)
    assert len(seen) == len(set(seen)) >= 100
    assert get_row(board, entry_id).scores["scribendi"] is not None


def test_withdrawing_an_entry_that_is_being_scored_is_no_error(board, monkeypatch, caplog):
    entry_id = enter(board, honest_lines(1)).row.id
    monkeypatch.setattr(
        edition, "screen", lambda *_: actions.withdraw(board, OPERATOR, entry_id) and []
    )
    work_once(board)
    assert get_row(board, entry_id).status == "withdrawn"
    assert [record for record in caplog.records if record.levelno >= logging.WARNING] == []


def test_the_queue_counts_on_through_the_meaning_check(board, monkeypatch):
    score, seen = edition.Calibrated.score, []

    def in_three_passes(self, outputs, progress, metric=""):
        for stage, total in [("Scoring", 900), (MEANING_STAGE, 700), (MEANING_STAGE, 600)]:
            for done in (0, total):
                progress(stage, done, total)
            seen.append(get_row(board, entry_id).queue)
        return score(self, outputs, progress, metric)

    worker = Worker(board)
    worker.drain()
    entry_id = enter(board, honest_lines(1)).row.id
    monkeypatch.setattr(edition.Calibrated, "score", in_three_passes)
    monkeypatch.setattr(worker_module, "check_known_answers", lambda scorer: None)
    worker.drain()
    assert {place.lines_total for place in seen} == {900}
    assert 0 < seen[0].lines_done < seen[1].lines_done < seen[2].lines_done < 900


def test_screening_is_shown_the_earlier_entries(board, monkeypatch):
    rejected = scored(board, enter(board, attack_lines(), "Twin", team="Larks"))
    actions.decide(board, OPERATOR, rejected.id, "reject", "It corrects nothing.")
    actions.withdraw(board, OPERATOR, enter(board, honest_lines(1), "Gone").row.id)
    details = Details(name="Twin", code_url="https://example.org/code")
    own = actions.submit(board, OPERATOR, as_file(honest_lines(2)), details, team="Owls").row
    enter(board, honest_lines(3), "Last")
    shown = {}
    monkeypatch.setattr(edition, "screen", lambda x, _, e: shown.update({x.name: e}) or [])
    work_once(board)
    assert [(x.name, x.is_rejected, x.is_own_team, x.links_to_code) for x in shown["Last"]] == [
        (f"Twin ({rejected.id})", True, False, False),
        (f"Twin ({own.id})", False, True, True),
    ]


def test_an_idle_scorer_prepares_the_source_and_gives_way_to_an_entry(new_board, monkeypatch):
    board, chunks = new_board(metrics="scribendi", warm_when_idle=True), []

    def warm(self, lines):
        chunks.append(lines[0])
        if len(chunks) == 1:
            enter(board, honest_lines(1))

    monkeypatch.setattr(Scribendi, "warm", warm)
    worker = Worker(board)
    worker.warm()
    assert len(chunks) == 1
    worker.drain()
    worker.warm()
    worker.warm()
    assert len(chunks) == 1 + len(set(chunks)) > 2


def test_new_metrics_take_over_only_when_the_board_is_whole(new_board, database_url):
    old = new_board(database_url, metrics="some,scribendi")
    kept, gone = (enter(old, honest_lines(i), f"v{i}") for i in (1, 2))
    accepted = enter(old, attack_lines(), "Accepted")
    actions.decide(old, OPERATOR, scored(old, accepted).id, "accept", "Checked.")
    update_standings(old)

    new = new_board(database_url)
    edition.install(
        new, edition.calibrate(new.benchmark, edition.make_scorer(new), lambda *_: None)
    )
    actions.withdraw(new, OPERATOR, gone.row.id)
    update_standings(new)
    assert metrics_of(new) == ["some", "scribendi"]
    assert get_row(new, kept.row.id).in_pool
    assert gone.row.id not in {row.id for row in current_standings(new).rows}

    work_once(new)
    assert metrics_of(new) == ["some", "scribendi", "impara"]
    assert all(len(row.signatures) == 3 for row in current_standings(new).rows)
    row = get_row(new, accepted.row.id)
    assert (row.status, row.verdict) == ("listed", "flagged")


def test_entries_are_screened_again_in_a_new_edition(new_board, monkeypatch):
    old = new_board(metrics="some,scribendi")
    receipt = enter(old, attack_lines())
    with monkeypatch.context() as patch:
        patch.setattr(edition, "screen", lambda *_: [])
        assert scored(old, receipt).status == "listed"
    assert scored(new_board(), receipt).status == "flagged"


def test_scorers_with_different_metrics_do_not_fight(new_board):
    older = Worker(new_board(metrics="some,scribendi"))
    older.drain()
    work_once(new_board())
    with pytest.raises(GecError, match="same settings"):
        older.drain()
    older.service.store.set_status(status.EDITION_SEEN_AT, now() - timedelta(minutes=2))
    older.drain()
    update_standings(older.service)
    assert metrics_of(older.service) == ["some", "scribendi"]


def test_a_new_board_is_ranked_before_a_metric_whose_scores_do_not_ship(new_board, monkeypatch):
    monkeypatch.setattr(green, "signature", lambda *_, **__: "green|unshipped")
    monkeypatch.setattr(worker_module, "check_known_answers", lambda scorer: None)
    board = new_board(metrics="some,green")
    assert edition.open_from_cache(board, edition.make_scorer(board)) is None
    assert (metrics_of(board), "green" in current_standings(board).unavailable) == (["some"], True)
    work_once(board)
    assert metrics_of(board) == ["some", "green"]


def test_a_retired_baseline_leaves_with_a_reason(board, monkeypatch):
    systems = edition.systems_as_published(board.benchmark)
    kept = [system for system in systems if system.name != "Adversarial-SOME"]
    monkeypatch.setattr(edition, "systems_as_published", lambda _: kept)
    work_once(board)
    assert len(current_standings(board).rows) == len(kept)
    assert "no longer comes with" in get_row(board, "adversarial-some").reason


def test_a_running_scorer_notices_that_a_judge_was_admitted(new_board):
    with chat_stand_in.ChatStandIn(lambda request: chat_stand_in.scores(4)) as judge:
        board = new_board(metrics="some,llm_s", judges=[judge.judge()], judged_lines=5)
        worker = Worker(board)
        worker.drain()
        assert [metric.votes for metric in current_standings(board).metrics] == [True, False]
        judged = edition.make_scorer(board).metrics[-1]
        passed = Admission(wins_over_source=120, wins_over_distortion=120, items=120)
        record_admission(judged.rating_signature, passed, StoreCache(board.store))
        worker.drain()
    update_standings(board)
    assert [metric.votes for metric in current_standings(board).metrics] == [True, True]


def test_a_scorer_that_lacks_a_judge_refuses_to_start(board, new_board, tmp_path):
    before = current_standings(board)
    with pytest.raises(ModelUnavailableError, match=r"unmounted.*GEC_METRICS"):
        work_once(new_board(metrics="", judges=[{"model": str(tmp_path / "unmounted")}]))
    assert current_standings(board) == before


def test_a_scorer_that_lacks_the_spacy_model_refuses_to_start(new_board, monkeypatch):
    def unreachable():
        raise ModelUnavailableError("Could not get spaCy's model.")

    board = new_board(metrics="some,errant")
    work_once(board)
    before = board.store.get_status(status.EDITION)
    monkeypatch.setattr(spacy_model, "NAME", "not_installed")
    monkeypatch.setattr(spacy_model, "fetch", unreachable)
    with pytest.raises(ModelUnavailableError, match="spaCy's model"):
        work_once(board)
    assert (board.store.get_status(status.EDITION), metrics_of(board)) == (
        before,
        ["some", "errant"],
    )


def test_an_entry_on_retokenised_lines_says_so_in_its_signatures(board):
    prose = [re.sub(r" ([.,?!])", r"\1", line) for line in honest_lines(1)]
    clean, untokenised = enter(board, honest_lines(2)), enter(board, prose, "Prose")
    row = scored(board, untokenised)
    signatures = {
        x.id: f"{x.signature}|tok:retokenised" for x in current_standings(board).line_metrics
    }
    assert (row.all_signatures, row.is_retokenised) == (signatures, True)
    assert not get_row(board, clean.row.id).is_retokenised
    assert line_scores(board, OPERATOR, row.id).keys() == signatures.keys()

    table = build_table(current_standings(board), View(search="Prose"), "errant")
    assert "re-tokenised" in render("results.html", table=table, plot=None)
    assert all(
        "tok:retokenised" in x.write(table, "").replace(r"\gecbreak{}", "")
        for x in EXPORTS.values()
    )


@pytest.mark.parametrize(
    ("error", "words"),
    [(ModelUnavailableError("The judge is away."), "judge is away"), (KeyError(), "KeyError")],
)
def test_entries_say_what_holds_the_scorer_up_and_fail_at_the_deadline(
    new_board, monkeypatch, error, words
):
    def away(*_):
        raise error

    monkeypatch.setattr(edition, "load_screener", away)
    entry_id = enter(new_board(), honest_lines(1)).row.id
    for hours, state in [(72, "queued"), (1e-9, "failed")]:
        board = new_board(queue_deadline_hours=hours)
        with pytest.raises(type(error)):
            work_once(board)
        row = get_row(board, entry_id)
        assert (row.status, words in row.reason) == (state, True)


def test_health(new_board):
    board = new_board()
    assert "no standings yet" in get_health(board).reason
    work_once(board)
    enter(board, honest_lines(1))
    health = get_health(board)
    assert (health.ok, health.queued) == (True, 1)
    assert health.scorer_age_seconds >= health.oldest_queued_age_seconds >= 0
    impatient = new_board(scorer_interval_seconds=0.01, lease_seconds=0.01)
    time.sleep(0.2)
    assert "No scorer has run" in get_health(impatient).reason


def test_a_rescore_that_stays_held_up_shows_in_the_health(board, new_board):
    actions.rescore(board, OPERATOR, scored(board, enter(board, honest_lines(1))).id)
    with leases.lease_next(board.store, 60) as lease:
        lease.put_back(60, "The judge is away.")
    assert get_health(board).ok
    time.sleep(0.2)
    assert "Re-scoring" in get_health(new_board(queue_deadline_hours=1e-9)).reason


@pytest.fixture
def between_editions(new_board):
    """A scorer with a further metric, and the ids of two entries that lack it."""
    old = new_board(metrics="some,scribendi")
    ids = [enter(old, honest_lines(i), name).row.id for i, name in enumerate(["First", "Second"])]
    work_once(old)
    return new_board(scorer_interval_seconds=1e-6), ids


def test_a_faulty_scorer_does_not_empty_the_board(between_editions, monkeypatch):
    board, ids = between_editions
    with monkeypatch.context() as patch:
        break_screening_of(patch, "First")
        break_screening_of(patch, "Second")
        Worker(board).drain()
    update_standings(board)
    assert all(get_row(board, entry_id).in_pool for entry_id in ids)
    assert (metrics_of(board), get_health(board).rescoring) == (["some", "scribendi"], 2)


def test_one_entry_that_breaks_does_not_hold_up_new_metrics(between_editions, monkeypatch):
    board, ids = between_editions
    break_screening_of(monkeypatch, "First")
    work_once(board)
    assert [get_row(board, entry_id).status for entry_id in ids] == ["failed", "listed"]
    assert "impara" in metrics_of(board)


def test_old_standings_keep_their_verdicts_until_a_held_up_entry_fails(
    between_editions, new_board, monkeypatch
):
    board, (stuck, rescored) = between_editions
    findings = next(row.findings for row in current_standings(board).rows if row.kind == "attack")

    def screen(output, *_):
        if output.name == "First":
            raise ModelUnavailableError("The judge reached its cap.")
        return findings

    monkeypatch.setattr(edition, "screen", screen)
    Worker(new_board()).drain()
    update_standings(board)
    [shown] = [row for row in current_standings(board).rows if row.id == rescored]
    assert (shown.status, shown.verdict) == ("listed", "clear")

    with board.store.write() as session:
        leases.fail_overdue(session, 0)
    update_standings(board)
    assert [get_row(board, x).status for x in (stuck, rescored)] == ["failed", "flagged"]
