import typer

from leaderboard.cli.output import AsJson, print_json
from leaderboard.config.settings import load_settings


def doctor(as_json: AsJson = False) -> None:
    """Check the data, database, models, spaCy, judges and Hub access, and say how to mend them."""
    from leaderboard.operations.doctor import examine

    checks = []
    for check in examine(load_settings()):
        checks.append(check)
        if not as_json:
            lines = f"{check.name}: {check.detail}\n{check.remedy}".strip().splitlines()
            typer.echo(f"{check.status:8}" + f"\n{'':8}".join(lines))
    if as_json:
        print_json(checks)
    if any(check.status == "failed" for check in checks):
        raise typer.Exit(1)
