"""ErrorBench (Yang 2026): does knowing the number of errors improve anything but the count?"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from scoring.cache import MemoryCache
from scoring.config import ScoringConfig
from scoring.errors import ModelUnavailableError
from scoring.models.judges.config import JudgeConfig
from scoring.models.shelf import ModelShelf
from scoring.studies.errorbench.report import SHIPPED, Report, read_reports


def results_for(judges: Sequence[JudgeConfig], folder: Path) -> list[Report]:
    """These judges' runs under `folder`, and then the shipped ones."""
    shelf = ModelShelf(ScoringConfig(), MemoryCache())
    signatures = set()
    for config in judges:
        with suppress(ModelUnavailableError):
            signatures.add(shelf.judge(config).signature)
    own = [report for report in read_reports(folder) if report.signature in signatures]
    return own + read_reports(SHIPPED)
