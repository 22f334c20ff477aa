from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leaderboard.cli import scoring_run as run
from leaderboard.cli.check import Column
from leaderboard.cli.context import metric_ids
from leaderboard.cli.output import AsJson, print_json, show_progress
from leaderboard.config.settings import load_settings
from scoring.errors import InputError
from scoring.metrics import REFERENCE_METRICS
from scoring.ranking.credit import GUARDED
from scoring.scorer import Scorer

if TYPE_CHECKING:
    from leaderboard.operations.offline import TestSet


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    LATEX = "latex"
    CSV = "csv"


def compare(
    systems: Annotated[
        list[str],
        typer.Argument(
            metavar="FIRST SECOND...",
            help="Files, or names of bundled outputs. NAME=FILE gives one another name.",
        ),
    ],
    metrics: run.Metrics = None,
    source: run.Source = None,
    gold: run.Gold = None,
    references: run.References = None,
    column: Column = None,
    as_is: run.AsIs = False,
    per_line: run.PerLine = None,
    form: Annotated[Format, typer.Option("--format", help="What to print.")] = Format.TABLE,
    as_json: AsJson = False,
) -> None:
    """Put outputs in one table, with intervals and paired tests against the first."""
    from leaderboard.cli import score_tables
    from leaderboard.operations import offline
    from leaderboard.operations.comparison import against_first
    from leaderboard.operations.per_line import check_per_line_file, write_per_line
    from leaderboard.screening.bundled import load_guard
    from leaderboard.standings import trial

    if len(systems) < 2:
        raise InputError("Name at least two outputs to compare. For one alone, use `score`.")
    settings, references = load_settings(), references or []
    if per_line:
        inputs = [
            *map(Path, systems),
            *(Path(x.partition("=")[2]) for x in systems),
            *references,
            *filter(None, [source, gold]),
        ]
        check_per_line_file(per_line, inputs)
    test_set = run.open_test_set(settings, source, gold, references, as_is)
    scorer = run.choose_scorer(settings, metrics, test_set)
    scorer = scorer if metric_ids(metrics) else _usual(scorer, test_set)
    read = offline.read_outputs(
        systems, test_set, retokenise=not as_is, column=column, or_bundled=True
    )
    run.remark_on(read)
    benchmark, guard = test_set.benchmark, None
    with show_progress() as progress:
        if benchmark and any(x.info.votes for x in scorer.metrics):
            guard = load_guard(benchmark, scorer, progress)
        outputs = offline.score_all(read, test_set, scorer, guard, progress)
        if per_line:
            write_per_line(per_line, outputs, test_set, scorer, progress)
    tested = against_first(outputs)
    if as_json or form is Format.JSON:
        print_json(
            [
                trial.as_json(trial.trial_row(output, test_set.subsets))
                | {"kind": given.kind, "notes": given.notes}
                | asdict(tests)
                for given, output, tests in zip(read, outputs, tested, strict=True)
            ]
        )
    elif form is Format.CSV:
        typer.echo(score_tables.as_csv(outputs, tested, test_set), nl=False)
    elif form is Format.LATEX:
        shown = _for_a_paper(list(outputs[0].scores), metric_ids(metrics), test_set)
        retokenised = [output.name for output in read if output.is_retokenised]
        typer.echo(score_tables.as_latex(outputs, tested, test_set, shown, retokenised), nl=False)
    else:
        score_tables.print_scores(outputs, tested, test_set)


def _usual(scorer: Scorer, test_set: "TestSet") -> Scorer:
    """What a comparison is read for, so that nobody waits for a metric that they will skip."""
    if test_set.benchmark:
        wanted = ("errant", test_set.benchmark.shown_metric)
        fewer = scorer.only(lambda metric: metric.votes or metric.id in wanted)
    else:
        fewer = scorer.only(lambda x: x.id in REFERENCE_METRICS if test_set.gold else x.votes)
    return fewer if fewer.metrics else scorer


def _for_a_paper(scored: list[str], named: list[str], test_set: "TestSet") -> list[str]:
    """A column has room for few metrics: those named, or the benchmark's two headlines."""
    wanted = named or ([GUARDED, test_set.benchmark.shown_metric] if test_set.benchmark else [])
    # A judge's metric has the judge's name after its id.
    return [id_ for name in wanted for id_ in scored if id_.partition(":")[0] == name] or scored
