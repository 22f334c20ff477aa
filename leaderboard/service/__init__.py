"""The functions that the page, the HTTP API and the command line share.

Permissions and quotas are checked here, once. A function takes the `Service` and, where it
matters who calls, an `Identity` from `identify`. It raises InputError for a refusal and another
GecError for a fault of the board's; either way nothing has changed.
"""

from leaderboard.service.access import OPERATOR, STRANGER, Identity, identify, on_space
from leaderboard.service.actions import (
    add_maintainer,
    block_team,
    choose_ranked,
    decide,
    edit_entry,
    list_maintainers,
    list_teams,
    maintainers_log,
    reissue_team_key,
    reissue_token,
    remove_text,
    rename_team,
    reply,
    rescore,
    review_items,
    revoke_maintainer,
    set_lineage,
    submit,
    team_page,
    unblock_team,
    withdraw,
)
from leaderboard.service.comparison import Comparison, ErrorTypeDifference, compare
from leaderboard.service.core import Service
from leaderboard.service.editing import REMOVABLE
from leaderboard.service.errors import (
    BusyError,
    ConflictError,
    NotAllowedError,
    NotFoundError,
    NotSignedInError,
    QuotaError,
    RefusalError,
)
from leaderboard.service.health import get_health
from leaderboard.service.history import entry_page
from leaderboard.service.licence import EXCERPT_WORDS
from leaderboard.service.lines import UNCREDITED, entry_lines, finding_line_numbers, line_scores
from leaderboard.service.maintainers import issue_first_token
from leaderboard.service.quotas import get_quota
from leaderboard.service.records import (
    Change,
    EntryPage,
    Excerpt,
    Health,
    LogItem,
    Maintainer,
    QueueItem,
    Quota,
    Receipt,
    ShownLine,
    TeamInfo,
    TeamPage,
)
from leaderboard.service.records import Changes as some_details
from leaderboard.service.review import Ruling as Action
from leaderboard.service.rows import all_rows, current_standings, get_row, get_snapshot
from leaderboard.service.submitting import check_upload
from leaderboard.standings.records import Details, Row, Snapshot

__all__ = [
    "EXCERPT_WORDS",
    "OPERATOR",
    "REMOVABLE",
    "STRANGER",
    "UNCREDITED",
    "Action",
    "BusyError",
    "Change",
    "Comparison",
    "ConflictError",
    "Details",
    "EntryPage",
    "ErrorTypeDifference",
    "Excerpt",
    "Health",
    "Identity",
    "LogItem",
    "Maintainer",
    "NotAllowedError",
    "NotFoundError",
    "NotSignedInError",
    "QueueItem",
    "Quota",
    "QuotaError",
    "Receipt",
    "RefusalError",
    "Row",
    "Service",
    "ShownLine",
    "Snapshot",
    "TeamInfo",
    "TeamPage",
    "add_maintainer",
    "all_rows",
    "block_team",
    "check_upload",
    "choose_ranked",
    "compare",
    "current_standings",
    "decide",
    "edit_entry",
    "entry_lines",
    "entry_page",
    "finding_line_numbers",
    "get_health",
    "get_quota",
    "get_row",
    "get_snapshot",
    "identify",
    "issue_first_token",
    "line_scores",
    "list_maintainers",
    "list_teams",
    "maintainers_log",
    "on_space",
    "reissue_team_key",
    "reissue_token",
    "remove_text",
    "rename_team",
    "reply",
    "rescore",
    "review_items",
    "revoke_maintainer",
    "set_lineage",
    "some_details",
    "submit",
    "team_page",
    "unblock_team",
    "withdraw",
]
