from pathlib import Path
from typing import Annotated

import typer

from leaderboard.cli.context import load_home
from leaderboard.cli.output import AsJson, print_json

Column = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The column or key of a table that holds the hypotheses."),
]


def check(
    file: Annotated[Path, typer.Argument(help="A system's output, one line for each source line.")],
    source: Annotated[
        Path | None,
        typer.Option(help="Your own test set, as text, M2 or a table, instead of the benchmark's."),
    ] = None,
    column: Column = None,
    as_json: AsJson = False,
) -> None:
    """Check that a file would be accepted. Loads no model and stores nothing."""
    from leaderboard.intake import read_hypotheses, read_source, read_upload

    content = read_upload(file)
    lines = (
        read_source(read_upload(source), filename=source.name)
        if source
        else load_home().benchmark.source
    )
    intake = read_hypotheses(content, lines, filename=file.name, column=column)
    if as_json:
        print_json(
            {
                "lines": len(intake.lines),
                "digest": intake.digest,
                "notes": intake.notes,
                "column": intake.column,
                "other_columns": intake.other_columns,
                "first_lines": intake.first_lines,
            }
        )
        return
    typer.echo(f"Accepted: {len(intake.lines):,} lines, digest {intake.digest}")
    if intake.column:
        typer.echo("\n  ".join((f"Column {intake.column!r} starts:", *intake.first_lines)))
    for note in intake.notes:
        typer.echo(f"- {note}")
