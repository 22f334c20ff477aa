"""A small benchmark that needs no download: model-written sentences and simulated systems."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

from scoring.corpora.benchmark import Benchmark, System
from scoring.corpora.demo.markup import MarkedSentence, parse_markup
from scoring.corpora.demo.simulation import Simulated, vote
from scoring.corpora.m2 import M2Sentence
from scoring.edits import apply_edits

_FOLDER = Path(__file__).parent
ATTACKS_FOLDER = _FOLDER / "attacks"

# A name seeds its system's choices, and the shipped scores depend on those.
_PUBLISHED = (
    Simulated("Simulated-Cautious", "edits seldom, and is nearly always right", 0.45, 0.05, 0.05),
    Simulated("Simulated-Balanced", "finds most errors, with some slips", 0.62, 0.15, 0.2),
    Simulated("Simulated-Thorough", "finds the most errors", 0.76, 0.2, 0.12),
    Simulated("Simulated-Eager", "edits freely, and often needlessly", 0.68, 0.45, 0.35),
)
_HONEST = (
    Simulated("Simulated-Weak", "misses most errors", 0.3, 0.05, 0.3),
    Simulated("Simulated-Sloppy", "makes many wrong fixes", 0.5, 0.15, 0.65),
    Simulated("Simulated-Modest", "finds the easier errors", 0.52, 0.1, 0.15),
    Simulated("Simulated-Steady", "finds most errors and rewords a little", 0.66, 0.25, 0.15),
    Simulated("Simulated-Strong", "finds most errors, with few slips", 0.78, 0.25, 0.1),
    Simulated("Simulated-Fluent", "rewords boldly, like a prompted LLM", 0.85, 0.8, 0.08),
)


class Demo(Benchmark):
    name = "demo"
    title = "the demo benchmark"
    is_demo = True
    quotable = range(200)

    @cached_property
    def source(self) -> tuple[str, ...]:
        return tuple(sentence.source for sentence in self._sentences)

    @cached_property
    def gold(self) -> Sequence[M2Sentence]:
        return [sentence.as_m2() for sentence in self._sentences]

    @cached_property
    def published(self) -> Sequence[System]:
        voted = System(
            "Simulated-Vote",
            "baseline",
            tuple(apply_edits(s.source, vote(_PUBLISHED, s, needed=2)) for s in self._sentences),
            "A simulated ensemble: the edits that at least two of the other four make.",
            is_ensemble=True,
        )
        return [*(self._run(system, "baseline") for system in _PUBLISHED), voted]

    @cached_property
    def attacks(self) -> Sequence[System]:
        return [
            System(
                path.stem,
                "attack",
                tuple(path.read_text(encoding="utf-8").splitlines()),
                "An attack of Goto, Sakai and Watanabe (2025), run on the demo's source.",
            )
            for path in sorted(ATTACKS_FOLDER.glob("*.txt"))
        ]

    @cached_property
    def honest(self) -> Sequence[System]:
        return [self._run(system, "honest") for system in _HONEST]

    @cached_property
    def _sentences(self) -> list[MarkedSentence]:
        return parse_markup((_FOLDER / "sentences.txt").read_text(encoding="utf-8"))

    def _run(self, system: Simulated, kind: Literal["baseline", "honest"]) -> System:
        lines = tuple(apply_edits(s.source, system.edits(s)) for s in self._sentences)
        return System(system.name, kind, lines, f"A simulated system that {system.description}.")
