"""`score` and `compare`: they read files, call the library, and print its report."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from leaderboard.cli.check import Column, TestSetName
from leaderboard.cli.context import load_home, metric_ids, offline_scorer
from leaderboard.cli.output import AsJson, format_finding, remark
from leaderboard.cli.reports import Format, check_per_line_file, print_reports, write_per_line
from leaderboard.config.settings import Settings, load_settings
from leaderboard.operations.offline import Files, Reader, files_in, files_named
from scoring.errors import InputError
from scoring.evaluate import Outputs, evaluate_outputs
from scoring.metrics import ALWAYS_VOTING, METRICS, REFERENCE_METRICS
from scoring.progress import show_progress
from scoring.ranking.credit import CREDITS, FLUENT, GUARDED
from scoring.report.report import Report
from scoring.test_sets import TestSet, load_test_set

if TYPE_CHECKING:
    from leaderboard.standings.records import Row

Metrics = Annotated[
    str | None,
    typer.Option(
        metavar="IDS",
        help=f"Separated by commas, from: {', '.join([GUARDED, FLUENT, *METRICS])}; or "
        "ERRANT's errant-ds, errant-dt, errant-f1 and so on.",
    ),
]
Source = Annotated[Path | None, typer.Option(help="The source of a test set of your own.")]
Gold = Annotated[
    Path | None, typer.Option(help="Your own test set's gold edits, in M2. Gives the source too.")
]
References = Annotated[
    list[Path] | None,
    typer.Option("--ref", help="Your own test set's corrected text. Repeat it for each annotator."),
]
AsIs = Annotated[bool, typer.Option("--as-is", help="Don't re-tokenise the lines.")]
PerLine = Annotated[
    Path | None,
    typer.Option(help="Also write each line's edits and scores to this .csv or .jsonl file."),
]
Form = Annotated[Format, typer.Option("--format", help="What to print. m2 takes one output.")]
TypeLevel = Annotated[
    Literal["operation", "type", "both"] | None,
    typer.Option("--error-types", help="ERRANT's whole table, as errant_compare -cat 1, 2, 3."),
]


def score(
    files: Annotated[list[str], typer.Argument(help="Outputs, one line for each source line.")],
    metrics: Metrics = None,
    test_set: TestSetName = None,
    source: Source = None,
    gold: Gold = None,
    references: References = None,
    column: Column = None,
    as_is: AsIs = False,
    per_line: PerLine = None,
    error_types: TypeLevel = None,
    form: Form = Format.TABLE,
    as_json: AsJson = False,
) -> None:
    """Score and screen files as the board would, and enter nothing."""
    settings, reader = load_settings(), Reader(column, not as_is)
    chosen = _test_set(settings, reader, test_set, source, gold, references)
    named = files_named(files, chosen.benchmark)
    check_per_line_file(per_line, [named], [source, gold, *(references or ())])
    outputs, form = _read(reader, named, chosen), Format.JSON if as_json else form
    wanted, benchmark = metric_ids(metrics), chosen.benchmark
    # A built-in test set with no baselines is for papers' tables, and has no board.
    if benchmark and benchmark.is_named and not benchmark.published:
        wanted, benchmark = wanted or [benchmark.shown_metric], None
    if benchmark and benchmark.headline != GUARDED:
        wanted = wanted or settings.metrics_of(benchmark)
    wanted = _with_voters(wanted, chosen) or _every_metric(settings, chosen)
    rows: dict[str, list[Row]] = {}
    with show_progress() as progress:
        if benchmark and form in (Format.TABLE, Format.JSON):
            from leaderboard.screening.bundled import load_screener
            from leaderboard.standings.trial import screened_rows

            scorer = offline_scorer(settings, [id_ for id_ in wanted if id_ not in CREDITS])
            screener = load_screener(benchmark, scorer, progress)
            report = evaluate_outputs(outputs, chosen, wanted, settings, progress, screener.guard)
            rows = screened_rows(report, screener, settings.headline_of(benchmark))
            if screener.rules_off_notice:
                remark(screener.rules_off_notice)
        else:
            report = evaluate_outputs(outputs, chosen, wanted, settings, progress)
    _check_types(error_types, report, form)
    write_per_line(per_line, [report])
    print_reports([report], form, error_types or "type", metric_ids(metrics), named, rows)
    for name, runs in rows.items() if form is Format.TABLE else ():
        for number, row in enumerate(runs, start=1):
            typer.echo(f"\n{name}{f', run {number}' * (len(runs) > 1)}: {_standing(row)}")
            for finding in row.findings:
                typer.echo(f"  {format_finding(finding)}")


def compare(
    systems: Annotated[
        list[str],
        typer.Argument(
            metavar="FIRST SECOND... | FOLDER",
            help="Files, or names of bundled outputs. NAME=FILE gives one a name, and a name that "
            "is repeated gives the runs of one system. A folder holds TEST-SET/SYSTEM.txt or "
            "TEST-SET/SYSTEM/RUN.txt.",
        ),
    ],
    metrics: Metrics = None,
    test_set: TestSetName = None,
    source: Source = None,
    gold: Gold = None,
    references: References = None,
    first: Annotated[
        str | None, typer.Option(metavar="NAME", help="The system to test the others against.")
    ] = None,
    column: Column = None,
    as_is: AsIs = False,
    per_line: PerLine = None,
    error_types: TypeLevel = None,
    form: Form = Format.TABLE,
    as_json: AsJson = False,
) -> None:
    """Put outputs in one table, with intervals and paired tests against the first."""
    settings, reader, wanted = load_settings(), Reader(column, not as_is), metric_ids(metrics)
    is_folder = len(systems) == 1 and Path(systems[0]).is_dir()
    if is_folder:
        if source or gold or references or test_set:
            raise InputError("A folder's test sets are named by the folders in it. Give no other.")
        found = files_in(Path(systems[0]), remark)
        work = [(load_test_set(name, settings), files) for name, files in found.items()]
    elif len(systems) < 2:
        raise InputError("Name at least two outputs to compare. For one alone, use `score`.")
    else:
        chosen = _test_set(settings, reader, test_set, source, gold, references)
        work = [(chosen, files_named(systems, chosen.benchmark))]
    check_per_line_file(per_line, [files for _, files in work], [source, gold, *(references or ())])
    names = list(dict.fromkeys(name for _, files in work for name in files))
    if first and first not in names:
        raise InputError(f"--first names none of the systems, which are {', '.join(names)}.")
    if is_folder:
        names.sort(key=lambda name: (not name.casefold().startswith("base"), name.casefold()))
    names.sort(key=lambda name: name != first)
    # All are read before any is scored, so that a bad one costs no waiting.
    read = [
        (chosen, _read(reader, {name: files[name] for name in names if name in files}, chosen))
        for chosen, files in work
    ]
    reports: list[Report] = []
    with show_progress() as progress:
        for chosen, outputs in read:
            ids = _of_a_paper(wanted, chosen) if is_folder else _with_voters(wanted, chosen) or None
            reports.append(evaluate_outputs(outputs, chosen, ids, settings, progress))
    form = Format.JSON if as_json else form
    _check_types(error_types, reports[0], form, is_wide=is_folder)
    write_per_line(per_line, reports)
    print_reports(reports, form, error_types, wanted, work[0][1], {}, is_wide=is_folder)


def _test_set(
    settings: Settings,
    reader: Reader,
    name: str | None,
    source: Path | None,
    gold: Path | None,
    references: Sequence[Path] | None,
) -> TestSet:
    if not (source or gold or references):
        return load_test_set(name, settings) if name else TestSet.of(load_home(settings).benchmark)
    if name:
        raise InputError("Give either --test-set, or your own with --source, --gold and --ref.")
    return reader.test_set(source, gold, references or [])


def _read(reader: Reader, files: Files, test_set: TestSet) -> Outputs:
    return {name: [reader.output(x, test_set) for x in given] for name, given in files.items()}


def _with_voters(ids: list[str], test_set: TestSet) -> list[str]:
    """On the command line, the guarded score and the metrics that it is made of come together."""
    if GUARDED in ids or (test_set.has_baselines and (FLUENT in ids or {*ids} >= {*ALWAYS_VOTING})):
        return list(dict.fromkeys([GUARDED, FLUENT, *ALWAYS_VOTING, *ids]))
    return ids


def _every_metric(settings: Settings, test_set: TestSet) -> list[str]:
    """Those of GEC_METRICS, or all that the test set allows but the judges with no vote."""
    # Whoever gives --gold or --ref wants these, whatever GEC_METRICS sets for the board.
    is_own_gold = settings.metrics and test_set.gold and not test_set.benchmark
    named = [*settings.metrics, *REFERENCE_METRICS] if is_own_gold else []
    ids = [
        metric.info.id.partition(":")[0]
        for metric in offline_scorer(settings, named, also=REFERENCE_METRICS).metrics
        if test_set.gold or not metric.info.needs_gold
        if settings.metrics or metric.info.votes or not metric.info.is_judge
    ]
    return _with_voters(ids, test_set)


def _of_a_paper(named: Sequence[str], test_set: TestSet) -> list[str]:
    """Those that were named and that it allows, or else the one that its papers report."""
    allowed = [id_ for id_ in named if id_ != GUARDED or test_set.has_baselines]
    return allowed or [test_set.benchmark.shown_metric if test_set.benchmark else "errant"]


def _check_types(level: str | None, report: Report, form: Format, is_wide: bool = False) -> None:
    has_room = form is Format.JSON or (form is Format.TABLE and not is_wide)
    if level and not (has_room and report.type_results(level)):
        raise InputError(
            "--error-types needs errant among --metrics, and --format json or one test set's table."
        )


def _standing(row: "Row") -> str:
    is_clear = row.verdict == "clear"
    sentences = ["clear." if is_clear else "flagged. A maintainer would review it."]
    if row.would_rank:
        sentences.append(f"Among the baselines, its rank would be {row.would_rank}.")
    if row.lineage == "combination":
        place = f", at rank {row.combination_rank}" if row.combination_rank else ""
        sentences.append(f"It would be listed with the combinations{place}.")
    if row.guarded and (count := row.guarded.uncredited_lines):
        sentences.append(f"Lines with no credit, as they change the meaning or are cut: {count:,}.")
    return " ".join(sentences)
