"""Who is at the page. It is found out anew for each request, and the service decides the rest."""

import time
from typing import Annotated, Any

from fastapi import Depends, Request

from leaderboard.service.access import Identity, identify
from leaderboard.web.api.dependencies import TheService
from leaderboard.web.uploads import origin_of


def credentials(request: Request) -> dict[str, Any]:
    """As `identify` and the actions take them."""
    key = request.headers.get("Authorization", "").removeprefix("Bearer ")
    return {"key": key, **_hub_account(request), **origin_of(request)}


def _hub_account(request: Request) -> dict[str, str]:
    signed_in = request.scope.get("session", {}).get("oauth_info")
    if not signed_in or signed_in.get("expires_at", time.time() + 1) < time.time():
        return {}
    # A browser adds Gradio's cookie to other sites' requests too, but says whose they are.
    if request.headers.get("Sec-Fetch-Site") != "same-origin":
        return {}
    user = signed_in["userinfo"]
    return {"hub_user": user["preferred_username"], "hub_id": user["sub"]}


def _visitor(request: Request, service: TheService) -> Identity:
    return identify(service, **credentials(request))


Visitor = Annotated[Identity, Depends(_visitor)]
