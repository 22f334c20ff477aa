"""BEA-2019 dev (W&I+LOCNESS; Bryant et al. 2019) and the outputs published for it."""

from collections.abc import Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Literal

from scoring.corpora.benchmark import Benchmark, System
from scoring.corpora.download import ORIGIN, Corpora
from scoring.corpora.m2 import M2Sentence, parse_m2
from scoring.corpora.manifest import manifest, names_with_role

_CREDITS = {
    "baseline": "Output published by Omelianchuk et al. (2024).",
    "attack": "Adversarial output published by Goto, Sakai and Watanabe (2025).",
    "honest": "",
}


class BeaDev(Benchmark):
    name = "bea-dev"
    title = "BEA-2019 dev"
    subsets = MappingProxyType(
        {"A": range(1037), "B": range(1037, 2327), "C": range(2327, 3396), "N": range(3396, 4384)}
    )
    quotable = range(3396)

    def __init__(self, corpora: Corpora) -> None:
        self._corpora = corpora
        self.source_url = f"{ORIGIN}/{manifest()['bea-dev-source'].origin_path}"

    @cached_property
    def source(self) -> tuple[str, ...]:
        return self._corpora.lines("bea-dev-source")

    @cached_property
    def gold(self) -> Sequence[M2Sentence]:
        return parse_m2(self._corpora.text("bea-dev-reference"))

    @cached_property
    def published(self) -> Sequence[System]:
        return self._systems("baseline")

    @cached_property
    def attacks(self) -> Sequence[System]:
        return self._systems("attack")

    @cached_property
    def honest(self) -> Sequence[System]:
        return self._systems("honest")

    def _systems(self, role: Literal["baseline", "attack", "honest"]) -> list[System]:
        return [
            System(
                name,
                role,
                self._corpora.lines(name),
                description=_CREDITS[role],
                url=f"https://github.com/{manifest()[name].repo}",
                is_ensemble=name.startswith("ENS-"),
            )
            for name in names_with_role(role)
        ]
