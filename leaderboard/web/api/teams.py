"""Routes about the caller: a team, or a maintainer."""

from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import BaseModel

from leaderboard import service as board
from leaderboard.service import Row, TeamPage
from leaderboard.web.api.dependencies import Caller, TheService

router = APIRouter(tags=["Teams and maintainers"])


class NewKey(BaseModel):
    key: str


@router.get("/team")
def team(service: TheService, who: Caller) -> TeamPage:
    """The caller's entries, newest first, and what is left of the quota."""
    return board.team_page(service, who)


@router.put("/team/ranked")
def choose_ranked(
    service: TheService, who: Caller, ids: Annotated[list[str], Body(embed=True)]
) -> TeamPage:
    """Rank these of the team's listed entries. With none, its newest are ranked."""
    return board.choose_ranked(service, who, ids)


@router.post("/team/key")
def reissue_team_key(
    service: TheService, who: Caller, team: Annotated[str | None, Body(embed=True)] = None
) -> NewKey:
    """Replace the caller's team key; a maintainer names the team. The old key stops working."""
    return NewKey(key=board.reissue_team_key(service, who, team))


@router.get("/review-queue")
def review_queue(service: TheService, who: Caller) -> list[Row]:
    """The flagged submissions, oldest first. For maintainers."""
    return board.review_queue(service, who)


@router.post("/maintainer-token")
def reissue_token(service: TheService, who: Caller) -> NewKey:
    """Replace the maintainer token. The old one stops working."""
    return NewKey(key=board.reissue_token(service, who))
