"""The functions that the page, the HTTP API and the command line share.

Permissions and quotas are checked here, once. A function takes the `Service` and, where it
matters who calls, an `Identity` from `identify`. It raises InputError for a refusal and another
GecError for a fault of the board's; either way nothing has changed.
"""

from leaderboard.service.access import (
    OPERATOR,
    STRANGER,
    Identity,
    identify,
    issue_first_token,
    on_space,
    reissue_token,
)
from leaderboard.service.core import Service
from leaderboard.service.errors import (
    ConflictError,
    NotAllowedError,
    NotFoundError,
    NotSignedInError,
    QuotaError,
    RefusalError,
)
from leaderboard.service.health import get_health
from leaderboard.service.lines import EXCERPT_WORDS, compare, entry_lines, line_scores
from leaderboard.service.records import (
    Comparison,
    EntryPage,
    Excerpt,
    Health,
    LogItem,
    Quota,
    Receipt,
    ShownLine,
    TeamPage,
)
from leaderboard.service.review import Action, decide, rescore, review_queue
from leaderboard.service.rows import all_rows, current_standings, entry_page, get_row, get_snapshot
from leaderboard.service.submitting import check_upload, submit
from leaderboard.service.teams import (
    choose_ranked,
    edit_entry,
    get_quota,
    reissue_team_key,
    reply,
    team_page,
    withdraw,
)
from leaderboard.standings.records import Details, Row, Snapshot

__all__ = [
    "EXCERPT_WORDS",
    "OPERATOR",
    "STRANGER",
    "Action",
    "Comparison",
    "ConflictError",
    "Details",
    "EntryPage",
    "Excerpt",
    "Health",
    "Identity",
    "LogItem",
    "NotAllowedError",
    "NotFoundError",
    "NotSignedInError",
    "Quota",
    "QuotaError",
    "Receipt",
    "RefusalError",
    "Row",
    "Service",
    "ShownLine",
    "Snapshot",
    "TeamPage",
    "all_rows",
    "check_upload",
    "choose_ranked",
    "compare",
    "current_standings",
    "decide",
    "edit_entry",
    "entry_lines",
    "entry_page",
    "get_health",
    "get_quota",
    "get_row",
    "get_snapshot",
    "identify",
    "issue_first_token",
    "line_scores",
    "on_space",
    "reissue_team_key",
    "reissue_token",
    "reply",
    "rescore",
    "review_queue",
    "submit",
    "team_page",
    "withdraw",
]
