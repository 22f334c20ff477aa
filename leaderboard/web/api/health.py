"""The route for monitors."""

from fastapi import APIRouter, Response

from leaderboard.service import Health, get_health
from leaderboard.web.api.dependencies import TheService

router = APIRouter(tags=["Health"])


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz", responses={503: {"model": Health}})
def health(service: TheService, response: Response) -> Health:
    """200, or 503 with the reason."""
    report = get_health(service)
    response.status_code = 200 if report.ok else 503
    return report
