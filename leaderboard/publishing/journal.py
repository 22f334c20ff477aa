"""The files of the state dataset: one archive of the whole store, then one for each change."""

import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass

from leaderboard.publishing.hub import Head
from scoring.errors import GecError, InputError

_FILE = re.compile(r"state/(\d{8})-(whole|change)-[0-9a-f]{12}\.zip")


@dataclass(frozen=True)
class Journal:
    head: Head
    files: list[str]
    """Oldest first."""
    refused: list[str]
    """Changes that reached the Hub although their sender was told that they had failed."""

    @property
    def tip(self) -> str | None:
        return self.files[-1] if self.files else None

    def next_file(self, *, is_whole: bool) -> str:
        number = number_of(self.refused[0]) if self.refused else number_of(self.tip) + 1
        return f"state/{number:08}-{'whole' if is_whole else 'change'}-{secrets.token_hex(6)}.zip"


def read_journal(head: Head, refused: Collection[str] = ()) -> Journal:
    if not head.is_private:
        raise InputError(
            "The state dataset is public, and it would hold every entry's text and the hashes of "
            "all keys. Make it private, or name another in GEC_STATE_REPO."
        )
    files = sorted(path for path in head.checksums if path.startswith("state/"))
    for position, path in enumerate(files):
        match = _FILE.fullmatch(path)
        is_in_place = match and int(match[1]) == number_of(files[0]) + position
        if not (match and is_in_place and (match[2] == "whole") == (position == 0)):
            raise GecError(
                f"The state dataset has a gap or a strange file at {path}. Revert it to its last "
                "good commit, or upgrade the program if a newer version wrote it."
            )
    # Once something has been built on such a change, it stays.
    if files and files[-1] in refused:
        return Journal(head, files[:-1], files[-1:])
    return Journal(head, files, [])


def number_of(path: str | None) -> int:
    return int(path.removeprefix("state/")[:8]) if path else 0
