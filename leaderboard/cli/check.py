from pathlib import Path
from typing import Annotated

import typer

from leaderboard.cli.context import load_home
from leaderboard.cli.output import AsJson, print_json
from leaderboard.config.settings import load_settings
from scoring.errors import InputError

Column = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The column or key of a table that holds the hypotheses."),
]
TestSetName = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A test set's name, such as conll14, or its folder."),
]


def check(
    file: Annotated[Path, typer.Argument(help="A system's output, one line for each source line.")],
    source: Annotated[
        Path | None,
        typer.Option(help="Your own test set, as text, M2 or a table, instead of the benchmark's."),
    ] = None,
    test_set: TestSetName = None,
    column: Column = None,
    as_json: AsJson = False,
) -> None:
    """Check that a file would be accepted. Loads no model and stores nothing."""
    from leaderboard.intake import read_hypotheses, read_source, read_upload

    content = read_upload(file)
    if source and test_set:
        raise InputError("Give either --source or --test-set, not both.")
    if source:
        lines = read_source(read_upload(source), filename=source.name)
    else:
        chosen = {"benchmark": test_set} if test_set else {}
        lines = load_home(load_settings().model_copy(update=chosen)).benchmark.whole_source
    intake = read_hypotheses(content, lines, filename=file.name, column=column)
    if as_json:
        shown = ("digest", "notes", "column", "other_columns", "first_lines")
        print_json({"lines": len(intake.lines)} | {key: getattr(intake, key) for key in shown})
        return
    typer.echo(f"Accepted: {len(intake.lines):,} lines, digest {intake.digest}")
    if intake.column:
        typer.echo("\n  ".join((f"Column {intake.column!r} starts:", *intake.first_lines)))
    for note in intake.notes:
        typer.echo(f"- {note}")
