import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import Mock

import pytest

from scoring.corpora.download import Corpora
from scoring.corpora.manifest import PinnedFile, manifest
from scoring.errors import DataUnavailableError

pytestmark = pytest.mark.slow
CONTENT = b"She go to school .\n" * 2000
FILE = PinnedFile(
    "x", "sample", "own/repo", "abc", "a+b/c.txt", hashlib.sha256(CONTENT).hexdigest()
)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        behaviour = self.server.script.pop(0) if self.server.script else "whole"
        if isinstance(behaviour, int):
            self.send_error(behaviour)
        elif behaviour == "stall":
            threading.Event().wait(0.5)
        else:
            self.send_response(200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            bodies = {"whole": CONTENT, "cut": CONTENT[:100], "altered": CONTENT.upper()}
            self.wfile.write(bodies[behaviour])

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("scoring.corpora.download.time", Mock())  # It waits between attempts.
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.paths = [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_downloads_once_by_commit_and_reports_progress(server, tmp_path):
    reports = []
    home = tmp_path / "corpora"
    corpora = Corpora(home, origin=server.url, progress=lambda *report: reports.append(report))
    assert corpora.fetch(FILE).read_bytes() == CONTENT
    assert [x.stat().st_mode & 0o777 for x in (home, corpora.fetch(FILE))] == [0o700, 0o600]
    assert server.paths == ["/own/repo/abc/a%2Bb/c.txt"]
    assert reports[-1] == ("Downloading sample", 1, 1)


def test_retries_passing_faults(server, tmp_path):
    server.script = [503, "cut"]
    assert Corpora(tmp_path, origin=server.url).fetch(FILE).read_bytes() == CONTENT
    assert len(server.paths) == 3


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (["altered"] * 2, "not the pinned one"),
        (["cut"] * 2, "without sending complete"),
        (["stall"] * 2, "timed out"),
        ([404] * 2, "404"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_nothing(server, tmp_path, script, cause):
    server.script = list(script)
    corpora = Corpora(tmp_path, origin=server.url, timeout_seconds=0.3, attempts=2)
    with pytest.raises(DataUnavailableError, match=f"(?s){cause}.*GEC_MIRROR"):
        corpora.fetch(FILE)
    assert len(server.paths) == len(script)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_mirror_url_is_tried_before_the_origin(server, tmp_path):
    server.script = [404]
    Corpora(tmp_path, f"{server.url}/mirror/", origin=server.url, attempts=1).fetch(FILE)
    assert server.paths == ["/mirror/own/repo/a%2Bb/c.txt", "/own/repo/abc/a%2Bb/c.txt"]


def test_a_mirror_folder_mends_a_damaged_copy(server, tmp_path):
    original = tmp_path / "mirror" / FILE.mirror_path
    original.parent.mkdir(parents=True)
    original.write_bytes(CONTENT)
    corpora = Corpora(tmp_path / "home", str(tmp_path / "mirror"), origin=server.url)
    corpora.fetch(FILE).write_bytes(b"damaged")
    assert corpora.fetch(FILE).read_bytes() == CONTENT
    assert server.paths == []


def test_every_pinned_file_is_in_the_mirror_with_its_checksum(corpora):
    assert all(corpora.path(name).stat().st_size for name in manifest())
