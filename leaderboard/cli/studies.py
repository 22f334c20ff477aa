from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from leaderboard.cli.context import load_home, metric_ids, offline_scorer
from leaderboard.cli.output import AsJson, print_json, print_table, remark
from leaderboard.config.settings import load_settings
from scoring.corpora.benchmark import load_benchmark
from scoring.errors import InputError
from scoring.metrics import ALWAYS_VOTING
from scoring.progress import show_progress
from scoring.ranking.credit import CREDITS, Guard
from scoring.studies.results import FOLDER, StudyResult

_SEEDA_FILE = "seeda.json"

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
    scorer = offline_scorer(settings, ALWAYS_VOTING)
    if lines and study is not Study.FIVE_TO_A_PROMPT:
        raise InputError(f"{study} is of all lines; --lines goes with five-to-a-prompt.")
    records: object
    with show_progress() as progress:
        if study is Study.FIVE_TO_A_PROMPT:
            benchmark = load_home(settings).benchmark
            records = table = five_to_a_prompt(benchmark, scorer.models, lines, progress)
        else:
            benchmark = load_benchmark("bea-dev", settings.corpora(progress))
            records = rows = paper.reproduce(benchmark, scorer, progress)
            metrics = [metric.info for metric in scorer.metrics]
            table = paper.table1(rows, metrics) if study is Study.TABLE1 else paper.table3(rows)
    _print(table, records if as_json else None)
    _write(table, (out or settings.home / "studies") / f"{study}.json")


def meta_eval(
    metrics: Annotated[
        str | None,
        typer.Option(help="Metric ids or `guarded`, separated by commas, instead of GEC_METRICS."),
    ] = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Measure each metric's agreement with people (SEEDA, GJG15), beside its robustness. Resumable.

    A run of named metrics is a trial: it is saved only with --out, beside that table's other rows.
    """
    from leaderboard.screening.bundled import bundled_systems
    from scoring.studies import agreement
    from scoring.studies.judgments import load_gjg15, load_seeda

    settings = load_settings()
    named = metric_ids(metrics) or list(settings.metrics)
    ids = [id for name in named for id in (ALWAYS_VOTING if name in CREDITS else [name])]
    scorer = offline_scorer(settings, ids).only(lambda metric: metric.ranked)
    if not scorer.metrics:
        raise InputError(f"Nothing is ranked on {', '.join(named)}. Name another metric.")
    has_voters = set(ALWAYS_VOTING) <= {metric.info.id for metric in scorer.metrics}
    with show_progress() as progress:
        corpora = settings.corpora(progress)
        benchmark, conll = (load_benchmark(name, corpora) for name in ("bea-dev", "conll14"))
        guard = Guard.of(benchmark, scorer, progress) if has_voters else None
        bundled = {system.name: system.lines for system in bundled_systems(benchmark)}
        board = agreement.score_systems(bundled, benchmark.gold, scorer, guard, progress)
        judged = agreement.score_judged(load_seeda(corpora), conll, scorer, guard, progress)
        judged |= agreement.score_judged(load_gjg15(corpora), conll, scorer, guard, progress)
    baselines = {system.name: board.pop(system.name) for system in benchmark.baselines}
    results = agreement.meta_evaluate(judged, baselines, attacks=board)
    table = agreement.as_table(results, len(baselines))
    _print(table, results if as_json else None)
    shown = settings.home / "studies"
    if not named:
        _write(table, (out or shown) / _SEEDA_FILE)
    elif out:
        is_shown = out.resolve() == shown.resolve()
        earlier = [x / _SEEDA_FILE for x in ([out, FOLDER] if is_shown else [out])]
        if path := next(filter(Path.is_file, earlier), None):
            table = table.with_other_rows_of(StudyResult.read(path))
        _write(table, out / _SEEDA_FILE)
    else:
        remark(f"Nothing was saved. To put these rows on the About tab, add --out {shown}.")


def _print(table: StudyResult, records: object) -> None:
    if records is None:
        print_table(table.columns, table.rows, title=table.title)
        typer.echo(table.caption)
    else:
        print_json(records)


def _write(table: StudyResult, path: Path) -> None:
    table.write(path)
    remark(f"Wrote {path}.")
