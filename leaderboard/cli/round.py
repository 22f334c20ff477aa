"""The organiser's commands. All but `new` act on the board that GEC_BENCHMARK names."""

import shlex
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from leaderboard.cli.board import print_rows
from leaderboard.cli.context import load_service
from leaderboard.cli.output import AsJson, print_json, remark
from leaderboard.cli.submit import operator
from leaderboard.config.settings import load_settings
from scoring.corpora.benchmark import load_benchmark
from scoring.corpora.description import Headline

app = typer.Typer(no_args_is_help=True, help="Run a shared task whose final references are sealed.")


@app.command()
def new(
    folder: Annotated[str, typer.Argument(help="A benchmark with all its lines, or its name.")],
    closes: Annotated[
        str, typer.Option(metavar="TIME", help="With its zone, as in 2027-03-01T23:59:00-12:00.")
    ],
    practice: Annotated[
        int, typer.Option(metavar="LINES", help="So many of the first lines are for practice.")
    ],
    out: Annotated[Path, typer.Option(help="Gets the folders `served` and `sealed`.")],
    headline: Annotated[
        Headline | None, typer.Option(help="What ranks, instead of the description's choice.")
    ] = None,
    downloads: Annotated[
        bool | None, typer.Option(help="Let the site hand out the source and the practice gold.")
    ] = None,
) -> None:
    """Split a benchmark into the folder to serve and the sealed files."""
    from leaderboard.operations.sealing import lacks, split

    corpora, given = load_settings().corpora(), {"headline": headline, "downloads": downloads}
    choices = {key: value for key, value in given.items() if value is not None}
    served = split(load_benchmark(folder, corpora), corpora, out, closes, practice, **choices)
    assert served.round
    typer.echo(
        f"Lines 1 to {practice:,} are for practice, and the other "
        f"{len(served.whole_source) - practice:,} are final. The headline is {served.headline}.\n"
        f"It closes at {served.round.closes.astimezone(UTC):%F %R} UTC.\n"
        f"The sealed files' checksum is {served.round.sealed_sha256}.\n"
        f"Keep {out / 'sealed'} and the whole benchmark off the server until then, and run:\n"
        f"  GEC_BENCHMARK={shlex.quote(str(served.folder))} gec-leaderboard serve"
    )
    if served.round.closes <= datetime.now(UTC):
        remark("That time is past, so nobody can enter until you move `closes`.")
    for lack in lacks(served):
        remark(lack)


@app.command()
def finish(
    sealed: Annotated[Path, typer.Argument(help="The folder that `round new` wrote.")],
    reason: Annotated[
        str, typer.Option(help="What was corrected in the gold, and why. It is public.")
    ] = "",
) -> None:
    """Hand in the sealed files once the round has closed, and queue the final lines."""
    from leaderboard.operations.sealing import read_sealed
    from leaderboard.service import final, rounds

    rounds.get_round(service := load_service())
    is_new = final.finish(service, *read_sealed(sealed, service.home.benchmark), reason)
    typer.echo("The final lines are queued." if is_new else "The board has these files already.")
    remark("A running site scores them by itself. Without one: gec-leaderboard work --once")
    remark("To see the result, and what is left to do: gec-leaderboard round show")


@app.command()
def show(as_json: AsJson = False) -> None:
    """Show the final standings, even before they are public, and what has yet to be done."""
    from leaderboard.service import actions, rounds

    result = actions.round_result(service := load_service(), operator())
    info = rounds.get_round(service)
    if as_json:
        print_json(dict(info) | dict(result))
        return
    typer.echo(f"The round is {info.phase}. Its closing time is {info.closes:%F %R} UTC.")
    if result.standings:
        print_rows(service.benchmark, result.standings, result.standings.rows)
    for step in result.to_do:
        typer.echo(step)
    if not (result.to_do or info.final_snapshot):
        typer.echo("Only maintainers see this until you run: gec-leaderboard round publish")


@app.command()
def publish(as_json: AsJson = False) -> None:
    """Make the final standings public, and a snapshot to cite. It can't be undone."""
    from leaderboard.service.actions import publish_round

    info = publish_round(load_service(), operator())
    if as_json:
        print_json(info)
    else:
        typer.echo(f"The final standings are public. Cite /snapshots/{info.final_snapshot}")


@app.command()
def export(out: Annotated[Path, typer.Argument(help="A new folder.")]) -> None:
    """Write every final entry's lines and scores, for the overview paper."""
    from leaderboard.operations.export import export

    count = export(load_service(), out)
    typer.echo(f"Wrote the final lines of {count} entries, their gold, and {out / 'scores.csv'}.")
    remark(f"For a paper's table: gec-leaderboard compare {shlex.quote(str(out))} --format latex")
