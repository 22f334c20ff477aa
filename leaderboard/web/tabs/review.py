"""The Review tab: the entries that await a maintainer, and all that a decision needs."""

from operator import attrgetter

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from leaderboard.service import actions
from leaderboard.service.editing import REMOVABLE
from leaderboard.service.final import seen_by
from leaderboard.service.rows import all_rows
from leaderboard.standings.records import Row
from leaderboard.web.api.dependencies import Caller, TheService
from leaderboard.web.tabs.entry_viewer import Page, open_entry
from leaderboard.web.views.render import html_answer
from leaderboard.web.views.table import View, build_table
from leaderboard.web.views.wording import without_accents

router = APIRouter()


@router.get("/review")
def review_tab(
    service: TheService, who: Caller, page: Page, review: str = "", find: str = "", lines: str = ""
) -> HTMLResponse:
    """Lists the queue, then the other entries, as far as they match `find`."""
    if not who.is_maintainer:
        return html_answer(service, "tabs/review.html", who=who)

    def is_found(row: Row) -> bool:
        searched = without_accents(f"{row.name} {row.team or ''} {row.id}")
        return without_accents(find.strip()) in searched

    items = actions.review_items(service, who, appeals=True)
    items.sort(key=attrgetter("row.submitted_at"))
    waiting = {item.row.id: item.row for item in items}
    rows = {row.id: row for row in all_rows(service) if row.kind == "submission"}
    result = actions.round_result(service, who) if service.home.benchmark.round else None
    final = result and result.standings
    rows |= {row.id: row for row in final.rows if row.id in rows} if final else {}
    others = [row for row in rows.values() if row.id not in waiting and is_found(row)]
    shown = review or next(iter(waiting), "")
    return html_answer(
        service,
        "tabs/review.html",
        who=who,
        result=result,
        table=final and build_table(final, View(), service.benchmark.shown_metric),
        count=len(items),
        items=[item for item in items if is_found(item.row)],
        others=sorted(others, key=attrgetter("submitted_at"), reverse=True),
        following=_following(list(waiting.values()), rows.get(shown)),
        find=find,
        removable=REMOVABLE,
        teams=actions.list_teams(service, who),
        maintainers={x.name: x.name for x in actions.list_maintainers(service, who)},
        log=actions.maintainers_log(service, who),
        **open_entry(seen_by(service, who, shown), who, shown, lines, page),
    )


def _following(waiting: list[Row], shown: Row | None) -> Row | None:
    """By time of submission, so that Next goes on from an entry that has just left the queue."""
    others = [row for row in waiting if not shown or row.id != shown.id]
    later = [row for row in others if shown and row.submitted_at >= shown.submitted_at]
    return next(iter(later or others), None)
