"""What release 0.1.0 documented, run against today's code.

0.1.0.json lists its commands, flags, settings, imports, routes, JSON keys and dataset columns.
Never edit it: a new release adds a file of its own.
"""

import importlib
import json
from pathlib import Path

import pytest
import typer
from datasets import load_dataset
from fastapi.testclient import TestClient

from leaderboard.cli import app
from leaderboard.config.settings import Settings, load_settings
from leaderboard.intake import read_hypotheses, read_source, read_upload
from leaderboard.service.maintainers import issue_first_token
from leaderboard.web.app import create_app
from leaderboard.worker.process import work_once
from scoring import Scorer, ScoringConfig, parse_m2
from tests.leaderboard.boards import as_file, attack_lines, honest_lines, run
from tests.leaderboard.copies import use_settings

RELEASED = json.loads(Path(__file__).with_name("0.1.0.json").read_text())
pytestmark = pytest.mark.slow
ENTRY = "/api/v1/submissions/{entry_id}"


def assert_is_a_row(row):
    for key, keys in RELEASED["row"].items():
        part = row[key] if key else row
        for item in part if isinstance(part, list) else filter(None, [part]):
            assert item.keys() >= set(keys)


@pytest.mark.parametrize("name", RELEASED["commands"])
def test_each_command_takes_its_flags(name):
    command = typer.main.get_command(app)
    for word in name.split():
        command = command.get_command(None, word)
    flags = {flag for x in command.params for flag in (*x.opts, *x.secondary_opts)}
    assert flags >= set(RELEASED["commands"][name])


def test_the_settings_and_their_values(clean_environment, monkeypatch):
    assert Settings.model_fields.keys() >= set(RELEASED["settings"])
    for name, values in {
        "headline": ("absolute", "relative"),
        "benchmark": ("auto", "bea-dev", "demo"),
        "impara_weights": ("refit", "official"),
    }.items():
        for value in values:
            monkeypatch.setenv(f"GEC_{name.upper()}", value)
            assert getattr(load_settings(), name) == value


def test_the_imports_and_the_examples_that_use_them(tmp_path):
    for module, names in RELEASED["imports"].items():
        assert all(hasattr(importlib.import_module(module), name) for name in names)
    m2 = "S She go home .\nA 1 2|||R:VERB:SVA|||goes|||REQUIRED|||-NONE-|||0\n"
    (tmp_path / "gold.m2").write_text(m2)
    (tmp_path / "output.csv").write_text("id,hypothesis\n1,She goes home.\n")

    source = read_source(read_upload(tmp_path / "gold.m2"))
    intake = read_hypotheses(read_upload(tmp_path / "output.csv"), source)
    assert (list(intake.lines), len(intake.digest)) == (["She goes home ."], 64)
    assert intake.notes

    gold, scorer = parse_m2(m2), Scorer(["errant"], config=ScoringConfig(device="cpu"))
    scores = scorer.score([x.source for x in gold], intake.lines, gold=gold)["errant"]
    assert (scores.score, scores.metric.signature.split("|")[0]) == (1, "errant")
    fields = ("tp", "fp", "fn", "VERB:SVA tp", "Missing tp")
    assert [scores.field(field).sum() for field in fields] == [1, 0, 0, 1, 0]


def test_a_board_is_run_from_the_command_line(board, monkeypatch, tmp_path):
    def done(*arguments):
        result = run(*arguments)
        assert result.status == 0, result.stderr
        return result.json if "--json" in arguments else result.stdout

    use_settings(monkeypatch, home=board.settings.home, headline="absolute")
    honest, cheat = tmp_path / "honest.txt", tmp_path / "cheat.txt"
    honest.write_bytes(as_file(honest_lines(1)))
    cheat.write_bytes(as_file(attack_lines()))
    assert done("check", honest, "--json").keys() >= {"lines", "digest", "notes"}
    [scored] = done("score", cheat, "--json")
    assert (scored["verdict"], scored["id"]) == ("flagged", None)
    assert scored["scores"].keys() == scored["signatures"].keys() == {"some", "scribendi", "impara"}

    first = done("submit", honest, "--name", "A", "--team", "Owls", "--no-used-benchmark", "--json")
    assert first.keys() >= {"is_new", "notes", "quota", "team_key"}
    flagged = done("submit", cheat, "--name", "B", "--json")["id"]
    done("work", "--once")
    rows = done("board", "--json")
    for row in rows:
        assert_is_a_row(row)
    assert next(row["rank"] for row in rows if row["id"] == first["id"]) >= 1

    assert [row["id"] for row in done("review", "list", "--json")] == [flagged]
    version = done("review", "show", flagged, "--lines", 2, "--json")["version"]
    done("review", "accept", flagged, "--reason", "Looked at.", "--version", version)
    for action, status in (("reverse", "flagged"), ("reject", "rejected")):
        assert done("review", action, flagged, "--reason", "Why.", "--json")["status"] == status
    done("review", "flag", first["id"], "--reason", "Why.")
    done("review", "rescore", first["id"])
    assert "gec_team_" in done("review", "new-key", "Owls")
    assert "gec_maintainer_" in done("review", "new-token")
    assert done("publish", "--json").keys() >= {"snapshot", "folder", "repo"}
    assert done("backup", tmp_path / "board.zip", "--json")["submissions"] == 2
    assert done("restore", tmp_path / "board.zip", "--replace", "--json")["replaced_board"]


def test_every_route_answers_with_its_keys(board, monkeypatch, tmp_path):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path / "uploads"))
    client, token, called = TestClient(create_app(board)), issue_first_token(board), set()

    def call(route, key=None, at="", **request):
        method, path = route.split()
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        path = path.format(entry_id=at, snapshot_id=at)
        answer = client.request(method, path, headers=headers, **request)
        assert answer.is_success, answer.text
        called.add(route)
        if keys := RELEASED["answers"][route]:
            body = answer.json()
            assert (body[0] if isinstance(body, list) else body).keys() >= set(keys)
            return body
        return answer.text

    files = [{"file": as_file(lines)} for lines in (honest_lines(1), attack_lines())]
    details = {"description": "Ours.", "paper_url": "https://example.org", "used_benchmark": "true"}
    call("POST /api/v1/checks", files=files[0])
    first = call("POST /api/v1/submissions", files=files[0], data={"name": "A", "team": "Owls"})
    key, honest = first["team_key"], first["id"]
    cheat = call("POST /api/v1/submissions", key, files=files[1], data={"name": "B"} | details)[
        "id"
    ]
    work_once(board)

    call("GET /healthz")
    snapshot = call("GET /api/v1/leaderboard")[0]["snapshot"]
    call("GET /api/v1/snapshots/{snapshot_id}", at=snapshot)
    pair = {"first": honest, "second": cheat}
    call("GET /api/v1/comparison", key, params=pair | {"offset": 0, "limit": 2})
    assert_is_a_row(call(f"GET {ENTRY}", at=cheat))
    assert len(call(f"GET {ENTRY}/lines", key, honest, params={"limit": 2})["lines"]) == 2
    assert call(f"GET {ENTRY}/scores.csv", at=honest).count("\n") > 200
    assert call(f"PATCH {ENTRY}", key, honest, json={"name": "C"})["name"] == "C"
    call(f"POST {ENTRY}/replies", key, cheat, json={"text": "Please look again."})
    call("GET /api/v1/review-queue", token)
    ruling = {"action": "reject", "reason": "Why."}
    ruling["version"] = call(f"GET {ENTRY}/history", token, cheat)["version"]
    call(f"POST {ENTRY}/decisions", token, cheat, json=ruling)
    call("GET /api/v1/team", key)
    call("PUT /api/v1/team/ranked", key, json={"ids": [honest]})
    for page in (
        *("/snapshots/latest", f"/entries/{honest}", "/site/references.bib", "/api/docs"),
        *(f"/snapshots/{snapshot}/standings.{kind}" for kind in ("csv", "json", "tex")),
        *(f"/comparison?first={honest}&second=do-nothing", "/api/openapi.json"),
    ):
        assert client.get(page).status_code == 200, page
    call(f"POST {ENTRY}/rescore", token, honest)
    call(f"POST {ENTRY}/withdrawal", key, honest, json={"reason": "A newer run follows."})
    call("POST /api/v1/team/key", token, json={"team": "Owls"})
    call("POST /api/v1/maintainer-token", token)
    assert called == RELEASED["answers"].keys()


def test_the_dataset_has_its_columns(new_board, tmp_path):
    board = new_board(metrics="")
    work_once(board)
    for config, columns in RELEASED["dataset"].items():
        table = load_dataset(str(board.home.dataset), config, split="train", cache_dir=tmp_path)
        assert set(table.column_names) >= set(columns)
