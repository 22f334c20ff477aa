"""What a route may ask to be given: the service, the caller and the newest standings."""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from leaderboard.service import Identity, Service, Snapshot, current_standings, identify
from scoring.errors import GecError

_BEARER = HTTPBearer(auto_error=False, description="A team key or a maintainer's token.")


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]


def _caller(
    request: Request,
    service: TheService,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)],
) -> Identity:
    address = request.client.host if request.client else ""
    return identify(service, key=bearer.credentials if bearer else None, address=address)


def _standings(service: TheService) -> Snapshot:
    if snapshot := current_standings(service):
        return snapshot
    raise GecError("The first standings are being computed. Try again shortly.")


Caller = Annotated[Identity, Depends(_caller)]
Standings = Annotated[Snapshot, Depends(_standings)]
