import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def test_each_dependency_is_pinned_within_its_range():
    pins = dict(line.split("==") for line in (ROOT / "requirements.txt").read_text().split())
    ranges = {x.name: x.specifier for x in map(Requirement, PROJECT["dependencies"])}
    assert pins.keys() - {"psycopg-binary"} == ranges.keys()
    assert [name for name, allowed in ranges.items() if pins[name] not in allowed] == []
