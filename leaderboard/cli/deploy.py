from typing import Annotated

import typer

from leaderboard.cli.output import remark
from leaderboard.config.settings import check_repo_id, load_settings
from scoring.errors import InputError


def deploy(
    space: Annotated[str, typer.Argument(help="The Space, as owner/name. It is made if new.")],
    private: Annotated[bool, typer.Option("--private", help="Make a new Space private.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would be sent, and send nothing.")
    ] = False,
) -> None:
    """Put this checkout and the present settings on a Hugging Face Space."""
    from leaderboard.publishing import space as spaces

    try:
        check_repo_id(space)
    except ValueError as error:
        raise InputError(f"{space!r} won't do: {error}.") from None
    settings = load_settings()
    plan = spaces.plan_deployment(settings, space)
    size = sum(map(len, plan.files.values()))
    typer.echo(f"Files: {len(plan.files)} ({size / 1e6:.1f} MB), those that git tracks")
    typer.echo(f"Secrets: {', '.join(plan.secrets)}")
    typer.echo("Variables, which anyone can read:")
    for name, value in plan.variables.items():
        typer.echo(f"  {name}={value}")
    for warning in spaces.blocked_connections(settings):
        remark(f"Warning: {warning}")
    if not dry_run:
        changed = spaces.deploy(settings, plan, private=private)
        typer.echo(f"Deployed to {space}." if changed else f"{space} has these files already.")
