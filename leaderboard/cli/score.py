from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leaderboard.cli import scoring_run as run
from leaderboard.cli.check import Column
from leaderboard.cli.output import AsJson, format_finding, print_json, remark, show_progress
from leaderboard.config.settings import load_settings

if TYPE_CHECKING:
    from leaderboard.standings.records import Row


def score(
    files: Annotated[list[Path], typer.Argument(help="Outputs, one line for each source line.")],
    metrics: run.Metrics = None,
    source: run.Source = None,
    gold: run.Gold = None,
    references: run.References = None,
    column: Column = None,
    as_is: run.AsIs = False,
    per_line: run.PerLine = None,
    as_json: AsJson = False,
) -> None:
    """Score and screen files as the board would, and enter nothing."""
    from leaderboard.cli.score_tables import print_scores
    from leaderboard.operations import offline
    from leaderboard.operations.comparison import intervals_of
    from leaderboard.operations.per_line import check_per_line_file, write_per_line
    from leaderboard.screening.bundled import load_screener
    from leaderboard.standings import trial

    settings, references = load_settings(), references or []
    if per_line:
        check_per_line_file(per_line, [*files, *references, *filter(None, [source, gold])])
    test_set = run.open_test_set(settings, source, gold, references, as_is)
    scorer = run.choose_scorer(settings, metrics, test_set)
    read = offline.read_outputs(
        [str(file) for file in files], test_set, retokenise=not as_is, column=column
    )
    run.remark_on(read)
    benchmark, screener = test_set.benchmark, None
    with show_progress() as progress:
        if benchmark:
            screener = load_screener(benchmark, scorer, progress)
        guard = screener.guard if screener else None
        outputs = offline.score_all(read, test_set, scorer, guard, progress)
        if per_line:
            write_per_line(per_line, outputs, test_set, scorer, progress)
    if screener:
        rows = [offline.screened_row(x, test_set, screener, settings.headline) for x in outputs]
        if screener.rules_off_notice:
            remark(screener.rules_off_notice)
    else:
        rows = [trial.trial_row(output, test_set.subsets) for output in outputs]
    if as_json:
        notes = ({"notes": output.notes} for output in read)
        print_json([trial.as_json(row) | more for row, more in zip(rows, notes, strict=True)])
        return
    print_scores(outputs, [intervals_of(output) for output in outputs], test_set)
    for row in rows:
        if row.verdict:
            typer.echo(f"\n{row.name}: {_standing(row)}")
        for finding in row.findings:
            typer.echo(f"  {format_finding(finding)}")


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
