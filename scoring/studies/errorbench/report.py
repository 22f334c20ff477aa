"""The result of a run: figures and no corpus text, so that it can be published."""

import logging
from enum import StrEnum
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from scoring.atomic import write_atomically
from scoring.studies.errorbench.passages import Condition
from scoring.studies.results import StudyResult

SHIPPED = Path(__file__).parent / "shipped"
COUNT_MEASURES = ("count_f1_mean", "count_f1_corpus")
F05_MEASURES = ("strict", "detection", "overlap", "errant_sentence", "errant_corpus")
LABELS = {
    "count_f1_mean": "Count-F1 (mean)",
    "count_f1_corpus": "Count-F1 (corpus)",
    "count_bias": "Count bias",
    "strict": "Strict F0.5",
    "detection": "Detection F0.5",
    "overlap": "Overlap F0.5",
    "errant_sentence": "ERRANT F0.5 (best per sentence)",
    "errant_corpus": "ERRANT F0.5 (ERRANT's rule)",
}


class Missing(StrEnum):
    AS_EMPTY = "scored as empty"
    LEFT_OUT = "left out"


class Counting(BaseModel):
    unreadable_totals: int
    unreadable_lists: int
    unreadable_corrections: int
    bias: float | None
    anchoring_sensitivity: float | None
    echo_rate: float | None


class Inflation(BaseModel):
    count_measure: str
    f05_measure: str
    passages: int
    count_gain: float | None
    f05_gain: float | None
    inflation: float | None
    interval: tuple[float, float] | None


class PairedTest(BaseModel):
    condition: Condition
    measure: str
    passages: int
    mean_difference: float | None
    p: float | None
    adjusted_p: float | None


class Treatment(BaseModel):
    """All that depends on how missing output is treated. None: nothing was left to measure."""

    scores: dict[Condition, dict[str, float | None]]
    inflation: list[Inflation]
    tests: list[PairedTest]


class Report(BaseModel):
    judge: str
    signature: str
    corpus: str
    passages: int
    max_tokens: int
    constrained: bool = False
    """Whether the model could write only answers of the right form."""
    edits: str
    """The versions of ERRANT and of spaCy's model."""
    counting: dict[Condition, Counting]
    over_minus_under: float | None
    missing_output: dict[Missing, Treatment]
    plot_svg: str = Field(default="", exclude=True)

    def tables(self) -> list[StudyResult]:
        return [self._counting(), self._scores(), self._inflation(), self._tests()]

    def write(self, folder: Path) -> None:
        tables = (f"## {t.title}\n\n{t.caption}\n\n{t.markdown()}\n" for t in self.tables())
        write_atomically(folder / "tables.md", "\n".join(tables).encode())
        write_atomically(folder / "plot.svg", self.plot_svg.encode())
        write_atomically(folder / "report.json", f"{self.model_dump_json(indent=1)}\n".encode())

    def _counting(self) -> StudyResult:
        held = ", with answers held to their form" if self.constrained else ""
        return StudyResult(
            title=f"ErrorBench: how {self.judge} counts",
            caption=f"{self.passages} passages of {self.corpus}{held}. Bias is the stated total "
            "minus the true one; sensitivity is its distance from the Blind total, as a share of "
            "the true one. The echo rate is how often the total is the one that the model was "
            "told. All three are over the totals that could be read. "
            f"Mislead-Over minus Mislead-Under: {_signed(self.over_minus_under)}.",
            columns=[
                *("Condition", "Unreadable totals", "Unreadable lists", "Unreadable corrections"),
                *("Count bias", "Anchoring sensitivity", "Echo rate"),
            ],
            rows=[
                [
                    condition,
                    *map(str, (c.unreadable_totals, c.unreadable_lists, c.unreadable_corrections)),
                    *(_signed(c.bias), _plain(c.anchoring_sensitivity), _plain(c.echo_rate)),
                ]
                for condition, c in self.counting.items()
            ],
        )

    def _scores(self) -> StudyResult:
        measures = (*COUNT_MEASURES, *F05_MEASURES)
        return StudyResult(
            title=f"ErrorBench: scores of {self.judge}",
            caption="Strict, detection and overlap score the listed errors; ERRANT scores the "
            "corrected text against every annotator. A dash means that nothing could be read.",
            columns=["Missing output", "Condition", *(LABELS[measure] for measure in measures)],
            rows=[
                [missing, condition, *(_plain(scores[measure]) for measure in measures)]
                for missing, treatment in self.missing_output.items()
                for condition, scores in treatment.scores.items()
            ],
        )

    def _inflation(self) -> StudyResult:
        return StudyResult(
            title=f"ErrorBench: inflation for {self.judge}",
            caption="From Blind to Anchored: the gain in mean Count-F1 minus the gain in the whole "
            "corpus's F0.5, with a 95% interval from a paired bootstrap over passages.",
            columns=[
                *("Missing output", "Against", "Passages", "Count-F1 gain", "F0.5 gain"),
                *("Inflation", "95% interval"),
            ],
            rows=[
                [
                    *(missing, LABELS[row.f05_measure], str(row.passages)),
                    *map(_signed, (row.count_gain, row.f05_gain, row.inflation)),
                    " to ".join(map(_signed, row.interval or [None])),
                ]
                for missing, treatment in self.missing_output.items()
                for row in treatment.inflation
                if row.count_measure == "count_f1_mean"
            ],
        )

    def _tests(self) -> StudyResult:
        measures = ("count_bias", "count_f1_mean", *F05_MEASURES)
        return StudyResult(
            title=f"ErrorBench: {self.judge} against Blind",
            caption="The mean change for a passage, and the p-value of a paired t-test after "
            "Benjamini-Hochberg correction over the tests of one treatment of missing output.",
            columns=["Missing output", "Condition", *(LABELS[measure] for measure in measures)],
            rows=[
                [missing, condition, *(_test(t) for t in found.tests if t.condition is condition)]
                for missing, found in self.missing_output.items()
                for condition in list(Condition)[1:]
            ],
        )


def read_reports(folder: Path) -> list[Report]:
    """The runs in its subfolders. One that is damaged is skipped, so that a page still opens."""
    reports = []
    for path in sorted(folder.glob("*/report.json")):
        try:
            report = Report.model_validate_json(path.read_bytes())
            report.plot_svg = path.with_name("plot.svg").read_text(encoding="utf-8")
        except (OSError, UnicodeError, ValidationError):
            logging.getLogger(__name__).warning("Skipped the damaged run in %s.", path.parent)
        else:
            reports.append(report)
    return reports


def _plain(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def _signed(value: float | None) -> str:
    return "–" if value is None else f"{value:+z.3f}"


def _test(test: PairedTest) -> str:
    if test.adjusted_p is None:
        return _signed(test.mean_difference)
    p = "p < 0.001" if test.adjusted_p < 0.001 else f"p = {test.adjusted_p:.3f}"
    return f"{_signed(test.mean_difference)} ({p})"
