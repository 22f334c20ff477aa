import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from sqlalchemy import delete, exc, select, update

from leaderboard.operations.backups import back_up, restore
from leaderboard.service import actions
from leaderboard.service.access import OPERATOR, identify
from leaderboard.service.actions import decide, rescore
from leaderboard.service.history import entry_page
from leaderboard.service.lines import entry_lines, line_scores
from leaderboard.service.maintainers import issue_first_token
from leaderboard.service.rows import all_rows, current_standings, get_row, get_snapshot
from leaderboard.store import archive, replacement, status
from leaderboard.store.line_cache import StoreCache
from leaderboard.store.tables import Event, Team
from leaderboard.worker.process import work_once
from leaderboard.worker.worker import Worker
from scoring.errors import InputError
from scoring.models.judges.admission import Admission, find_admission, record_admission
from tests.leaderboard.boards import attack_lines, enter, honest_lines, run, scored
from tests.leaderboard.copies import durable_rows, use_settings
from tests.leaderboard.store.test_frozen import as_far_as

pytestmark = pytest.mark.slow

FIXTURES = Path(__file__).parent / "fixtures"


def test_a_board_goes_to_postgresql_and_back_unchanged(board, new_home, postgres_url):
    receipt = enter(board, honest_lines(1), "Honest ☃")
    cheat = scored(board, enter(board, attack_lines(), "Cheat"))
    decide(board, OPERATOR, cheat.id, "reject", "It corrects nothing.")
    rescore(board, OPERATOR, receipt.row.id)
    waiting = enter(board, honest_lines(2), "Waiting").row

    there, back = new_home(postgres_url), new_home()
    restore(there.home, back_up(board).file)
    restore(back.home, back_up(there).file)

    assert durable_rows(board) == durable_rows(there) == durable_rows(back)
    assert get_row(back, receipt.row.id).queue
    assert identify(there, key=receipt.team_key).team == "Owls"
    work_once(there)
    assert get_row(there, waiting.id).status == "listed"


def test_a_backup_is_of_one_moment(either_board, new_home, monkeypatch):
    enter(either_board, honest_lines(1), "Before")
    before, copy_rows = durable_rows(either_board), archive.copy_rows

    def copy_with_interruption(source, target, selection):
        first, *rest = selection.items()
        copy_rows(source, target, dict([first]))
        enter(either_board, honest_lines(2), "During", team="Larks")
        copy_rows(source, target, dict(rest))

    monkeypatch.setattr(archive, "copy_rows", copy_with_interruption)
    file, copy = back_up(either_board).file, new_home()
    restore(copy.home, file)
    assert durable_rows(copy) == before != durable_rows(either_board)


def test_replacing_needs_consent_keeps_a_copy_and_suits_a_running_scorer(either_board, new_home):
    board = either_board
    first = enter(board, honest_lines(1), "First").row
    early = back_up(board).file  # Before even the baselines.
    worker = Worker(board)
    worker.drain()
    enter(board, honest_lines(2), "Second")
    late = durable_rows(board)
    with pytest.raises(InputError, match="--replace"):
        restore(board.home, early)

    kept = restore(board.home, early, may_replace=True).replaced_board
    assert [row.name for row in all_rows(board)] == ["First"]
    worker.drain()
    assert get_row(board, first.id).scores
    assert get_row(board, "do-nothing").scores
    with pytest.raises(exc.IntegrityError, match="append-only"), board.store.write() as session:
        session.execute(delete(Event))
    copy = new_home()
    restore(copy.home, kept)
    assert durable_rows(copy) == late


def test_a_restore_that_fails_halfway_changes_nothing(either_board, monkeypatch):
    file = back_up(either_board).file
    enter(either_board, honest_lines(1))
    before = durable_rows(either_board)

    def fail(*_):
        raise OSError("interrupted")

    monkeypatch.setattr(replacement, "copy_rows", fail)
    with pytest.raises(OSError, match="interrupted"):
        restore(either_board.home, file, may_replace=True)
    assert durable_rows(either_board) == before


def works(board, key):
    try:
        return bool(identify(board, key=key))
    except InputError:
        return False


def test_no_revoked_key_or_token_comes_back(either_board):
    board, empty = either_board, back_up(either_board).file
    old = {"shared": issue_first_token(board), "Owls": enter(board, honest_lines(1)).team_key}
    old |= {name: actions.add_maintainer(board, OPERATOR, name) for name in ("Ada", "Bo", "Cy")}
    untouched = enter(board, honest_lines(2), "Other", team="Larks").team_key
    backup = back_up(board).file
    actions.rename_team(board, OPERATOR, "Owls", "Night owls", "They asked.")
    for name in ("Ada", "Cy"):
        actions.revoke_maintainer(board, OPERATOR, name)
    new = [
        actions.reissue_team_key(board, OPERATOR, "Night owls"),
        actions.reissue_token(board, OPERATOR),
        actions.reissue_token(board, identify(board, key=old["Bo"])),
        actions.add_maintainer(board, OPERATOR, "Cy"),
    ]

    for _ in range(2):
        assert restore(board.home, backup, may_replace=True).revocations == 5
        assert not [holder for holder, key in old.items() if works(board, key)]
        assert all(works(board, key) for key in (*new, untouched))
        assert [each.name for each in actions.list_maintainers(board, OPERATOR)] == ["Bo", "Cy"]
    restore(board.home, empty, may_replace=True)
    restore(board.home, backup)
    assert not works(board, old["Ada"])


def test_a_backups_newer_keys_take_the_place_of_a_stores_older_ones(new_home):
    board, stale, fresh = new_home(), new_home(), new_home()
    token = issue_first_token(board)
    enter(board, honest_lines(1))
    second = actions.reissue_team_key(board, OPERATOR, "Owls")
    restore(stale.home, back_up(board).file)
    third = actions.reissue_team_key(board, OPERATOR, "Owls")
    issue_first_token(fresh)
    for other in (stale, fresh):
        restore(other.home, back_up(board).file, may_replace=True)
        assert [works(other, key) for key in (second, third, token)] == [False, True, True]


def test_a_damaged_store_is_asked_for_its_revocations_too(new_home):
    board = new_home()
    key, backup = enter(board, honest_lines(1)).team_key, back_up(board).file
    actions.reissue_team_key(board, OPERATOR, "Owls")
    with board.store.write() as session:
        session.connection().exec_driver_sql("UPDATE entries SET notes = '[torn'")
    board.store.close()
    assert restore(board.home, backup, may_replace=True).replaced_board.name == "store.sqlite"
    assert not works(board, key)


def test_the_cache_comes_along_if_asked_for(new_home):
    board, copy = new_home(), new_home()
    StoreCache(board.store).put("metric", {b"line": np.ones(1, np.float32)})
    restore(copy.home, back_up(board).file)
    assert not StoreCache(copy.store).get("metric", [b"line"])
    restore(copy.home, back_up(board, with_cache=True).file)
    assert StoreCache(copy.store).get("metric", [b"line"])


def test_a_judge_keeps_its_vote_and_the_store_keeps_its_cache(new_home, database_url):
    board, copy = new_home(), new_home(database_url)
    passed, failed, cache = Admission(99, 99, 120), Admission(9, 9, 120), StoreCache(copy.store)
    record_admission("judge", passed, StoreCache(board.store))
    record_admission("judge", failed, cache)
    cache.put("metric", {b"line": np.ones(1, np.float32)})
    restore(copy.home, back_up(board).file)
    assert find_admission("judge", cache) == passed
    assert cache.get("metric", [b"line"])


def rewritten(file, store=None, **fields):
    with zipfile.ZipFile(file) as old:
        manifest, store = json.loads(old.read("manifest.json")), store or old.read("store.sqlite")
    with zipfile.ZipFile(file, "w") as new:
        new.writestr("manifest.json", json.dumps(manifest | fields))
        new.writestr("store.sqlite", store)


def flip_a_byte(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 0xFF
    file.write_bytes(content)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda file: file.write_bytes(b""), "not a backup"),
        (lambda file: file.write_bytes(file.read_bytes()[:-100]), "cut short"),
        (flip_a_byte, "damaged"),
        (lambda file: rewritten(file, store=b"no database" * 100), "damaged"),
        (lambda file: rewritten(file, format=2, benchmark=None), "newer version"),
        (lambda file: rewritten(file, store_schema="9999"), "newer version"),
        (lambda file: rewritten(file, is_whole=False), "only changes"),
    ],
)
def test_a_bad_backup_is_refused_and_nothing_is_lost(new_board, monkeypatch, spoil, words):
    board = new_board()
    enter(board, honest_lines(1))
    before, file = durable_rows(board), back_up(board).file
    spoil(file)
    use_settings(monkeypatch, home=board.settings.home)

    result = run("restore", file, "--replace")
    assert result.status == 2
    assert words in result.stderr
    assert durable_rows(board) == before


@pytest.mark.parametrize(
    "spoil",
    [
        lambda content: b"no database" * 100,
        lambda content: content[: len(content) // 2],
        lambda content: content[:4096] + b"\xff" * 8192 + content[12288:],
        lambda content: content.replace(b'"demo"', b'"demo '),
    ],
    ids=["header", "cut short", "pages", "a cell"],
)
def test_replacing_a_damaged_store_sets_it_aside(new_board, monkeypatch, spoil):
    board = new_board()
    enter(board, honest_lines(1))
    before, file, store = (
        durable_rows(board),
        back_up(board).file,
        board.home.folder / "store.sqlite",
    )
    board.store.close()
    store.write_bytes(damaged := spoil(store.read_bytes()))
    use_settings(monkeypatch, home=board.settings.home)

    assert "--replace" in run("restore", file).stderr
    assert run("restore", __file__, "--replace").status == 2
    assert store.read_bytes() == damaged
    kept = run("restore", file, "--replace", "--json").json["replaced_board"]
    assert Path(kept).read_bytes() == damaged
    assert durable_rows(new_board()) == before


def test_a_damaged_store_is_not_moved_from_under_a_running_process(new_home, monkeypatch):
    board = new_home()
    file, store = back_up(board).file, board.home.folder / "store.sqlite"
    board.store.close()
    use_settings(monkeypatch, home=board.settings.home)
    program = f"import sqlite3; c = sqlite3.connect('{store}'); c.execute('SELECT 1 FROM teams')"
    command = [sys.executable, "-uc", f"{program}; input('open\\n')"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        store.write_bytes(b"no database" * 100)
        result = run("restore", file, "--replace")
        process.communicate(b"\n")
    assert (result.status, "stop the site" in result.stderr) == (1, True)


def test_a_backup_holds_no_hash_of_an_address(new_home):
    board = new_home()
    enter(board, honest_lines(1))
    with board.store.write() as session:
        session.execute(update(Team).values(address_hash="hash"))
    file = back_up(board).file
    with archive.open_archives([file], file.parent) as session:
        assert session.scalars(select(Team.address_hash)).all() == [None]


def test_another_benchmarks_backup_is_refused(new_home):
    other = new_home()
    with other.store.write() as session:
        status.put(session, "benchmark", "bea-dev")
    with pytest.raises(InputError, match="GEC_BENCHMARK=bea-dev"):
        restore(new_home().home, back_up(other).file)


def test_a_backup_for_an_earlier_source_of_the_benchmark_is_refused(new_home):
    other = new_home()
    other.store.set_status("source_digest", "earlier")
    with pytest.raises(InputError, match="another source"):
        restore(new_home().home, back_up(other).file)


def test_the_commands(new_board, monkeypatch, tmp_path, postgres_url):
    board, file = new_board(), tmp_path / "new" / "board.zip"
    enter(board, honest_lines(1), "Kept")
    use_settings(monkeypatch, home=board.settings.home)
    assert run("backup", file, "--json").json["submissions"] == 1
    assert list(file.parent.iterdir()) == [file]
    assert file.stat().st_mode & 0o077 == 0
    assert run("backup", file).status == 2

    use_settings(monkeypatch, home=tmp_path / "elsewhere", database_url=postgres_url)
    assert run("restore", file).status == 0
    assert "Kept" in [row["name"] for row in run("board", "--json").json]


@pytest.mark.parametrize("name", sorted(x.stem for x in FIXTURES.glob("format-*.zip")))
def test_a_backup_of_every_earlier_release_opens_whole(either_board, name):
    """Never rewrite a fixture. A new format or schema gets one more."""
    board, expected = either_board, json.loads((FIXTURES / f"{name}.json").read_text())
    restore(board.home, FIXTURES / f"{name}.zip")

    assert identify(board, key=expected["team_key"]).team == expected.get("team", "Owls")
    assert current_standings(board).id == expected["snapshots"][-1]
    assert all(get_snapshot(board, snapshot).rows for snapshot in expected["snapshots"])
    for entry in expected["entries"]:
        page = entry_page(board, OPERATOR, entry["id"])
        assert as_far_as(page.row.model_dump(), entry["row"]) == entry["row"]
        assert [item.action for item in page.log] == entry["log"]
        assert entry_lines(board, OPERATOR, entry["id"]).total == 200
        if entry["row"]["scores"]:
            some = line_scores(board, OPERATOR, entry["id"])["some"]
            assert some.score == pytest.approx(entry["row"]["scores"]["some"])
