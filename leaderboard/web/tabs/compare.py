"""The Compare tab: two entries, a paired test on each metric, and their lines as diffs."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from leaderboard.service.comparison import compare
from leaderboard.service.rows import current_standings
from leaderboard.web.api.dependencies import Caller, Seen
from leaderboard.web.tabs.entry_viewer import Page
from leaderboard.web.views.render import LINES_PER_PAGE, html_answer
from scoring.errors import InputError

router = APIRouter()


@router.get("/compare")
def compare_tab(
    service: Seen,
    who: Caller,
    page: Page,
    first: str = "",
    second: str = "",
    subset: str = "",
) -> HTMLResponse:
    snapshot = current_standings(service)
    rows = list(snapshot.rows) if snapshot else []
    comparison, refusal = None, ""
    if rows:
        first = first or next((row.id for row in rows if row.id != second), second)
        second = second or next((row.id for row in rows if row.id != first), first)
        offset = (page - 1) * LINES_PER_PAGE
        try:
            comparison = compare(
                service, who, first, second, subset=subset, offset=offset, limit=LINES_PER_PAGE
            )
            rows += [comparison.first, comparison.second]  # The standings lack a rejected entry.
        except InputError as error:
            refusal = str(error)
    return html_answer(
        service,
        "tabs/compare.html",
        rows=rows,
        pair={"first": first, "second": second},
        subset=subset,
        page_number=page,
        comparison=comparison,
        refusal=refusal,
    )
