from typing import Annotated

import typer

from leaderboard.cli.context import load_service
from leaderboard.cli.output import AsJson, print_json, remark
from scoring.errors import GecError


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
