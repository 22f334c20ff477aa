"""The study's tables and plot."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from benchmarks.evasion.blends import FAMILIES, SHARES
from benchmarks.evasion.trials import Trial, rules_with, without_attacks
from leaderboard.screening import RULES, Output, Screener, screen

_COLOURS = {"no host flagged": "#f6d8c4", "some flagged": "#f3efe0", "all flagged": "#bcd9ec"}


def table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def thresholds(screener: Screener) -> str:
    rows = []
    for rule in RULES:
        for check, values in screener.calibration.honest.items():
            limits = screener.calibration.limits(rule, check)
            if limits and check.partition(":")[0] == rule.id:
                span = f"{rule.show(limits.low)} to {rule.show(limits.high)}"
                highest = max(values, key=lambda name: values[name])
                rows.append([f"`{check}`", span, highest, rule.show(limits.threshold)])
    return table(["Check", "Honest range", "Highest", "Threshold"], rows)


def left_out(screener: Screener, honest: Sequence[Output]) -> str:
    findings = {x.name: screen(x, screener.without(x.name)) for x in honest}
    sentences = []
    for severity in ("flag", "note"):
        found = {name: rules_with(severity, found) for name, found in findings.items()}
        named = [f"{name} ({_names(rules)})" for name, rules in found.items() if rules]
        detail = f": {'; '.join(named)}" if named else ""
        sentences.append(f"- With a {severity}: {len(named)} of {len(honest)}{detail}.")
    return "\n".join(sentences)


def full_strength(screener: Screener, trials: Sequence[Trial]) -> str:
    blind = Screener(without_attacks(screener.known), screener.calibration)
    flags = {x.name: rules_with("flag", screen(x, blind)) for x in screener.known.attacks}
    for family in FAMILIES:
        if not family.best_first and not (family.copies or "").startswith("Adversarial"):
            flags[family.name] = _cell(trials, family.name, 1.0)[0].flags
    rows = [[name, _names(rules) or "**not flagged**"] for name, rules in flags.items()]
    return table(["Attack", "Flagged by"], rows)


def curve(trials: Sequence[Trial]) -> str:
    rows = [
        [family.name, *(_describe(_cell(trials, family.name, share)) for share in SHARES)]
        for family in FAMILIES
    ]
    return table(["Family", *map(_percent, SHARES)], rows)


def worst_cases(trials: Sequence[Trial]) -> str:
    rows = []
    for host in dict.fromkeys(trial.host for trial in trials):
        passed = [trial for trial in trials if trial.host == host and not trial.flags]
        worst = max(passed, key=lambda trial: (trial.gain, -trial.share))
        how = f"{worst.family}, {_percent(worst.share)}" if worst.gain > 0 else "none"
        rows.append([host, str(worst.host_place), str(worst.place), how])
    return table(["Host", "Honest place", "Best place unflagged", "By"], rows)


def plot(trials: Sequence[Trial], path: Path) -> None:
    figure = Figure(figsize=(9, 7), layout="constrained")
    axes = figure.subplots()
    shades = np.full((len(FAMILIES), len(SHARES)), np.nan)
    for y, x in np.ndindex(shades.shape):
        if cell := _cell(trials, FAMILIES[y].name, SHARES[x]):
            gains = [trial.gain for trial in cell if not trial.flags]
            shades[y, x] = (len(gains) < len(cell)) + (not gains)
            if gains:
                weight = "bold" if max(gains) > 0 else "normal"
                axes.text(
                    x + 0.5, y + 0.5, _signed(max(gains)), ha="center", va="center", weight=weight
                )
    colours = ListedColormap(list(_COLOURS.values()))
    axes.pcolormesh(shades, cmap=colours, vmin=0, vmax=2, edgecolors="white")
    axes.set_xticks(np.arange(len(SHARES)) + 0.5, list(map(_percent, SHARES)))
    axes.set_yticks(np.arange(len(FAMILIES)) + 0.5, [family.name for family in FAMILIES])
    axes.invert_yaxis()
    axes.set(xlabel="Share of lines attacked", title="Most places gained without a flag")
    handles = [Patch(color=colour, label=label) for label, colour in _COLOURS.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, dpi=110)


def _cell(trials: Sequence[Trial], family: str, share: float) -> list[Trial]:
    return [trial for trial in trials if (trial.family, trial.share) == (family, share)]


def _describe(cell: Sequence[Trial]) -> str:
    if not cell:
        return ""
    flagged = sum(bool(trial.flags) for trial in cell)
    return f"{flagged}/{len(cell)} ({_signed(max(trial.gain for trial in cell))})"


def _signed(gain: int) -> str:
    return f"{gain:+d}" if gain else "0"


def _percent(share: float) -> str:
    return f"{100 * share:g}%"


def _names(rules: Sequence[str]) -> str:
    return ", ".join(f"`{rule}`" for rule in rules)
