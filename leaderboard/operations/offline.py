"""Scoring and screening files without entering them."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import Field

from leaderboard.intake import Intake, read_hypotheses, read_upload
from leaderboard.screening import Finding, Output, screen, verdict
from leaderboard.screening.bundled import load_screener
from leaderboard.standings.records import Record
from leaderboard.store import contents
from leaderboard.store.tables import Verdict
from scoring.corpora.benchmark import Benchmark
from scoring.errors import InputError
from scoring.progress import Progress
from scoring.scorer import Scorer, Scores

Outputs = Sequence[tuple[str, Intake]]


class OfflineRow(Record):
    """A board's row, with null for all that only an entry has."""

    id: None = None
    name: str
    kind: str = "submission"
    status: None = None
    rank: None = None
    scores: dict[str, float | None]
    signatures: dict[str, str]
    snapshot: None = None
    relative: None = None
    ensemble: None = None
    verdict: Verdict | None = None
    findings: list[Finding] = Field(default_factory=list)
    digest: str
    notes: tuple[str, ...]


def read_outputs(files: Sequence[Path], source: Sequence[str], *, retokenise: bool) -> Outputs:
    """All files are read before any is scored, so that a bad one costs no waiting."""
    outputs = []
    stems = [file.stem for file in files]
    for file in files:
        content = read_upload(file)
        try:
            intake = read_hypotheses(content, source, filename=file.name, retokenise=retokenise)
        except InputError as error:
            raise InputError(f"{file}: {error}") from None
        outputs.append((file.stem if stems.count(file.stem) == 1 else str(file), intake))
    return outputs


def score_only(
    scorer: Scorer, source: Sequence[str], outputs: Outputs, progress: Progress
) -> list[OfflineRow]:
    results = scorer.score_many(source, [intake.lines for _, intake in outputs], progress=progress)
    return [_row(*output, scores) for output, scores in zip(outputs, results, strict=True)]


def score_and_screen(
    scorer: Scorer, benchmark: Benchmark, outputs: Outputs, progress: Progress
) -> list[OfflineRow]:
    texts = [intake.lines for _, intake in outputs]
    results = scorer.score_many(benchmark.source, texts, gold=benchmark.gold, progress=progress)
    screener = load_screener(benchmark, scorer, progress)
    rows = []
    for (name, intake), scores in zip(outputs, results, strict=True):
        findings = screen(Output(name, intake.lines, scores), screener)
        update = {"findings": findings, "verdict": verdict(findings)}
        rows.append(_row(name, intake, scores).model_copy(update=update))
    return rows


def _row(name: str, intake: Intake, scores: Scores) -> OfflineRow:
    return OfflineRow(
        name=name,
        scores=contents.totals(scores),
        signatures=contents.signatures(scores),
        digest=intake.digest,
        notes=intake.notes,
    )
