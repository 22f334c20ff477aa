import json
from dataclasses import replace
from pathlib import Path

import pytest

from attacks import ATTACKS
from leaderboard.screening.bundled import (
    Shortcuts,
    as_submitted,
    bundled_findings,
    bundled_systems,
    choices_of_voters,
    load_honest,
    load_screener,
    shipped_calibrations,
    systems_as_published,
)
from leaderboard.screening.calibration import Calibration, calibrate
from leaderboard.screening.findings import Screener, screen
from leaderboard.screening.rule import Check, Margin, finds_a_combination, verdict
from leaderboard.screening.rules import RULES
from scoring import Scorer
from scoring.metrics import METRICS
from scoring.ranking.credit import Guard

pytestmark = pytest.mark.slow

VOTERS = ["some", "scribendi", "impara"]


@pytest.fixture(scope="module", params=["demo", "bea_dev", "conll14"])
def benchmark(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def screener(benchmark):
    return load_screener(benchmark, Scorer(VOTERS))


def test_the_shipped_values_are_what_the_rules_measure_today(screener):
    def flat(calibration, names):
        rows = [*calibration.honest.items(), *calibration.attacks.items()]
        return {(key, n): value for key, row in rows for n, value in row.items() if n in names}

    names = {x.name for x in [*screener.known.baselines, *screener.known.attacks]}
    fresh = flat(calibrate(screener.known, []), names)
    assert {(key.partition(":")[0]) for key, _ in fresh} == {rule.id for rule in RULES}
    assert fresh == pytest.approx(flat(screener.calibration, names), abs=1e-4)


def test_no_baseline_is_flagged_and_every_attack_is_but_the_one_that_loses(benchmark, screener):
    known, found = screener.known, bundled_findings(benchmark, screener)
    assert {name for name in found if verdict(found[name]) == "flagged"} == {
        x.name for x in known.attacks
    } - {"Adversarial-Diluted"}
    combinations = {x.name for x in known.baselines if finds_a_combination(found[x.name])}
    assert combinations == {x.name for x in known.baselines if x.is_combination}


def test_the_shipped_shortcuts_are_what_the_long_way_gives(benchmark, screener):
    """If not, run `gec-leaderboard calibrate --keep` for each benchmark."""

    def rounded(shortcuts):
        return json.loads(shortcuts.model_dump_json(), parse_float=lambda x: round(float(x), 6))

    assert rounded(Shortcuts.shipped(benchmark)) == rounded(Shortcuts.make(benchmark, screener))
    published = systems_as_published(benchmark)
    assert bundled_systems(benchmark) == tuple(as_submitted(x, benchmark) for x in published)


def test_shipped_findings_are_not_used_under_other_voters(demo):
    found = bundled_findings(demo, load_screener(demo, Scorer(["scribendi"])))
    assert "SOME-refit" in str(Shortcuts.shipped(demo).findings["Adversarial-SOME"])
    assert "SOME-refit" not in str(found["Adversarial-SOME"])


def test_a_further_honest_system_is_scored_as_calibrated_and_is_clear(demo):
    screener = load_screener(demo, Scorer(VOTERS))
    honest = load_honest(demo, screener.guard)
    assert {verdict(screen(x, screener.without(x))) for x in honest} == {"clear"}
    for key, row in calibrate(screener.known, honest).honest.items():
        assert row == pytest.approx(screener.calibration.honest[key], abs=1e-4)


def test_each_set_of_voters_has_a_calibration_of_its_own(benchmark):
    guards = [Guard.of(benchmark, voters) for voters in choices_of_voters(Scorer(VOTERS))]
    signatures = [calibration.signature for calibration in shipped_calibrations(benchmark)]
    assert signatures == [guard.info.signature for guard in guards]
    assert len(set(signatures)) == 8


def test_fewer_voters_are_not_held_to_the_thresholds_of_all(demo):
    two = load_screener(demo, Scorer(["some", "scribendi"]))
    fresh = calibrate(two.known, []).honest["one-metric:gap:some"]
    assert fresh.items() <= two.calibration.honest["one-metric:gap:some"].items()
    assert not fresh.items() <= shipped_calibrations(demo)[0].honest["one-metric:gap:some"].items()


@pytest.mark.parametrize(("is_below", "whole", "fewer"), [(False, 1.0, 0.6), (True, -0.1, -0.1)])
def test_a_threshold_is_the_furthest_honest_value_and_the_greater_margin(is_below, whole, fewer):
    values = {"key": {"a": 0.1, "b": 0.2, "c": 0.2, "d": 0.4, "e": 0.6}}
    calibration = Calibration(rules_version=1, lines=1000, signature="", honest=values, attacks={})
    check = Check("key", lambda evidence: [], Margin(0.2, is_below=is_below))
    assert calibration.limits(check, "key").threshold == pytest.approx(whole)
    assert calibration.without(["e"]).limits(check, "key").threshold == pytest.approx(fewer)
    assert calibration.without(["d", "e"]).limits(check, "key") is None


def test_with_one_baseline_only_the_rules_with_fixed_thresholds_are_on(demo):
    whole = load_screener(demo, Scorer(VOTERS))
    known = replace(whole.known, baselines=whole.known.baselines[:1])
    few = Screener(known, calibrate(known, []), whole.guard)
    assert {rule.id for rule in RULES} - set(few.rules_off) == {"near-attack", "near-copy"}
    assert "word-swaps" in few.rules_off_notice
    assert whole.rules_off_notice == ""
    [copy] = known.baselines
    assert [x.rule for x in screen(replace(copy, name="Copy"), few)] == ["near-copy"]
    assert screen(copy, few.without(copy)) == []


def test_every_rule_attack_and_metric_is_documented():
    docs = Path(__file__).parents[3] / "docs"
    pages = {"screening.md": [x.id for x in RULES], "attacks.md": ATTACKS, "metrics.md": METRICS}
    for page, names in pages.items():
        text = (docs / page).read_text() + (docs / "judges.md").read_text()
        assert [name for name in names if f"`{name}`" not in text] == []
