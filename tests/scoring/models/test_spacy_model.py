"""GitHub is a server on loopback and micromamba a script, since the real ones need the network."""

import hashlib
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from scoring.errors import ModelUnavailableError
from scoring.models import spacy_model
from scoring.models.annotator import Annotator

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """The model's files, laid out as in its wheel."""
    found = spacy_model.locate()
    if not isinstance(found, Path):
        [found] = Path(find_spec(found).origin).parent.glob(f"{spacy_model.NAME}-*")
    root = tmp_path_factory.mktemp("package")
    shutil.copytree(found, root / spacy_model.NAME / found.name)
    return root


@pytest.fixture
def served(package, tmp_path, monkeypatch):
    """The folder that stands for GitHub, on a machine that has no model, micromamba or conda."""
    monkeypatch.setattr(spacy_model, "util", SimpleNamespace(find_spec=lambda name: None))
    monkeypatch.setattr("scoring.corpora.download.time", Mock())
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path))
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        url = f"http://127.0.0.1:{server.server_port}/wheel.zip"
        monkeypatch.setattr(spacy_model, "WHEEL_URL", url)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield tmp_path
        server.shutdown()


def test_the_model_is_fetched_on_first_use_and_only_then(package, served, monkeypatch):
    wheel = Path(shutil.make_archive(served / "wheel", "zip", package))
    checksum = hashlib.sha256(wheel.read_bytes()).hexdigest()
    monkeypatch.setattr(spacy_model, "_WHEEL_SHA256", checksum)
    annotator = Annotator()
    assert not (served / "cache").exists()
    annotator.check()
    wheel.unlink()
    assert (spacy_model.locate() / "config.cfg").is_file()


def test_conda_forge_serves_where_github_fails(package, served):
    copy = f'while [ "$1" != --prefix ]; do shift; done; /bin/cp -r "{package}" "$2"'
    (served / "micromamba").write_text(f"#!/bin/sh\n{copy}\n")
    (served / "micromamba").chmod(0o755)
    assert (spacy_model.locate() / "config.cfg").is_file()


def test_another_file_is_refused_with_the_cure_and_nothing_is_kept(served):
    (served / "wheel.zip").write_bytes(b"not the model")
    with pytest.raises(ModelUnavailableError, match=r"(?s)install the model with pip.*checksum"):
        Annotator().check()
    assert not list((served / "cache" / "gec-leaderboard").iterdir())
