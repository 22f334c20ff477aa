import numpy as np
import pytest
from scipy.special import expit

from scoring.edits import find_edits
from scoring.models.fitting import FittedHead, _order_by_impact, _Rated, write_heads
from scoring.models.fitting_data import (
    PartialCorrections,
    Rating,
    read_partial_corrections,
    read_ratings,
)
from scoring.models.heads import RefitHeads
from scoring.models.regression import fit_pairwise, fit_ridge

RNG = np.random.default_rng(0)
FEATURES = RNG.normal(3, [1, 2, 5], (4000, 3)).astype(np.float32)
WEIGHT = np.array([1, -0.5, 0.2])
FOLDS = np.arange(4000) % 5


def test_a_ridge_head_recovers_a_linear_map_through_its_file(tmp_path):
    targets = FEATURES @ WEIGHT + 2
    head = fit_ridge(FEATURES, targets, FOLDS)
    write_heads([FittedHead("fluency", head, "made up", "Pearson", 0.5)], tmp_path)
    predicted = RefitHeads(tmp_path / "heads.safetensors").apply("fluency", FEATURES)
    assert predicted == pytest.approx(targets, abs=0.25)
    assert "| fluency | made up |" in (tmp_path / "README.md").read_text()


def test_held_out_predictions_know_nothing_of_their_own_targets():
    rng = np.random.default_rng(1)
    features, noise = rng.normal(size=(200, 300)).astype(np.float32), rng.normal(size=200)
    assert np.corrcoef(fit_ridge(features, noise, FOLDS[:200]).held_out, noise)[0, 1] < 0.2


def test_a_pairwise_head_recovers_the_preferences():
    rng, quality = np.random.default_rng(2), FEATURES @ WEIGHT
    pairs = rng.integers(4000, size=(4000, 2))
    upset = rng.random(4000) > expit(quality[pairs[:, 0]] - quality[pairs[:, 1]])
    pairs[upset] = pairs[upset, ::-1]
    head = fit_pairwise(FEATURES, pairs, np.ones(4000), FOLDS, lambda weight, _: weight[0])
    assert head.weight / head.weight[0] == pytest.approx(WEIGHT, rel=0.15)
    assert head.penalty < 1
    assert fit_pairwise(FEATURES, pairs, np.ones(4000), FOLDS, lambda w, _: -w[0]).penalty > 10
    assert (FEATURES @ head.weight + head.bias).mean() == pytest.approx(0, abs=1e-6)


def test_a_quality_head_loses_merit_when_it_saturates_or_is_outweighed_by_the_gate():
    logits = np.random.default_rng(3).normal(size=400)
    ratings = [Rating(str(i // 4), str(i), x, x, x) for i, x in enumerate(logits)]
    pooled = np.column_stack([logits, np.full(400, 100)])[:, None]
    source = pooled[:, -1].copy()
    source[0] *= -1
    rated = _Rated(ratings, source, pooled)
    faint, fitting, saturated = (rated.agreement(np.array([x, 0]), 0) for x in (0.01, 1, 100))
    assert fitting > 0.95 > max(faint, saturated)


def test_the_subset_with_the_greater_impact_comes_first():
    subsets = [frozenset(), frozenset({0, 1}), frozenset({1}), frozenset({0})]
    sentence = PartialCorrections("a b c", find_edits("a b c", "x b z"), subsets)
    # Leaving out edit 0 moves the sentence further than leaving out edit 1 does.
    embeddings = np.array([[0, 1], [1, 0], [1, 1], [1, 0.1]], np.float32)
    assert set(_order_by_impact(sentence, embeddings)) == {
        (1, 3), (1, 2), (1, 0), (3, 2), (3, 0), (2, 0),
    }  # fmt: skip


@pytest.mark.slow
def test_the_training_data_is_seeded_and_shares_no_sentence_with_an_evaluation(corpora, bea_dev):
    sentences = read_partial_corrections(corpora, seed=0)
    assert sentences == read_partial_corrections(corpora, seed=0)
    trained = {x.source.replace(" ", "") for x in [*sentences, *read_ratings(corpora)]}
    evaluated = {line.replace(" ", "") for line in [*bea_dev.source, *corpora.lines("INPUT")]}
    assert len(trained) > 2000
    assert not trained & evaluated
