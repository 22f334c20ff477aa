"""The functions that the page, the HTTP API and the command line share.

Permissions and quotas are checked here, once. A function takes the `Service` and, where it
matters who calls, an `Identity` from `identify`. It raises InputError for a refusal and another
GecError for a fault of the board's; either way nothing has changed.
"""

from leaderboard.service.access import OPERATOR, STRANGER, Identity, identify, on_space
from leaderboard.service.comparison import compare
from leaderboard.service.core import Service
from leaderboard.service.details import some_details
from leaderboard.service.editing import REMOVABLE, edit_entry, remove_text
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
from leaderboard.service.history import entry_page, maintainers_log
from leaderboard.service.licence import EXCERPT_WORDS
from leaderboard.service.lines import UNCREDITED, entry_lines, finding_line_numbers, line_scores
from leaderboard.service.maintainers import (
    add_maintainer,
    issue_first_token,
    list_maintainers,
    reissue_token,
    revoke_maintainer,
)
from leaderboard.service.moderation import block_team, list_teams, rename_team, unblock_team
from leaderboard.service.records import (
    Change,
    Comparison,
    EntryPage,
    ErrorTypeDifference,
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
from leaderboard.service.review import (
    Action,
    decide,
    rescore,
    review_items,
    set_lineage,
)
from leaderboard.service.rows import all_rows, current_standings, get_row, get_snapshot
from leaderboard.service.submitting import check_upload, submit
from leaderboard.service.teams import (
    choose_ranked,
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
