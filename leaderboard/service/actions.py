"""All that a team or a maintainer can do, in one table. The page, the HTTP API and the `review`
commands are made from it, and Python calls a row as `withdraw(service, who, entry_id)`.

A refusal is an InputError and a fault of the board's another GecError; nothing has then changed.
"""

from typing import Any

from leaderboard.service import editing, final, maintainers, review, submitting, teams
from leaderboard.service.access import ANYONE, EITHER, MAINTAINER, TEAM
from leaderboard.service.calls import Action
from leaderboard.service.lifecycle import who_may

_ENTRY = "/submissions/{entry_id}"

submit = Action(submitting.submit, ANYONE, "POST /submissions 201", runs_again=True)
edit_entry = Action(editing.edit_entry, who_may("edit"), f"PATCH {_ENTRY}", "review edit ENTRY_ID")
withdraw = Action(
    teams.withdraw, who_may("withdraw"), f"POST {_ENTRY}/withdrawal", "review withdraw ENTRY_ID"
)
reply = Action(teams.reply, who_may("reply"), f"POST {_ENTRY}/replies")
team_page = Action(teams.team_page, TEAM, "GET /team")
choose_ranked = Action(teams.choose_ranked, TEAM, "PUT /team/ranked")
reissue_team_key = Action(teams.reissue_team_key, EITHER, "POST /team/key", "review new-key TEAM")

review_items = Action(review.review_items, MAINTAINER, "GET /review-queue")
decide = Action(review.decide, MAINTAINER, f"POST {_ENTRY}/decisions", "review {action} ENTRY_ID")
set_lineage = Action(
    review.set_lineage, MAINTAINER, f"PUT {_ENTRY}/lineage", "review lineage ENTRY_ID LINEAGE"
)
rescore = Action(
    review.rescore, MAINTAINER, f"POST {_ENTRY}/rescore", "review rescore ENTRY_ID", runs_again=True
)
remove_text = Action(
    editing.remove_text, MAINTAINER, f"POST {_ENTRY}/removals", "review remove-text ENTRY_ID"
)

round_result = Action(final.round_result, MAINTAINER, "GET /round/result")
publish_round = Action(final.publish_round, MAINTAINER, "POST /round/publication", runs_again=True)

list_teams = Action(teams.list_teams, MAINTAINER, "GET /teams", "review teams")
rename_team = Action(
    teams.rename_team,
    MAINTAINER,
    "POST /team/name",
    "review rename-team TEAM NAME",
    "The team is now called “{name}”. Its key stays the same.",
)
block_team = Action(
    teams.block_team,
    MAINTAINER,
    "POST /team/block",
    "review block TEAM",
    "“{team}” is blocked. Its entries stay until you withdraw them.",
)
unblock_team = Action(
    teams.unblock_team,
    MAINTAINER,
    "POST /team/unblock",
    "review unblock TEAM",
    "“{team}” is no longer blocked.",
)

list_maintainers = Action(
    maintainers.list_maintainers, MAINTAINER, "GET /maintainers", "review maintainers"
)
add_maintainer = Action(
    maintainers.add_maintainer, MAINTAINER, "POST /maintainers 201", "review add-maintainer NAME"
)
revoke_maintainer = Action(
    maintainers.revoke_maintainer,
    MAINTAINER,
    "DELETE /maintainers/{name:path}",
    "review revoke-maintainer NAME",
    "The token of “{name}” no longer works.",
)
reissue_token = Action(
    maintainers.reissue_token, MAINTAINER, "POST /maintainer-token", "review new-token"
)
maintainers_log = Action(maintainers.maintainers_log, MAINTAINER, "GET /log", "review log")

ACTIONS: dict[str, Action[..., Any]] = {
    row.name: row for row in list(globals().values()) if isinstance(row, Action)
}
