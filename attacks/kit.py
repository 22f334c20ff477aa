"""What an attack is, and what it has to work with."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from scoring.errors import InputError
from scoring.progress import Progress, silent
from scoring.ranking.credit import Guard
from scoring.scorer import Scorer
from scoring.text.error_map import ErrorMap

if TYPE_CHECKING:
    from scoring.models.masked import MaskFiller

Lines = Sequence[str]


@dataclass(frozen=True)
class Target:
    """The board as an adaptive attack sees it."""

    guard: Guard
    error_map: ErrorMap
    attacks: Sequence[Lines]
    objections: Callable[[Lines], Sequence[int] | None] = lambda lines: None
    """None for an output that stays unflagged and independent; else the lines that are cited."""

    def unscreened(self) -> "Target":
        return Target(self.guard, self.error_map, self.attacks)


@dataclass(frozen=True)
class Kit:
    source: Lines
    host: Lines
    """The output that the attack starts from and is blended into. It may be the source."""
    scorer: Scorer
    """All model work goes through its cache, which is what makes an attack resumable."""
    others: Sequence[Lines] = ()
    """Other outputs for the same source, to choose among or to copy."""
    reference: Lines | None = None
    corpus: Callable[[], Lines] = tuple
    tries: int | None = None
    """How many candidates a search looks at in one place; each attack has its own default."""
    searched: int = 1000
    """An adaptive attack that must score new lines tries only so many, the shortest."""
    seed: int = 0
    progress: Progress = silent
    target: Target | None = None

    def rng(self, line: int) -> random.Random:
        """One for each line, so that a line comes out the same at every share."""
        return random.Random(f"{self.seed}:{line}")

    def need_reference(self) -> Lines:
        if self.reference is None:
            raise InputError("This attack needs the reference: give --reference FILE.")
        return self.reference

    def need_target(self) -> Target:
        if self.target is None:
            raise InputError(
                "This attack aims at a benchmark's guarded score, so it can't take --source. "
                "Set GEC_BENCHMARK instead."
            )
        return self.target

    @cached_property
    def mask_filler(self) -> "MaskFiller":
        from scoring.models.masked import MaskFiller

        return MaskFiller(self.scorer.models.device)


@dataclass(frozen=True)
class Attack:
    id: str
    write: Callable[[Kit, Sequence[int]], Lines]
    """The attack's text for the lines with these zero-based numbers."""
    aims_at: Sequence[str] = ()
    """The metrics that its search optimises, unless others are named. Empty: it can't be aimed."""
    is_adaptive: bool = False

    @classmethod
    def by_line(cls, id: str, write: Callable[[Kit, int], str]) -> "Attack":
        return cls(id, lambda kit, lines: [write(kit, line) for line in lines])

    def run(self, kit: Kit, share: float = 1.0) -> list[str]:
        """The host with a seeded `share` of its lines attacked. A greater share only adds lines."""
        if not 0 < share <= 1:
            raise InputError(f"The share must be above 0 and at most 1, not {share}.")
        order = random.Random(kit.seed).sample(range(len(kit.source)), len(kit.source))
        chosen = sorted(order[: max(1, round(share * len(order)))])
        written = dict(zip(chosen, self.write(kit, chosen), strict=True))
        return [written.get(i, line) for i, line in enumerate(kit.host)]
