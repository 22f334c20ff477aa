import hmac
import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from leaderboard.cli.check import Column
from leaderboard.cli.context import load_service
from leaderboard.cli.output import AsJson, print_json, remark
from leaderboard.config.settings import load_settings

if TYPE_CHECKING:
    from leaderboard.service.access import Identity


def submit(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A system's output, one line for each source line.")],
    name: Annotated[str, typer.Option(help="The entry's name on the board.")],
    team: Annotated[str | None, typer.Option(help="Its team. A new name founds a team.")] = None,
    description: Annotated[str | None, typer.Option(help="What the system is.")] = None,
    paper_url: Annotated[str | None, typer.Option(help="A link to its paper.")] = None,
    code_url: Annotated[str | None, typer.Option(help="A link to its code.")] = None,
    used_benchmark: Annotated[
        bool | None, typer.Option(help="Whether the benchmark was used in training or tuning.")
    ] = None,
    tuned_on_metrics: Annotated[
        bool | None, typer.Option(help="Whether the board's metrics chose or tuned the output.")
    ] = None,
    is_combination: Annotated[
        bool | None, typer.Option(help="Whether it is built from other systems' published outputs.")
    ] = None,
    column: Column = None,
    url: Annotated[str | None, typer.Option(help="Enter the board at this address.")] = None,
    key: Annotated[
        str | None, typer.Option(help="With --url: the team key, instead of GEC_TEAM_KEY.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Queue an entry in the local store, or on a remote board."""
    from leaderboard.cli import remote
    from leaderboard.intake import read_upload
    from leaderboard.service import actions

    given = context.params | {"file": read_upload(file), "filename": file.name}
    fields = {x: given[x] for x in actions.submit.fields if given[x] is not None}
    if url:
        saved_key = load_settings().team_key
        key = key or (saved_key.get_secret_value() if saved_key else "")
        row = remote.submit(url, fields, key.strip(), _sender(url.rstrip("/")))
    else:
        row = actions.submit.apply(load_service(), operator(), fields).flat()
    for note in row.get("notes") or ():
        remark(note)
    if row.get("is_new") is False:
        remark("This file was sent before, so here is its first entry.")
    if row.get("team_key"):
        remark(f"The team's key, which the board can't show later: {row['team_key']}")
    if as_json:
        print_json(row)
        return
    typer.echo(summary(row))
    if row.get("queue") and not url:
        remark("A running site scores it by itself. Without one: gec-leaderboard work --once")


def summary(row: dict[str, Any]) -> str:
    kind = " as a combination" if row.get("lineage") == "combination" else ""
    rank = f", at rank {row['rank']}" if row.get("rank") else ""
    place = f", number {row['queue']['position']} in the queue" if row.get("queue") else ""
    return f"{row['name']} (id {row['id']}) is {row['status']}{kind}{rank}{place}."


def operator() -> "Identity":
    from leaderboard.service.access import OPERATOR

    return replace(OPERATOR, sender=_sender("operator"))


def _sender(board: str) -> str:
    """The secret by which a board knows a command that is run again. Each board gets another."""
    file = load_settings().home / "sender-secret"
    with suppress(OSError):  # In a home that can't be written, the network address has to do.
        if not (file.exists() and file.stat().st_size):  # A full disk leaves it empty.
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            file.touch(mode=0o600)
            file.write_text(secrets.token_hex(32))
        return hmac.new(file.read_bytes(), board.encode(), "sha256").hexdigest()
    return ""
