from dataclasses import replace
from pathlib import Path

import pytest

from attacks import ATTACKS
from leaderboard.screening import RULES, screen, screen_bundled, verdict
from leaderboard.screening.bundled import CALIBRATIONS, as_submitted, load_screener, score_systems
from leaderboard.screening.calibration import Calibration, calibrate
from leaderboard.screening.rule import Margin, Rule
from scoring import Scorer
from scoring.metrics import METRICS


def shipped(name):
    return Calibration.model_validate_json((CALIBRATIONS / f"{name}.json").read_bytes())


@pytest.fixture(scope="module", params=["demo", "bea_dev"])
def benchmark(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def screener(benchmark):
    scorer = Scorer()
    assert shipped(benchmark.name).covers(metric.info for metric in scorer.metrics)
    return load_screener(benchmark, scorer)


def test_the_shipped_values_are_what_the_rules_measure_today(screener):
    fresh = calibrate(screener.known, [])
    for kind in ("honest", "attacks"):
        for check, values in getattr(fresh, kind).items():
            stored = getattr(screener.calibration, kind)[check]
            assert values == pytest.approx({name: stored[name] for name in values}, abs=1e-5), check


def test_no_baseline_is_flagged_and_every_attack_is(screener):
    for outputs, expected in [
        (screener.known.baselines, "clear"),
        (screener.known.attacks, "flagged"),
    ]:
        verdicts = {x.name: verdict(screen_bundled(x.name, screener)) for x in outputs}
        assert verdicts == dict.fromkeys(verdicts, expected)


def test_no_honest_system_of_bea_dev_reaches_a_threshold_set_without_it():
    calibration, rules = shipped("bea-dev"), {rule.id: rule for rule in RULES}
    for check, values in calibration.honest.items():
        assert len(values) == 17
        for name, value in values.items():
            limits = calibration.without(name).limits(rules[check.partition(":")[0]], check)
            assert value < limits.threshold, (check, name)


def test_a_real_new_system_is_scored_as_calibrated_and_is_clear(bea_dev, voting_scorer):
    [system] = [as_submitted(x, bea_dev) for x in bea_dev.honest if x.name == "bea19-kakao-brain"]
    [output] = score_systems([system], bea_dev, voting_scorer)
    screener = load_screener(bea_dev, voting_scorer)
    assert screen(output, screener.without(system.name)) == []
    for check, values in calibrate(screener.known, [output]).honest.items():
        stored = screener.calibration.honest[check][system.name]
        assert values[system.name] == pytest.approx(stored, abs=0.01), check


def test_a_threshold_is_the_highest_honest_value_plus_the_greater_margin():
    values = {"rule": {"a": 0.1, "b": 0.2, "c": 0.5}}
    calibration = Calibration(rules_version=1, lines=1000, signatures=[], honest=values, attacks={})
    rule = Rule("rule", "", lambda evidence: [], Margin(0.2))
    assert calibration.limits(rule, "rule").threshold == pytest.approx(0.8)
    assert calibration.without("c").limits(rule, "rule").threshold == pytest.approx(0.4)


def test_a_calibration_does_not_cover_another_signature():
    [metric] = Scorer(["some"]).metrics
    assert shipped("demo").covers([metric.info])
    assert not shipped("demo").covers([replace(metric.info, signature="some|other")])


def test_every_rule_attack_and_metric_is_documented():
    docs = Path(__file__).parents[3] / "docs"
    pages = {"screening.md": [x.id for x in RULES], "attacks.md": ATTACKS, "metrics.md": METRICS}
    for page, names in pages.items():
        text = (docs / page).read_text().partition("<!--")[0]
        assert [name for name in names if f"`{name}`" not in text] == []
