"""Screens honest systems and blended attacks, and records what came of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.evasion.blends import FAMILIES, HOSTS, blends
from leaderboard.screening import Finding, Output, Screener, screen
from leaderboard.screening.evidence import KnownOutputs
from scoring.corpora.benchmark import Benchmark
from scoring.progress import Progress
from scoring.ranking.ensemble import ensemble
from scoring.scorer import Scorer


@dataclass(frozen=True)
class Trial:
    family: str
    host: str
    share: float
    flags: list[str]
    host_place: int
    place: int

    @property
    def gain(self) -> int:
        return self.host_place - self.place


def rules_with(severity: str, findings: Sequence[Finding]) -> list[str]:
    return list(dict.fromkeys(x.rule for x in findings if x.severity == severity))


def without_attacks(known: KnownOutputs) -> KnownOutputs:
    """So that no attack is caught merely for being a file that the board already knows."""
    return replace(known, attacks=[])


def run_trials(
    screener: Screener,
    honest: Sequence[Output],
    benchmark: Benchmark,
    scorer: Scorer,
    progress: Progress,
) -> list[Trial]:
    """A host stands for a new system, so it leaves the baselines. Thresholds stay as shipped."""
    trials = []
    outputs = {output.name: output for output in honest}
    for host in (outputs[name] for name in HOSTS):
        others = Screener(without_attacks(screener.known.without(host.name)), screener.calibration)
        host_place = _place(host, others.known)
        for done, family in enumerate(FAMILIES):
            progress(f"Attacking {host.name}", done, len(FAMILIES))
            for share, blend in blends(family, host, benchmark, scorer, progress):
                flags = rules_with("flag", screen(blend, others))
                place = _place(blend, others.known)
                trials.append(Trial(family.name, host.name, share, flags, host_place, place))
    return trials


def _place(output: Output, known: KnownOutputs) -> int:
    pool = [*known.baselines, known.unchanged]
    scores = [[x.scores[metric].score for x in [*pool, output]] for metric in output.scores]
    return int(ensemble(np.array(scores), len(pool))[1][-1])
