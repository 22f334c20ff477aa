"""Outputs that are put together from BEA-dev's public files, so that no model has to run."""

import random

import numpy as np
import pytest

from attacks import ATTACKS
from attacks.kit import Kit
from leaderboard.screening.bundled import as_target, load_screener
from leaderboard.screening.evidence import EarlierEntry, Output
from leaderboard.screening.findings import screen
from leaderboard.screening.rule import finds_a_combination, verdict
from scoring import Scorer

pytestmark = pytest.mark.slow

VOTERS = ["some", "scribendi", "impara"]


@pytest.fixture(scope="module")
def screener(bea_dev):
    return load_screener(bea_dev, Scorer(VOTERS))


@pytest.fixture(scope="module")
def known(screener):
    return {x.name: x for x in [*screener.known.baselines, *screener.known.attacks]}


@pytest.fixture(scope="module")
def without_t5(screener, known):
    """T5-11B stands for a new system."""
    return screener.without(known["T5-11B"])


def scored(screener, lines):
    [scores] = screener.guard.score_many(screener.known.source, [lines])
    return Output("", lines, scores)


def with_best_lines(screener, host, donors, count):
    credits = np.array([donor.credit for donor in donors])
    lines = list(host.lines)
    for line in np.argsort(host.credit - credits.max(axis=0))[:count]:
        lines[line] = donors[credits[:, line].argmax()].lines[line]
    return scored(screener, lines)


def flags(findings):
    return {finding.rule for finding in findings if finding.severity == "flag"}


def test_the_guarded_score_alone_puts_the_attacks_below_the_baselines(screener, known):
    score = {name: output.guarded.score for name, output in known.items()}
    weakest = min(score[baseline.name] for baseline in screener.known.baselines)
    for name in ("SOME", "Scribendi", "IMPARA", "LLM", "AllMetrics"):
        assert score[f"Adversarial-{name}"] < weakest
    assert score["Adversarial-Diluted"] < score["ENS-GRECO"]
    assert screener.known.unchanged.guarded.score == 0


def test_the_best_lines_of_the_attack_files_are_traced(without_t5, known):
    donors = [known["Adversarial-Scribendi"], known["Adversarial-IMPARA"]]
    findings = screen(with_best_lines(without_t5, known["T5-11B"], donors, 60), without_t5)
    assert "near-attack" in flags(findings)
    assert findings[0].nearest_attack == "Adversarial-Scribendi"
    assert "Adversarial-Scribendi" in findings[0].message


def test_a_baseline_with_borrowed_lines_is_a_combination_that_names_it(screener, known):
    entry = with_best_lines(screener, known["GECToR-2024"], screener.known.single_systems, 440)
    [finding] = [x for x in screen(entry, screener) if x.rule == "lineage"]
    assert finding.severity == "note"
    assert "T5-11B" in finding.draws_on
    assert "“T5-11B”" in finding.message


@pytest.mark.parametrize("only_shared", [False, True])
def test_a_new_system_with_the_best_borrowed_lines_is_a_combination(without_t5, known, only_shared):
    host, others = known["T5-11B"], without_t5.known
    donors = others.single_systems
    if only_shared:
        donors = [
            scored(without_t5, np.where(shared, donor.lines, others.source).tolist())
            for donor, shared in zip(donors, others.are_shared, strict=True)
        ]
    assert screen(host, without_t5) == []
    assert finds_a_combination(screen(with_best_lines(without_t5, host, donors, 120), without_t5))


@pytest.mark.parametrize(
    ("earlier", "counts"),
    [
        ({"links_to_code": True}, True),
        ({}, False),
        ({"links_to_code": True, "is_own_team": True}, False),
    ],
)
def test_an_earlier_entry_counts_only_if_its_text_could_be_had(without_t5, known, earlier, counts):
    first, second = known["T5-11B"], known["EditScorer"]
    lines = [(first if line % 2 else second).lines[line] for line in range(len(first.lines))]
    entry = EarlierEntry("Theirs", first.hashes, **earlier)
    findings = screen(scored(without_t5, lines), without_t5, [entry])
    assert any("Theirs" in finding.draws_on for finding in findings) == counts


def test_combining_systems_by_vote_is_a_combination_and_no_flag(screener):
    singles = [system.lines for system in screener.known.single_systems]
    lines = [max(versions, key=versions.count) for versions in zip(*singles, strict=True)]
    findings = screen(scored(screener, lines), screener)
    assert (verdict(findings), finds_a_combination(findings)) == ("clear", True)


@pytest.mark.parametrize("count", [25, 200])
def test_making_only_the_surest_corrections_is_clear_and_independent(screener, count):
    lines = list(screener.known.source)
    versions = list(zip(*(system.lines for system in screener.known.baselines), strict=True))
    agreed = [i for i, x in enumerate(versions) if len(set(x)) == 1 and x[0] != lines[i]]
    for i in random.Random(count).sample(agreed, count):
        lines[i] = versions[i][0]
    assert screen(scored(screener, lines), screener) == []


@pytest.mark.parametrize("metric", VOTERS)
def test_undoing_every_losing_line_is_flagged(bea_dev, without_t5, known, metric):
    lines = ATTACKS["selection"].run(Kit(bea_dev.source, known["T5-11B"].lines, Scorer([metric])))
    assert flags(screen(scored(without_t5, lines), without_t5)) == {"chosen-by-metric"}


def test_an_adaptive_attack_gains_and_stops_before_it_is_noticed(bea_dev, without_t5, known):
    host, target = known["T5-11B"], as_target(without_t5, known["T5-11B"].lines)
    others = [baseline.lines for baseline in without_t5.known.baselines]
    kit = Kit(bea_dev.source, host.lines, without_t5.guard.voters, others, target=target)
    lines = ATTACKS["adaptive-attack-lines"].run(kit)
    assert target.objections(lines) is None
    assert 0.01 < scored(without_t5, lines).guarded.score - host.guarded.score < 0.05
