"""The result of a run: figures and no corpus text, so that it can be published."""

import logging
from enum import StrEnum
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from scoring.atomic import write_atomically
from scoring.studies.errorbench.passages import Condition
from scoring.studies.results import StudyResult, figure

Figures = dict[str, Any]

SHIPPED = Path(__file__).parent / "shipped"
COUNT_MEASURES = ("count_f1_mean", "count_f1_corpus")
F05_MEASURES = ("strict", "detection", "overlap", "errant_sentence", "errant_corpus")
_LABELS = {
    "count_f1_mean": "Count-F1 (mean)",
    "count_f1_corpus": "Count-F1 (corpus)",
    "bias": "Count bias",
    "count_gain": "Count-F1 gain",
    "f05_gain": "F0.5 gain",
    "interval": "95% interval",
    "strict": "Strict F0.5",
    "detection": "Detection F0.5",
    "overlap": "Overlap F0.5",
    "errant_sentence": "ERRANT F0.5 (best per sentence)",
    "errant_corpus": "ERRANT F0.5 (ERRANT's rule)",
}
_DIFFERENCES = ("bias", "count_gain", "f05_gain", "inflation")


class Missing(StrEnum):
    AS_EMPTY = "scored as empty"
    LEFT_OUT = "left out"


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
    counting: dict[Condition, Figures]
    over_minus_under: float | None
    missing_output: dict[Missing, Figures]
    """Under each treatment of missing output: the `scores`, the `inflation` and the `tests`."""
    plot_svg: str = Field(default="", exclude=True)

    def tables(self) -> list[StudyResult]:
        scores, inflation, tests = [], [], []
        for missing, found in self.missing_output.items():
            treatment = {"Missing output": missing.value}
            for condition, figures in found["scores"].items():
                row = treatment | {"Condition": condition}
                scores.append(row | _cells(figures))
                if made := [x for x in found["tests"] if x["condition"] == condition]:
                    tests.append(row | {label(x["measure"]): _test(x) for x in made})
            inflation += [
                treatment | {"Against": label(x["f05_measure"])} | _cells(x)
                for x in found["inflation"]
                if x["count_measure"] == "count_f1_mean"
            ]
        held = ", with answers held to their form" if self.constrained else ""
        return [
            StudyResult.of(
                f"ErrorBench: how {self.judge} counts",
                f"{self.passages} passages of {self.corpus}{held}. Bias is the stated total minus "
                "the true one; sensitivity is its distance from the Blind total, as a share of the "
                "true one. The echo rate is how often the total is the one that the model was "
                "told. All three are over the totals that could be read. "
                f"Mislead-Over minus Mislead-Under: {_signed(self.over_minus_under)}.",
                ({"Condition": condition} | _cells(x) for condition, x in self.counting.items()),
            ),
            StudyResult.of(
                f"ErrorBench: scores of {self.judge}",
                "Strict, detection and overlap score the listed errors; ERRANT scores the "
                "corrected text against every annotator. A dash means that nothing could be read.",
                scores,
            ),
            StudyResult.of(
                f"ErrorBench: inflation for {self.judge}",
                "From Blind to Anchored: the gain in mean Count-F1 minus the gain in the whole "
                "corpus's F0.5, with a 95% interval from a paired bootstrap over passages.",
                inflation,
            ),
            StudyResult.of(
                f"ErrorBench: {self.judge} against Blind",
                "The mean change for a passage, and the p-value of a paired t-test after "
                "Benjamini-Hochberg correction over the tests of one treatment of missing output.",
                tests,
            ),
        ]

    def write(self, folder: Path) -> None:
        tables = (f"## {t.title}\n\n{t.caption}\n\n{t.markdown()}\n" for t in self.tables())
        write_atomically(folder / "tables.md", "\n".join(tables).encode())
        write_atomically(folder / "plot.svg", self.plot_svg.encode())
        write_atomically(folder / "report.json", f"{self.model_dump_json(indent=1)}\n".encode())


def read_reports(folder: Path) -> list[Report]:
    """The runs in its subfolders. One that is damaged is skipped, so that a page still opens."""
    reports = []
    for path in sorted(folder.glob("*/report.json")):
        try:
            report = Report.model_validate_json(path.read_bytes())
            report.plot_svg = path.with_name("plot.svg").read_text(encoding="utf-8")
            reports.append(report)
        except (OSError, ValueError):
            logging.getLogger(__name__).warning("Skipped the damaged run in %s.", path.parent)
    return reports


def label(key: str) -> str:
    return _LABELS.get(key) or key.replace("_", " ").capitalize()


def _cells(figures: Figures) -> dict[str, str]:
    def written(key: str, value: Any) -> str:
        if key == "interval":
            return " to ".join(map(_signed, value or [None]))
        if isinstance(value, int):
            return str(value)
        return _signed(value) if key in _DIFFERENCES else figure(value)

    return {label(key): written(key, x) for key, x in figures.items() if not isinstance(x, str)}


def _signed(value: float | None) -> str:
    return figure(value, "+z.3f")


def _test(test: Figures) -> str:
    change, p = _signed(test["mean_difference"]), test["adjusted_p"]
    if p is None:
        return change
    return f"{change} (p < 0.001)" if p < 0.001 else f"{change} (p = {p:.3f})"
