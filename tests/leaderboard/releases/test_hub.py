"""Each zip holds a state dataset and a public one that its release wrote. Never edit one."""

import io
import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from leaderboard.publishing.publisher import publish
from leaderboard.service.access import identify
from leaderboard.service.rows import all_rows, current_standings, get_snapshot
from leaderboard.worker.process import work_once
from tests.hub_stand_in import Repo
from tests.leaderboard.boards import enter, honest_lines
from tests.leaderboard.copies import durable_rows
from tests.leaderboard.store.freeze import contents_of
from tests.leaderboard.store.test_frozen import as_far_as

pytestmark = pytest.mark.slow

REPOS = {"state_repo": "owls/state", "dataset_repo": "owls/standings"}


def put_on(hub, release):
    with zipfile.ZipFile(Path(__file__).with_name(f"{release}-hub.zip")) as frozen:
        files = {path: frozen.read(path) for path in frozen.namelist()}
    notes = json.loads(files.pop("notes.json"))
    for name in REPOS.values():
        hub.repos[name] = Repo(private=name == "owls/state")
        own = {p.removeprefix(f"{name}/"): x for p, x in files.items() if p.startswith(name)}
        hub.repos[name].commit(own)
    return notes


def test_the_second_releases_state_opens_whole_and_goes_on(hub, new_home, database_url):
    notes = put_on(hub, "0.2.0")
    board, expected = new_home(database_url, **REPOS), notes["contents"]
    assert as_far_as(contents_of(board, expected["snapshots"]), expected) == expected
    assert identify(board, key=notes["token"]).is_maintainer

    enter(board, honest_lines(4), "New", team="Wrens")
    work_once(board)
    assert durable_rows(new_home(**REPOS)) == durable_rows(board)
    # That release left the text that a maintainer removed in the history.
    assert "/api/datasets/owls/standings/super-squash/main" in hub.requests


def test_a_disk_that_lasted_through_the_upgrade_catches_up(hub, new_home, new_board):
    notes = put_on(hub, "0.2.0")
    new_board(**REPOS).store.set_status("state_saved", notes["state_saved"])
    enter(new_home(**REPOS), honest_lines(4), "Elsewhere", team="Wrens")
    assert "Elsewhere" in [row.name for row in all_rows(new_board(**REPOS))]


def test_the_first_releases_datasets_are_opened_and_carried_on(hub, new_home, database_url):
    notes = put_on(hub, "0.1.0")
    board = new_home(database_url, **REPOS)
    assert identify(board, key=notes["team_key"]).team == "Owls"
    assert current_standings(board).id == notes["snapshot"]
    # As on a host whose disk has lasted through the upgrade.
    board.store.set_status("state_saved", notes["state_saved"])
    for path, content in hub.repos["owls/standings"].files.items():
        (board.home.dataset / path).parent.mkdir(parents=True, exist_ok=True)
        (board.home.dataset / path).write_bytes(content)
    publish(board)  # The old standings, which stay up until the entries are scored again.
    enter(board, honest_lines(3), "New")
    work_once(board)

    states = {row.name: row.status for row in all_rows(board) if row.kind == "submission"}
    assert states == dict.fromkeys(("Listed", "Queued", "New"), "listed") | {"Rejected": "rejected"}
    published = hub.repos["owls/standings"].files
    standings = pd.read_parquet(io.BytesIO(published["data/standings.parquet"])).set_index("name")
    assert standings["guarded_ensemble"][["Listed", "Queued", "New"]].notna().all()
    assert list(pd.read_parquet(io.BytesIO(published["data/removals.parquet"])).name) == [
        "Rejected"
    ]
    restarted = new_home(**REPOS)
    assert durable_rows(restarted) == durable_rows(board)
    assert get_snapshot(restarted, notes["snapshot"]).rows
