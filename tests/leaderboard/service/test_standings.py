import pytest

from leaderboard.service import actions, ranking
from leaderboard.service.access import OPERATOR
from leaderboard.service.actions import set_lineage
from leaderboard.service.errors import NotAllowedError, NotFoundError
from leaderboard.service.ranking import complete_standings, update_standings
from leaderboard.service.rows import current_standings, get_row, get_snapshot
from leaderboard.standings.records import Details
from leaderboard.worker.edition import make_scorer
from leaderboard.worker.process import work_once
from leaderboard.worker.worker import Worker
from scoring import Scorer
from scoring.errors import InputError
from scoring.ranking.credit import Guard, uncredited_lines
from scoring.ranking.ensembles import ENSEMBLES, Ensemble
from scoring.ranking.ranks import rank
from tests.leaderboard.boards import (
    as_file,
    attack_lines,
    combined_lines,
    enter,
    honest_lines,
    member,
    open_board,
    scored,
)

pytestmark = pytest.mark.slow


def pool_of(service):
    return {row.name: row for row in current_standings(service).rows if row.in_pool}


def places_of(service):
    return {name: (row.places, row.relative) for name, row in pool_of(service).items()}


def test_the_first_standings_rank_the_baselines_and_not_the_attacks(board, demo):
    pool = pool_of(board)
    assert pool.keys() == {system.name for system in demo.baselines}
    outside = [row for row in current_standings(board).rows if not row.in_pool]
    assert {row.name for row in outside} >= {system.name for system in demo.attacks}
    assert all(row.kind == "attack" and row.would_rank for row in outside)
    for row in pool.values():
        ranks = [1 + sum(o.scores[m] > row.scores[m] for o in pool.values()) for m in row.scores]
        assert row.ensemble.absolute == pytest.approx(-sum(ranks) / 3)
        assert row.places.interval[0] <= row.places.absolute <= row.places.interval[1]


def test_an_entry_gets_the_librarys_scores(either_board, demo):
    row = scored(either_board, enter(either_board, honest_lines(1)))
    expected = Scorer(["some", "scribendi", "impara"]).score(demo.source, honest_lines(1))
    assert row.scores == {metric: scores.score for metric, scores in expected.items()}
    assert (row.status, row.snapshot) == ("listed", current_standings(either_board).id)


def test_the_guarded_score_is_the_headline_and_depends_on_no_other_entry(board, demo):
    before = {row.id: row.guarded for row in current_standings(board).rows}
    row = scored(board, enter(board, honest_lines(1)))
    [scores] = Guard.of(demo, make_scorer(board)).score_many(demo.source, [honest_lines(1)])
    credit = scores["guarded"]
    low, high = row.guarded.interval
    assert low < row.ensemble.guarded < high
    assert row.ensemble.guarded == pytest.approx(credit.per_line.mean())
    assert row.guarded.uncredited_lines == len(uncredited_lines(credit))

    rows = current_standings(board).rows
    assert {x.id: x.guarded for x in rows if x.id != row.id} == before
    ranked = [x.ensemble.guarded for x in rows if x.rank]
    for x in rows:
        assert (x.rank or x.would_rank) == 1 + sum(score > x.ensemble.guarded for score in ranked)


def test_a_row_has_its_parts_and_its_subsets(new_board, monkeypatch):
    board = new_board(metrics="some,scribendi,impara,errant")
    monkeypatch.setattr(board.benchmark, "subsets", {"A": range(50), "B": range(50, 200)})
    row = scored(board, enter(board, honest_lines(1)))
    a, b, counts = row.subsets["A"], row.subsets["B"], row.details["errant"]
    assert a.keys() == {*row.scores, "guarded", "fluent"}
    assert a["scribendi"] + b["scribendi"] == row.scores["scribendi"]
    assert (a["guarded"] + 3 * b["guarded"]) / 4 == pytest.approx(row.ensemble.guarded)
    assert counts["precision"] == pytest.approx(counts["tp"] / (counts["tp"] + counts["fp"]))


def test_combinations_have_ranks_of_their_own_and_a_maintainer_has_the_last_word(board, new_board):
    independents = {name: row.rank for name, row in pool_of(board).items() if row.rank}
    details = Details(name="System", is_combination=True)
    receipt = actions.submit(board, OPERATOR, as_file(honest_lines(1)), details)
    row, vote = scored(board, receipt), pool_of(board)["Simulated-Vote"]
    assert (row.status, row.lineage, row.rank) == ("listed", "combination", None)
    assert (vote.combination_rank, row.combination_rank, bool(row.would_rank)) == (1, 2, True)
    assert {name: x.rank for name, x in pool_of(board).items() if x.rank} == independents

    update_standings(new_board(headline="absolute"))
    assert all(x.rank == x.places.absolute for x in pool_of(board).values())

    set_lineage(board, OPERATOR, row.id, "independent", "Declared by mistake.")
    decided = scored(board, receipt)
    assert (decided.rank, decided.combination_rank) == (row.would_rank, None)


def test_an_entry_built_from_the_baselines_is_listed_as_a_combination(board):
    row = scored(board, enter(board, combined_lines(1)))
    assert (row.status, row.lineage, row.is_combination) == ("listed", "combination", None)
    assert (row.rank, row.in_pool) == (None, True)
    assert all(len(finding.lines) <= 10 for finding in row.findings)


def test_an_ensemble_is_one_line_in_the_registry(board, new_board, monkeypatch):
    def by_impara(totals):
        return totals.voters["impara"], rank(totals.voters["impara"], totals.pool_size)

    old = current_standings(board)
    monkeypatch.setitem(ENSEMBLES, "solo", Ensemble("solo", "Solo", "IMPARA alone.", by_impara))
    update_standings(new_board(headline="solo"))
    new = current_standings(board)
    assert [x.id for x in new.ensembles] == ["solo", "guarded", "fluent", "absolute", "relative"]
    assert all(x.rank == x.places.metrics["impara"] for x in pool_of(board).values())
    assert new.rows[0].model_dump()["ensemble"]["solo"] == new.rows[0].scores["impara"]
    assert get_snapshot(new_board(), old.id) == old


def test_an_entry_is_not_listed_before_it_has_its_rank(board):
    entry_id = enter(board, honest_lines(1)).row.id
    Worker(board).drain()
    row = get_row(board, entry_id)
    assert (row.status, row.rank, row.verdict) == ("scoring", None, "clear")
    assert "next standings" in row.reason


def test_a_flagged_entry_moves_nobody(board):
    before = places_of(board)
    assert scored(board, enter(board, attack_lines())).would_rank
    assert places_of(board) == before


def test_the_order_of_submission_moves_nobody(clean_environment, tmp_path):
    results = []
    for name, seeds in [("forwards", (1, 2, 3)), ("backwards", (3, 2, 1))]:
        service = open_board(tmp_path / name)
        for seed in seeds:
            enter(service, honest_lines(seed), f"System {seed}")
        work_once(service)
        results.append(places_of(service))
    assert results[0] == results[1]


def test_a_teams_three_newest_are_ranked_unless_it_chooses(board):
    receipts = [enter(board, honest_lines(i), f"v{i}") for i in range(5)]
    owl, ids = member(board, receipts[0]), [receipt.row.id for receipt in receipts]
    rival = member(board, enter(board, honest_lines(9), team="Larks"))

    def ranked():
        work_once(board)
        return {name for name, row in pool_of(board).items() if row.team == "Owls"}

    assert ranked() == {"v2", "v3", "v4"}
    assert get_row(board, ids[0]).would_rank
    assert actions.choose_ranked(board, owl, ids[:2]).chosen == [ids[1], ids[0]]
    assert ranked() == {"v0", "v1"}
    with pytest.raises(InputError, match="at most 3"):
        actions.choose_ranked(board, owl, ids[:4])
    with pytest.raises(NotAllowedError):
        actions.choose_ranked(board, rival, ids[:1])
    actions.choose_ranked(board, owl, [])
    actions.withdraw(board, owl, ids[4])
    assert ranked() == {"v1", "v2", "v3"}


def test_a_snapshot_lasts_and_only_a_change_makes_another(either_board):
    receipt = enter(either_board, honest_lines(1))
    row = scored(either_board, receipt)
    cited = current_standings(either_board)
    work_once(either_board)
    assert current_standings(either_board).id == cited.id
    actions.edit_entry(either_board, member(either_board, receipt), row.id, Details(name="Renamed"))
    assert current_standings(either_board).id == cited.id, "readers compute nothing"
    update_standings(either_board)
    assert pool_of(either_board)["Renamed"].places == row.places
    assert get_snapshot(either_board, cited.id) == cited
    with pytest.raises(NotFoundError):
        get_snapshot(either_board, "20000101-unknown")


def test_a_setting_makes_trueskill_the_headline(board, new_board):
    relative = new_board(headline="relative")
    update_standings(relative)
    rows = current_standings(relative).rows
    assert current_standings(relative).headline == "relative"
    assert [row.rank or row.would_rank for row in rows] == [row.places.relative for row in rows]


def test_on_a_large_board_trueskill_follows(board, monkeypatch):
    monkeypatch.setattr(ranking, "_MAX_ROWS_FOR_PROMPT_TRUESKILL", 0)
    enter(board, honest_lines(1))
    Worker(board).drain()
    update_standings(board)
    first = current_standings(board)
    complete_standings(board)
    second = current_standings(board)
    assert (first.awaits_relative, second.awaits_relative) == (True, False)
    assert [(r.id, r.rank) for r in first.rows] == [(r.id, r.rank) for r in second.rows]
    assert first.id != second.id


def test_an_entry_withdrawn_during_ranking_stays_withdrawn(board, monkeypatch):
    entry_id = enter(board, honest_lines(1)).row.id
    Worker(board).drain()
    place = ranking.place

    def withdraw_meanwhile(*arguments, **options):
        actions.withdraw(board, OPERATOR, entry_id)
        return place(*arguments, **options)

    monkeypatch.setattr(ranking, "place", withdraw_meanwhile)
    update_standings(board)
    assert get_row(board, entry_id).status == "withdrawn"
    assert "System" not in pool_of(board)
