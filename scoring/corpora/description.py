"""benchmark.toml, the file that describes a benchmark. The manual explains each key."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from scoring.errors import InputError

FILE_NAME = "benchmark.toml"
DO_NOTHING = "Do nothing"


def _check_name(name: str) -> str:
    """Names become parts of paths and addresses."""
    if not re.fullmatch(r"[A-Za-z0-9][\w .+-]{0,59}", name, re.ASCII):
        raise ValueError(
            f"{name!r} can't be a name. Use up to 60 of the letters A to Z, digits, spaces and "
            "the marks . _ + -, and begin with a letter or digit"
        )
    return name


def _check_span(span: list[int]) -> list[int]:
    if len(span) != 2 or not 1 <= span[0] <= span[1]:
        raise ValueError("give the first and the last line, counted from 1, as in [1, 100]")
    return span


def _check_link(url: str) -> str:
    if not url.startswith(("https://", "http://")):
        raise ValueError("an address begins with https:// or http://")
    return url


def _check_time(given: object) -> datetime:
    with suppress(ValueError):
        if (moment := datetime.fromisoformat(str(given))).tzinfo:
            return moment
    raise ValueError(
        "give a date, a time and its time zone, as in 2027-03-01T23:59:00Z for UTC, or "
        "2027-03-01T23:59:00-12:00 for anywhere on Earth"
    )


Name = Annotated[str, AfterValidator(_check_name)]
Span = Annotated[list[int], AfterValidator(_check_span)]
Link = Annotated[str, AfterValidator(_check_link)]
Group = Literal["baselines", "attacks", "honest"]
GROUPS: tuple[Group, ...] = get_args(Group)
ReferenceMetric = Literal["errant", "m2", "gleu", "green"]
Headline = Literal["guarded", ReferenceMetric]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class OutputFile(_Table):
    file: str
    description: str = ""
    url: Link = ""
    combination: bool = False
    family: str = ""


_FileOrTable = Annotated[
    OutputFile, BeforeValidator(lambda given: {"file": given} if isinstance(given, str) else given)
]


class Round(_Table):
    """`source` has every line. All other files have only the first ones, for practice."""

    closes: Annotated[datetime, BeforeValidator(_check_time)]
    practice: int = Field(ge=1, strict=True)
    sealed_sha256: str = Field(pattern="^[0-9a-f]{64}$")
    late_entries: bool = True


class Description(_Table):
    name: Name
    title: str = ""
    terms: str = ""
    source: str = ""
    source_url: Link = ""
    downloads: bool = False
    gold: str = ""
    references: list[str] = []
    headline: Headline = "guarded"
    shown_metric: ReferenceMetric | None = None
    caveats: dict[str, str] = {}
    quotable: Span | None = None
    about_subsets: str = ""
    subsets: dict[Name, Span] = {}
    credits: dict[Group, str] = {}
    baselines: dict[Name, _FileOrTable] = {}
    attacks: dict[Name, _FileOrTable] = {}
    honest: dict[Name, _FileOrTable] = {}
    round: Round | None = None

    @property
    def gold_files(self) -> list[str]:
        return self.references or [self.gold]

    @property
    def files(self) -> dict[str, str]:
        """By file, the key that names it."""
        outputs = {x.file: f"{g}.{name}" for g in GROUPS for name, x in getattr(self, g).items()}
        gold = dict.fromkeys(self.gold_files, "gold" if self.gold else "references")
        return outputs | gold | ({self.source: "source"} if self.source else {})

    @model_validator(mode="after")
    def _check_whole(self) -> Self:
        if bool(self.gold) == bool(self.references):
            raise ValueError("give either `gold`, an M2 file, or `references`, a list of files")
        if not (self.source or self.gold):
            raise ValueError("`references` need a `source`")
        if self.round and not self.source:
            raise ValueError("a `round` needs a `source`, with the final lines too")
        # An output's id on the board is its name without case and punctuation.
        seen: dict[str, str] = {}
        for name in [DO_NOTHING, *self.baselines, *self.attacks, *self.honest]:
            key = re.sub("[^a-z0-9]", "", name.lower())
            if key in seen:
                raise ValueError(f"the outputs {seen[key]!r} and {name!r} need more unlike names")
            seen[key] = name
        return self


def read_description(folder: Path) -> Description:
    path = folder / FILE_NAME
    try:
        given = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}.") from None
    return describe({"name": folder.name} | given, f"{path}: ")


def describe(given: Mapping[str, Any], where: str = "") -> Description:
    try:
        return Description.model_validate(given)
    except ValidationError as error:
        raise InputError("\n".join(f"{where}{_plainly(x)}." for x in error.errors())) from None


def _plainly(problem: ErrorDetails) -> str:
    key = ".".join(str(part) for part in problem["loc"] if part != "[key]")
    if problem["type"] == "extra_forbidden":
        hint = " (a name with a dot in it needs quotes)" if "." in key else ""
        return f"`{key}` is not a known key{hint}"
    message = problem["msg"].removeprefix("Value error, ")
    return f"`{key}`: {message}" if key else message
