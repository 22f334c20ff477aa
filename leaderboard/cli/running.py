"""The commands that run a board, and keep copies of it."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leaderboard.cli.context import load_home, load_service
from leaderboard.cli.output import AsJson, print_json, remark
from leaderboard.config.settings import check_repo_id, list_settings, load_settings
from scoring.errors import GecError, InputError
from scoring.progress import show_progress

if TYPE_CHECKING:
    from leaderboard.operations.backups import Contents


def serve(
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Instead of GEC_PORT.")] = None,
) -> None:
    """Run the site and the scheduled scorer."""
    from leaderboard.operations import server

    settings = load_settings()
    if port is not None:
        settings.port = port
    # Gradio is imported late, so that the scorer starts meanwhile.
    server.serve(load_home(settings), lambda x: import_module("leaderboard.web.app").create_app(x))


def work(
    once: Annotated[bool, typer.Option("--once", help="Empty the queue, publish, exit.")] = False,
) -> None:
    """Run the scorer alone. Any number of them can share a database."""
    from leaderboard.operations.startup import open_service, prepare_process
    from leaderboard.worker.process import work_forever, work_once

    home = load_home()
    prepare_process(home.settings)
    service = open_service(home)
    if not once:
        work_forever(service)
        return
    with show_progress() as progress:
        work_once(service, progress)


def settings() -> None:
    """List the settings, each with its default and its meaning.

    A variable overrides .env, and an empty value counts as unset. Lists are separated by commas.
    """
    for setting in list_settings().values():
        secret = "Secret. " * setting.is_secret
        typer.echo(f"{setting.variable}={setting.default}\n    {secret}{setting.meaning}")


def publish(
    drop_missing: Annotated[
        str | None,
        typer.Option(metavar="REASON", help="Let go of published rows that this store lacks."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write the standings to the local dataset, and to the Hub if GEC_DATASET_REPO is set."""
    from leaderboard.publishing import publisher
    from leaderboard.publishing.publication import LostRowsError, log_drops
    from leaderboard.service.ranking import complete_standings, update_standings
    from leaderboard.service.rows import current_standings
    from leaderboard.worker.edition import make_scorer, open_from_cache

    service = load_service()
    if current_standings(service) is None:
        open_from_cache(service, make_scorer(service))
    update_standings(service)
    complete_standings(service)
    snapshot = current_standings(service)
    if snapshot is None:
        raise GecError("There are no standings yet. Run: gec-leaderboard work --once")
    while True:
        try:
            publisher.publish(service)
            break
        except LostRowsError as error:  # Once for the local dataset, and once for the Hub's.
            if drop_missing is None:
                raise
            log_drops(service, error.names, drop_missing)
            remark(f"Dropped: {', '.join(error.names.values())}")
    repo = service.settings.dataset_repo
    if as_json:
        print_json({"snapshot": snapshot.id, "folder": service.home.dataset, "repo": repo})
    else:
        on_hub = f" and in {repo} on the Hub" if repo else ""
        typer.echo(f"Snapshot {snapshot.id} is in {service.home.dataset}{on_hub}.")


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
