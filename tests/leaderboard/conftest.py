import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from leaderboard.worker.process import work_once
from tests.hub_stand_in import CLIENT_FLAGS, Hub
from tests.leaderboard.boards import open_board


@pytest.fixture(scope="session")
def new_postgres_database():
    """Gives URLs of empty stores in a throw-away cluster that listens on a socket file only."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = found[-1] if found else shutil.which("initdb")
    if not initdb:
        pytest.skip("needs PostgreSQL's server programs: apt install postgresql")
    user = "postgres" if os.geteuid() == 0 else None  # The server refuses to run as root.
    with tempfile.TemporaryDirectory(prefix="gec-pg-") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        def new_database():
            name = f"board{next(numbers)}"
            with psycopg.connect(host=folder, user="gec", dbname="postgres", autocommit=True) as db:
                db.execute(f"CREATE SCHEMA {name}")  # Far quicker than a database.
            return f"postgresql://gec@/postgres?host={folder}&options=-csearch_path%3D{name}"

        numbers = itertools.count()
        run("initdb", "--username=gec", "--auth=trust", "--encoding=UTF8", "--no-sync")
        options = f"-k {folder} -c listen_addresses='' -c fsync=off"
        run("pg_ctl", "-o", options, "-l", f"{folder}/log", "--wait", "start")
        yield new_database
        run("pg_ctl", "--mode=immediate", "--wait", "stop")


@pytest.fixture
def postgres_url(new_postgres_database):
    return new_postgres_database()


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/test.sqlite"
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def clean_environment(monkeypatch, tmp_path):
    _forget_settings(monkeypatch)
    monkeypatch.chdir(tmp_path)


def _forget_settings(monkeypatch):
    """A developer's own settings must not lead a test to a real store."""
    for name in list(os.environ):
        if name.startswith("GEC_") or name in ("SYSTEM", "SPACE_ID"):
            monkeypatch.delenv(name)


@pytest.fixture
def new_board(clean_environment, tmp_path):
    """Opens services on one home, with the settings given, and closes them afterwards."""
    opened = []

    def new(database_url=None, **settings):
        opened.append(open_board(tmp_path / "home", database_url, **settings))
        return opened[-1]

    yield new
    for service in opened:
        service.store.close()


@pytest.fixture(scope="session")
def first_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("first-home")
    with pytest.MonkeyPatch.context() as patch:
        _forget_settings(patch)
        service = open_board(home)
        work_once(service)
    service.store.close()
    return home


@pytest.fixture
def board(new_board, first_home, tmp_path):
    """A demo board on SQLite with its first standings."""
    shutil.copytree(first_home, tmp_path / "home")
    return new_board()


@pytest.fixture
def either_board(new_board, database_url):
    """An empty board, once on each database."""
    return new_board(database_url)


@pytest.fixture
def hub(clean_environment, monkeypatch):
    """A stand-in for the Hub. Boards get `hub.settings`; commands find them in the environment."""
    from huggingface_hub import constants

    stand_in = Hub()
    for flag, value in CLIENT_FLAGS.items():
        monkeypatch.setenv(flag, value)
        monkeypatch.setattr(constants, flag, True)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    for name, value in stand_in.settings.items():
        monkeypatch.setenv(f"GEC_{name.upper()}", value)
    yield stand_in
    stand_in.close()


@pytest.fixture
def new_home(clean_environment, tmp_path):
    """Like `new_board`, but each service has a home of its own."""
    opened = []

    def new(database_url=None, **settings):
        opened.append(open_board(tempfile.mkdtemp(dir=tmp_path), database_url, **settings))
        return opened[-1]

    yield new
    for service in opened:
        service.store.close()
