from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import event, exc, text

from leaderboard.service.health import get_health
from leaderboard.service.rows import all_rows
from leaderboard.store import database, migrations, status
from leaderboard.store.database import Store, StoreError
from leaderboard.store.engine import make_engine
from leaderboard.store.line_cache import StoreCache
from leaderboard.store.tables import Base
from scoring.cache import MemoryCache, content_key
from scoring.errors import GecError, InputError
from tests.leaderboard.boards import enter, honest_lines, run, scored
from tests.leaderboard.copies import use_settings


def test_the_migrations_give_the_tables(either_board):
    with either_board.store.read() as session:
        assert (
            compare_metadata(MigrationContext.configure(session.connection()), Base.metadata) == []
        )
    scripts = ScriptDirectory(Path(migrations.__file__).parent)
    assert scripts.get_current_head() == database.SCHEMA


def test_a_newer_store_is_refused(either_board, database_url):
    with either_board.store.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StoreError, match=r"newer version.*Upgrade"):
        Store(database_url)


def test_a_store_serves_one_benchmark(either_board, new_board, database_url):
    with pytest.raises(InputError, match="GEC_BENCHMARK=demo"):
        new_board(database_url, benchmark="bea-dev")


@pytest.mark.parametrize("url", ["mysql://me:hunter2@host/db", "hunter2", "sqlite://"])
def test_a_wrong_url_is_refused_without_being_shown(url):
    with pytest.raises(InputError, match="GEC_DATABASE_URL") as refusal:
        Store(url)
    assert "hunter2" not in str(refusal.value)


def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    (tmp_path / "store").write_text("my notes " * 100)
    with pytest.raises(StoreError, match="not a database"):
        Store(f"sqlite:///{tmp_path}/store")
    assert (tmp_path / "store").read_text() == "my notes " * 100


@pytest.mark.slow
def test_only_the_operator_hears_where_the_database_is(board, tmp_path, monkeypatch):
    url = f"postgresql://gec@/board?host={tmp_path}&port=6543"
    monkeypatch.setattr(board.store, "engine", make_engine(url))
    health = get_health(board)
    assert (health.ok, health.reason) == (False, "The store can't be used.")
    use_settings(monkeypatch, home=tmp_path, database_url=url)
    assert "6543" in run("board").stderr


@pytest.mark.slow
def test_the_log_and_the_snapshots_cannot_be_rewritten(either_board):
    scored(either_board, enter(either_board, honest_lines(1)))
    for table in ("events", "snapshots"):
        for statement in (f"DELETE FROM {table}", f"UPDATE {table} SET number = -number"):
            with (
                pytest.raises(exc.IntegrityError, match="append-only"),
                either_board.store.write() as session,
            ):
                session.execute(text(statement))


def test_writers_take_turns(either_board):
    def add_one(_):
        with either_board.store.write() as session:
            status.put(session, "count", (status.get(session, "count") or 0) + 1)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add_one, range(40)))
    assert either_board.store.get_status("count") == 40


def test_a_reader_sees_one_moment(either_board):
    with either_board.store.read() as session:
        assert status.get(session, "note") is None
        either_board.store.set_status("note", "later")
        assert status.get(session, "note") is None


def test_only_one_holds_a_lock(either_board):
    with (
        either_board.store.exclusive("task") as first,
        either_board.store.exclusive("task") as second,
    ):
        assert (first, second) == (True, False)
    with either_board.store.exclusive("task") as third:
        assert third


def test_a_hook_sees_a_change_and_can_refuse_it(either_board):
    seen = []

    def refuse(session):
        seen.append(session.scalar(text("SELECT name FROM entries")))
        raise GecError("The copy could not be made.")

    either_board.store.change_hooks.append(refuse)
    with pytest.raises(GecError, match="copy"):
        enter(either_board, honest_lines(1), name="Unsaved")
    assert seen == ["Unsaved"]
    assert all_rows(either_board) == []
    either_board.store.change_hooks.clear()
    assert enter(either_board, honest_lines(1)).team_key


def test_a_full_database_refuses_an_upload_and_recovers(new_board):
    service = new_board()
    with service.store.engine.connect() as connection:
        connection.exec_driver_sql("VACUUM")  # The migrations leave free pages.

    def allow_no_more_pages(connection, *_):
        connection.execute("PRAGMA max_page_count = 1")

    event.listen(service.store.engine, "checkout", allow_no_more_pages)
    with pytest.raises(StoreError, match="disk is full"):
        enter(service, honest_lines(1))
    assert all_rows(service) == []
    assert enter(new_board(), honest_lines(1)).quota.left == 4


@pytest.mark.slow
def test_a_nearly_full_disk_refuses_uploads_and_shows_in_the_health(board, monkeypatch):
    monkeypatch.setattr(database, "_RESERVE_BYTES", 10**18)
    with pytest.raises(StoreError, match="disk is full"):
        enter(board, honest_lines(1))
    assert "disk is full" in get_health(board).reason


def test_the_line_cache_keeps_the_first_row_for_each_signature(either_board):
    cache = StoreCache(either_board.store)
    keys = [content_key(str(i)) for i in range(700)]
    cache.put("a", {key: np.float32([i, np.nan]) for i, key in enumerate(keys)})
    cache.put("a", {keys[699]: np.float32([-1, -1])})
    found = cache.get("a", [*keys, content_key("unknown")])
    assert len(found) == 700
    np.testing.assert_array_equal(found[keys[699]], [699, np.nan])
    assert cache.get("b", keys) == {}


def test_lines_scored_offline_are_copied_into_the_store(either_board):
    local, key = MemoryCache(), content_key("line")
    local.put("a", {key: np.float32([3])})
    assert StoreCache(either_board.store, local).get("a", [key])[key] == 3
    assert StoreCache(either_board.store).get("a", [key])[key] == 3
