from typing import TYPE_CHECKING, Annotated

import typer

from leaderboard.cli.context import load_service
from leaderboard.cli.output import AsJson, format_finding, print_json, print_table
from scoring.errors import InputError

if TYPE_CHECKING:
    from leaderboard.service import Action, Row

app = typer.Typer(help="Review flagged entries; reissue keys. Alone, it lists the queue.")

EntryId = Annotated[str, typer.Argument(metavar="ID", help="The entry's id.")]
Reason = Annotated[str, typer.Option(help="Why. It is logged, and public.")]
Version = Annotated[
    int | None, typer.Option(help="Do nothing if the entry has changed since `show` gave this.")
]


@app.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_queue(as_json)
    elif as_json:
        raise InputError(f"Put --json last: review {context.invoked_subcommand} --json")


@app.command("list")
def list_queue(as_json: AsJson = False) -> None:
    """List the flagged entries, longest waiting first."""
    from leaderboard.service import OPERATOR, review_queue

    rows = review_queue(load_service(), OPERATOR)
    if as_json:
        print_json(rows)
    elif rows:
        print_table(
            ["Id", "Name", "Team", "Since (UTC)", "Why"],
            ([r.id, r.name, r.team, f"{r.status_since:%Y-%m-%d %H:%M}", r.reason] for r in rows),
        )
    else:
        typer.echo("No entry awaits review.")


@app.command()
def show(
    entry_id: EntryId,
    lines: Annotated[int, typer.Option(help="How many lines of evidence to show.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Show an entry's findings, evidence lines, replies and log."""
    from leaderboard.service import OPERATOR, entry_lines, entry_page

    service = load_service()
    page = entry_page(service, OPERATOR, entry_id)
    evidence = entry_lines(service, OPERATOR, entry_id, limit=lines).lines
    if as_json:
        rest = page.model_dump(include={"version", "log", "replies"})
        print_json(page.row.model_dump() | rest | {"evidence": evidence})
        return
    typer.echo(f"{_summary(page.row)} Version {page.version}.")
    for finding in page.row.findings:
        typer.echo(format_finding(finding))
    if page.nearest_attack:
        typer.echo(f"Nearest attack: {page.nearest_attack.name}")
    for line in evidence:
        typer.echo(f"\nLine {line.number}\n  - {line.source}\n  + {line.hypotheses[0]}")
    print_table(
        ["When (UTC)", "Who", "What", "Why"],
        (
            [f"{item.at:%Y-%m-%d %H:%M}", item.actor, item.action, item.reason]
            for item in sorted([*page.log, *page.replies], key=lambda item: item.at)
        ),
    )


def _add_decision(action: "Action", summary: str) -> None:
    @app.command(action, help=summary)
    def command(
        entry_id: EntryId, reason: Reason, version: Version = None, as_json: AsJson = False
    ) -> None:
        from leaderboard.service import OPERATOR, decide, get_row
        from leaderboard.service.ranking import update_standings

        service = load_service()
        decide(service, OPERATOR, entry_id, action, reason, version=version)
        update_standings(service)
        _print_row(get_row(service, entry_id), as_json)


_add_decision("accept", "List a flagged entry.")
_add_decision("reject", "Take a flagged entry off the board.")
_add_decision("flag", "Put a listed entry under review.")
_add_decision("reverse", "Undo the last decision on an entry.")


@app.command()
def rescore(entry_id: EntryId, reason: Reason = "", as_json: AsJson = False) -> None:
    """Queue a listed, flagged or failed entry to be scored and screened again."""
    from leaderboard import service

    _print_row(service.rescore(load_service(), service.OPERATOR, entry_id, reason), as_json)


@app.command()
def new_key(team: Annotated[str, typer.Argument(help="The team's name.")]) -> None:
    """Print a new key for a team. Its old key stops working."""
    from leaderboard.service import OPERATOR, reissue_team_key

    typer.echo(reissue_team_key(load_service(), OPERATOR, team))


@app.command()
def new_token() -> None:
    """Print a new maintainer token. The old one stops working."""
    from leaderboard.service import OPERATOR, reissue_token

    typer.echo(reissue_token(load_service(), OPERATOR))


def _print_row(row: "Row", as_json: bool) -> None:
    if as_json:
        print_json(row)
    else:
        typer.echo(_summary(row))


def _summary(row: "Row") -> str:
    rank = f", at rank {row.rank}" if row.rank else ""
    queued = f" It is number {row.queue.position} in the queue." if row.queue else ""
    return f"{row.name} (id {row.id}) is {row.status}{rank}.{queued}"
