"""SEEDA (Kobayashi et al. 2024): 15 outputs on 391 sentences of CoNLL-2014, ranked by people."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from defusedxml import ElementTree

from scoring.corpora.download import Corpora
from scoring.corpora.m2 import M2Sentence, parse_m2
from scoring.corpora.manifest import names_with_role

# People were shown whole sentences (S) or edits (E).
_VIEWS = {"SEEDA-S": "sent", "SEEDA-E": "edit"}
_LEFT_OUT = {"base": {"INPUT", "GPT-3.5", "REF-F"}, "+fluent": {"INPUT"}}


class Preference(NamedTuple):
    """An annotator ranked two systems apart on a line. `first` comes first by name."""

    line: int
    first: str
    second: str
    first_is_better: bool


@dataclass(frozen=True)
class Judgments:
    """What people made of some of the systems, in one view."""

    ratings: dict[str, float]
    preferences: list[Preference]


@dataclass(frozen=True)
class Seeda:
    outputs: dict[str, tuple[str, ...]]
    gold: list[M2Sentence]
    settings: dict[str, Judgments]
    """By names such as "SEEDA-S base"."""


def load_seeda(corpora: Corpora) -> Seeda:
    # The human scores carry no names, and are listed in this order.
    names = sorted((x for x in names_with_role("seeda") if "human-" not in x), key=str.casefold)
    rankings = {view: _rankings(corpora.text(f"judgments-{x}")) for view, x in _VIEWS.items()}
    conll_lines = sorted({line for line, _ in rankings["SEEDA-S"]})
    place = {conll_line: line for line, conll_line in enumerate(conll_lines)}
    settings = {}
    for subset, left_out in _LEFT_OUT.items():
        for view, file in _VIEWS.items():
            ratings = zip(names, map(float, corpora.lines(f"human-TS_{file}")), strict=True)
            kept = {name: rating for name, rating in ratings if name not in left_out}
            preferences = [
                Preference(place[conll_line], a, b, ranks[a] < ranks[b])
                for conll_line, ranks in rankings[view]
                for a, b in combinations([name for name in kept if name in ranks], 2)
                if ranks[a] != ranks[b]
            ]
            settings[f"{view} {subset}"] = Judgments(kept, preferences)
    conll = parse_m2(corpora.text("conll14-reference"))
    outputs = {name: corpora.lines(name) for name in names}
    return Seeda(outputs, [conll[line] for line in conll_lines], settings)


def _rankings(xml: str) -> list[tuple[int, dict[str, int]]]:
    """Each ranking's line of CoNLL-2014, and its ranks. Systems that wrote alike share an entry."""
    return [
        (
            int(item.get("src-id")) - 1,
            {name: int(x.get("rank")) for x in item for name in x.get("system").split()},
        )
        for item in ElementTree.fromstring(xml.encode()).iter("ranking-item")
    ]
