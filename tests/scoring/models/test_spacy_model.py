"""The installers are scripts that stand in for the real ones, which would need the network."""

import sys

import pytest

from scoring.models import spacy_model

UNPACK = """while [ "$1" != -p ]; do shift; done
/bin/mkdir -p "$2/lib/site-packages/made_up" "$2/lib/site-packages/made_up-3.8.0.dist-info"
printf 'Name: made_up\\nVersion: 3.8.0\\n' > "$2/lib/site-packages/made_up-3.8.0.dist-info/METADATA"
"""


@pytest.fixture
def add_program(tmp_path, monkeypatch):
    def add(name, script):
        path = tmp_path / name
        path.write_text(f"#!/bin/sh\necho {name} >> {tmp_path / 'calls'}\n{script}\n")
        path.chmod(0o755)
        return str(path)

    monkeypatch.setattr(spacy_model, "NAME", "made_up")
    monkeypatch.setattr(sys, "executable", add("python", "exit 1"))
    monkeypatch.setattr(spacy_model.sysconfig, "get_path", lambda name: str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    return add


def test_falls_back_to_conda_forge_and_then_does_nothing(add_program, tmp_path):
    add_program("micromamba", "exit 1")
    add_program("conda", UNPACK)
    assert spacy_model.install() == spacy_model.install() == "made_up 3.8.0 is installed."
    assert (tmp_path / "calls").read_text().split() == ["python", "micromamba", "conda"]
    assert (tmp_path / "made_up").is_dir()


def test_says_what_is_left_out_when_nothing_works(add_program):
    assert "ERRANT, Count-F1 and LLM-E are left out" in spacy_model.install()
