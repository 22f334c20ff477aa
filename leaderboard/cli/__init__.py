"""The command line. Commands import what is heavy only when they run."""

import atexit
import gc
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from leaderboard import __version__
from leaderboard.cli import (
    attack,
    board,
    calibrate,
    check,
    doctor,
    fit,
    judges,
    review,
    round,
    running,
    score,
    ship,
    studies,
    submit,
)
from leaderboard.cli.output import remark
from leaderboard.config.settings import misspelt_settings
from scoring.errors import GecError, InputError, full_reason

# A function is a command; a Typer is a group of them.
COMMANDS: dict[str, Callable[..., None] | typer.Typer] = {
    "serve": running.serve,
    "check": check.check,
    "score": score.score,
    "compare": score.compare,
    "submit": submit.submit,
    "work": running.work,
    "board": board.board,
    "review": review.app,
    "round": round.app,
    "publish": running.publish,
    "deploy": running.deploy,
    "backup": running.backup,
    "restore": running.restore,
    "settings": running.settings,
    "doctor": doctor.doctor,
    "attack": attack.attack,
    "admit": judges.admit,
    "errorbench": judges.errorbench,
    "fit": fit.fit,
    "ship": ship.ship,
    "reproduce": studies.reproduce,
    "meta-eval": studies.meta_eval,
    "calibrate": calibrate.calibrate,
}


class _ReportingErrors(TyperGroup):
    """Exit status 2 for refused input and 1 for other failures, with no traceback."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (GecError, OSError) as error:
            typer.echo(f"Error: {full_reason(error)}", err=True)
            raise typer.Exit(2 if isinstance(error, InputError) else 1) from None


app = typer.Typer(
    cls=_ReportingErrors,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        typer.echo(f"gec-leaderboard {__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, help="Print the version and exit."),
    ] = False,
) -> None:
    """A leaderboard for grammatical error correction that screens entries for metric gaming.

    Settings come from GEC_* variables or .env.
    """
    for warning in misspelt_settings():
        remark(warning)


for _name, _command in COMMANDS.items():
    if isinstance(_command, typer.Typer):
        app.add_typer(_command, name=_name)
    else:
        app.command(_name)(_command)


def main() -> None:
    # Imports, parses and cached lines all stay in use, so frequent collections find nothing.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # And the last one takes seconds.
    app(prog_name="gec-leaderboard")
