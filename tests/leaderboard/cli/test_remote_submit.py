"""`submit --url` against a real server, whose first answer never arrives."""

import threading

import pytest
import uvicorn

from leaderboard.service.access import identify
from leaderboard.web.app import create_app
from tests.leaderboard.boards import as_file, run, wait_for

pytestmark = pytest.mark.slow


@pytest.fixture
def url(board, monkeypatch, tmp_path):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path / "uploads"))
    app, lost = create_app(board), []

    async def losing_the_first_answer(scope, receive, send):
        async def lose(message):
            lost.append(message)

        await app(scope, receive, send if lost else lose)

    config = uvicorn.Config(losing_the_first_answer, port=0, lifespan="off", log_level="critical")
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run)
    thread.start()
    wait_for(lambda: server.started)
    yield f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}"
    server.should_exit = True
    thread.join()


def test_the_same_command_gets_the_key_and_a_neighbours_does_not(board, url, monkeypatch, tmp_path):
    (tmp_path / "public.txt").write_bytes(as_file(board.benchmark.source))

    def submit(home):
        monkeypatch.setenv("GEC_HOME", str(tmp_path / home))
        return run("submit", "public.txt", "--name", "A", "--team", "Owls", "--url", url, "--json")

    lost, neighbours, again = submit("ours"), submit("theirs"), submit("ours")

    assert (lost.status, neighbours.json["team_key"]) == (1, None)
    assert again.json["id"] == neighbours.json["id"]
    assert identify(board, key=again.json["team_key"]).team == "Owls"
    assert (tmp_path / "ours/sender-secret").stat().st_mode & 0o077 == 0
