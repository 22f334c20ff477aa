"""Whether a judge may vote: the result of its test, and where that is kept."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from scoring.atomic import write_atomically
from scoring.cache import LineCache, content_key

SHIPPED = Path(__file__).with_name("admissions.json")
ITEMS = 120
# Over 120 items, a judge that is right 60% of the time reaches this once in 2,500 tests.
PASS_MARK = 0.75
ADMISSION_KEY = content_key("result")
"""The key of a result in the line cache, under a signature of its own."""


@dataclass(frozen=True)
class Admission:
    """Items on which the correction scored higher. A tie counts half, a missing score nothing."""

    wins_over_source: float
    wins_over_distortion: float
    items: int

    @property
    def passed(self) -> bool:
        return min(self.wins_over_source, self.wins_over_distortion) >= PASS_MARK * self.items

    def __str__(self) -> str:
        return (
            f"it prefers a correction to the uncorrected source in "
            f"{self.wins_over_source / self.items:.0%} of {self.items} held-out sentences, and to "
            f"a change of meaning in {self.wins_over_distortion / self.items:.0%} "
            f"(chance is 50%; voting takes {PASS_MARK:.0%} of both)"
        )


def find_admission(rating_signature: str, cache: LineCache) -> Admission | None:
    name = _signature(rating_signature)
    if (row := cache.get(name, [ADMISSION_KEY]).get(ADMISSION_KEY)) is not None:
        return Admission(float(row[0]), float(row[1]), int(row[2]))
    shipped = json.loads(SHIPPED.read_bytes())
    return Admission(**shipped[name]) if name in shipped else None


def record_admission(rating_signature: str, admission: Admission, cache: LineCache) -> None:
    """The first result stands, so a judge can't be tested until it passes."""
    row = [admission.wins_over_source, admission.wins_over_distortion, admission.items]
    cache.put(_signature(rating_signature), {ADMISSION_KEY: np.array(row, np.float32)})


def ship_admissions(by_rating_signature: Mapping[str, Admission], path: Path = SHIPPED) -> None:
    results = {_signature(name): asdict(result) for name, result in by_rating_signature.items()}
    write_atomically(path, f"{json.dumps(results, indent=1)}\n".encode())


def _signature(rating_signature: str) -> str:
    return f"admission|test:wi-train-1|{rating_signature}"
