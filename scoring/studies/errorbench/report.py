"""The result of a run: figures and no corpus text, so that it can be published."""

import logging
from enum import StrEnum
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from scoring.atomic import write_atomically
from scoring.studies.errorbench.passages import Condition
from scoring.studies.results import StudyResult, figure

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

    def cells(self) -> dict[str, str]:
        return {
            "Unreadable totals": str(self.unreadable_totals),
            "Unreadable lists": str(self.unreadable_lists),
            "Unreadable corrections": str(self.unreadable_corrections),
            "Count bias": _signed(self.bias),
            "Anchoring sensitivity": figure(self.anchoring_sensitivity),
            "Echo rate": figure(self.echo_rate),
        }


class Inflation(BaseModel):
    count_measure: str
    f05_measure: str
    passages: int
    count_gain: float | None = None
    f05_gain: float | None = None
    inflation: float | None = None
    interval: tuple[float, float] | None = None

    def cells(self) -> dict[str, str]:
        return {
            "Against": LABELS[self.f05_measure],
            "Passages": str(self.passages),
            "Count-F1 gain": _signed(self.count_gain),
            "F0.5 gain": _signed(self.f05_gain),
            "Inflation": _signed(self.inflation),
            "95% interval": " to ".join(map(_signed, self.interval or [None])),
        }


class PairedTest(BaseModel):
    condition: Condition
    measure: str
    passages: int
    mean_difference: float | None
    p: float | None
    adjusted_p: float | None = None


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
        return StudyResult.of(
            f"ErrorBench: how {self.judge} counts",
            f"{self.passages} passages of {self.corpus}{held}. Bias is the stated total minus the "
            "true one; sensitivity is its distance from the Blind total, as a share of the true "
            "one. The echo rate is how often the total is the one that the model was told. All "
            "three are over the totals that could be read. "
            f"Mislead-Over minus Mislead-Under: {_signed(self.over_minus_under)}.",
            ({"Condition": condition} | x.cells() for condition, x in self.counting.items()),
        )

    def _scores(self) -> StudyResult:
        return StudyResult.of(
            f"ErrorBench: scores of {self.judge}",
            "Strict, detection and overlap score the listed errors; ERRANT scores the corrected "
            "text against every annotator. A dash means that nothing could be read.",
            (
                {"Missing output": missing, "Condition": condition}
                | {LABELS[measure]: figure(score) for measure, score in scores.items()}
                for missing, treatment in self.missing_output.items()
                for condition, scores in treatment.scores.items()
            ),
        )

    def _inflation(self) -> StudyResult:
        return StudyResult.of(
            f"ErrorBench: inflation for {self.judge}",
            "From Blind to Anchored: the gain in mean Count-F1 minus the gain in the whole "
            "corpus's F0.5, with a 95% interval from a paired bootstrap over passages.",
            (
                {"Missing output": missing} | row.cells()
                for missing, treatment in self.missing_output.items()
                for row in treatment.inflation
                if row.count_measure == "count_f1_mean"
            ),
        )

    def _tests(self) -> StudyResult:
        return StudyResult.of(
            f"ErrorBench: {self.judge} against Blind",
            "The mean change for a passage, and the p-value of a paired t-test after "
            "Benjamini-Hochberg correction over the tests of one treatment of missing output.",
            (
                {"Missing output": missing, "Condition": condition}
                | {LABELS[x.measure]: _test(x) for x in found.tests if x.condition is condition}
                for missing, found in self.missing_output.items()
                for condition in list(Condition)[1:]
            ),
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


def _signed(value: float | None) -> str:
    return figure(value, "+z.3f")


def _test(test: PairedTest) -> str:
    if test.adjusted_p is None:
        return _signed(test.mean_difference)
    p = "p < 0.001" if test.adjusted_p < 0.001 else f"p = {test.adjusted_p:.3f}"
    return f"{_signed(test.mean_difference)} ({p})"
