"""A store of the first release, which has no guarded scores."""

import json
import lzma
import sqlite3
from contextlib import closing

import pytest

from leaderboard.service import actions
from leaderboard.service.access import OPERATOR
from leaderboard.service.ranking import update_standings
from leaderboard.service.rows import all_rows, current_standings, get_row, get_snapshot
from leaderboard.standings.damage import find_damage
from leaderboard.worker import worker as worker_module
from leaderboard.worker.process import work_once
from tests.leaderboard.store.freeze import FOLDER

pytestmark = pytest.mark.slow


def test_the_old_standings_stay_up_until_every_entry_has_its_guarded_score(
    new_board, tmp_path, monkeypatch
):
    frozen = json.loads(lzma.decompress((FOLDER / "0001.json.xz").read_bytes()))
    with closing(sqlite3.connect(tmp_path / "old.sqlite")) as connection:
        connection.executescript(frozen["sql"])
    board = new_board(f"sqlite:///{tmp_path}/old.sqlite")
    cited = [get_snapshot(board, snapshot) for snapshot in frozen["contents"]["snapshots"]]
    before = {row.name: row for row in all_rows(board) if row.kind == "submission"}
    screen, meanwhile = worker_module.screen, []

    def rank_and_screen(*arguments):
        update_standings(board)
        meanwhile.append(current_standings(board))
        if len(meanwhile) == 4:  # Before the last of the three that are scored again.
            actions.decide(board, OPERATOR, before["Flagged"].id, "accept", "During the change.")
            update_standings(board)
            meanwhile.append(current_standings(board))
        return screen(*arguments)

    monkeypatch.setattr(worker_module, "screen", rank_and_screen)
    update_standings(board)
    assert current_standings(board) == cited[-1]
    work_once(board)

    *unchanged, decided = meanwhile
    assert unchanged == [cited[-1]] * 4
    assert (decided.headline, decided.guarded) == ("absolute", None)
    assert {row.id: row.scores for row in decided.rows} == {r.id: r.scores for r in cited[-1].rows}
    assert {row.name: row.status for row in decided.rows}["Flagged"] == "listed"

    new = current_standings(board)
    assert (new.headline, "Queued" in {row.name for row in new.rows}) == ("guarded", True)
    assert all(row.guarded.signature == new.guarded.signature and row.lineage for row in new.rows)
    for name in ("Listed", "Accepted", "Rejected"):
        row, old = get_row(board, before[name].id), before[name]
        assert (row.status, row.decision) == (old.status, old.decision)
    assert [get_snapshot(board, snapshot.id) for snapshot in cited] == cited
    with board.store.read() as session:
        assert find_damage(session) == []
