"""What outputs are scored against, and the checks that a caller's lines fit it."""

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from scoring.corpora.benchmark import Benchmark, load_benchmark
from scoring.corpora.download import Corpora
from scoring.corpora.m2 import M2Sentence, with_references
from scoring.environment import Environment
from scoring.errors import InputError
from scoring.text import retokenising
from scoring.text.cleaning import clean_lines
from scoring.text.retokenising import Tokenised


@dataclass(frozen=True, repr=False)
class TestSet:
    __test__ = False  # Whatever pytest makes of its name.

    name: str
    title: str
    source: Sequence[str]
    gold: Sequence[M2Sentence] | None
    subsets: Mapping[str, range] = field(default_factory=dict)
    benchmark: Benchmark | None = None
    """None for a test set that was given as lines."""
    notes: Sequence[str] = ()
    """What was dropped from the gold, or changed in the references."""

    def __repr__(self) -> str:
        return f"<{self.title}: {len(self.source):,} lines>"

    @property
    def has_baselines(self) -> bool:
        return bool(self.benchmark and self.benchmark.published)

    @classmethod
    def of(cls, benchmark: Benchmark) -> "TestSet":
        x = benchmark
        return cls(x.name, x.title, x.source, x.gold, x.subsets, x, x.notes)

    @classmethod
    def of_lines(
        cls, source: Iterable[str] | None, gold: Sequence[M2Sentence] | None = None
    ) -> "TestSet":
        """`gold` gives the source too."""
        if gold is not None and not (
            isinstance(gold, Collection) and all(isinstance(x, M2Sentence) for x in gold)
        ):
            raise InputError("`gold` takes what parse_m2 returns. Give plain text as `references`.")
        lines = as_lines("source", [x.source for x in gold or ()] if source is None else source)
        if not lines:
            raise InputError("There is nothing to score: the source has no lines.")
        test_set = cls("", "the test set", lines, gold, notes=getattr(gold, "notes", ()))
        if gold is not None:
            test_set._check_gold(gold)
        return test_set

    def with_references(self, references: Mapping[str, Tokenised]) -> "TestSet":
        """By what to call it in a note, each annotator's text."""
        if not references:
            return self
        gold = with_references(self.source, [x.lines for x in references.values()], self.gold)
        notes = [f"{name}: {note}" for name, x in references.items() for note in x.notes]
        return replace(self, gold=gold, notes=[*notes, *gold.notes])

    def tokenised(
        self, given: Iterable[str], name: str = "output", retokenise: bool = True
    ) -> Tokenised:
        lines = as_lines(name, given)
        self._check_length(name, lines)
        if retokenise:
            return retokenising.retokenise(self.source, lines)
        return Tokenised(lines, lines, (), ())

    def _check_gold(self, gold: Sequence[M2Sentence]) -> None:
        self._check_length("gold M2", gold)
        others = [i for i, x in enumerate(gold) if x.source.split() != self.source[i].split()]
        if others:
            raise InputError(
                f"The gold M2 is for other sentences, or tokenised in another way: {len(others):,} "
                f"of its {len(gold):,} differ from the source, starting at line {others[0] + 1:,}."
            )

    def _check_length(self, name: str, lines: Sequence[object]) -> None:
        if len(lines) != len(self.source):
            raise InputError(
                f"The {name} has {len(lines):,} lines, but the source has {len(self.source):,}."
            )


def as_lines(name: str, given: Iterable[str]) -> tuple[str, ...]:
    """A bare string would be scored letter by letter, and a line ending would count as an edit."""
    if isinstance(given, str | bytes):
        raise InputError(f"The {name} must be a list of lines, not one string.")
    # A table or a mapping would give its keys, and a set has no order.
    if not isinstance(given, Iterable) or isinstance(given, Mapping | Set) or is_table(given):
        raise InputError(f"The {name} must be a list of lines, not a {type(given).__name__}.")
    lines = tuple(given)
    for number, line in enumerate(lines, start=1):
        if not isinstance(line, str):
            raise InputError(f"Line {number:,} of the {name} is {line!a:.40}, which is not text.")
    return tuple(clean_lines(lines))


def is_table(value: object) -> bool:
    return hasattr(value, "columns")


def load_test_set(name: str | Path, environment: Environment | None = None) -> TestSet:
    """A test set by its name, or by the folder that describes it. It is downloaded once."""
    corpora, folder = (environment or Environment.load()).corpora(), Path(str(name)).expanduser()
    files = sorted(folder.rglob("*")) if (folder / "benchmark.toml").is_file() else []
    return _load(str(name), corpora, tuple((x.absolute(), x.stat().st_mtime_ns) for x in files))


@lru_cache(maxsize=16)
def _load(name: str, corpora: Corpora, _edited: object) -> TestSet:
    """A folder is read again once any of its files has been edited."""
    return TestSet.of(load_benchmark(name, corpora))
