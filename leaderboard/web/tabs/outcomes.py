"""A pressed button runs one of the service's actions, and hears how it went."""

from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel

from leaderboard.service.actions import ACTIONS
from leaderboard.service.errors import NotFoundError
from leaderboard.standings.records import Row
from leaderboard.web.api.dependencies import Credentials, TheService
from leaderboard.web.views.wording import standing

router = APIRouter()

_DONE = {
    "reply": "Your reply about “{name}” is with the maintainers.",
    "edit_entry": "Saved. “{name}” has its details as the form shows them.",
    "withdraw": "“{name}” is now withdrawn.",
    "decide": "“{name}” is now {standing}.",
    "rescore": "“{name}” will be scored again.",
    "set_lineage": "“{name}” has its lineage changed.",
    "remove_text": "“{name}” has had that text removed.",
    "publish_round": "The final standings are public.",
    "choose_ranked": "Saved. The next standings will rank these.",
}


class Outcome(BaseModel):
    """What forms.js tells the visitor."""

    text: str = ""
    tone: Literal["done", "note", "refused"] = "done"
    key: str | None = None
    """A key or token that is shown this once."""
    key_is: str = "team key"
    signs_in: bool = False
    """Whether the browser is to go on with that key."""
    sent: str | None = None
    """The id of an entry whose receipt is to be shown."""


@router.post("/actions/{name}")
def act(service: TheService, caller: Credentials, name: str, fields: dict[str, Any]) -> Outcome:
    if name not in ACTIONS or name == "submit" or ACTIONS[name].route.startswith("GET"):
        raise NotFoundError(f"No button's action is called {name[:100]!r}.")
    result = ACTIONS[name].perform(service, fields, **caller)
    if isinstance(result, str):
        holder = fields.get("team") or fields.get("name")
        kind = "team key" if name == "reissue_team_key" else "maintainer token"
        return Outcome(
            key=result,
            key_is=f"{kind} for “{holder}”" if holder else kind,
            signs_in=bool(caller["key"]) and not holder,
        )
    if isinstance(result, Row):
        fields = {"name": result.name, "standing": standing(result)}
    return Outcome(text=_DONE.get(name, ACTIONS[name].done).format_map(fields))
