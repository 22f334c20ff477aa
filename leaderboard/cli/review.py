"""The maintainers' commands. They act on the local store, and the log says "operator"."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from leaderboard.cli.context import load_service
from leaderboard.cli.output import AsJson, format_finding, print_json, print_table
from scoring.errors import InputError

if TYPE_CHECKING:
    from leaderboard.service import Action, LogItem, Row

app = typer.Typer(
    help="Review entries; look after teams and maintainers. Alone, it lists the queue."
)

EntryId = Annotated[str, typer.Argument(metavar="ID", help="The entry's id.")]
Reason = Annotated[str, typer.Option(help="Why. It is logged, and public.")]
TeamName = Annotated[str, typer.Argument(metavar="TEAM", help="The team's name.")]
MaintainerName = Annotated[str, typer.Argument(metavar="NAME", help="The name for the log.")]
Version = Annotated[
    int | None, typer.Option(help="Do nothing if the entry has changed since `show` gave this.")
]


@app.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_queue(as_json=as_json)
    elif as_json:
        raise InputError(f"Put --json last: review {context.invoked_subcommand} --json")


@app.command("list")
def list_queue(
    appeals: Annotated[
        bool, typer.Option(help="Also list replies to a rejection or to a finding on lineage.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List the flagged entries, longest waiting first."""
    from leaderboard.service import OPERATOR, review_items

    waiting = review_items(load_service(), OPERATOR)
    items = [item for item in waiting if appeals or not item.is_appeal]
    if as_json:
        print_json([item.flat() for item in items])
        return
    if items:
        print_table(
            ["Id", "Name", "Team", "Since (UTC)", "Why", "New"],
            (
                [
                    *(x.row.id, x.row.name, x.row.team),
                    *(f"{x.row.status_since:%Y-%m-%d %H:%M}", x.row.reason),
                    "appeal" if x.is_appeal else "reply" if x.has_new_reply else "",
                ]
                for x in items
            ),
        )
    else:
        typer.echo("No entry awaits review.")
    if unlisted := len(waiting) - len(items):
        typer.echo(
            f"Appeals that await an answer: {unlisted}. See them with: review list --appeals"
        )


@app.command()
def show(
    entry_id: EntryId,
    lines: Annotated[int, typer.Option(help="How many lines of evidence to show.")] = 10,
    finding: Annotated[
        str | None, typer.Option(metavar="RULE", help="Only this rule's lines, or `uncredited`.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show an entry's findings, evidence lines, replies and log."""
    from leaderboard.service import OPERATOR, entry_lines, entry_page

    service = load_service()
    page = entry_page(service, OPERATOR, entry_id)
    evidence = entry_lines(service, OPERATOR, entry_id, limit=lines, finding=finding).lines
    if as_json:
        rest = page.model_dump(include={"version", "log", "replies"})
        print_json(page.row.model_dump() | rest | {"evidence": evidence})
        return
    typer.echo(f"{_summary(page.row)} Version {page.version}.")
    for found in page.row.findings:
        typer.echo(format_finding(found))
    if page.nearest_attack:
        typer.echo(f"Nearest attack: {page.nearest_attack.name}")
    for line in evidence:
        typer.echo(f"\nLine {line.number}\n  - {line.source}\n  + {line.hypotheses[0]}")
    _print_log(sorted([*page.log, *page.replies], key=lambda item: item.at))


def _add_decision(action: "Action", summary: str) -> None:
    @app.command(action, help=summary)
    def command(
        entry_id: EntryId, reason: Reason, version: Version = None, as_json: AsJson = False
    ) -> None:
        from leaderboard.service import decide

        _change(decide, entry_id, action, reason, version=version, as_json=as_json)


_add_decision("accept", "List a flagged entry.")
_add_decision("reject", "Take a flagged entry off the board.")
_add_decision("flag", "Put a listed entry under review.")
_add_decision("reverse", "Undo the last decision on an entry.")
_add_decision("uphold", "Answer a reply or an appeal, and change nothing.")


@app.command()
def lineage(
    entry_id: EntryId,
    lineage: Literal["independent", "combination", "automatic"],
    reason: Reason,
    version: Version = None,
    as_json: AsJson = False,
) -> None:
    """Set an entry's lineage. `automatic` leaves it to the team's word and the scorer."""
    from leaderboard.service import set_lineage

    decided = None if lineage == "automatic" else lineage
    _change(set_lineage, entry_id, decided, reason, version=version, as_json=as_json)


@app.command()
def edit(
    entry_id: EntryId,
    reason: Reason,
    name: Annotated[str | None, typer.Option(help="Its new name.")] = None,
    description: Annotated[str | None, typer.Option(help="Its new description.")] = None,
    paper_url: Annotated[str | None, typer.Option(help="Its new link to a paper.")] = None,
    code_url: Annotated[str | None, typer.Option(help="Its new link to code.")] = None,
    version: Version = None,
    as_json: AsJson = False,
) -> None:
    """Replace an entry's text, in old snapshots too. Its team can't change that text again."""
    from leaderboard.service import edit_entry, some_details

    texts = {"name": name, "description": description, "paper_url": paper_url, "code_url": code_url}
    given = {field: text for field, text in texts.items() if text is not None}
    if not given:
        raise InputError("Give one of --name, --description, --paper-url and --code-url.")
    details = some_details(**given)
    _change(edit_entry, entry_id, details, reason=reason, version=version, as_json=as_json)


@app.command()
def remove_text(
    entry_id: EntryId,
    reason: Reason,
    field: Annotated[
        list[str] | None,
        typer.Option(help="name, description, paper_url, code_url or reason. Unset, all of them."),
    ] = None,
    version: Version = None,
    as_json: AsJson = False,
) -> None:
    """Remove an entry's text, from old snapshots and the dataset too."""
    from leaderboard import service

    fields = field or service.REMOVABLE
    _change(service.remove_text, entry_id, fields, reason, version=version, as_json=as_json)


@app.command()
def withdraw(
    entry_id: EntryId, reason: Reason, version: Version = None, as_json: AsJson = False
) -> None:
    """Take an entry off the board for good. Its team can't send the file again."""
    from leaderboard import service

    _change(service.withdraw, entry_id, reason, version=version, as_json=as_json)


@app.command()
def rescore(entry_id: EntryId, reason: Reason = "", as_json: AsJson = False) -> None:
    """Queue a listed, flagged or failed entry to be scored and screened again."""
    from leaderboard import service

    _change(service.rescore, entry_id, reason, as_json=as_json)


@app.command()
def teams(as_json: AsJson = False) -> None:
    """List the teams."""
    from leaderboard.service import OPERATOR, list_teams

    found = list_teams(load_service(), OPERATOR)
    if as_json:
        print_json(found)
    else:
        rows = ([team.name, team.entries, team.blocked_reason or ""] for team in found)
        print_table(["Team", "Entries", "Blocked because"], rows)


@app.command()
def rename_team(
    team: TeamName, new_name: Annotated[str, typer.Argument(help="Its new name.")], reason: Reason
) -> None:
    """Rename a team, in old snapshots and the log too."""
    from leaderboard import service

    service.rename_team(load_service(), service.OPERATOR, team, new_name, reason)
    typer.echo(f"The team is now {new_name}. Its key stays the same.")


@app.command()
def block(team: TeamName, reason: Reason) -> None:
    """Stop a team from submitting or changing anything."""
    from leaderboard.service import OPERATOR, block_team

    block_team(load_service(), OPERATOR, team, reason)
    typer.echo(f"{team} is blocked. Its entries stay until you withdraw them.")


@app.command()
def unblock(team: TeamName, reason: Reason = "") -> None:
    """Lift a team's block."""
    from leaderboard.service import OPERATOR, unblock_team

    unblock_team(load_service(), OPERATOR, team, reason)
    typer.echo(f"{team} is no longer blocked.")


@app.command()
def new_key(team: TeamName) -> None:
    """Print a new key for a team. Its old key stops working."""
    from leaderboard.service import OPERATOR, reissue_team_key

    typer.echo(reissue_team_key(load_service(), OPERATOR, team))


@app.command()
def new_token() -> None:
    """Print a new shared maintainer token. The old one stops working."""
    from leaderboard.service import OPERATOR, reissue_token

    typer.echo(reissue_token(load_service(), OPERATOR))


@app.command()
def maintainers(as_json: AsJson = False) -> None:
    """List the maintainers who have tokens of their own."""
    from leaderboard.service import OPERATOR, list_maintainers

    found = list_maintainers(load_service(), OPERATOR)
    if as_json:
        print_json(found)
    else:
        rows = ([each.name, f"{each.added_at:%Y-%m-%d %H:%M}"] for each in found)
        print_table(["Maintainer", "Added (UTC)"], rows)


@app.command()
def add_maintainer(name: MaintainerName) -> None:
    """Print a token for a new maintainer."""
    from leaderboard import service

    typer.echo(service.add_maintainer(load_service(), service.OPERATOR, name))


@app.command()
def revoke_maintainer(name: MaintainerName) -> None:
    """Stop a maintainer's token from working."""
    from leaderboard import service

    service.revoke_maintainer(load_service(), service.OPERATOR, name)
    typer.echo(f"{name} is no longer a maintainer.")


@app.command()
def log(as_json: AsJson = False) -> None:
    """Show what was done about tokens, keys and teams."""
    from leaderboard.service import OPERATOR, maintainers_log

    (print_json if as_json else _print_log)(maintainers_log(load_service(), OPERATOR))


def _change(
    act: Callable[..., "Row"], entry_id: str, *arguments: Any, as_json: bool, **options: Any
) -> None:
    """Do something to an entry, and print it with its place in the standings that follow."""
    from leaderboard.service import OPERATOR, get_row
    from leaderboard.service.ranking import update_standings

    service = load_service()
    act(service, OPERATOR, entry_id, *arguments, **options)
    update_standings(service)
    row = get_row(service, entry_id)
    if as_json:
        print_json(row)
    else:
        typer.echo(_summary(row))


def _print_log(items: Iterable["LogItem"]) -> None:
    rows = ([f"{item.at:%Y-%m-%d %H:%M}", item.actor, item.action, item.reason] for item in items)
    print_table(["When (UTC)", "Who", "What", "Why"], rows)


def _summary(row: "Row") -> str:
    kind = " as a combination" if row.lineage == "combination" else ""
    rank = f", at rank {row.rank}" if row.rank else ""
    queued = f" It is number {row.queue.position} in the queue." if row.queue else ""
    return f"{row.name} (id {row.id}) is {row.status}{kind}{rank}.{queued}"
