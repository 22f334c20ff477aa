import json

import pytest

from leaderboard.publishing.publisher import publish
from leaderboard.worker.process import work_once
from scoring.errors import ModelUnavailableError
from scoring.models import spacy_model
from tests.chat_stand_in import ChatStandIn, Reply, says, scores
from tests.hub_stand_in import TOKEN, Repo
from tests.leaderboard.boards import open_board, run
from tests.leaderboard.copies import use_settings

pytestmark = pytest.mark.slow


@pytest.fixture
def doctor(clean_environment, monkeypatch, tmp_path):
    def doctor(**settings):
        use_settings(monkeypatch, **{"home": tmp_path / "home", "metrics": "scribendi"} | settings)
        result = run("doctor", "--json")
        checks = {check["name"]: check for check in json.loads(result.stdout)}
        assert result.status == any(check["status"] == "failed" for check in checks.values())
        return checks

    return doctor


@pytest.fixture
def no_models(monkeypatch):
    """For tests of the other checks, which need not wait for the models."""
    monkeypatch.setattr("leaderboard.operations.doctor._Board.models", lambda _: "")


def test_a_sound_board_passes_with_the_real_models(doctor, new_board):
    new_board()
    checks = doctor(metrics="scribendi,errant")
    assert {check["status"] for check in checks.values()} == {"ok"}
    assert "known answers" in checks["models"]["detail"]
    assert "known edit" in checks["spaCy"]["detail"]
    assert "SQLite answers" in checks["database"]["detail"]


def test_every_fault_is_reported_with_a_remedy(doctor, tmp_path, monkeypatch):
    def unreachable():
        raise ModelUnavailableError("Could not get spaCy's model.")

    monkeypatch.setattr(spacy_model, "locate", unreachable)
    url = f"postgresql://gec:hidden-password@/board?host={tmp_path}"
    checks = doctor(metrics="errant,nonesuch", database_url=url)
    failed = {name: check for name, check in checks.items() if check["status"] == "failed"}
    assert failed.keys() == {"database", "models", "spaCy"}
    assert all(check["remedy"] for check in failed.values())
    assert "hidden-password" not in str(checks)


@pytest.mark.usefixtures("no_models")
def test_a_damaged_store_is_found(doctor, new_board, tmp_path):
    new_board().store.close()
    with (tmp_path / "home/demo/store.sqlite").open("r+b") as file:
        file.seek(-4096, 2)
        file.write(b"\xff" * 4096)
    assert doctor()["database"]["status"] == "failed"


@pytest.mark.usefixtures("no_models")
@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ("DELETE FROM entry_scores WHERE entry_id = 'simulated-eager'", "simulated-eager"),
        ("UPDATE snapshot_parts SET body = x'00' WHERE number = 5", "snapshot"),
    ],
)
def test_damaged_results_are_found_until_the_scorer_mends_them(doctor, board, damage, words):
    assert doctor()["stored results"]["status"] == "ok"
    with board.store.write() as session:
        session.connection().exec_driver_sql(damage)
    check = doctor()["stored results"]
    assert (check["status"], words in check["detail"]) == ("failed", True)
    work_once(open_board(board.settings.home))
    assert doctor()["stored results"]["status"] == "ok"


@pytest.mark.usefixtures("no_models")
def test_a_damaged_dataset_file_is_found_until_it_is_published_again(doctor, board):
    (board.home.dataset / "data/findings.parquet").write_bytes(b"PAR1")
    check = doctor()["local dataset"]
    assert (check["status"], "findings.parquet" in check["detail"]) == ("failed", True)
    publish(board)
    assert doctor()["local dataset"]["status"] == "ok"


@pytest.mark.usefixtures("no_models")
def test_a_port_that_a_space_cannot_reach_is_named(doctor, monkeypatch):
    judges = json.dumps([{"model": "m", "url": "http://127.0.0.1:8000/v1"}])
    assert "Space" not in doctor(judges=judges)
    assert doctor(maintainers="ada")["Space"]["status"] == "warning"
    monkeypatch.setattr("leaderboard.operations.doctor.on_space", lambda: True)
    check = doctor()["Space"]
    assert (check["status"], "port 8000" in check["detail"]) == ("failed", True)


@pytest.mark.usefixtures("no_models")
@pytest.mark.parametrize(
    ("reply", "status"), [(scores(4), "ok"), (says("Nice!"), "failed"), (Reply("", 401), "failed")]
)
def test_a_judge_is_asked_for_a_rating(doctor, reply, status):
    with ChatStandIn(lambda _: reply) as server:
        checks = doctor(metrics="llm_s", judges=json.dumps([server.judge()]))
    assert checks["judge scripted"]["status"] == status


@pytest.mark.usefixtures("no_models")
def test_hub_access_is_tried_without_writing(doctor, hub):
    def statuses(**settings):
        checks = doctor(dataset_repo="owls/standings", state_repo="owls/state", **settings)
        assert TOKEN not in str(checks)
        return checks["Hub dataset"]["status"], checks["Hub state"]["status"]

    assert statuses() == ("warning", "warning")
    assert not hub.repos
    hub.repos |= {"owls/standings": Repo(private=False), "owls/state": Repo(private=False)}
    assert statuses() == ("ok", "failed")
    hub.repos["owls/state"].private = True
    assert statuses() == ("ok", "ok")
    hub.may_write = False
    assert statuses() == ("failed", "failed")
    hub.may_write = True
    assert statuses(hub_token="hf_wrong") == ("failed", "failed")
