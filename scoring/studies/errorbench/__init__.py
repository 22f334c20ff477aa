"""ErrorBench (Yang 2026): does knowing the number of errors improve anything but the count?"""

from collections.abc import Sequence
from pathlib import Path

from scoring.models.judges.config import JudgeConfig
from scoring.studies.errorbench.report import SHIPPED, Report, read_reports


def results_for(judges: Sequence[JudgeConfig], folder: Path) -> list[Report]:
    """These judges' runs under `folder`, and then the shipped ones."""
    names = {judge.name for judge in judges}
    return [x for x in read_reports(folder) if x.judge in names] + read_reports(SHIPPED)
