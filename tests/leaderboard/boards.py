"""Demo boards for tests. Entries are made of shipped lines, so no model has to run."""

import json
import os
import random
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

from typer.testing import CliRunner

from leaderboard.cli import app
from leaderboard.config.home import open_home
from leaderboard.config.settings import Settings
from leaderboard.operations.startup import open_service
from leaderboard.screening.bundled import as_submitted
from leaderboard.service.access import OPERATOR, identify
from leaderboard.service.actions import submit
from leaderboard.service.rows import get_row
from leaderboard.standings.records import Details
from leaderboard.worker.process import work_once
from scoring.corpora.benchmark import load_benchmark
from scoring.corpora.download import Corpora

ROOT = Path(__file__).parents[2]
DEFAULTS = {"benchmark": "demo", "metrics": "some,scribendi,impara", "warm_when_idle": False}

_demo = cache(lambda: load_benchmark("demo", Corpora(Path())))


def open_board(home, database_url=None, **settings):
    values = DEFAULTS | {"home": home, "database_url": database_url} | settings
    return open_service(open_home(Settings(_env_file=None, **values)))


def as_file(lines):
    return "".join(f"{line}\n" for line in lines).encode()


def honest_lines(seed):
    """Each line from one of the honest systems that are not on the board, drawn at random."""
    return _mixture(_demo().honest, seed)


def combined_lines(seed):
    """The same from the baselines, which makes a combination."""
    return _mixture(_demo().published, seed)


def _mixture(systems, seed):
    draw = random.Random(seed)
    outputs = [as_submitted(system, _demo()).lines for system in systems]
    return [draw.choice(versions) for versions in zip(*outputs, strict=True)]


def attack_lines(seed=0):
    """The Scribendi attack with a few lines left uncorrected."""
    [attack] = [system for system in _demo().attacks if system.name == "Adversarial-Scribendi"]
    spared = random.Random(seed).sample(range(len(attack.lines)), 5)
    return [_demo().source[i] if i in spared else line for i, line in enumerate(attack.lines)]


def with_new_lines(lines, count=1):
    """The first lines are then in no cache."""
    return [f"{line} Truly ." if i < count else line for i, line in enumerate(lines)]


def enter(service, lines, name="System", team="Owls", who=OPERATOR):
    return submit(service, who, as_file(lines), Details(name=name), team=team)


def member(service, receipt):
    """The identity of the team that this receipt founded."""
    return identify(service, key=receipt.team_key)


def scored(service, receipt):
    work_once(service)
    return get_row(service, receipt.row.id)


def environment(home, database_url=None, **settings):
    values = DEFAULTS | {"home": home, "database_url": database_url or ""} | settings
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GEC_")}
    ours = {f"GEC_{name.upper()}": str(value) for name, value in values.items()}
    return inherited | ours | {"PYTHONPATH": str(ROOT)}


def start(arguments, home, database_url=None, **settings):
    """The real program in a process of its own. Its output is added to `home`/log."""
    home.mkdir(exist_ok=True)
    with (home / "log").open("ab") as log:
        return subprocess.Popen(
            [sys.executable, "-m", "leaderboard", *arguments],
            env=environment(home, database_url, **settings),
            cwd=home,
            stdout=log,
            stderr=log,
        )


class Run(NamedTuple):
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        assert self.status == 0, self.stderr
        return json.loads(self.stdout)


def run(*arguments):
    """A command in this process, with the settings of this environment."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return Run(result.exit_code, result.stdout, result.stderr)


def wait_for(condition, seconds=120):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value
