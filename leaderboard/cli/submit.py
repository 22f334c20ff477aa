from pathlib import Path
from typing import Annotated

import typer

from leaderboard.cli.check import Column
from leaderboard.cli.context import load_service
from leaderboard.cli.output import AsJson, print_json, remark
from leaderboard.config.settings import load_settings


def submit(
    file: Annotated[Path, typer.Argument(help="A system's output, one line for each source line.")],
    name: Annotated[str, typer.Option(help="The entry's name on the board.")],
    team: Annotated[str | None, typer.Option(help="Its team. A new name founds a team.")] = None,
    description: Annotated[str, typer.Option(help="What the system is.")] = "",
    paper_url: Annotated[str, typer.Option(help="A link to its paper.")] = "",
    code_url: Annotated[str, typer.Option(help="A link to its code.")] = "",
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
    from leaderboard import service
    from leaderboard.cli import remote
    from leaderboard.intake import read_upload

    content = read_upload(file)
    details = service.Details(
        name=name,
        description=description,
        paper_url=paper_url,
        code_url=code_url,
        used_benchmark=used_benchmark,
        tuned_on_metrics=tuned_on_metrics,
        is_combination=is_combination,
    )
    if url:
        saved_key = load_settings().team_key
        key = key or (saved_key.get_secret_value() if saved_key else None)
        row = remote.submit(
            url, key, content, details, team=team, filename=file.name, column=column
        )
    else:
        receipt = service.submit(
            load_service(),
            service.OPERATOR,
            content,
            details,
            team=team,
            filename=file.name,
            column=column,
        )
        row = receipt.flat()
    for note in row.get("notes") or ():
        remark(note)
    if row.get("is_new") is False:
        remark("This file was sent before, so here is its first entry.")
    if row.get("team_key"):
        remark(f"The team's key, shown only this once: {row['team_key']}")
    if as_json:
        print_json(row)
        return
    place = f", number {row['queue']['position']} in the queue" if row.get("queue") else ""
    typer.echo(f"{row['name']} (id {row['id']}) is {row['status']}{place}.")
    if place and not url:
        remark("A running site scores it by itself. Without one: gec-leaderboard work --once")
