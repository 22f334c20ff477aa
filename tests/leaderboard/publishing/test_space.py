import subprocess
import sys

import pytest
from huggingface_hub import SpaceCard

from leaderboard.config.settings import load_settings
from leaderboard.publishing import space as spaces
from tests.hub_stand_in import TOKEN, Repo
from tests.leaderboard.boards import ROOT, environment, run
from tests.leaderboard.copies import use_settings

pytestmark = pytest.mark.slow

SPACE = "Owls/gec_board"


@pytest.fixture(autouse=True)
def settings(hub, monkeypatch, tmp_path):
    use_settings(monkeypatch, home=tmp_path, state_repo="owls/state", maintainers="ada,bo")


def test_the_uploaded_files_are_a_space_that_runs(hub, tmp_path):
    assert run("deploy", SPACE).status == 0
    files = hub.repos[SPACE].files
    assert hub.repos["owls/state"].private
    assert {"LICENSE", "NOTICE.md"} <= files.keys()

    card = SpaceCard(files["README.md"].decode())
    assert (card.data.sdk, card.data.python_version) == ("gradio", "3.11")
    assert card.data["hf_oauth"] is True
    assert f"gradio=={card.data.sdk_version}\n" in files["requirements.txt"].decode()
    assert card.text.strip() == (ROOT / "README.md").read_text().strip()
    assert not [path for path in files if path.startswith((".", "tests/")) or "__pycache__" in path]

    for path, content in files.items():
        (tmp_path / "space" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "space" / path).write_bytes(content)
    started = subprocess.run(
        [sys.executable, card.data.app_file, "--help"],
        cwd=tmp_path / "space",
        env=environment(tmp_path) | {"PYTHONPATH": ""},
        capture_output=True,
    )
    assert b"--port" in started.stdout


def test_the_space_gets_the_same_settings_and_shows_no_secret(hub, monkeypatch):
    monkeypatch.setenv("GEC_JUDGES", '[{"model": "m", "url": "http://127.0.0.1:9/v1"}]')
    monkeypatch.setenv("GEC_JUDGE_KEYS", '{"m": "hidden-key"}')
    here, result = load_settings(), run("deploy", SPACE)
    space = hub.repos[SPACE]

    shown = result.stdout + result.stderr + str(space.variables)
    assert not any(secret in shown for secret in (TOKEN, "hidden-key", "127.0.0.1"))
    assert "GEC_HOME" not in space.variables
    assert space.variables["GEC_PUBLIC_URL"] == "https://owls-gec-board.hf.space"
    for name, value in (space.variables | space.secrets).items():
        monkeypatch.setenv(name, value)
    assert load_settings() == here.model_copy(update={"public_url": load_settings().public_url})


def test_only_what_git_tracks_is_sent(hub, monkeypatch, tmp_path):
    checkout, tracked = tmp_path / "checkout", [*spaces._FILES, "docs/naïve.md"]
    for path in (*tracked, "docs/my-output.txt", "scoring/board.env"):
        (checkout / path).parent.mkdir(parents=True, exist_ok=True)
        (checkout / path).write_text("text")
    monkeypatch.setattr(spaces, "_ROOT", checkout)
    assert "git checkout" in run("deploy", SPACE).stderr

    for command in (["init"], ["add", *tracked]):
        subprocess.run(["git", *command], cwd=checkout, check=True)
    assert run("deploy", SPACE).status == 0
    assert hub.repos[SPACE].files.keys() == set(tracked)


def test_commits_are_small_and_no_mix_of_two_versions_can_run(hub):
    run("deploy", SPACE)
    space = hub.repos[SPACE]
    new = space.files
    old = {path: x if path == "app.py" else b"old" for path, x in new.items()}
    space.commit(old)
    hub.fail("/commit/", times=3)
    hub.fail("/commit/", 500, times=1)
    assert run("deploy", SPACE).status == 1
    assert run("deploy", SPACE).status == 0

    assert space.files == new
    assert all(files in (old, new) for files in space.versions.values() if "app.py" in files)
    assert max(hub.commit_sizes) == 50


@pytest.mark.parametrize(("port", "is_blocked"), [(":8000", True), (":8080", False)])
def test_ports_that_a_space_cannot_reach_are_named(monkeypatch, port, is_blocked):
    monkeypatch.setenv("GEC_JUDGES", f'[{{"model": "m", "url": "http://127.0.0.1{port}/v1"}}]')
    monkeypatch.setenv("GEC_DATABASE_URL", "postgresql://gec@127.0.0.1/gec")
    said = run("deploy", SPACE, "--dry-run").stderr
    assert "PostgreSQL on port 5432" in said
    assert ("the judge m on port" in said) == is_blocked


def test_deploying_again_sends_only_what_changed(hub):
    run("deploy", SPACE)
    space = hub.repos[SPACE]
    commits = space.commits
    assert "already" in run("deploy", SPACE).stdout
    assert space.commits == commits

    space.commit(space.files | {"scoring/gone.py": b"", ".gitattributes": b""})
    run("deploy", SPACE)
    assert "scoring/gone.py" not in space.files
    assert ".gitattributes" in space.files


@pytest.mark.parametrize(
    ("space", "unset", "words"),
    [
        (SPACE, "GEC_STATE_REPO", "loses its disk"),
        (SPACE, "GEC_MAINTAINERS", "GEC_MAINTAINERS"),
        ("no-owner", "GEC_HOME", "owner/name"),
    ],
)
def test_a_space_that_could_not_work_is_not_made(hub, monkeypatch, space, unset, words):
    monkeypatch.delenv(unset)
    result = run("deploy", space)
    assert (result.status, words in result.stderr, hub.requests) == (2, True, [])


@pytest.mark.parametrize("name", ["GEC_SOME_WEIGHTS", "GEC_BENCHMARK"])
def test_a_local_folder_is_not_made_a_public_variable(hub, monkeypatch, tmp_path, name):
    monkeypatch.setenv(name, str(tmp_path))
    result = run("deploy", SPACE)
    assert (result.status, name in result.stderr, hub.requests) == (2, True, [])


def test_a_public_state_repo_stops_the_deployment(hub):
    hub.repos["owls/state"] = Repo(private=False)
    assert run("deploy", SPACE).status == 2
    assert SPACE not in hub.repos


def test_a_dry_run_contacts_nobody(hub):
    assert "GEC_STATE_REPO=owls/state" in run("deploy", SPACE, "--dry-run").stdout
    assert not hub.requests
