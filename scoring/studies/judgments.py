"""People's rankings of outputs for CoNLL-2014: SEEDA and GJG15."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import mean
from typing import NamedTuple

from defusedxml import ElementTree

from scoring.corpora.download import Corpora
from scoring.corpora.manifest import names_with_role

# People were shown whole sentences (S) or edits (E).
_VIEWS = {"SEEDA-S": "sent", "SEEDA-E": "edit"}
_LEFT_OUT = {"base": {"INPUT", "GPT-3.5", "REF-F"}, "+fluent": {"INPUT"}}

_Ranking = tuple[int, dict[str, int]]
"""A line of CoNLL-2014, and the ranks that one person gave there. The lowest is best."""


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
class JudgedOutputs:
    lines: list[int]
    """Those of CoNLL-2014 that were judged. The outputs have only these."""
    outputs: dict[str, Sequence[str]]
    settings: dict[str, Judgments]
    """By names such as "SEEDA-S base"."""


def load_seeda(corpora: Corpora) -> JudgedOutputs:
    """Kobayashi, Mita and Komachi (2024): 15 outputs on 391 sentences."""
    # The human scores carry no names, and are listed in this order.
    names = sorted((x for x in names_with_role("seeda") if "human-" not in x), key=str.casefold)
    rankings = {view: _rankings(corpora.text(f"judgments-{x}"), 1) for view, x in _VIEWS.items()}
    lines = sorted({line for line, _ in rankings["SEEDA-S"]})
    settings = {}
    for subset, left_out in _LEFT_OUT.items():
        for view, file in _VIEWS.items():
            ratings = zip(names, map(float, corpora.lines(f"human-TS_{file}")), strict=True)
            kept = {name: rating for name, rating in ratings if name not in left_out}
            preferences = _preferences(rankings[view], list(kept), lines)
            settings[f"{view} {subset}"] = Judgments(kept, preferences)
    return JudgedOutputs(lines, {name: corpora.lines(name) for name in names}, settings)


def load_gjg15(corpora: Corpora) -> JudgedOutputs:
    """Grundkiewicz, Junczys-Dowmunt and Gillian (2015): the 13 outputs of the shared task."""
    files = sorted(name for name in names_with_role("gjg15") if name != "gjg15-judgments")
    rankings = _rankings(corpora.text("gjg15-judgments"), 0)
    lines = sorted({line for line, _ in rankings})
    whole = {file.removeprefix("gjg15-"): corpora.lines(file) for file in files}
    preferences = _preferences(rankings, list(whole), lines)
    return JudgedOutputs(
        lines,
        {name: [output[line] for line in lines] for name, output in whole.items()},
        {"GJG15": Judgments(_expected_wins(preferences, list(whole)), preferences)},
    )


def _rankings(xml: str, first_id: int) -> list[_Ranking]:
    """Systems that wrote alike share an element."""
    return [
        (
            int(item.get("src-id")) - first_id,
            {name: int(x.get("rank")) for x in item for name in x.get("system").split()},
        )
        for item in ElementTree.fromstring(xml.encode()).iter("ranking-item")
    ]


def _preferences(
    rankings: Iterable[_Ranking], names: Sequence[str], lines: Sequence[int]
) -> list[Preference]:
    place = {conll_line: line for line, conll_line in enumerate(lines)}
    return [
        Preference(place[conll_line], a, b, ranks[a] < ranks[b])
        for conll_line, ranks in rankings
        for a, b in combinations([name for name in names if name in ranks], 2)
        if ranks[a] != ranks[b]
    ]


def _expected_wins(preferences: Iterable[Preference], names: Sequence[str]) -> dict[str, float]:
    """A system's mean share, over the other systems, of their games that were not tied."""
    wins = Counter((a, b) if a_won else (b, a) for _, a, b, a_won in preferences)
    return {a: mean(wins[a, b] / (wins[a, b] + wins[b, a]) for b in names if b != a) for a in names}
