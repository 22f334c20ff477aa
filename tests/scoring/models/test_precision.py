"""Rough arithmetic and the shipped source vectors, against the float32 scores that ship.

A processor with AVX-512 and no bfloat16 emulates the same arithmetic.
"""

import numpy as np
import pytest
import torch

from leaderboard.screening.bundled import bundled_systems
from scoring import Line, Scorer, ScoringConfig
from scoring.cache import content_key
from scoring.errors import ModelUnavailableError
from scoring.known_answers import check_known_answers
from scoring.metrics import ALWAYS_VOTING
from scoring.metrics.impara import GATE
from scoring.models import products
from scoring.models.heads import cosine
from scoring.models.source_vectors import VECTOR_SIGNATURE, source_vectors
from scoring.ranking.credit import FLUENT, Guard
from scoring.ranking.meaning import MIN_ENTAILMENT

pytestmark = pytest.mark.slow

LEVEL = torch.backends.cpu.get_cpu_capability()


@pytest.fixture(scope="module")
def rough():
    scorer = Scorer(ALWAYS_VOTING, config=ScoringConfig(device="cpu"))
    scorer.models.is_rough = LEVEL == "AVX512"
    return scorer


@pytest.fixture(scope="module")
def shipped(demo):
    """The demo's distinct changed lines, and their scores."""
    outputs = [system.lines for system in bundled_systems(demo)]
    pairs = sorted({(a, b) for x in outputs for a, b in zip(demo.source, x, strict=True) if a != b})
    source, output = zip(*pairs, strict=True)
    [scores] = Guard.of(demo, Scorer(ALWAYS_VOTING)).on(None).score_many(source, [output])
    return [Line(*pair) for pair in pairs], scores


def again(rough, metric, lines):
    [found] = [x for x in rough.metrics if x.info.id == metric]
    return found.score_lines(lines)


@pytest.mark.parametrize("metric", ALWAYS_VOTING)
def test_rough_numbers_are_near_the_exact_ones(rough, shipped, metric):
    lines, scores = shipped
    moves = again(rough, metric, lines[::60]) - scores[metric].numbers[::60]
    limit, level = (0.15, "AVX") if metric == "scribendi" else (0.04, "AVX512")
    assert np.nanmax(abs(moves)) < limit
    assert (np.nanmax(abs(moves)) > 2e-4) == LEVEL.startswith(level)


def test_a_rough_meaning_check_is_near_the_exact_one(rough, voting_scorer, shipped):
    pairs = [line[:2] for line in shipped[0][::60]]
    found, exact = (x.models.entailment.probabilities(pairs) for x in (rough, voting_scorer))
    assert abs(found - exact).max() < 0.05
    assert (abs(found - exact).max() > 1e-5) == LEVEL.startswith("AVX")


@pytest.mark.parametrize(("metric", "threshold"), [("scribendi", 0), ("impara", GATE)])
def test_float32_makes_the_close_decisions(rough, shipped, metric, threshold):
    lines, scores = shipped
    exact = scores[metric].numbers[:, 1]
    closest = np.argsort(abs(exact - threshold))[:3]
    found = again(rough, metric, [lines[i] for i in closest])[:, 1]
    np.testing.assert_allclose(found, exact[closest], atol=5e-5)


@pytest.mark.parametrize(("metric", "field"), [("some", 0), ("impara", 2)])
def test_float32_says_whether_a_line_narrowly_beats_its_source(rough, shipped, metric, field):
    lines, scores = shipped
    source = [line.source for line in lines]
    exact, own = scores[metric].numbers[:, field], rough.cached(source, source)[metric].numbers
    closest = np.argsort(abs(exact - own[:, field]))[:6]
    found = again(rough, metric, [lines[i] for i in closest])[:, field]
    np.testing.assert_allclose(found, exact[closest], atol=2e-5)


def test_the_known_answers_are_checked_in_both_precisions(rough, monkeypatch):
    check_known_answers(rough)
    model = rough.models.language_model
    monkeypatch.setattr(model, "log_perplexities", lambda texts, rough: [np.log(912.419) + rough])
    with pytest.raises(ModelUnavailableError, match="GEC_PRECISION"):
        check_known_answers(rough)


def test_float32_makes_the_close_decisions_on_meaning(rough, shipped):
    lines, scores = shipped
    exact = scores[FLUENT].field("entailment")
    closest = np.argsort(abs(exact - MIN_ENTAILMENT))[:4]
    pairs = [lines[i][:2] for i in closest]
    check = rough.models.entailment.probabilities
    both = np.array([check(pairs), check([pair[::-1] for pair in pairs])])
    assert abs(both - exact[closest]).min(axis=0).max() < 1e-4


@pytest.mark.parametrize(("precision", "is_rough"), [("auto", True), ("float32", False)])
def test_the_setting_can_forbid_rough_arithmetic(monkeypatch, precision, is_rough):
    monkeypatch.setattr(products, "is_fast", lambda kind, device: True)
    models = Scorer([], config=ScoringConfig(precision=precision)).models
    assert models.is_rough == models.decides_roughly == is_rough


@pytest.mark.parametrize("name", ["demo", "bea_dev", "conll14"])
def test_source_vectors_ship_and_are_of_no_use_without_their_lines(name, request, rough):
    source, cache = request.getfixturevalue(name).source, rough.models.cache
    assert len(cache.get(VECTOR_SIGNATURE, list(map(content_key, source)))) == len(set(source))
    sample = source[:: len(source) // 5]
    exact = rough.models.encoder.pool(sample)[:, -1]
    np.testing.assert_allclose(source_vectors(rough.models, sample), exact, rtol=1e-3, atol=1e-4)
    stored = cache.get(VECTOR_SIGNATURE, list(map(content_key, sample)))
    assert abs(cosine(np.float32(list(stored.values())), exact)).max() < 0.2
