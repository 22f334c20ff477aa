import io
import time

import pandas as pd
import pytest

from leaderboard.operations.backups import back_up, restore
from leaderboard.publishing import card, publisher
from leaderboard.publishing.local import write_dataset
from leaderboard.publishing.publisher import publish
from leaderboard.service import actions
from leaderboard.service.access import OPERATOR, identify
from leaderboard.service.actions import edit_entry, remove_text, rename_team
from leaderboard.service.health import get_health
from leaderboard.service.history import entry_page
from leaderboard.service.ranking import update_standings
from leaderboard.service.rows import get_row
from leaderboard.standings.records import Details
from leaderboard.worker.process import work_once
from scoring.errors import GecError
from tests.hub_stand_in import TOKEN, Repo
from tests.leaderboard.boards import enter, honest_lines, scored

pytestmark = pytest.mark.slow

NAME = "owls/standings"


@pytest.fixture
def board(hub, board, new_board):
    service = new_board(dataset_repo=NAME)
    publish(service)
    return service


def published_names(hub):
    content = hub.repos[NAME].files["data/standings.parquet"]
    return set(pd.read_parquet(io.BytesIO(content))["name"])


def is_in_history(hub, text):
    files = {item for files in hub.repos[NAME].versions.values() for item in files.items()}
    return any(
        text
        in (pd.read_parquet(io.BytesIO(x)).to_csv() if path.endswith("parquet") else x.decode())
        for path, x in files
    )


def rename(board, row, name):
    owls = identify(board, key=actions.reissue_team_key(board, OPERATOR, "Owls"))
    version = entry_page(board, owls, row.id).version
    edit_entry(board, owls, row.id, Details(name=name), version=version)
    update_standings(board)


def skip_ahead(monkeypatch, seconds):
    later = time.time() + seconds
    monkeypatch.setattr(publisher, "time", type("Clock", (), {"time": lambda: later}))


def test_one_commit_for_a_change_and_none_for_none(board, hub):
    repo = hub.repos[NAME]
    publish(board)
    assert (repo.commits, repo.private) == (1, False)

    repo.commit(repo.files | {"NOTES.md": b"A maintainer's own file."})
    hub.requests.clear()
    row = scored(board, enter(board, honest_lines(1), "First"))
    assert repo.commits == 3
    assert sum(path.startswith("/upload/") for path in hub.requests) <= 3

    rename(board, row, "Second")
    publish(board)
    ours = {path: file.read_bytes() for path, file in write_dataset(board).files.items()}
    assert repo.files == ours | {"NOTES.md": b"A maintainer's own file."}
    assert not any(TOKEN.encode() in content for content in ours.values())


def test_removed_text_leaves_the_history_and_other_changes_leave_that_alone(board, hub):
    row, repo = scored(board, enter(board, honest_lines(1), "Rude", team="Vile")), hub.repos[NAME]
    edit_entry(
        board, OPERATOR, row.id, Details.model_construct({"used_benchmark"}, used_benchmark=True)
    )
    publish(board)
    assert (repo.commits > 1, is_in_history(hub, "Rude")) == (True, True)

    remove_text(board, OPERATOR, row.id, ["name"], "Abuse.")
    publish(board)
    assert (is_in_history(hub, "Rude"), is_in_history(hub, "Vile")) == (False, True)
    rename_team(board, OPERATOR, "Vile", "Owls", "Abuse.")
    publish(board)
    assert not is_in_history(hub, "Vile")

    revision = repo.sha
    scored(board, enter(board, honest_lines(2), "Later"))
    assert revision in repo.versions


@pytest.mark.parametrize("step", ["/commit/", "/super-squash/"])
@pytest.mark.parametrize("after_acting", [False, True])
def test_an_erasure_that_was_cut_off_is_finished_from_another_disk(
    board, hub, new_home, step, after_acting
):
    row = scored(board, enter(board, honest_lines(1), "Rude"))
    remove_text(board, OPERATOR, row.id, ["name"], "Abuse.")
    hub.fail(step, 500, times=1, after_acting=after_acting)
    with pytest.raises(GecError, match="500"):
        publish(board)
    assert get_health(board).publishing

    restarted = new_home(dataset_repo=NAME)
    restore(restarted.home, back_up(board).file)
    publish(restarted, batch=True)
    assert not is_in_history(hub, "Rude")


def test_text_that_a_restore_brought_back_can_be_erased_again(board, hub):
    row = scored(board, enter(board, honest_lines(1), "Rude"))
    backup = back_up(board).file
    for _ in range(2):
        assert is_in_history(hub, "Rude")
        remove_text(board, OPERATOR, row.id, ["name"], "Abuse.")
        publish(board)
        assert not is_in_history(hub, "Rude")
        restore(board.home, backup, may_replace=True)
        publish(board)


def test_the_scorer_batches_changes(board, hub, monkeypatch):
    row = scored(board, enter(board, honest_lines(1)))
    commits = hub.repos[NAME].commits
    for name in ("One", "Two"):
        rename(board, row, name)
        publish(board, batch=True)
    assert hub.repos[NAME].commits == commits

    skip_ahead(monkeypatch, 61)
    publish(board, batch=True)
    assert hub.repos[NAME].commits == commits + 1
    assert "Two" in published_names(hub)

    hub.requests.clear()
    skip_ahead(monkeypatch, 600)
    publish(board, batch=True)
    assert not hub.requests


def test_a_failing_hub_holds_up_no_entry_and_is_caught_up_with(board, hub):
    hub.fail("/api/", 503)
    row = enter(board, honest_lines(1), "Patient").row
    with pytest.raises(GecError, match="503"):
        work_once(board)
    assert get_row(board, row.id).status == "listed"

    for path, code, words in [
        ("/validate-yaml", 502, "could not be used"),
        ("/commit/", 500, "out of order"),
        ("/commit/", 412, "Someone else"),
        ("/commit/", 403, "write access"),
    ]:
        hub.mend()
        hub.fail(path, code)
        with pytest.raises(GecError, match=words):
            publish(board)
        assert words.lower() in get_health(board).publishing
    assert "Patient" not in published_names(hub)

    hub.mend()
    hub.fail("/commit/", 412, times=1)
    publish(board)
    assert "Patient" in published_names(hub)
    assert get_health(board).publishing is None


@pytest.mark.parametrize(
    ("path", "headers"),
    [("/commit/", {"Retry-After": 300}), ("/preupload/", {"RateLimit": '"api";r=0;t=300'})],
)
def test_a_request_to_wait_is_heeded(board, hub, monkeypatch, path, headers):
    hub.fail(path, 429, times=1, headers=headers)
    with pytest.raises(GecError, match="429"):
        scored(board, enter(board, honest_lines(1), "Patient"))

    hub.requests.clear()
    skip_ahead(monkeypatch, 200)
    publish(board, batch=True)
    assert not hub.requests
    assert get_health(board).publishing.startswith("Publishing is behind")

    skip_ahead(monkeypatch, 301)
    publish(board, batch=True)
    assert "Patient" in published_names(hub)


def test_the_hubs_reason_for_refusing_a_card_reaches_the_operator(board, hub, monkeypatch):
    monkeypatch.setattr(card, "_LICENCE_FILE", "TERMS.md")
    with pytest.raises(GecError, match=r'(?s)400.*"license_link" must be'):
        scored(board, enter(board, honest_lines(1)))
    assert "400" in get_health(board).publishing
    assert "license_link" not in get_health(board).publishing


def test_a_damaged_table_on_the_hub_is_replaced(board, hub):
    repo = hub.repos[NAME]
    sound = repo.files
    repo.commit(sound | {"data/standings.parquet": b"PAR1"})
    publish(board)
    assert repo.files == sound


def test_a_new_board_does_not_publish_over_a_full_one(board, hub, new_home):
    scored(board, enter(board, honest_lines(1), "Precious"))
    empty = new_home(dataset_repo=NAME)
    with pytest.raises(GecError, match=r"on the Hub has rows.*Precious"):
        work_once(empty)
    assert "Precious" in published_names(hub)
    assert "a maintainer must look" in get_health(empty).publishing


def test_someone_elses_dataset_is_left_alone(hub, new_board):
    hub.repos[NAME] = Repo(private=False)
    hub.repos[NAME].commit({"README.md": b"Mine.", "data/train.csv": b"a,b"})
    with pytest.raises(GecError, match="holds other data"):
        work_once(new_board(dataset_repo=NAME))
    assert hub.repos[NAME].commits == 1


def test_a_hub_that_is_gone_is_named_as_the_cause(board, hub):
    hub.close()
    with pytest.raises(GecError, match="can't be reached"):
        publish(board)
