"""Where each corpus file comes from. The project holds addresses and checksums, never the text."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class PinnedFile:
    role: str
    name: str
    repo: str
    commit: str
    path: str
    sha256: str

    @property
    def mirror_path(self) -> str:
        return f"{self.repo}/{self.path}"

    @property
    def origin_path(self) -> str:
        return f"{self.repo}/{self.commit}/{self.path}"


@cache
def manifest() -> dict[str, PinnedFile]:
    with Path(__file__).with_name("manifest.tsv").open(encoding="utf-8") as file:
        return {row["name"]: PinnedFile(**row) for row in csv.DictReader(file, delimiter="\t")}


def names_with_role(role: str) -> list[str]:
    return [file.name for file in manifest().values() if file.role == role]
