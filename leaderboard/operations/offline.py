"""Reading, scoring and screening files without entering them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from operator import ne
from pathlib import Path

from leaderboard.intake import ColumnError, Intake, read_hypotheses, read_source, read_upload
from leaderboard.intake.likeness import mean_likeness
from leaderboard.screening import Output, Screener, screen
from leaderboard.screening.bundled import as_submitted, systems_as_published
from leaderboard.standings.records import Headline, Row
from leaderboard.standings.trial import among_baselines, trial_row
from scoring.corpora.benchmark import Benchmark
from scoring.corpora.m2 import M2Sentence, parse_m2, with_references
from scoring.corpora.text import decode
from scoring.errors import InputError
from scoring.progress import Progress
from scoring.ranking.credit import GUARDED, Guard
from scoring.scorer import Scorer

# Re-tokenising changes up to 5% of the lines of a tokenised file, and nearly all of another's.
_TOKENISED_SLIPS = 0.25
# Even a fluent rewrite is far more like its source than this, and other sentences are less.
_LEAST_LIKENESS = 0.5


@dataclass(frozen=True)
class TestSet:
    title: str
    source: Sequence[str]
    gold: Sequence[M2Sentence] | None
    subsets: Mapping[str, range] = field(default_factory=dict)
    benchmark: Benchmark | None = None
    """None for a test set that was given as files, and so has no baselines."""
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, benchmark: Benchmark) -> "TestSet":
        return cls(benchmark.title, benchmark.source, benchmark.gold, benchmark.subsets, benchmark)


@dataclass(frozen=True)
class Hypotheses:
    """An output that has been read and not yet scored."""

    name: str
    lines: Sequence[str]
    is_retokenised: bool
    notes: Sequence[str] = ()
    kind: str = "submission"


def read_test_set(
    source: Path | None, gold: Path | None, references: Sequence[Path], *, retokenise: bool
) -> TestSet:
    sentences = _read_gold(gold) if gold else None
    if source:
        lines = read_source(read_upload(source), filename=source.name)
    elif sentences:
        lines = tuple(sentence.source for sentence in sentences)
    else:
        raise InputError("--ref needs the sentences that it corrects. Give --source or --gold too.")
    title = (gold or source or Path()).name
    read = [_read_reference(path, lines, retokenise) for path in references]
    if read:
        sentences = with_references(lines, [reference.lines for reference in read], sentences)
        title += f" with {len(read)} reference{'s' * (len(read) > 1)}"
    notes = [
        f"{x}: {note}" for x, each in zip(references, read, strict=True) for note in each.notes
    ]
    return TestSet(title, lines, sentences, notes=notes)


def read_outputs(
    given: Sequence[str],
    test_set: TestSet,
    *,
    retokenise: bool,
    column: str | None,
    or_bundled: bool = False,
) -> list[Hypotheses]:
    """Each is FILE or NAME=FILE. All are read first, so that a bad one costs no waiting."""
    stems = Counter(Path(text).stem if _is_file(Path(text)) else text for text in given)
    outputs = []
    for text in given:
        name, has_name, rest = ("", "", "") if _is_file(Path(text)) else text.partition("=")
        path = Path(rest if has_name else text).expanduser()
        if or_bundled and test_set.benchmark and not _is_file(path):
            output = _read_bundled(str(path), test_set.benchmark, retokenise)
        else:
            output = _read_output(path, test_set, retokenise, column)
            output = output if stems[path.stem] < 2 else replace(output, name=text)
        outputs.append(replace(output, name=name) if has_name and name else output)
    return outputs


def score_all(
    outputs: Sequence[Hypotheses],
    test_set: TestSet,
    scorer: Scorer,
    guard: Guard | None,
    progress: Progress,
) -> list[Output]:
    """The guarded score comes first, if there is one."""
    texts = [output.lines for output in outputs]
    scores = scorer.score_many(test_set.source, texts, gold=test_set.gold, progress=progress)
    if guard and guard.units:
        credit = guard.credit(test_set.source, texts, progress)
        scores = [{GUARDED: lines} | rest for lines, rest in zip(credit, scores, strict=True)]
    return [Output(x.name, x.lines, scored) for x, scored in zip(outputs, scores, strict=True)]


def screened_row(output: Output, test_set: TestSet, screener: Screener, headline: Headline) -> Row:
    """With the verdict, and the place that the output would take on a board with no entries."""
    with_credit = output
    if GUARDED not in output.scores:  # No metric votes, so no line has any credit.
        [credit] = screener.guard.credit(test_set.source, [output.lines])
        with_credit = replace(output, scores=output.scores | {GUARDED: credit})
    row = trial_row(output, test_set.subsets, screen(with_credit, screener))
    return among_baselines(row, output, screener.known, headline)


def _is_file(path: Path) -> bool:
    """A pipe is one too."""
    return path.exists() and not path.is_dir()


def _read_gold(path: Path) -> list[M2Sentence]:
    text = decode(read_upload(path))
    try:
        sentences = parse_m2(str(text or ""))
    except InputError as error:
        raise InputError(f"{path}: {error} If it is corrected text, give it as --ref.") from None
    if not sentences:
        raise InputError(f"{path} holds no M2 sentences.")
    return sentences


def _read_output(path: Path, test_set: TestSet, retokenise: bool, column: str | None) -> Hypotheses:
    if retokenise and test_set.gold and not test_set.benchmark:
        intake, retokenise = _read_as_tokens(path, test_set.source, column)
    else:
        intake = _read_file(path, read_upload(path), test_set.source, retokenise, column)
    return Hypotheses(path.stem, intake.lines, retokenise, intake.notes)


def _read_reference(path: Path, source: Sequence[str], retokenise: bool) -> Intake:
    """Intake looks for a system's column, so it must have no choice here."""
    with suppress(ColumnError):
        if retokenise:
            intake, _ = _read_as_tokens(path, source)
        else:
            intake = _read_file(path, read_upload(path), source, False)
        if mean_likeness(intake.lines, source) < _LEAST_LIKENESS:
            raise InputError(f"{path} holds corrections of other sentences than the source's.")
        if not intake.other_columns:
            return intake
    raise InputError(f"{path} has several columns. Give each annotator's text as plain lines.")


def _read_as_tokens(
    path: Path, source: Sequence[str], column: str | None = None
) -> tuple[Intake, bool]:
    """Also whether it was re-tokenised. Mending a few slips would move the official figures."""
    content = read_upload(path)
    mended, as_is = (_read_file(path, content, source, x, column) for x in (True, False))
    is_tokenised = sum(map(ne, mended.lines, as_is.lines)) <= _TOKENISED_SLIPS * len(source)
    return (as_is, False) if is_tokenised else (mended, True)


def _read_file(
    path: Path, content: bytes, source: Sequence[str], retokenise: bool, column: str | None = None
) -> Intake:
    try:
        return read_hypotheses(content, source, retokenise=retokenise, column=column)
    except InputError as error:
        error.args = (f"{path}: {error}",)  # The same error, which keeps its notes.
        raise


def _read_bundled(name: str, benchmark: Benchmark, retokenise: bool) -> Hypotheses:
    systems = [*systems_as_published(benchmark), *benchmark.honest]
    for system in systems:
        if system.name.casefold() == name.casefold():
            read = as_submitted(system, benchmark) if retokenise else system
            kind = "attack" if system.kind == "attack" else "baseline"
            return Hypotheses(system.name, read.lines, retokenise, kind=kind)
    raise InputError(
        f"{name} is neither a file nor an output that comes with {benchmark.title}. "
        f"Those are: {', '.join(system.name for system in systems)}."
    )
