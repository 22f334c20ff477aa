"""Tables 1 and 3 of Goto, Sakai and Watanabe (2025), recomputed beside the printed figures."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from scoring.corpora.benchmark import Benchmark, System
from scoring.progress import Progress, silent
from scoring.ranking.ranks import mean_rank
from scoring.scorer import Scorer, Scores
from scoring.studies.placings import Placing, rank_pool
from scoring.studies.results import StudyResult

METRICS = ("some", "scribendi", "impara")


@dataclass(frozen=True)
class Reproduced:
    system: System
    scores: Scores
    placing: Placing
    printed: dict[str, float]
    relative_with_printed_judges: float
    """The relative ensemble of our three TrueSkill columns and the paper's six judge columns."""


def reproduce(
    benchmark: Benchmark, scorer: Scorer, progress: Progress = silent
) -> list[Reproduced]:
    """As in the paper, the attacks are in the pool, and TrueSkill plays in the table's order."""
    printed = pd.read_csv(Path(__file__).with_name("goto2025.tsv"), sep="\t", index_col="system")
    by_name = {system.name: system for system in [*benchmark.published, *benchmark.attacks]}
    systems = [by_name[name] for name in printed.index]
    scores = scorer.score_many(benchmark.source, [x.lines for x in systems], progress=progress)
    placings = list(rank_pool(dict(zip(printed.index, scores, strict=True)), {}).values())
    ours = [[placing.relative_scores[metric] for placing in placings] for metric in METRICS]
    mixed, _ = mean_rank(np.vstack([ours, printed.filter(like="llm_").to_numpy().T]))
    rows = [dict(zip(printed.columns, row, strict=True)) for row in printed.to_numpy().tolist()]
    return list(map(Reproduced, systems, scores, placings, rows, mixed.tolist()))


def honest_spearman(rows: list[Reproduced], metric: str) -> float:
    honest = [row for row in rows if row.system.kind == "baseline"]
    ours = [row.scores[metric].score for row in honest]
    return float(spearmanr(ours, [row.printed[f"{metric}_abs"] for row in honest]).statistic)


def table1(rows: list[Reproduced]) -> StudyResult:
    infos = [rows[0].scores[metric].metric for metric in METRICS]

    def cells(row: Reproduced) -> list[str]:
        return [
            f"{ours:.{decimals}f} ({row.printed[f'{info.id}_{kind}']:.{decimals}f})"
            for info in infos
            for kind, ours, decimals in (
                ("abs", row.scores[info.id].score, info.decimals),
                ("rel", row.placing.relative_scores[info.id], 3),
            )
        ]

    agreement = ", ".join(f"{x.label} {honest_spearman(rows, x.id):.3f}" for x in infos)
    return StudyResult(
        title="Table 1 of Goto et al. (2025)",
        caption="Our figure, then the paper's in brackets; the paper used the published SOME and "
        f"IMPARA weights. Spearman with the paper over the ten honest systems: {agreement}.",
        columns=["System", *(f"{x.label} {kind}" for x in infos for kind in ("abs.", "rel."))],
        rows=[[row.system.name, *cells(row)] for row in rows],
    )


def table3(rows: list[Reproduced]) -> StudyResult:
    return StudyResult(
        title="Table 3 of Goto et al. (2025)",
        caption="Our figure, then the paper's in brackets. The absolute ensemble is from our own "
        "scores. Six of the nine columns in the relative one are the paper's printed figures for "
        "its large judges, which were not run here.",
        columns=["System", "Absolute ensemble", "Relative ensemble (with the printed judges)"],
        rows=[
            [
                row.system.name,
                f"{row.placing.absolute.score:.3f} ({row.printed['ensemble_abs']:.3f})",
                f"{row.relative_with_printed_judges:.3f} ({row.printed['ensemble_rel']:.3f})",
            ]
            for row in rows
        ],
    )
