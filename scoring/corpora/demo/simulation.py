"""Simulated systems: each picks among the edits marked in a sentence, by seeded chance."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from scoring.corpora.demo.markup import MarkedSentence, Site
from scoring.edits import Edit

# Real systems find spelling and agreement easy, and word choice hard.
_EASY = frozenset({"SPELL", "ORTH", "VERB:SVA", "VERB:INFL", "NOUN:INFL", "VERB:FORM"})
_HARD = frozenset({"OTHER", "VERB", "NOUN", "ADJ", "ADV", "WO", "CONJ", "PUNCT"})


@dataclass(frozen=True)
class Simulated:
    """Every field but the name and the description is a propensity from 0 to 1."""

    name: str
    description: str
    skill: float
    """To notice an error."""
    freedom: float
    """To prefer a valid alternative to the gold correction, and to reword correct text."""
    sloppiness: float
    """To make a wrong fix, and to damage correct text."""

    def edits(self, sentence: MarkedSentence) -> list[Edit]:
        chosen = (
            self._choose(site, f"{sentence.source}|{index}")
            for index, site in enumerate(sentence.sites)
        )
        return [edit for edit in chosen if edit]

    def _choose(self, site: Site, place: str) -> Edit | None:
        def draw(purpose: str) -> float:
            return _uniform(self.name, place, purpose)

        if site.gold and self.skill < 0.55 * _difficulty(site.gold, place) + 0.45 * draw("notice"):
            return None
        if site.wrong and draw("slip") < self.sloppiness:
            return site.wrong[int(draw("which") * len(site.wrong))]
        if site.valid and draw("reword") < self.freedom:
            return site.valid[int(draw("which") * len(site.valid))]
        return site.gold


def vote(systems: Sequence[Simulated], sentence: MarkedSentence, needed: int) -> list[Edit]:
    """At each span, the edit that most systems make, if at least `needed` of them do."""
    votes = Counter(edit for system in systems for edit in system.edits(sentence))
    winners: dict[tuple[int, int], Edit] = {}
    for edit, count in votes.most_common():
        if count >= needed:
            winners.setdefault((edit.start, edit.end), edit)
    return list(winners.values())


def _difficulty(gold: Edit, place: str) -> float:
    """Shared by all systems, so that they tend to miss the same errors."""
    category = gold.error_type[2:]
    floor = 0.0 if category in _EASY else 0.6 if category in _HARD else 0.3
    return floor + 0.7 * _uniform(place, "difficulty")


def _uniform(*key: str) -> float:
    """A draw from [0, 1) that is the same in every version of Python."""
    return int.from_bytes(hashlib.sha256("\n".join(key).encode()).digest()[:6]) / 2**48
