import json
import lzma
import sqlite3
from contextlib import closing

import pytest

from leaderboard.service import actions
from leaderboard.service.access import identify
from leaderboard.service.rows import all_rows
from leaderboard.store.database import SCHEMA
from leaderboard.worker.process import work_once
from tests.leaderboard.store.freeze import FOLDER, contents_of


def as_far_as(found, expected):
    """`found` without the keys that later versions have added."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {key: as_far_as(found[key], expected[key]) for key in expected if key in found}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return list(map(as_far_as, found, expected))
    return found


@pytest.mark.slow
@pytest.mark.parametrize("schema", [f"{number:04}" for number in range(1, int(SCHEMA) + 1)])
def test_a_store_of_every_schema_opens_whole_and_goes_on(schema, new_board, tmp_path):
    frozen = json.loads(lzma.decompress((FOLDER / f"{schema}.json.xz").read_bytes()))
    with closing(sqlite3.connect(tmp_path / "old.sqlite")) as connection:
        connection.executescript(frozen["sql"])
    board, expected = new_board(f"sqlite:///{tmp_path}/old.sqlite"), frozen["contents"]

    assert as_far_as(contents_of(board, expected["snapshots"]), expected) == expected
    assert identify(board, key=frozen["token"]).is_maintainer
    assert len(actions.team_page(board, identify(board, key=frozen["key"])).chosen) == 1

    work_once(board)
    states = {row.name: row.status for row in all_rows(board) if row.kind == "submission"}
    assert states == {
        "Listed": "listed",
        "Accepted": "listed",
        "Queued": "listed",
        "Flagged": "flagged",
        "Rejected": "rejected",
        "Withdrawn": "withdrawn",
    }
