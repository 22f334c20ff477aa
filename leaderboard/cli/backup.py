from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leaderboard.cli.context import load_home
from leaderboard.cli.output import AsJson, print_json
from scoring.errors import InputError

if TYPE_CHECKING:
    from leaderboard.operations.backups import Contents


def backup(
    file: Annotated[
        Path | None, typer.Argument(help="A new file, or a folder. Unset, `backups` in the home.")
    ] = None,
    with_cache: Annotated[
        bool, typer.Option("--with-cache", help="Keep the per-line cache too.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write the whole board to one file. Safe while it runs."""
    from leaderboard.operations.backups import back_up
    from leaderboard.operations.startup import open_service

    home = load_home()
    if not home.has_store:
        raise InputError(f"There is no board in {home.folder} to back up. Is GEC_HOME set?")
    _show(back_up(open_service(home), file, with_cache=with_cache), "Wrote", as_json)


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="Made by `backup`.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Even if the store has submissions, or is damaged.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Put a backup's board in the store, on SQLite or PostgreSQL. Safe while it runs."""
    from leaderboard.operations import backups

    _show(backups.restore(load_home(), file, may_replace=replace), "Restored", as_json)


def _show(contents: "Contents", verb: str, as_json: bool) -> None:
    if as_json:
        print_json(contents)
        return
    typer.echo(
        f"{verb} {contents.file} (submissions: {contents.submissions}, teams: {contents.teams}, "
        f"snapshots: {contents.snapshots})."
    )
    if contents.revocations:
        typer.echo(f"Keys and tokens revoked since then stay revoked: {contents.revocations}.")
    if contents.replaced_board:
        typer.echo(f"The board that it replaced is in {contents.replaced_board}.")
