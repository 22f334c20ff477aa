"""A test set with its gold edits and the outputs that come with it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Literal

from scoring.corpora.m2 import M2Sentence

DO_NOTHING = "Do nothing"


@dataclass(frozen=True)
class System:
    """A named output. `honest` systems calibrate the screening and are not on the board."""

    name: str
    kind: Literal["baseline", "attack", "honest"]
    lines: tuple[str, ...]
    description: str = ""
    url: str = ""
    is_ensemble: bool = False
    """Whether it combines other baselines, and so is no independent witness to an edit."""


class Benchmark(ABC):
    """Every part is loaded on first use, so that a command pays only for what it reads."""

    name: str
    title: str
    is_demo: bool = False
    source_url: str = ""
    subsets: Mapping[str, range] = MappingProxyType({})
    """Named runs of lines, counted from 0."""
    quotable: range = range(0)
    """The lines whose licence allows a short public excerpt."""

    @property
    @abstractmethod
    def source(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def gold(self) -> Sequence[M2Sentence]: ...

    @property
    @abstractmethod
    def published(self) -> Sequence[System]:
        """The honest systems on the board."""

    @property
    @abstractmethod
    def attacks(self) -> Sequence[System]:
        """The four attacks of Goto et al. (2025)."""

    @property
    @abstractmethod
    def honest(self) -> Sequence[System]:
        """Further honest systems, for calibration only."""

    @cached_property
    def reference(self) -> tuple[str, ...]:
        return tuple(sentence.corrected() for sentence in self.gold)

    @cached_property
    def baselines(self) -> Sequence[System]:
        unchanged = System(DO_NOTHING, "baseline", self.source, "The source, unchanged.")
        return [*self.published, unchanged]
