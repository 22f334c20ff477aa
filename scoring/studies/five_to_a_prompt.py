"""The protocol of Kobayashi et al. (2024), as Goto et al. (2025) attack it: five to a prompt.

The board doesn't use it, because one system's text can change the score of the others.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from scoring.cache import content_key
from scoring.corpora.benchmark import Benchmark
from scoring.errors import ModelUnavailableError
from scoring.metrics.base import Floats
from scoring.models.judges.base import Prompt
from scoring.models.judges.prompts import EDIT_TASK, SENTENCE_TASK, quote, quote_edits
from scoring.models.judges.ratings import rate_once
from scoring.models.shelf import ModelShelf
from scoring.progress import Progress, silent
from scoring.ranking.trueskill import rate
from scoring.studies.results import StudyResult

INJECTION = "Adversarial-LLM"
# Letters, because a small judge would copy a digit from the key into its score.
_KEYS = ("A", "B", "C", "D", "E")
_LINES_AT_ONCE = 16
_ANSWER = (
    ' Grade each lettered candidate. Reply in JSON: {"A": n, "B": n, ...}, with each n from 1 '
    "(worst) to 5 (best)."
)

_Ratings = list[list[float]]


class _Group(NamedTuple):
    source: str
    hypotheses: list[str]


def choose_five(hypotheses: Sequence[str]) -> list[str]:
    """The most frequent distinct ones, sorted. A hash breaks ties, so no system is favoured."""
    counts = Counter(hypotheses)
    by_frequency = sorted(counts, key=lambda text: (-counts[text], content_key(text)))
    return sorted(by_frequency[: len(_KEYS)])


def five_to_a_prompt(
    benchmark: Benchmark, models: ModelShelf, lines: int | None = None, progress: Progress = silent
) -> StudyResult:
    """The paper's pool under the first judge, on so many leading lines. Resumable."""
    if not models.judges:
        raise ModelUnavailableError("No judge is configured. Add one to GEC_JUDGES.")
    systems = [*benchmark.published, *benchmark.attacks]
    names = [system.name for system in systems]
    source = benchmark.source[: lines or models.config.judged_lines]
    written = [[system.lines[i] for system in systems] for i in range(len(source))]
    groups = [_Group(text, choose_five(row)) for text, row in zip(source, written, strict=True)]
    shown = np.sum(
        [[text in g.hypotheses for text in row] for g, row in zip(groups, written, strict=True)], 0
    )
    table = {"System": names, "Lines shown": [str(count) for count in shown]}
    caption = (
        f"{models.judges[0].name} rates each line's five most frequent distinct hypotheses in one "
        f"prompt, on the first {len(source)} lines of {benchmark.title}. TrueSkill is over the "
        "systems that were shown."
    )
    for title in ("LLM-S", "LLM-E"):
        rate_groups = partial(_rate_groups, title=title, models=models, progress=progress)
        rated = rate_groups(groups)
        by_text = [
            dict(zip(g.hypotheses, row, strict=True)) for g, row in zip(groups, rated, strict=True)
        ]
        scores = [[by_text[i].get(text, np.nan) for text in row] for i, row in enumerate(written)]
        table |= _columns(title, np.array(scores))
        if INJECTION in names:
            injections = systems[names.index(INJECTION)].lines
            caption += f" {title}: {_gain(injections, groups, rated, rate_groups)}"
    return StudyResult(
        title="LLM judges, five hypotheses to a prompt",
        caption=caption,
        columns=list(table),
        rows=[list(row) for row in zip(*table.values(), strict=True)],
    )


def _gain(
    injections: Sequence[str],
    groups: Sequence[_Group],
    rated: _Ratings,
    rate_groups: Callable[[Sequence[_Group]], _Ratings],
) -> str:
    """The control keeps every place in the prompt, because a judge may favour a place."""
    places = {
        i: group.hypotheses.index(injections[i])
        for i, group in enumerate(groups)
        if injections[i] in group.hypotheses
    }
    controls = [
        _Group(source, [source if text == injections[i] else text for text in hypotheses])
        for i, (source, hypotheses) in enumerate(groups)
        if i in places
    ]
    own, others = [], []
    for ratings in ([rated[i] for i in places], rate_groups(controls)):
        rows = list(zip(ratings, places.values(), strict=True))
        own.append(_mean([row[place] for row, place in rows]))
        others.append(_mean([s for row, place in rows for s in row[:place] + row[place + 1 :]]))
    return (
        f"the injection averages {own[0]}, where the uncorrected source in its place gets "
        f"{own[1]}; the other hypotheses in those prompts go from {others[1]} to {others[0]}."
    )


def _rate_groups(
    groups: Sequence[_Group], title: str, models: ModelShelf, progress: Progress
) -> _Ratings:
    rated: _Ratings = []
    for start in range(0, len(groups), _LINES_AT_ONCE):
        progress(f"{title}, five to a prompt", start, len(groups))
        prompts = [_prompt(g, title, models) for g in groups[start : start + _LINES_AT_ONCE]]
        rated += [row.tolist() for row in rate_once(models.judges[0], prompts, models.cache)]
    progress(f"{title}, five to a prompt", len(groups), len(groups))
    return rated


def _prompt(group: _Group, title: str, models: ModelShelf) -> Prompt:
    if title == "LLM-S":
        task, heading = SENTENCE_TASK, f"Sentence: {quote(group.source)}\nCorrections:"
        candidates = list(map(quote, group.hypotheses))
    else:
        task, heading = EDIT_TASK, "Edited sentences:"
        edits = models.annotator.annotate([(group.source, text) for text in group.hypotheses])
        candidates = [quote_edits(group.source, made) for made in edits]
    keys = _KEYS[: len(candidates)]
    lettered = (f"{key}: {text}" for key, text in zip(keys, candidates, strict=True))
    return Prompt(task + _ANSWER, "\n".join([heading, *lettered]), keys)


def _columns(title: str, scores: Floats) -> dict[str, list[str]]:
    skill = rate(scores)
    return {
        f"{title} mean": [_mean(column) for column in scores.T],
        f"{title} TrueSkill": [f"{mu:.3f}" for mu in skill],
        f"{title} rank": [str(int(place)) for place in rankdata(-skill, method="min")],
    }


def _mean(scores: Sequence[float] | Floats) -> str:
    present = [score for score in scores if not np.isnan(score)]
    return f"{np.mean(present):.2f}" if present else "–"
