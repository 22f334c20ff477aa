"""A test set with its references and the outputs that come with it, read from a folder."""

import hashlib
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeVar

from scoring.corpora.description import (
    DO_NOTHING,
    FILE_NAME,
    Description,
    Group,
    OutputFile,
    describe,
    read_description,
)
from scoring.corpora.download import ORIGIN, Corpora, split_lines
from scoring.corpora.m2 import Gold, parse_m2, require_corrections, with_references
from scoring.corpora.manifest import PinnedFile, manifest
from scoring.errors import InputError
from scoring.text.decoding import decode

BUILTIN = Path(__file__).parent / "builtin"
TEST_SETS = sorted(path.parent.name for path in BUILTIN.glob(f"*/{FILE_NAME}"))
_PINNED = "pinned:"
_OF_A_WHOLE_ROUND = {"name", "title", "terms", "headline", "shown_metric", "caveats"}

Kind = Literal["baseline", "attack", "honest"]
_Content = TypeVar("_Content")


@dataclass(frozen=True)
class System:
    """A named output. `honest` systems calibrate the screening and are not on the board."""

    name: str
    kind: Kind
    lines: tuple[str, ...]
    description: str = ""
    url: str = ""
    is_combination: bool = False
    """Whether it combines other baselines, and so is no independent witness to an edit."""
    family: str = ""
    """Outputs that come from one model share a family. Empty: it has no siblings."""


class Benchmark:
    """Every part is loaded on first use, so that a command pays only for what it reads.

    A round is an ordinary benchmark of its practice lines, and `final` gives that of the rest.
    """

    def __init__(
        self,
        folder: Path,
        corpora: Corpora,
        described: Description | None = None,
        texts: Mapping[str, str] | None = None,
    ) -> None:
        """`described` and `texts` stand in for the folder's description and its files."""
        self.folder, self._corpora, self._texts = folder, corpora, texts
        self.described = described = described or read_description(folder)
        self.name = described.name
        self.title = described.title or self.name
        self.terms = described.terms
        """A sentence or two on its licence, for the site."""
        self.round = described.round
        self.headline: str = described.headline
        """The id of the score that ranks its board."""
        usual = "errant" if self.headline == "guarded" else self.headline
        self.shown_metric: str = described.shown_metric or usual
        """The id of the reference-based metric that papers report on it."""
        self.caveats = described.caveats
        """By a metric's label, what a table of that metric on this test set must say."""
        self.subsets: Mapping[str, range] = {
            name: range(first - 1, last) for name, (first, last) in described.subsets.items()
        }
        """Named runs of lines, counted from 0."""
        self.about_subsets = described.about_subsets
        first, last = described.quotable or (1, 0)
        self.quotable = range(first - 1, last)
        """The lines whose licence allows a short public excerpt."""
        self.is_named = folder.parent == BUILTIN
        self.is_builtin = self.is_named and bool(described.baselines)
        """Whether its scores and calibration ship. A board treats any other like a user's."""
        self.is_demo = self.is_builtin and self.name == "demo"
        pinned = self._pinned(described.source)
        self.source_url = f"{ORIGIN}/{pinned.origin_path}" if pinned else described.source_url

    @cached_property
    def source(self) -> tuple[str, ...]:
        return self.whole_source[: self.round.practice if self.round else None]

    @cached_property
    def whole_source(self) -> tuple[str, ...]:
        """What a team corrects: in a round, the practice lines and then the final ones."""
        if not self.described.source:
            return tuple(sentence.source for sentence in self._m2)
        return self._read(self.described.source, split_lines)

    @property
    def downloads(self) -> dict[str, str]:
        """By the name under which its site hands it out, each file that the description allows."""
        x = self.described
        gold = {f"reference{i}.txt": file for i, file in enumerate(x.references, start=1)}
        files = {"source.txt": x.source} | (gold or {"gold.m2": x.gold})
        return {name: file for name, file in files.items() if file and x.downloads}

    def final(self, sealed: Mapping[str, str], folder: Path | None = None) -> "Benchmark":
        """A round's final lines, from the text of each sealed file, which lay in `folder`."""
        data = tomllib.loads(sealed[FILE_NAME])
        served = self.described.model_dump(include=_OF_A_WHOLE_ROUND)
        return Benchmark(folder or self.folder, self._corpora, describe(data | served), sealed)

    @cached_property
    def gold(self) -> Gold:
        file = self.described.gold
        if not file:
            return with_references(self.source, [*map(self._aligned, self.described.references)])
        self._check_count(file, len(self._m2))
        for number, (line, sentence) in enumerate(zip(self.source, self._m2, strict=True), 1):
            if line != sentence.source:
                raise self._fault(
                    f"sentence {number:,} of {file} is not line {number:,} of "
                    f"{self.described.source}. Leave `source` out to take it from the M2"
                )
        return self._m2

    @property
    def notes(self) -> list[str]:
        """On whatever in the gold was not read as it stands."""
        return [f"The gold of {self.title}: {note}" for note in self.gold.notes]

    @cached_property
    def references(self) -> Sequence[tuple[str, ...]]:
        """Each annotator's corrected text. Where one is missing, another's stands in."""
        texts = [{i: x.corrected(i) for i in x.annotators} or {0: x.source} for x in self.gold]
        annotators = sorted(set().union(*texts))
        return [tuple(x.get(i, x[min(x)]) for x in texts) for i in annotators]

    @property
    def reference(self) -> tuple[str, ...]:
        return self.references[0]

    @cached_property
    def published(self) -> Sequence[System]:
        """The honest systems on the board."""
        return self._systems("baselines", "baseline")

    @cached_property
    def baselines(self) -> Sequence[System]:
        unchanged = System(DO_NOTHING, "baseline", self.source, "The source, unchanged.")
        return [*self.published, unchanged]

    @cached_property
    def attacks(self) -> Sequence[System]:
        return self._systems("attacks", "attack")

    @cached_property
    def honest(self) -> Sequence[System]:
        """Further honest systems, for calibration only."""
        return self._systems("honest", "honest")

    @cached_property
    def source_digest(self) -> str:
        """Tells a store that its user's folder now has another source. Empty if built in."""
        return "" if self.is_builtin else _digest(self.whole_source)

    @cached_property
    def fingerprint(self) -> str:
        """Changes when a user edits anything that scores or findings rest on. Empty if built in."""
        parts = self.gold, self.subsets, self.published, self.attacks, self.honest
        return "" if self.is_builtin else _digest(parts)

    def check(self) -> None:
        """Read every file now, so that a fault is reported at the start and not mid-way."""
        if not any(self.source):
            raise self._fault("the source has no lines")
        if self.round and self.round.practice >= len(self.whole_source):
            raise self._fault(
                f"`round.practice` is {self.round.practice:,}, which leaves none of the source's "
                f"{len(self.whole_source):,} lines for the final"
            )
        for name, lines in [*self.subsets.items(), ("quotable", self.quotable)]:
            if lines.stop > len(self.source):
                raise self._fault(f"`{name}` ends at line {lines.stop:,}, but {self._length}")
        _ = self.published, self.attacks, self.honest
        require_corrections(self.gold)

    @cached_property
    def _m2(self) -> Gold:
        return self._read(self.described.gold, parse_m2)

    def _systems(self, group: Group, kind: Kind) -> list[System]:
        outputs: dict[str, OutputFile] = getattr(self.described, group)
        return [
            System(
                name,
                kind,
                self._aligned(output.file),
                output.description or self.described.credits.get(group, ""),
                output.url or self._repository(output.file),
                output.combination,
                output.family,
            )
            for name, output in outputs.items()
        ]

    def _aligned(self, file: str) -> tuple[str, ...]:
        lines = self._read(file, split_lines)
        self._check_count(file, len(lines))
        return lines

    def _check_count(self, file: str, count: int) -> None:
        if count != len(self.source):
            key = self.described.files[file]
            raise self._fault(f"`{key}`: {file} has {count:,} sentences, but {self._length}")

    @property
    def _length(self) -> str:
        return f"{'`round.practice` is' if self.round else 'the source has'} {len(self.source):,}"

    def text(self, file: str) -> str:
        """Of a file that the description names."""
        return self._read(file, str)

    def _read(self, file: str, parse: Callable[[str], _Content]) -> _Content:
        if pinned := self._pinned(file):
            return parse(self._corpora.text(pinned.name))
        try:
            if self._texts:
                return parse(self._texts[file])
            return parse(decode((self.folder / file).read_bytes()))
        except OSError as error:
            raise self._fault(f"{file} can't be read: {error.strerror}") from None
        except InputError as error:
            raise InputError(f"{self.folder / file}: {error}") from None

    def _repository(self, file: str) -> str:
        return f"https://github.com/{pinned.repo}" if (pinned := self._pinned(file)) else ""

    def _pinned(self, file: str) -> PinnedFile | None:
        name = file.removeprefix(_PINNED)
        if name != file and name not in manifest():
            raise self._fault(f"the project's manifest of downloads has no {name!r}")
        return manifest()[name] if name != file else None

    def _fault(self, problem: str) -> InputError:
        return InputError(f"{self.folder / FILE_NAME}: {problem}.")


def load_benchmark(name_or_folder: str, corpora: Corpora) -> Benchmark:
    """A test set by its name, or a user's by its folder."""
    if name_or_folder in TEST_SETS:
        return Benchmark(BUILTIN / name_or_folder, corpora)
    path = Path(name_or_folder).expanduser().resolve()
    folder = path.parent if path.name == FILE_NAME else path
    if not (folder / FILE_NAME).is_file():
        raise InputError(
            f"There is no test set {name_or_folder!r}. Choose {', '.join(TEST_SETS)} "
            f"or a folder that holds a {FILE_NAME}."
        )
    benchmark = Benchmark(folder, corpora)
    # Stores, calibrations and bundled attacks are found by name.
    name = benchmark.name.lower()
    is_taken = name in TEST_SETS and Benchmark(BUILTIN / name, corpora).is_builtin
    if is_taken and not benchmark.is_named:
        raise InputError(
            f"{folder / FILE_NAME}: {benchmark.name!r} is the name of a built-in benchmark. "
            'Give yours another, with a line such as name = "my-test-set".'
        )
    benchmark.check()
    return benchmark


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
