from itertools import combinations

import numpy as np
import pytest

from scoring.ranking import trueskill
from scoring.ranking.trueskill import ENVIRONMENT, rate


def test_agrees_with_the_trueskill_package():
    scores = np.random.default_rng(0).integers(-1, 2, (60, 4)) + np.array([0.0, 0, 1, -1])
    scores[5, 1] = np.nan
    ratings = [ENVIRONMENT.create_rating() for _ in range(4)]
    for line in scores:
        for i, j in combinations(np.flatnonzero(~np.isnan(line)), 2):
            teams = [(ratings[i],), (ratings[j],)]
            (ratings[i],), (ratings[j],) = ENVIRONMENT.rate(teams, ranks=[-line[i], -line[j]])
    assert rate(scores) == pytest.approx([rating.mu for rating in ratings], abs=1e-6)


def test_an_outsider_is_rated_and_moves_nobody():
    scores = np.random.default_rng(1).normal(size=(2000, 6)) + np.linspace(0, 1, 6)
    beside = rate(scores, pool_size=5)
    assert beside[:5].tolist() == rate(scores[:, :5]).tolist()
    joined = rate(scores)
    assert beside[5] - beside[4] == pytest.approx(joined[5] - joined[4], abs=0.01)


def test_pairs_that_take_turns_give_nearly_the_ratings_of_full_play(monkeypatch):
    scores = np.random.default_rng(2).normal(size=(2000, 50)) + np.linspace(0, 1, 50) * 7 % 1
    full = rate(scores, pool_size=40)
    monkeypatch.setattr(trueskill, "MAX_GAMES_PER_LINE", 150)
    in_turns = rate(scores, pool_size=40)
    assert in_turns.tolist() != full.round(4).tolist()
    assert np.corrcoef(in_turns, full)[0, 1] > 0.995
    assert in_turns[:40].tolist() == rate(scores[:, :40]).tolist(), "outsiders move nobody"
