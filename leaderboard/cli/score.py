from pathlib import Path
from typing import Annotated

import typer

from leaderboard.cli.context import load_home, metric_ids, offline_scorer
from leaderboard.cli.output import (
    AsJson,
    format_finding,
    format_score,
    print_json,
    print_table,
    remark,
    show_progress,
)
from leaderboard.config.settings import load_settings
from scoring.errors import InputError


def score(
    files: Annotated[list[Path], typer.Argument(help="Outputs, one line for each source line.")],
    metrics: Annotated[
        str | None, typer.Option(help="Metric ids, separated by commas, instead of GEC_METRICS.")
    ] = None,
    source: Annotated[
        Path | None, typer.Option(help="The source of another test set. Nothing is screened.")
    ] = None,
    as_is: Annotated[bool, typer.Option("--as-is", help="Don't re-tokenise the lines.")] = False,
    as_json: AsJson = False,
) -> None:
    """Score and screen files as the board would, and enter nothing."""
    from leaderboard.intake import read_source, read_upload
    from leaderboard.operations.offline import read_outputs, score_and_screen, score_only

    settings = load_settings()
    ids = metric_ids(metrics)
    scorer = offline_scorer(settings, ids)
    if source:
        source_lines = read_source(read_upload(source))
        if (ids and any(m.info.needs_gold for m in scorer.metrics)) or not scorer.metrics:
            raise InputError(
                "With --source there are no gold edits. Choose metrics that need none."
            )
        outputs = read_outputs(files, source_lines, retokenise=not as_is)
        with show_progress() as progress:
            rows = score_only(scorer, source_lines, outputs, progress)
    else:
        benchmark = load_home(settings).benchmark
        outputs = read_outputs(files, benchmark.source, retokenise=not as_is)
        with show_progress() as progress:
            rows = score_and_screen(scorer, benchmark, outputs, progress)
    for row in rows:
        for note in row.notes:
            remark(f"{row.name}: {note}")
    for metric_id, reason in scorer.unavailable.items():
        remark(f"{metric_id} is left out: {reason}")
    if as_json:
        print_json(rows)
        return
    shown = [metric.info for metric in scorer.metrics if metric.info.id in rows[0].scores]
    print_table(
        ["Name", *(metric.label for metric in shown), "Verdict"],
        (
            [row.name, *(format_score(m, row.scores[m.id]) for m in shown), row.verdict]
            for row in rows
        ),
    )
    for row in rows:
        for finding in row.findings:
            typer.echo(f"{row.name}: {format_finding(finding)}")
    for metric in shown:
        typer.echo(metric.signature)
