"""Keeps a small demo store of this schema, which every later version must open whole.

    python -m tests.leaderboard.store.freeze

Run it once for each new migration. A frozen store is never made again or removed.
"""

import json
import lzma
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from leaderboard.service import actions
from leaderboard.service.access import OPERATOR, identify
from leaderboard.service.history import entry_page
from leaderboard.service.lines import entry_lines
from leaderboard.service.maintainers import issue_first_token
from leaderboard.service.records import Changes
from leaderboard.service.rows import all_rows, current_standings, get_snapshot
from leaderboard.standings.records import Details
from leaderboard.store.database import SCHEMA
from leaderboard.worker.process import work_once
from tests.leaderboard.boards import as_file, attack_lines, enter, honest_lines, member, open_board

FOLDER = Path(__file__).parent / "frozen"


def contents_of(service, snapshot_ids):
    """All that a person can read back, as plain data."""
    entries = {}
    for row in all_rows(service):
        page = entry_page(service, OPERATOR, row.id)
        lines = entry_lines(service, OPERATOR, row.id, limit=2).lines
        entries[row.id] = page.model_dump(mode="json", exclude={"nearest_attack", "actions"})
        entries[row.id]["lines"] = [line.model_dump(mode="json") for line in lines]
    snapshots = {i: get_snapshot(service, i).model_dump(mode="json") for i in snapshot_ids}
    people = [*actions.list_teams(service, OPERATOR), *actions.list_maintainers(service, OPERATOR)]
    return {
        "entries": entries,
        "snapshots": snapshots,
        "people": [each.model_dump(mode="json") for each in people],
    }


def fill(service):
    token = issue_first_token(service)
    details = Details(name="Listed", description="Naïve, but ours.", used_benchmark=False)
    first = actions.submit(service, OPERATOR, as_file(honest_lines(1)), details, team="Owls")
    owl, names = member(service, first), ("Accepted", "Rejected", "Flagged")
    ids = {name: enter(service, attack_lines(i), name).row.id for i, name in enumerate(names)}
    withdrawn = enter(service, honest_lines(2), "Withdrawn", team=None).row.id
    work_once(service)
    snapshot_ids = [current_standings(service).id]
    actions.reply(service, owl, ids["Flagged"], "We picked no lines by hand.")
    actions.decide(service, OPERATOR, ids["Accepted"], "accept", "Looked at.")
    actions.decide(service, OPERATOR, ids["Rejected"], "reject", "It corrects nothing.")
    actions.withdraw(service, OPERATOR, withdrawn)
    named = identify(service, key=actions.add_maintainer(service, OPERATOR, "Second reader"))
    actions.edit_entry(service, owl, ids["Accepted"], Changes(is_combination=True))
    actions.set_lineage(service, named, first.row.id, "independent", "We have seen the code.")
    actions.remove_text(service, named, first.row.id, ["description"], "It is off the subject.")
    actions.rename_team(service, named, "Owls", "Night owls", "The team asked for it.")
    actions.choose_ranked(service, owl, [first.row.id])
    work_once(service)
    snapshot_ids.append(current_standings(service).id)
    enter(service, honest_lines(3), "Queued", team="Larks")
    actions.block_team(service, named, "Larks", "It sends spam.")
    return {"token": token, "key": first.team_key, "contents": contents_of(service, snapshot_ids)}


def main():
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        path = Path(home) / "store.sqlite"
        expected = fill(open_board(Path(home), f"sqlite:///{path}"))
        with closing(sqlite3.connect(path)) as connection:
            expected["sql"] = "\n".join(connection.iterdump())
    with lzma.open(FOLDER / f"{SCHEMA}.json.xz", "xt", encoding="utf-8") as file:
        json.dump(expected, file)


if __name__ == "__main__":
    main()
