import shutil

import pytest

from leaderboard.config.home import open_home
from leaderboard.config.settings import Settings
from scoring.errors import DataUnavailableError


@pytest.fixture(autouse=True)
def offline(clean_environment, monkeypatch):
    def unreachable(*_, **__):
        raise OSError("the network is down")

    monkeypatch.setattr("requests.get", unreachable)


def test_without_bea_dev_the_demo_stands_in_and_says_so(tmp_path):
    home = open_home(Settings(home=tmp_path))
    assert (home.benchmark.is_demo, home.settings.benchmark) == (True, "demo")
    assert "GEC_MIRROR" in home.notice
    assert ("://" in home.notice, "://" in home.cause) == (False, True)
    assert home.dataset == tmp_path / "demo" / "dataset"


def test_the_demo_never_replaces_a_real_board(tmp_path):
    assert not open_home(Settings(home=tmp_path, database_url="sqlite:///x")).benchmark.is_demo
    (tmp_path / "store.sqlite").touch()
    with pytest.raises(DataUnavailableError):
        _ = open_home(Settings(home=tmp_path)).benchmark.source


def test_a_mirror_gives_bea_dev(corpora, tmp_path):
    home = open_home(Settings(home=tmp_path, mirror=corpora.mirror))
    assert (home.benchmark.name, home.notice, home.dataset) == ("bea-dev", "", tmp_path / "dataset")


def test_each_benchmark_has_a_store_of_its_own(demo, tmp_path, monkeypatch):
    shutil.copytree(demo.folder, tmp_path / "mine")
    monkeypatch.chdir(tmp_path)
    conll, mine = (open_home(Settings(home=tmp_path, benchmark=x)) for x in ("conll14", "mine"))
    assert conll.folder == tmp_path / "benchmarks" / "conll14"
    assert mine.folder == tmp_path / "benchmarks" / "mine"
    assert (mine.settings.benchmark, mine.benchmark.is_demo) == (str(tmp_path / "mine"), False)
