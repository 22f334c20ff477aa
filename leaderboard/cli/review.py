"""The maintainers' commands. They act on the local store, and the log says "operator"."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from inspect import Parameter, Signature, getdoc
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from leaderboard.cli.context import load_service
from leaderboard.cli.output import AsJson, format_finding, print_json, print_table
from leaderboard.cli.submit import operator, summary
from scoring.errors import InputError

if TYPE_CHECKING:
    from leaderboard.service.calls import Action
    from leaderboard.standings.records import Record


class WithActions(TyperGroup):
    """Adds the commands that the table of actions gives this group, once it is called on."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list({**self.commands, **_commands_of(self.name)})

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        return self.commands.get(cmd_name) or _commands_of(self.name).get(cmd_name)


app = typer.Typer(
    cls=WithActions,
    help="Review entries; look after teams and maintainers. Alone, it lists the queue.",
)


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
    from leaderboard.service.actions import review_items

    waiting = review_items(load_service(), operator(), appeals=True)
    items = [item for item in waiting if appeals or not item.is_appeal]
    if as_json:
        print_json([item.flat() for item in items])
        return
    _print_records(
        [
            {"id": x.row.id, "name": x.row.name, "team": x.row.team, "since": x.row.status_since}
            | {"why": x.row.reason, "new": "appeal" if x.is_appeal else "reply" * x.has_new_reply}
            for x in items
        ],
        "No entry awaits review.",
    )
    if more := len(waiting) - len(items):
        typer.echo(f"Appeals that await an answer: {more}. See them with: review list --appeals")


@app.command()
def show(
    entry_id: Annotated[str, typer.Argument(help="The entry's id.")],
    lines: Annotated[int, typer.Option(help="How many lines of evidence to show.")] = 10,
    finding: Annotated[
        str | None,
        typer.Option(
            metavar="RULE", help="Only this rule's lines; or `uncredited`, `lost`, `elsewhere`."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show an entry's findings, evidence lines, replies and log."""
    from leaderboard.service.final import seen_by
    from leaderboard.service.history import entry_page
    from leaderboard.service.lines import entry_lines

    service = seen_by(load_service(), who := operator(), entry_id)
    page = entry_page(service, who, entry_id)
    evidence = entry_lines(service, who, entry_id, limit=lines, finding=finding).lines
    if as_json:
        rest = page.model_dump(include={"version", "log", "replies"})
        print_json(page.row.model_dump() | rest | {"evidence": evidence})
        return
    typer.echo(f"{summary(page.row.model_dump())} Version {page.version}.")
    for found in page.row.findings:
        typer.echo(format_finding(found))
    if page.nearest_attack:
        typer.echo(f"Nearest attack: {page.nearest_attack.name}")
    for line in evidence:
        typer.echo(f"\nLine {line.number}\n  - {line.source}\n  + {line.hypotheses[0]}")
    _print_records(sorted([*page.log, *page.replies], key=lambda item: item.at))


@cache
def _commands_of(group: str) -> dict[str, Any]:
    from leaderboard.service.actions import ACTIONS
    from leaderboard.service.review import RULINGS

    made = typer.Typer()
    for action in ACTIONS.values():
        if action.command.startswith(f"{group} "):
            name = action.command.split()[1]
            if name == "{action}":
                for ruling, meaning in RULINGS.items():
                    made.command(ruling, help=meaning)(_command(action, {"action": ruling}))
            else:
                made.command(name, help=getdoc(action.function))(_command(action, {}))
    return dict(typer.main.get_group(made).commands)


def _command(action: "Action[..., Any]", fixed: dict[str, str]) -> Any:
    from leaderboard.service.final import seen_by
    from leaderboard.service.ranking import update_standings
    from leaderboard.service.rows import get_row

    def command(**given: Any) -> None:
        fields = fixed | {name: value for name, value in given.items() if value is not None}
        service = load_service()
        answer = action.apply(service, operator(), fields)
        if "entry_id" in fields:
            update_standings(service)  # No scorer may be running to do it.
            answer = get_row(seen_by(service, operator(), fields["entry_id"]), fields["entry_id"])
        if given["as_json"]:
            print_json(answer)
        elif isinstance(answer, list):
            _print_records(answer)
        elif "entry_id" in fields:
            typer.echo(summary(answer.model_dump()))
        else:
            typer.echo(answer or action.done.format(**fields))

    inputs: list[tuple[str, Any, Any]] = []
    for name, field in action.fields.items():
        # A list is an option that may be repeated, so `fields` is --field.
        flag = ["--" + name.removesuffix("s")] if "list[" in str(field.annotation) else []
        way = typer.Argument if name.upper() in action.command.split() else typer.Option
        annotation = Annotated[field.annotation, way(*flag, help=field.description)]  # type: ignore[name-defined]
        inputs.append((name, annotation, Parameter.empty if field.is_required() else None))
    command.__signature__ = Signature(  # type: ignore[attr-defined]
        [
            Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)
            for name, annotation, default in [*inputs, ("as_json", AsJson, False)]
            if name not in fixed
        ]
    )
    return command


def _print_records(records: "Sequence[Record | dict[str, Any]]", if_none: str = "None.") -> None:
    rows = [dict(record) for record in records]
    if not rows:
        typer.echo(if_none)
        return
    print_table(
        [name.replace("_", " ").capitalize() for name in rows[0]],
        (
            [f"{x:%Y-%m-%d %H:%M} UTC" if isinstance(x, datetime) else x for x in row.values()]
            for row in rows
        ),
    )
