"""ErrorBench (Yang 2026): does knowing the number of errors improve anything but the count?"""

from collections.abc import Sequence
from pathlib import Path

from scoring.cache import MemoryCache
from scoring.config import ScoringConfig
from scoring.errors import ModelUnavailableError
from scoring.models.judges.config import JudgeConfig
from scoring.models.shelf import ModelShelf
from scoring.studies.errorbench.report import SHIPPED, Report, read_reports

__all__ = ["Report", "results_for"]


def results_for(judges: Sequence[JudgeConfig], folder: Path) -> list[Report]:
    """Each judge's runs under `folder`, or else the shipped run if it is of that very judge."""
    shelf = ModelShelf(ScoringConfig(), MemoryCache())
    own, shipped = read_reports(folder), read_reports(SHIPPED)
    found = []
    for config in judges:
        try:
            signature = shelf.judge(config).signature
        except ModelUnavailableError:
            continue
        runs = [report for report in own if report.signature == signature]
        found += runs or [report for report in shipped if report.signature == signature]
    return found
