"""Reading a researcher's files, to score them without entering them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from leaderboard.intake import ColumnError, Intake, read_hypotheses, read_source, read_upload
from scoring.corpora.benchmark import Benchmark, System
from scoring.corpora.m2 import M2Sentence, parse_m2, require_corrections
from scoring.errors import InputError
from scoring.test_sets import TestSet
from scoring.text.decoding import decode
from scoring.text.likeness import mean_likeness
from scoring.text.retokenising import Tokenised

# Even a fluent rewrite is far more like its source than this, and other sentences are less.
_LEAST_LIKENESS = 0.5

Files = Mapping[str, Sequence[Path | System]]
"""By system, the file of each run, or an output that comes with the test set."""


def files_named(arguments: Sequence[str], benchmark: Benchmark | None) -> Files:
    """Each is FILE or NAME=FILE. A NAME that is repeated gives the runs of one system."""
    stems = Counter(Path(text).stem for text in arguments)
    files: dict[str, list[Path | System]] = {}
    for number, text in enumerate(arguments, start=1):
        name, has_name, rest = ("", "", "") if Path(text).exists() else text.partition("=")
        path = Path(rest if has_name else text).expanduser()
        given = _bundled(str(path), benchmark) if benchmark and not path.exists() else path
        if not (has_name and name):
            name = path.stem if stems[path.stem] < 2 else text
            name = given.name if isinstance(given, System) else name
            name = f"{name} ({number})" if name in files else name
        files.setdefault(name, []).append(given)
    return files


def files_in(folder: Path) -> Mapping[str, Files]:
    """By test set, from FOLDER/TEST-SET/SYSTEM.txt and FOLDER/TEST-SET/SYSTEM/RUN.txt."""
    found: dict[str, dict[str, list[Path]]] = {}
    for test_set in filter(Path.is_dir, _shown_in(folder)):
        for path in _shown_in(test_set):
            name, runs = (path.name, _shown_in(path)) if path.is_dir() else (path.stem, [path])
            if name in found.setdefault(test_set.name, {}):
                raise InputError(f"{test_set} has two outputs called {name}. Keep or rename one.")
            if not runs:
                raise InputError(f"{path} holds no run. Put its files there, or take it away.")
            found[test_set.name][name] = runs
    if not found:
        raise InputError(
            f"{folder} holds no outputs. Lay them out as TEST-SET/SYSTEM.txt, or as "
            "TEST-SET/SYSTEM/RUN.txt, with a test set's name such as conll14."
        )
    return found


@dataclass(frozen=True)
class Reader:
    column: str | None = None
    retokenise: bool = True

    def test_set(
        self, source: Path | None, gold: Path | None, references: Sequence[Path]
    ) -> TestSet:
        if not (source or gold):
            raise InputError("--ref needs the sentences that it corrects. Give --source or --gold.")
        sentences = _read_gold(gold) if gold else None
        lines = read_source(read_upload(source), filename=source.name) if source else None
        bare = TestSet.of_lines(lines, sentences)
        read = [self._reference(path, bare.source) for path in references]
        whole = TestSet.of_lines(bare.source, sentences, [x.lines for x in read], retokenise=False)
        if whole.gold:
            require_corrections(whole.gold)
        name = (gold or source or Path()).name
        notes = [f"{path}: {x}" for path, y in zip(references, read, strict=True) for x in y.notes]
        title = name + f" with {len(read)} reference{'s' * (len(read) > 1)}" * bool(read)
        return replace(whole, name=name, title=title, notes=[*notes, *whole.notes])

    def output(self, given: Path | System, test_set: TestSet) -> Tokenised:
        if isinstance(given, System):
            return test_set.tokenised(given.lines, retokenise=self.retokenise)
        intake = self._read(given, test_set.source)
        return replace(intake.tokenised, notes=intake.notes)

    def _reference(self, path: Path, source: Sequence[str]) -> Intake:
        """Intake looks for a system's column, so it must have no choice here."""
        with suppress(ColumnError):
            intake = self._read(path, source, is_reference=True)
            given = [pair for pair in zip(intake.lines, source, strict=True) if pair[0]]
            if given and mean_likeness(*zip(*given, strict=True)) < _LEAST_LIKENESS:
                raise InputError(f"{path} holds corrections of other sentences than the source's.")
            if not intake.other_columns:
                return intake
        raise InputError(f"{path} has several columns. Give each annotator's text as plain lines.")

    def _read(self, path: Path, source: Sequence[str], is_reference: bool = False) -> Intake:
        return read_hypotheses(
            read_upload(path),
            source,
            filename=str(path),
            retokenise=self.retokenise,
            column=None if is_reference else self.column,
            is_reference=is_reference,
        )


def _bundled(name: str, benchmark: Benchmark) -> System:
    from leaderboard.screening.bundled import systems_as_published

    systems = [*systems_as_published(benchmark), *benchmark.honest]
    for system in systems:
        if system.name.casefold() == name.casefold():
            return system
    raise InputError(
        f"There is no file {name}, and no output of that name comes with {benchmark.title}. "
        f"Those that do: {', '.join(system.name for system in systems)}."
    )


def _shown_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__")))


def _read_gold(path: Path) -> Sequence[M2Sentence]:
    content = read_upload(path)
    try:
        sentences = parse_m2(decode(content).text)
    except InputError as error:
        hint = " If it is corrected text, give it as --ref." * (b"|||" not in content)
        raise InputError(f"{path}: {error}{hint}") from None
    if not sentences:
        raise InputError(f"{path} holds no M2 sentences.")
    return sentences
