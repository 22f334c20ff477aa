import re

import pytest
import typer

from leaderboard.cli import app
from leaderboard.config.home import open_home
from leaderboard.config.settings import Settings, load_settings
from scoring.errors import DataUnavailableError, InputError
from tests.leaderboard.boards import ROOT

pytestmark = pytest.mark.usefixtures("clean_environment")


def commands_under(group, prefix=""):
    for name, command in group.commands.items():
        yield f"{prefix}{name}", command
        if hasattr(command, "commands"):
            yield from commands_under(command, f"{prefix}{name} ")


def test_the_docs_list_every_setting_and_no_other():
    documented = re.findall(r"^\| `GEC_(\w+)`", (ROOT / "docs/settings.md").read_text(), re.M)
    assert sorted(documented) == sorted(name.upper() for name in Settings.model_fields)


def test_the_docs_list_every_command():
    page = (ROOT / "docs/command-line.md").read_text()
    names = [name for name, _ in commands_under(typer.main.get_command(app))]
    assert "review accept" in names
    assert [name for name in names if not re.search(rf"^\| `{name}[ `]", page, re.M)] == []


def test_variables_override_the_env_file(monkeypatch, tmp_path):
    (tmp_path / ".env").write_text("GEC_PORT=1\nGEC_METRICS='some, impara'\nGEC_MIRROR=\nOTHER=1\n")
    monkeypatch.setenv("GEC_PORT", "2")
    settings = load_settings()
    assert (settings.port, settings.metrics, settings.mirror) == (2, ("some", "impara"), None)
    assert settings.home.is_absolute()
    assert "~" not in settings.home.parts


@pytest.mark.parametrize("name", ["GEC_MAINTAINER_TOKEN", "GEC_PORT", "GEC_JUDGE_KEYS"])
def test_a_wrong_setting_is_named_but_not_shown(monkeypatch, name):
    monkeypatch.setenv(name, "hunter2")
    with pytest.raises(InputError, match=f"(?i){name.removeprefix('GEC_')}") as refusal:
        load_settings()
    assert "hunter2" not in str(refusal.value)


@pytest.fixture
def offline(monkeypatch):
    def unreachable(*_):
        raise OSError("the network is down")

    monkeypatch.setattr("scoring.corpora.http.download", unreachable)


def test_without_bea_dev_the_demo_stands_in_and_says_so(offline, tmp_path):
    home = open_home(Settings(home=tmp_path))
    assert home.benchmark.is_demo
    assert "GEC_MIRROR" in home.notice
    assert ("://" in home.notice, "://" in home.cause) == (False, True)
    assert home.dataset == tmp_path / "demo" / "dataset"


def test_the_demo_never_replaces_a_real_board(offline, tmp_path):
    assert not open_home(Settings(home=tmp_path, database_url="sqlite:///x")).benchmark.is_demo
    (tmp_path / "store.sqlite").touch()
    with pytest.raises(DataUnavailableError):
        _ = open_home(Settings(home=tmp_path)).benchmark.source


def test_a_mirror_gives_bea_dev(offline, corpora, tmp_path):
    home = open_home(Settings(home=tmp_path, mirror=corpora.mirror))
    assert (home.benchmark.name, home.notice, home.dataset) == ("bea-dev", "", tmp_path / "dataset")
