import shutil

import pytest

from leaderboard.config.home import open_home
from leaderboard.config.settings import Settings
from leaderboard.operations.backups import back_up, restore
from leaderboard.worker.process import work_once
from scoring.errors import DataUnavailableError
from tests.leaderboard.boards import enter, honest_lines, open_board


@pytest.fixture(autouse=True)
def offline(clean_environment, monkeypatch):
    def unreachable(*_, **__):
        raise OSError("the network is down")

    monkeypatch.setattr("httpx2.get", unreachable)


@pytest.mark.slow
def test_without_bea_dev_the_demo_stands_in_and_says_so(tmp_path):
    home = open_home(Settings(home=tmp_path))
    assert (home.benchmark.is_demo, home.settings.benchmark) == (True, "demo")
    assert "GEC_MIRROR" in home.notice
    assert ("://" in home.notice, "://" in home.cause) == (False, True)
    assert home.dataset == tmp_path / "demo" / "dataset"


@pytest.mark.slow
def test_the_demo_never_replaces_a_real_board(tmp_path):
    assert not open_home(Settings(home=tmp_path, database_url="sqlite:///x")).benchmark.is_demo
    (tmp_path / "store.sqlite").touch()
    with pytest.raises(DataUnavailableError):
        _ = open_home(Settings(home=tmp_path)).benchmark.source


@pytest.mark.slow
def test_a_mirror_gives_bea_dev(corpora, tmp_path):
    home = open_home(Settings(home=tmp_path, mirror=corpora.mirror))
    assert (home.benchmark.name, home.notice, home.dataset) == ("bea-dev", "", tmp_path / "dataset")


def open_to_others(home):
    return {str(path.relative_to(home)) for path in home.rglob("*") if path.stat().st_mode & 0o077}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["what?mode=ro", "a%20b", "100% [ours]::#1*"])
def test_a_board_stays_inside_its_home_whatever_that_is_called(tmp_path, name):
    board = open_board(tmp_path / name)
    enter(board, honest_lines(1))
    work_once(board)
    assert restore(board.home, back_up(board).file, may_replace=True).submissions == 1
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert (board.home.folder / "store.sqlite").stat().st_size
    assert (board.home.dataset / "data/standings.parquet").exists()


def test_a_new_store_and_its_backups_are_private(tmp_path):
    board = open_board(tmp_path)
    back_up(board)
    assert (tmp_path / "demo/store.sqlite-wal").exists()
    assert not open_to_others(tmp_path)


def test_what_an_earlier_release_left_readable_is_made_private(tmp_path):
    private = ["store.sqlite", "store.sqlite-wal", "line-scores.sqlite.damaged", "corpora/a/dev.m2"]
    private += ["demo/backups/old.zip", "benchmarks/mine/damaged-store-1/store.sqlite"]
    for path in (*private, "notes.txt", "dataset/README.md", "elsewhere.sqlite"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).touch()
        (tmp_path / path).chmod(0o644)
    open_board(tmp_path, f"sqlite:///{tmp_path}/elsewhere.sqlite")
    files = {path for path in open_to_others(tmp_path) if (tmp_path / path).is_file()}
    assert files == {"notes.txt", "dataset/README.md"}


def test_each_benchmark_has_a_store_of_its_own(demo, tmp_path, monkeypatch):
    shutil.copytree(demo.folder, tmp_path / "mine")
    monkeypatch.chdir(tmp_path)
    conll, mine = (open_home(Settings(home=tmp_path, benchmark=x)) for x in ("conll14", "mine"))
    assert conll.folder == tmp_path / "benchmarks" / "conll14"
    assert mine.folder == tmp_path / "benchmarks" / "mine"
    assert (mine.settings.benchmark, mine.benchmark.is_demo) == (str(tmp_path / "mine"), False)
