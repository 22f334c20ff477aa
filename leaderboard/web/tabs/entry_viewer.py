"""What My entries and Review share: one entry in full, with its lines and its files."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends

from leaderboard.service.access import Identity
from leaderboard.service.core import Service
from leaderboard.service.errors import NotFoundError
from leaderboard.service.lines import entry_lines
from leaderboard.web.api import reading
from leaderboard.web.entry_report import entry_report
from leaderboard.web.views.render import LINES_PER_PAGE

# The API's own files, offered here too for those who are signed in with the Hub.
router = APIRouter()
router.get("/submissions/{entry_id}/lines.csv")(reading.all_lines)
router.get("/submissions/{entry_id}/scores.csv")(reading.scores)


def _page_number(lines_page: str = "") -> int:
    """Whatever else is typed in its box means the first page. Gradio has taken the name `page`."""
    return max(int(lines_page[:9]), 1) if lines_page.isdecimal() else 1


Page = Annotated[int, Depends(_page_number)]


def open_entry(
    service: Service, who: Identity, entry_id: str, finding: str, page: int
) -> dict[str, Any]:
    """What entry_viewer.html needs. With no `report`, a `refusal` says why, if there is an id."""
    try:
        report = entry_report(service, who, entry_id)
    except NotFoundError as error:
        return {"report": None, "refusal": str(error) if entry_id else ""}
    offset = (page - 1) * LINES_PER_PAGE
    excerpt = entry_lines(
        service, who, entry_id, offset=offset, limit=LINES_PER_PAGE, finding=finding
    )
    lines = {"excerpt": excerpt, "finding": finding, "page_number": page}
    return {"report": report, "refusal": "", **lines}
