"""What a route may ask to be given: the service, the caller and the newest standings."""

from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel

from leaderboard.service.access import Identity, identify
from leaderboard.service.core import Service
from leaderboard.service.rows import current_standings
from leaderboard.standings.records import Snapshot
from leaderboard.web.uploads import origin_of
from scoring.errors import GecError

_BEARER = HTTPBearer(auto_error=False, description="A team key or a maintainer's token.")


class Refusal(BaseModel):
    detail: str


REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Refusal, "description": "Refused, with the reason. Nothing has changed."}
}


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _credentials(
    request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
) -> dict[str, str]:
    return origin_of(request) | {"key": bearer.credentials if bearer else ""}


TheService = Annotated[Service, Depends(_service)]
Credentials = Annotated[dict[str, str], Depends(_credentials)]


def _caller(service: TheService, credentials: Credentials) -> Identity:
    return identify(service, **credentials)


def _standings(service: TheService) -> Snapshot:
    if snapshot := current_standings(service):
        return snapshot
    raise GecError("The first standings are being computed. Try again shortly.")


Caller = Annotated[Identity, Depends(_caller)]
Standings = Annotated[Snapshot, Depends(_standings)]
