"""Routes about the caller: a team, or a maintainer."""

from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import BaseModel

from leaderboard import service as board
from leaderboard.service import LogItem, Maintainer, Row, TeamInfo, TeamPage
from leaderboard.web.api.dependencies import Caller, TheService

router = APIRouter(tags=["Teams and maintainers"])

_Text = Annotated[str, Body(embed=True)]


class NewKey(BaseModel):
    key: str


class RowToReview(Row):
    version: int
    has_new_reply: bool
    is_appeal: bool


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
def review_queue(service: TheService, who: Caller, appeals: bool = False) -> list[RowToReview]:
    """The flagged submissions, oldest first; with `appeals`, those too. For maintainers."""
    return [
        RowToReview.model_validate(item.flat())
        for item in board.review_items(service, who)
        if appeals or not item.is_appeal
    ]


@router.get("/teams")
def teams(service: TheService, who: Caller) -> list[TeamInfo]:
    """All teams. For maintainers."""
    return board.list_teams(service, who)


@router.post("/team/name", status_code=204)
def rename_team(service: TheService, who: Caller, team: _Text, name: _Text, reason: _Text) -> None:
    """Rename a team, in old snapshots and the log too. For maintainers."""
    board.rename_team(service, who, team, name, reason)


@router.post("/team/block", status_code=204)
def block_team(service: TheService, who: Caller, team: _Text, reason: _Text) -> None:
    """Stop a team from submitting or changing anything. For maintainers."""
    board.block_team(service, who, team, reason)


@router.post("/team/unblock", status_code=204)
def unblock_team(service: TheService, who: Caller, team: _Text, reason: _Text = "") -> None:
    """Lift a block. For maintainers."""
    board.unblock_team(service, who, team, reason)


@router.post("/maintainer-token")
def reissue_token(service: TheService, who: Caller) -> NewKey:
    """Replace the token that this request carries. The old one stops working."""
    return NewKey(key=board.reissue_token(service, who))


@router.get("/maintainers")
def maintainers(service: TheService, who: Caller) -> list[Maintainer]:
    """Those who have tokens of their own. For maintainers."""
    return board.list_maintainers(service, who)


@router.post("/maintainers", status_code=201)
def add_maintainer(service: TheService, who: Caller, name: _Text) -> NewKey:
    """Add a maintainer, and get their token. For maintainers."""
    return NewKey(key=board.add_maintainer(service, who, name))


@router.delete("/maintainers/{name:path}", status_code=204)
def revoke_maintainer(service: TheService, who: Caller, name: str) -> None:
    """Revoke a maintainer's token. For maintainers."""
    board.revoke_maintainer(service, who, name)


@router.get("/log")
def log(service: TheService, who: Caller) -> list[LogItem]:
    """What was done about tokens, keys and teams. For maintainers."""
    return board.maintainers_log(service, who)
