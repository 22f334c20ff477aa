"""Reading a researcher's files, to score them without entering them."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from leaderboard.intake import ColumnError, Intake, read_hypotheses, read_source, read_upload
from scoring.corpora.benchmark import TEST_SETS, Benchmark, System
from scoring.corpora.description import FILE_NAME
from scoring.corpora.m2 import M2Sentence, parse_m2, require_corrections
from scoring.errors import InputError
from scoring.test_sets import TestSet
from scoring.text.decoding import decode
from scoring.text.likeness import mean_likeness
from scoring.text.retokenising import Tokenised

# Even a fluent rewrite is far more like its source than this, and other sentences are less.
_LEAST_LIKENESS = 0.5
# Pipelines keep sources, logs and older copies beside an output, and those are no runs.
_SUFFIXES = (".txt", ".csv", ".tsv", ".json", ".jsonl", ".xlsx", ".m2", ".gz", ".zip")
_LAYOUT = "Lay them out as FOLDER/conll14/SYSTEM.txt or FOLDER/conll14/SYSTEM/RUN.txt."
OWN_TEST_SET = "test-set"
"""Among a test set's outputs, a folder of this name with a description is the test set itself."""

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


def files_in(folder: Path, remark: Callable[[str], None]) -> Mapping[str, Files]:
    """By test set, from FOLDER/TEST-SET/SYSTEM.txt and FOLDER/TEST-SET/SYSTEM/RUN.txt."""

    def outputs_in(parent: Path) -> dict[str, Path]:
        found: dict[str, Path] = {}
        for path in _shown_in(parent):
            if _is_test_set(path):
                continue
            if not (path.is_dir() or path.suffix.lower() in _SUFFIXES):
                remark(f"{path} is left out: an output's name ends in {', '.join(_SUFFIXES)}.")
            elif found.setdefault(name := path.name if path.is_dir() else path.stem, path) != path:
                raise InputError(f"{parent} has two outputs called {name}. Keep or rename one.")
        if not found:
            raise InputError(f"{parent} holds no outputs. {_LAYOUT}")
        return found

    test_sets = [path for path in _shown_in(folder) if path.is_dir()]
    if not test_sets or folder.resolve().name in TEST_SETS:
        raise InputError(f"{folder} holds no folders of test sets. {_LAYOUT}")
    return {
        str(own) if _is_test_set(own := test_set / OWN_TEST_SET) else test_set.name: {
            name: list(outputs_in(path).values()) if path.is_dir() else [path]
            for name, path in outputs_in(test_set).items()
        }
        for test_set in test_sets
    }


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
        whole = bare.with_references({str(x): self._reference(x, bare.source) for x in references})
        if whole.gold:
            require_corrections(whole.gold)
        name, count = (gold or source or Path()).name, len(references)
        title = name + f" with {count} reference{'s' * (count > 1)}" * bool(count)
        return replace(whole, name=name, title=title)

    def output(self, given: Path | System, test_set: TestSet) -> Tokenised:
        if isinstance(given, System):
            return test_set.tokenised(given.lines, retokenise=self.retokenise)
        if test_set.benchmark and test_set.benchmark.round:  # The file has the final lines too.
            whole = replace(self, retokenise=False)._read(given, test_set.benchmark.whole_source)
            practice = whole.lines[: len(test_set.source)]
            part = test_set.tokenised(practice, retokenise=self.retokenise)
            return replace(part, notes=(*whole.notes, *part.notes))
        intake = self._read(given, test_set.source)
        return replace(intake.tokenised, notes=intake.notes)

    def _reference(self, path: Path, source: Sequence[str]) -> Tokenised:
        """Intake looks for a system's column, so it must have no choice here."""
        with suppress(ColumnError):
            intake = self._read(path, source, is_reference=True)
            given = [pair for pair in zip(intake.lines, source, strict=True) if pair[0]]
            if given and mean_likeness(*zip(*given, strict=True)) < _LEAST_LIKENESS:
                raise InputError(f"{path} holds corrections of other sentences than the source's.")
            if not intake.other_columns:
                return replace(intake.tokenised, notes=intake.notes)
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


def _is_test_set(path: Path) -> bool:
    return path.name == OWN_TEST_SET and (path / FILE_NAME).is_file()


def _shown_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__")))


def _read_gold(path: Path) -> Sequence[M2Sentence]:
    content = read_upload(path)
    try:
        sentences = parse_m2(decode(content))
    except InputError as error:
        hint = " If it is corrected text, give it as --ref." * (b"|||" not in content)
        raise InputError(f"{path}: {error}{hint}") from None
    if not sentences:
        raise InputError(f"{path} holds no M2 sentences.")
    return sentences
