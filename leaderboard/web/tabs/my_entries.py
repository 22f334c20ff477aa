"""The My entries tab: what a team can see of its entries, and do with them."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from leaderboard.service import actions
from leaderboard.web.api.dependencies import Caller, TheService
from leaderboard.web.tabs.entry_viewer import Page, open_entry
from leaderboard.web.views.render import html_answer

router = APIRouter()


@router.get("/entries")
def my_entries(
    service: TheService, who: Caller, page: Page, entry: str = "", lines: str = ""
) -> HTMLResponse:
    team = actions.team_page(service, who) if who.team_id else None
    ids = [row.id for row in team.rows] if team else []
    opened = {"report": None, "refusal": "The link names an entry that is not your team's."}
    if ids and (entry in ids or not entry):
        opened = open_entry(service, who, entry or ids[0], lines, page)
    return html_answer(service, "tabs/my_entries.html", who=who, team=team, **opened)
