"""Tables 1 and 3 of Goto, Sakai and Watanabe (2025), recomputed beside the printed figures."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from scoring.corpora.benchmark import Benchmark
from scoring.counts import Floats
from scoring.metrics.base import MetricInfo
from scoring.progress import Progress, silent
from scoring.ranking.pool import ratings, voters_of
from scoring.ranking.ranks import mean_rank
from scoring.scorer import Scorer, Scores
from scoring.studies.results import StudyResult

Row = dict[str, Any]
"""As in the standings' JSON, with the paper's figures under `printed`."""


def totals(systems: Sequence[Scores], pool_size: int) -> dict[str, Floats]:
    """What each of the two ensembles ranks by: (voters, systems). TrueSkill plays in this order."""
    voters = voters_of(systems)
    return {
        "absolute": np.array([[x.score for x in column] for column in voters.values()]),
        "relative": np.array(list(ratings(voters, pool_size).values())),
    }


def reproduce(benchmark: Benchmark, scorer: Scorer, progress: Progress = silent) -> list[Row]:
    """As in the paper, the attacks are in the pool."""
    printed = pd.read_csv(Path(__file__).with_name("goto2025.tsv"), sep="\t", index_col="system")
    by_name = {system.name: system for system in [*benchmark.published, *benchmark.attacks]}
    systems = [by_name[name] for name in printed.index]
    scores = scorer.score_many(benchmark.source, [x.lines for x in systems], progress=progress)
    found = totals(scores, len(scores))
    judges = printed.filter(like="llm_").to_numpy().T
    found["relative_with_printed_judges"] = np.vstack([found["relative"], judges])
    ensembles = {kind: mean_rank(values) for kind, values in found.items()}
    return [
        dict.fromkeys(["id", "status", "snapshot", "verdict"])
        | {
            "name": system.name,
            "kind": system.kind,
            "rank": int(ensembles["absolute"][1][i]),
            "scores": {metric: x.score for metric, x in scores[i].items()},
            "signatures": {metric: x.metric.signature for metric, x in scores[i].items()},
            "relative": dict(zip(scores[i], found["relative"][:, i].tolist(), strict=True)),
            "ensemble": {kind: float(values[i]) for kind, (values, _) in ensembles.items()},
            "findings": [],
            "printed": printed.iloc[i].to_dict(),
        }
        for i, system in enumerate(systems)
    ]


def honest_spearman(rows: list[Row], metric: str) -> float:
    pairs = [
        (x["scores"][metric], x["printed"][f"{metric}_abs"])
        for x in rows
        if x["kind"] == "baseline"
    ]
    return float(spearmanr(pairs).statistic)


def table1(rows: list[Row], metrics: Sequence[MetricInfo]) -> StudyResult:
    def cells(row: Row) -> dict[str, str]:
        return {"System": row["name"]} | {
            f"{x.label} {kind}.": _beside(row[ours][x.id], row["printed"][f"{x.id}_{kind}"], digits)
            for x in metrics
            for kind, ours, digits in (("abs", "scores", x.decimals), ("rel", "relative", 3))
        }

    agreement = ", ".join(f"{x.label} {honest_spearman(rows, x.id):.3f}" for x in metrics)
    return StudyResult.of(
        "Table 1 of Goto et al. (2025)",
        "Our figure, then the paper's in brackets; the paper used the published SOME and IMPARA "
        f"weights. Spearman with the paper over the ten honest systems: {agreement}.",
        map(cells, rows),
    )


def table3(rows: list[Row]) -> StudyResult:
    columns = {
        "Absolute ensemble": ("absolute", "ensemble_abs"),
        "Relative ensemble (with the printed judges)": (
            "relative_with_printed_judges",
            "ensemble_rel",
        ),
    }
    return StudyResult.of(
        "Table 3 of Goto et al. (2025)",
        "Our figure, then the paper's in brackets. The absolute ensemble is from our own scores. "
        "Six of the nine columns in the relative one are the paper's printed figures for its large "
        "judges, which were not run here.",
        (
            {"System": row["name"]}
            | {x: _beside(row["ensemble"][a], row["printed"][b]) for x, (a, b) in columns.items()}
            for row in rows
        ),
    )


def _beside(ours: float, printed: float, digits: int = 3) -> str:
    return f"{ours:.{digits}f} ({printed:.{digits}f})"
