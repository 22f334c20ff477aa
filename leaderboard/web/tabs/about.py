"""The About tab: how the board works, and the tables that the study commands wrote."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from leaderboard.service.rows import current_standings
from leaderboard.web.api.dependencies import TheService
from leaderboard.web.views.render import html_answer
from scoring.studies.errorbench import results_for
from scoring.studies.results import load_results

router = APIRouter()


@router.get("/about")
def about(service: TheService) -> HTMLResponse:
    settings = service.settings
    return html_answer(
        service,
        "tabs/about.html",
        snapshot=current_standings(service),
        studies=load_results(settings.home / "studies"),
        errorbench=results_for(settings.judges, settings.home / "errorbench"),
    )
