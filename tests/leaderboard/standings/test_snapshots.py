import pytest
from sqlalchemy import func, select, text, update

from leaderboard.service import actions
from leaderboard.service.access import OPERATOR
from leaderboard.service.ranking import update_standings
from leaderboard.service.rows import current_standings, get_snapshot
from leaderboard.standings.damage import find_damage
from leaderboard.standings.snapshots import Snapshots, newest_stored
from leaderboard.store.database import StoreError
from leaderboard.store.tables import SnapshotPart, StoredSnapshot
from leaderboard.worker.process import work_once
from tests.leaderboard.boards import attack_lines, enter, honest_lines, scored

pytestmark = pytest.mark.slow


def ask(service, query):
    with service.store.read() as session:
        return query(session)


def test_a_new_entry_stores_no_other_row_again_and_snapshots_read_as_they_were_made(
    board, new_board, monkeypatch
):
    add, drafts, counts = Snapshots.add, [], []

    def noting_add(self, session, draft, *keys):
        add(self, session, draft, *keys)
        drafts.append((newest_stored(session).id, draft))

    monkeypatch.setattr(Snapshots, "add", noting_add)
    for lines in (honest_lines(1), attack_lines(), honest_lines(2)):
        scored(board, enter(board, lines))
        counts.append(ask(board, lambda x: x.scalar(select(func.count(SnapshotPart.number)))))
    # Its own row, the intervals, the ratings and the spare index.
    assert (counts[1] - counts[0], counts[2] - counts[1]) == (4, 4)
    for snapshot_id, draft in drafts:
        read = get_snapshot(new_board(), snapshot_id)
        assert read.metrics == draft.metrics
        assert read.rows == [r.model_copy(update={"snapshot": snapshot_id}) for r in draft.rows]


def test_a_damaged_index_has_a_spare(board, new_board):
    cited = current_standings(board)
    with board.store.write() as session:
        session.execute(text("DROP TRIGGER snapshots_no_update"))
        session.execute(update(StoredSnapshot).values(body=b"noise"))
    assert get_snapshot(new_board(), cited.id) == cited
    assert ask(board, find_damage) == []


def test_damaged_standings_are_noticed_and_mended_under_the_same_link(board, new_board):
    entry_id = scored(board, enter(board, honest_lines(1))).id
    earlier = current_standings(board)
    actions.decide(board, OPERATOR, entry_id, "flag", "So that the two snapshots differ.")
    update_standings(board)
    cited = current_standings(board)
    with board.store.write() as session:
        session.execute(update(SnapshotPart).values(body=b"noise"))
    newest, older = ask(board, find_damage)
    assert (cited.id in newest, earlier.id in older) == (True, True)

    work_once(board)
    assert current_standings(new_board()) == cited
    [older] = ask(board, find_damage)
    with pytest.raises(StoreError, match="from a backup"):
        get_snapshot(board, earlier.id)


def test_the_standings_before_stand_in_for_damaged_ones(board, new_board):
    earlier = current_standings(board)
    last = ask(board, lambda session: session.scalar(select(func.max(SnapshotPart.number))))
    scored(board, enter(board, honest_lines(1)))
    with board.store.write() as session:
        session.execute(update(SnapshotPart).where(SnapshotPart.number > last).values(body=b""))
    assert current_standings(new_board()) == earlier
