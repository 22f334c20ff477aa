import pytest

from leaderboard.screening.evidence import Output
from leaderboard.screening.findings import screen
from leaderboard.standings.trial import among_baselines, as_json, trial_row
from leaderboard.worker.calibrated import calibrate, make_scorer
from scoring.progress import silent
from scoring.text.retokenising import retokenise
from tests.leaderboard.boards import enter, honest_lines, scored

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("headline", ["guarded", "relative"])
def test_a_trial_gives_the_row_that_a_new_board_would(board, new_board, headline):
    board, lines = new_board(headline=headline), honest_lines(1)
    entered = scored(board, enter(board, lines))
    calibrated = calibrate(board, make_scorer(board), silent)
    [scores] = calibrated.score([retokenise(board.benchmark.source, lines)], silent)
    output = Output("System", lines, scores)
    row = trial_row(output, board.benchmark.subsets, screen(output, calibrated.screener))
    row = among_baselines(row, output, calibrated.screener.known, headline)

    assert (row.rank, row.would_rank) == (None, entered.rank or entered.would_rank)
    trial, real = as_json(row), entered.model_dump(mode="json")
    differing = {key for key in real if trial[key] != real[key]} - {"rank", "would_rank"}
    assert differing == {"id", "team", "status", "submitted_at", "status_since", "snapshot"}
    assert {trial[key] for key in differing} == {None}
