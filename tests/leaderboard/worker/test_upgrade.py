"""Stores of earlier releases: the first has no guarded scores, and the next no error map."""

import json
import lzma
import sqlite3
from contextlib import closing

import pytest

from leaderboard.service import actions
from leaderboard.service.access import OPERATOR
from leaderboard.service.lines import entry_lines
from leaderboard.service.ranking import update_standings
from leaderboard.service.rows import all_rows, current_standings, get_row, get_snapshot
from leaderboard.standings.columns import board_columns, choose
from leaderboard.standings.damage import find_damage
from leaderboard.web.entry_report import entry_report
from leaderboard.web.views.render import render
from leaderboard.worker import edition
from leaderboard.worker.process import work_once
from tests.leaderboard.store.freeze import FOLDER

pytestmark = pytest.mark.slow


def old_board(schema, new_board, folder):
    """The board, and the snapshots that it had."""
    frozen = json.loads(lzma.decompress((FOLDER / f"{schema}.json.xz").read_bytes()))
    with closing(sqlite3.connect(folder / "old.sqlite")) as connection:
        connection.executescript(frozen["sql"])
    board = new_board(f"sqlite:///{folder}/old.sqlite")
    return board, [get_snapshot(board, snapshot) for snapshot in frozen["contents"]["snapshots"]]


@pytest.mark.parametrize("schema", ["0002", "0003"])
def test_scores_without_the_error_map_are_replaced_and_never_explained_by_it(
    schema, new_board, tmp_path
):
    board, cited = old_board(schema, new_board, tmp_path)
    before = {row.name: row for row in all_rows(board) if row.kind == "submission"}

    def has_marks(name):
        lines = entry_lines(board, OPERATOR, before[name].id).lines
        assert all("guarded" in line.scores[0] for line in lines)
        report = entry_report(board, OPERATOR, before[name].id)
        assert bool(report.credit) == ("Corrections earn" in render("entry.html", report=report))
        assert bool(report.credit) == any(line.edit_kinds[0] for line in lines)
        return bool(report.credit)

    assert not has_marks("Listed")
    work_once(board)
    assert (has_marks("Listed"), has_marks("Rejected")) == (True, False)

    new = current_standings(board)
    assert new.guarded.signature != cited[-1].guarded.signature
    assert all(row.guarded.signature == new.guarded.signature and row.fluent for row in new.rows)
    for name in ("Listed", "Accepted", "Flagged", "Rejected"):
        row, old = get_row(board, before[name].id), before[name]
        assert (row.status, row.decision, row.lineage) == (old.status, old.decision, old.lineage)
    # What the guarded score was is the score with rewrites.
    assert get_row(board, "simulated-thorough").ensemble.fluent == pytest.approx(
        next(row for row in cited[-1].rows if row.id == "simulated-thorough").ensemble.guarded
    )
    reopened = new_board(f"sqlite:///{tmp_path}/old.sqlite")
    assert [get_snapshot(reopened, snapshot.id) for snapshot in cited] == cited
    [old, *others], [_, fluent, *_] = (choose(board_columns(x), ()) for x in (cited[-1], new))
    assert (old.id, fluent.id, old.explanation.startswith(fluent.explanation)) == (
        "guarded",
        "fluent",
        True,
    )
    assert "fluent" not in [column.id for column in others]
    with board.store.read() as session:
        assert find_damage(session) == []


def test_the_old_standings_stay_up_until_every_entry_has_its_guarded_score(
    new_board, tmp_path, monkeypatch
):
    board, cited = old_board("0001", new_board, tmp_path)
    before = {row.name: row for row in all_rows(board) if row.kind == "submission"}
    screen, meanwhile = edition.screen, []

    def rank_and_screen(*arguments):
        update_standings(board)
        meanwhile.append(current_standings(board))
        if len(meanwhile) == 4:  # Before the last of the three that are scored again.
            actions.decide(board, OPERATOR, before["Flagged"].id, "accept", "During the change.")
            update_standings(board)
            meanwhile.append(current_standings(board))
        return screen(*arguments)

    monkeypatch.setattr(edition, "screen", rank_and_screen)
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
