import hashlib
import json
import sqlite3
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context

import numpy as np
import pytest

from scoring.cache import FileCache, content_key

KEYS = [content_key(str(i)) for i in range(2000)]


@pytest.mark.parametrize("parts", [(), ("",), ('a "b" \\ \n\x00', "é → 😀 \ud800", ", ")])
def test_keys_are_those_of_the_first_release(parts):
    assert content_key(*parts) == hashlib.sha256(json.dumps(parts).encode()).digest()[:16]


def test_a_file_of_the_first_release_is_read_but_for_its_failures(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old")) as connection, connection:
        connection.execute(
            "CREATE TABLE lines (signature BLOB, key BLOB, numbers BLOB,"
            " PRIMARY KEY (signature, key)) WITHOUT ROWID"
        )
        row = content_key("metric"), KEYS[0], b"\x00\x00\xc0\x3f"
        failure = content_key("metric"), KEYS[1], b"\x00\x00\xc0\x7f"
        connection.executemany("INSERT INTO lines VALUES (?, ?, ?)", [row, failure])
    cache = FileCache(tmp_path / "old")
    assert cache.get("metric", KEYS) == {KEYS[0]: 1.5}
    cache.put("metric", dict(zip(KEYS, np.float32([[2], [3], [np.nan]]), strict=False)))
    assert cache.get("metric", KEYS) == {KEYS[0]: 1.5, KEYS[1]: 3}


def fill(path, keys):
    for key in keys:
        FileCache(path).put("metric", {key: np.float32([1])})
        assert FileCache(path).get("metric", [key])


@pytest.mark.slow
def test_several_processes_share_a_new_file_that_only_its_owner_can_read(tmp_path):
    path = tmp_path / "new" / "lines.sqlite"
    with ProcessPoolExecutor(4, get_context("spawn")) as pool:
        list(pool.map(fill, [path] * 4, [KEYS[i : i + 40] for i in range(0, 80, 20)]))
    assert FileCache(path).get("metric", KEYS).keys() == set(KEYS[:100])
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("sound_bytes", [0, 8192])
def test_a_corrupt_file_is_set_aside_and_work_goes_on(tmp_path, caplog, sound_bytes):
    path = tmp_path / "lines.sqlite"
    FileCache(path).put("metric", dict.fromkeys(KEYS, np.float32([1])))
    damaged = path.read_bytes()[:sound_bytes].ljust(path.stat().st_size, b"x")
    path.write_bytes(damaged)

    cache = FileCache(path)
    assert cache.get("metric", KEYS) == {}
    cache.put("metric", {KEYS[0]: np.float32([2])})
    assert FileCache(path).get("metric", KEYS) == {KEYS[0]: 2}
    assert (tmp_path / "lines.sqlite.damaged").read_bytes() == damaged
    assert "set aside" in caplog.text
