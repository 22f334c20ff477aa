from pathlib import Path
from typing import Annotated

import typer

from leaderboard.cli.context import load_home
from leaderboard.cli.output import AsJson, print_json


def check(
    file: Annotated[Path, typer.Argument(help="A system's output, one line for each source line.")],
    as_json: AsJson = False,
) -> None:
    """Check that a file would be accepted. Loads no model and stores nothing."""
    from leaderboard.intake import read_hypotheses, read_upload

    content = read_upload(file)
    intake = read_hypotheses(content, load_home().benchmark.source, filename=file.name)
    if as_json:
        print_json({"lines": len(intake.lines), "digest": intake.digest, "notes": intake.notes})
        return
    typer.echo(f"Accepted: {len(intake.lines):,} lines, digest {intake.digest}")
    for note in intake.notes:
        typer.echo(f"- {note}")
