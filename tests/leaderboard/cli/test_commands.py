import hashlib
import socket
import subprocess
import sys
import tomllib

import pytest

from leaderboard.service.access import identify
from tests.leaderboard import boards
from tests.leaderboard.boards import as_file, attack_lines, honest_lines, run

ROW_KEYS = {
    *("id", "name", "kind", "status", "rank", "scores", "signatures", "snapshot"),
    *("relative", "ensemble", "verdict", "findings"),
}


@pytest.fixture(autouse=True)
def files(clean_environment, monkeypatch, tmp_path):
    for name, value in (boards.DEFAULTS | {"home": tmp_path / "home"}).items():
        monkeypatch.setenv(f"GEC_{name.upper()}", str(value))
    (tmp_path / "honest.txt").write_bytes(as_file(honest_lines(1)))
    (tmp_path / "attack.txt").write_bytes(as_file(attack_lines()))
    (tmp_path / "short.txt").write_bytes(as_file(honest_lines(1)[:20]))


def test_the_whole_way_through():
    honest = run("submit", "honest.txt", "--name", "[bold]Honest", "--team", "Owls", "--json").json
    attack = run("submit", "attack.txt", "--name", "Attack", "--json").json
    assert honest.keys() >= ROW_KEYS
    assert (honest["status"], honest["rank"], honest["scores"]) == ("queued", None, None)
    assert run("work", "--once")[:2] == (0, "")

    rows = {row["id"]: row for row in run("board", "--json").json}
    assert all(row.keys() >= ROW_KEYS for row in rows.values())
    assert (rows[honest["id"]]["status"], rows[attack["id"]]["status"]) == ("listed", "flagged")
    assert "[bold]Honest" in run("board").stdout

    assert [row["id"] for row in run("review", "list", "--json").json] == [attack["id"]]
    shown = run("review", "show", attack["id"], "--json").json
    assert shown["evidence"][0]["hypotheses"][0] in run("review", "show", attack["id"]).stdout
    accept = ("review", "accept", attack["id"], "--reason", "Seen.", "--json", "--version")
    assert run(*accept, shown["version"] - 1).status == 2
    assert run(*accept, shown["version"]).json["rank"]
    assert run("review").stdout == "No entry awaits review.\n"


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("board", "Do nothing"),
        ("score honest.txt --metrics m2", "M2"),
    ],
)
def test_a_new_board_and_the_reference_based_metrics_load_no_model(tmp_path, command, shown):
    program = (
        "import sys; from leaderboard.cli import app; app(standalone_mode=False);"
        "assert not {'torch', 'transformers', 'gradio', 'spacy'} & set(sys.modules)"
    )
    result = subprocess.run(
        [sys.executable, "-c", program, *command.split()],
        env=boards.environment(tmp_path / "home"),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert shown in result.stdout


def test_check_gives_the_digest():
    digest = hashlib.sha256("\n".join(honest_lines(1)).encode()).hexdigest()
    checked = run("check", "honest.txt", "--json").json
    assert (checked["lines"], checked["digest"], checked["notes"]) == (200, digest, [])


def test_the_version_is_the_packages():
    project = tomllib.loads((boards.ROOT / "pyproject.toml").read_text())["project"]
    assert run("--version").stdout == f"gec-leaderboard {project['version']}\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "short.txt"], "200"),
        (["check", "absent.txt"], "absent.txt"),
        (["submit", "short.txt", "--name", "Short"], "200"),
        (["submit", "honest.txt", "--name", "A", "--url", "example.org"], "https://"),
        (["review", "show", "nothing"], "No entry"),
    ],
)
def test_refused_input_gives_status_2_and_only_a_reason(arguments, cause):
    result = run(*arguments, "--json")
    assert (result.status, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_port_in_use_and_a_board_that_is_away_give_status_1():
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        port = taken.getsockname()[1]
        away = run("submit", "honest.txt", "--name", "A", "--url", f"http://127.0.0.1:{port}")
        taken.listen()
        busy = run("serve", "--port", port)
    assert (away.status, "did not answer" in away.stderr) == (1, True)
    assert (busy.status, "--port" in busy.stderr) == (1, True)


def test_a_board_needs_a_metric_that_votes(monkeypatch):
    monkeypatch.setenv("GEC_METRICS", "llm_s")
    result = run("work", "--once")
    assert (result.status, "GEC_METRICS" in result.stderr) == (2, True)


def test_keys_are_reissued(new_board):
    run("submit", "honest.txt", "--name", "A", "--team", "Owls")
    assert identify(new_board(), key=run("review", "new-key", "owls").stdout).team == "Owls"
    assert identify(new_board(), key=run("review", "new-token").stdout).is_maintainer


def test_slips_are_not_taken_in_silence(monkeypatch, tmp_path):
    assert run("review", "--json", "list").status == 2
    assert "no board in" in run("backup").stderr
    monkeypatch.setenv("GEC_DATABASE_URI", "postgresql://secret")
    (tmp_path / ".env").write_text("GEC_COLOUR=red\nGEC_PORT=1\n")
    assert run("check", "honest.txt").stderr.splitlines() == [
        "GEC_COLOUR is not a setting, and is ignored.",
        "GEC_DATABASE_URI is not a setting, and is ignored. Did you mean GEC_DATABASE_URL?",
    ]
