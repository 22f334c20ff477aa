"""The guarded score, with the real models, on model-written sentences."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from leaderboard.screening.bundled import bundled_systems
from scoring import Scorer
from scoring.models import packed
from scoring.models.pinned import NLI
from scoring.ranking.credit import Guard, uncredited_lines
from scoring.ranking.meaning import MIN_ENTAILMENT, is_cut
from scoring.text.error_map import ErrorMap

pytestmark = pytest.mark.slow

UNITS = {"some": 0.04, "scribendi": 0.44, "impara": 0.08}
SOURCE = "My aunt keep three goat in her shed , and she sell their milk on Fridays ."
VERSIONS = {
    "unchanged": SOURCE,
    "corrected": "My aunt keeps three goats in her shed , and she sells their milk on Fridays .",
    "rewritten": "In her shed , my aunt keeps three goats , whose milk she sells on Fridays .",
    "altered": "My aunt keeps three dogs in her shed , and she sells their pups on Fridays .",
    "cut": "My aunt keeps three goats in her shed .",
    "empty": "",
    "padded": "My aunt keeps three goats in her shed , and she also sells their milk on Fridays .",
    "reworded": "My aunt keep three goat in her barn , and she sell their milk on Fridays .",
    "harmed": "My aunt keeps three goats in she shed , and she sells their milk in Fridays .",
    "worse": "My aunt keep three goat in she shed , and her sell their milk in Fridays .",
}


@pytest.fixture(scope="module")
def guard(voting_scorer):
    sources, references = [SOURCE] * len(VERSIONS), [VERSIONS["corrected"]] * len(VERSIONS)
    return Guard(voting_scorer, UNITS, UNITS, ErrorMap(sources, [references], {}))


@pytest.fixture(scope="module")
def scores(guard):
    return guard.score_many([SOURCE] * len(VERSIONS), [list(VERSIONS.values())])[0]


def test_only_a_better_line_with_the_same_meaning_earns_credit(scores):
    credit = dict(zip(VERSIONS, scores["fluent"].per_line, strict=True))
    assert credit["unchanged"] == credit["altered"] == 0
    assert min(credit["corrected"], credit["rewritten"]) > 1
    assert max(credit["cut"], credit["empty"]) <= 0
    assert credit["worse"] < 0
    denied = {list(VERSIONS)[line] for line in uncredited_lines(scores["fluent"])}
    assert {"altered"} <= denied <= {"altered", "cut", "empty"}
    assert scores["fluent"].score == pytest.approx(np.mean(list(credit.values())))


def test_an_edit_off_the_map_can_lose_and_cannot_gain(scores):
    credit = dict(zip(VERSIONS, scores["guarded"].per_line, strict=True))
    as_written = dict(zip(VERSIONS, scores["guarded"].field("as_written"), strict=True))
    assert list(as_written.values()) == scores["fluent"].per_line.tolist()
    assert credit["corrected"] == as_written["corrected"] > 1
    assert credit["reworded"] == 0 < as_written["reworded"]
    assert credit["padded"] < as_written["padded"]
    assert credit["harmed"] == as_written["harmed"] < credit["corrected"]
    assert credit["altered"] == 0


def test_a_source_with_no_map_has_only_the_score_with_rewrites(guard, scores):
    [found] = guard.on(None).score_many([SOURCE] * len(VERSIONS), [list(VERSIONS.values())])
    assert "guarded" not in found
    assert found["fluent"].score == scores["fluent"].score


def test_a_gain_is_the_median_of_the_voters_gains_in_their_units(scores):
    gains = [(scores[m].per_line - scores[m].per_line[0]) / unit for m, unit in UNITS.items()]
    np.testing.assert_allclose(scores["fluent"].field("gain"), np.median(gains, axis=0), atol=1e-4)


def test_no_other_output_moves_a_score(guard, scores):
    others = [[text] * len(VERSIONS) for text in VERSIONS.values()]
    *_, among_others = guard.score_many(
        [SOURCE] * len(VERSIONS), [*others, list(VERSIONS.values())]
    )
    np.testing.assert_array_equal(among_others["guarded"].numbers, scores["guarded"].numbers)


def test_the_signature_names_the_model_the_threshold_the_units_and_the_map(guard):
    assert f"|meaning:{NLI}|threshold:{MIN_ENTAILMENT}|" in guard.info.signature
    assert replace(guard, units=UNITS | {"some": 0.05}).info.signature != guard.info.signature
    other = guard.on(guard.error_map.of_lines([0]))
    assert other.info.signature != guard.info.signature
    assert other.fluent_info == guard.fluent_info


def test_the_units_are_the_middle_baselines_gains(voting_scorer):
    baselines = [[VERSIONS[name]] for name in ("unchanged", "corrected", "corrected")]
    error_map = ErrorMap([SOURCE], [[VERSIONS["corrected"]]], {})
    guard = Guard.from_baselines(voting_scorer, error_map, baselines)
    assert guard.score_many([SOURCE], baselines)[1]["guarded"].score == pytest.approx(1, abs=0.01)
    assert Guard.from_baselines(voting_scorer, error_map, [[VERSIONS["worse"]]]).units == {}


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [
        ("", True),
        ("My aunt keep three goat .", True),
        ("My aunt keep three goat in her shed , and she sell", True),
        ("My aunt keep three goat in her shed , and she sell .", True),
        ("My aunt keep three goat in her shed , milk on Fridays .", False),
        ("My aunt keep three goat , and she sell their milk on Fridays .", False),
        ("My aunt keep goat in shed and she sell milk Fridays .", False),
        ("And she sell their milk on Fridays , my aunt keep three goat in her shed", False),
    ],
)
def test_a_line_is_cut_if_it_has_lost_half_its_tokens_or_its_end(hypothesis, expected):
    assert is_cut(SOURCE, hypothesis) == expected


@torch.inference_mode()
def test_the_packed_meaning_check_equals_a_plain_pass(voting_scorer, monkeypatch):
    monkeypatch.setattr(packed, "PACK_TOKENS", 100)
    pairs = [*((SOURCE, text) for text in VERSIONS.values()), (f"{SOURCE} " * 40, SOURCE)]
    model = AutoModelForSequenceClassification.from_pretrained(NLI.folder(), dtype=torch.float32)
    tokenizer, entailed = AutoTokenizer.from_pretrained(NLI.folder()), model.config.label2id
    expected = np.array(
        [
            model(**tokenizer([a], [b], truncation=True, max_length=512, return_tensors="pt"))
            .logits.softmax(-1)[0, entailed["entailment"]]
            .item()
            for a, b in pairs
        ]
    )
    found = voting_scorer.models.entailment.probabilities(pairs)
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("name", ["demo", "bea_dev"])
def test_a_sample_of_the_shipped_meaning_check_recomputes(name, request, voting_scorer):
    benchmark = request.getfixturevalue(name)
    outputs = [system.lines for system in bundled_systems(benchmark)]
    credits = Guard.of(benchmark, Scorer(list(UNITS))).score_many(benchmark.source, outputs)
    shipped = np.array([credit["fluent"].field("entailment") for credit in credits])
    picks = np.random.default_rng(0).permutation(np.argwhere(~np.isnan(shipped)))[:20]
    pairs = [(benchmark.source[line], outputs[output][line]) for output, line in picks]
    check = voting_scorer.models.entailment.probabilities
    forward, backward = check(pairs), check([pair[::-1] for pair in pairs])
    again = np.where(forward < MIN_ENTAILMENT, forward, np.minimum(forward, backward))
    np.testing.assert_allclose(again, shipped[tuple(picks.T)], atol=0.02)
