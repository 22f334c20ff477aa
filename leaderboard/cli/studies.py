from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leaderboard.cli.context import load_home, metric_ids, offline_scorer
from leaderboard.cli.output import AsJson, print_json, print_table, remark, show_progress
from leaderboard.config.home import corpora_of
from leaderboard.config.settings import Settings, load_settings
from scoring.corpora.bea_dev import BeaDev
from scoring.errors import InputError
from scoring.studies.results import StudyResult

if TYPE_CHECKING:
    from scoring.studies.paper import Reproduced

Out = Annotated[
    Path | None,
    typer.Option(help="The folder for the table. Default: GEC_HOME/studies, which the site shows."),
]


class Study(StrEnum):
    TABLE1 = "table1"
    TABLE3 = "table3"
    FIVE_TO_A_PROMPT = "five-to-a-prompt"


def reproduce(
    study: Annotated[Study, typer.Argument(help="What to reproduce.")],
    lines: Annotated[
        int | None, typer.Option(min=1, help="For five-to-a-prompt: how many lines to judge.")
    ] = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Recompute results of Goto, Sakai and Watanabe (2025), beside the paper's figures."""
    from scoring.studies import paper
    from scoring.studies.five_to_a_prompt import five_to_a_prompt

    settings = load_settings()
    scorer = offline_scorer(settings, paper.METRICS)
    records: object
    if study is Study.FIVE_TO_A_PROMPT:
        benchmark = load_home(settings).benchmark
        with show_progress() as progress:
            records = table = five_to_a_prompt(benchmark, scorer.models, lines, progress)
    elif lines:
        raise InputError(f"{study} is of all lines; --lines goes with five-to-a-prompt.")
    else:
        with show_progress() as progress:
            rows = paper.reproduce(BeaDev(corpora_of(settings, progress)), scorer, progress)
        table = paper.table1(rows) if study is Study.TABLE1 else paper.table3(rows)
        records = [_as_row(row) for row in rows]
    _report(table, records if as_json else None, study, out, settings)


def meta_eval(
    metrics: Annotated[
        str | None, typer.Option(help="Metric ids, separated by commas, instead of GEC_METRICS.")
    ] = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Measure each metric's agreement with people on SEEDA, beside its robustness. Resumable."""
    from leaderboard.screening.bundled import score_systems, systems_as_published
    from scoring.studies import seeda

    settings = load_settings()
    scorer = offline_scorer(settings, metric_ids(metrics))
    if not any(metric.info.votes for metric in scorer.metrics):
        raise InputError("The ensembles need a metric that votes: add some, scribendi or impara.")
    with show_progress() as progress:
        corpora = corpora_of(settings, progress)
        benchmark = BeaDev(corpora)
        systems = systems_as_published(benchmark)
        scores = [output.scores for output in score_systems(systems, benchmark, scorer, progress)]
        board = list(zip(systems, scores, strict=True))
        results = seeda.meta_evaluate(corpora, scorer, board, progress)
    table = seeda.as_table(results, len(benchmark.baselines))
    _report(table, results if as_json else None, "seeda", out, settings)


def _report(
    table: StudyResult, records: object, name: str, out: Path | None, settings: Settings
) -> None:
    path = (out or settings.home / "studies") / f"{name}.json"
    table.write(path)
    if records is None:
        print_table(table.columns, table.rows, title=table.title)
        typer.echo(table.caption)
    else:
        print_json(records)
    remark(f"Wrote {path}.")


def _as_row(row: "Reproduced") -> dict[str, object]:
    placing = row.placing
    return dict.fromkeys(["id", "status", "snapshot", "verdict"]) | {
        "name": row.system.name,
        "kind": row.system.kind,
        "rank": placing.absolute.rank,
        "scores": {metric: scores.score for metric, scores in row.scores.items()},
        "signatures": {metric: scores.metric.signature for metric, scores in row.scores.items()},
        "relative": placing.relative_scores,
        "ensemble": {
            "absolute": placing.absolute.score,
            "relative": placing.relative and placing.relative.score,
            "relative_with_printed_judges": row.relative_with_printed_judges,
        },
        "findings": [],
        "printed": row.printed,
    }
