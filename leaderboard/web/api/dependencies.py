"""What a route may ask to be given: the service, the caller and the newest standings."""

import time
from contextlib import suppress
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel

from leaderboard.service.access import Identity, identify
from leaderboard.service.core import Service
from leaderboard.service.errors import NotSignedInError
from leaderboard.service.final import seen_by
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


def credentials_of(request: Request, key: str) -> dict[str, str]:
    """As `identify` and the actions take them."""
    return {"key": key, **_hub_account(request), **origin_of(request)}


def _hub_account(request: Request) -> dict[str, str]:
    """Only routes inside Gradio's app have its session, so the API takes keys alone."""
    signed_in = request.scope.get("session", {}).get("oauth_info")
    if not signed_in or signed_in.get("expires_at", time.time() + 1) < time.time():
        return {}
    # A browser adds Gradio's cookie to other sites' requests too, but says whose they are.
    if request.headers.get("Sec-Fetch-Site") != "same-origin":
        return {}
    user = signed_in["userinfo"]
    return {"hub_user": user["preferred_username"], "hub_id": user["sub"]}


async def _credentials(
    request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
) -> dict[str, str]:
    return credentials_of(request, bearer.credentials if bearer else "")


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


def _seen(request: Request, service: TheService, credentials: Credentials) -> Service:
    """A maintainer who asks for a round's final entries gets their final lines and results."""
    if service.home.benchmark.round:
        given = {**request.query_params, **request.path_params}
        ids = [given[name] for name in ("entry_id", "first", "second") if given.get(name)]
        with suppress(NotSignedInError):  # A route that needs a key refuses a wrong one itself.
            return seen_by(service, identify(service, **credentials), *ids)
    return service


Seen = Annotated[Service, Depends(_seen)]
