"""The protocol of Kobayashi et al. (2024), as Goto et al. (2025) attack it: five to a prompt.

The board doesn't use it, because one system's text can change the score of the others.
"""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np

from scoring.cache import content_key
from scoring.corpora.benchmark import Benchmark
from scoring.counts import Floats
from scoring.errors import InputError, ModelUnavailableError
from scoring.models.judges.base import Prompt, rate_once
from scoring.models.judges.prompts import EDIT_TASK, SENTENCE_TASK, quote, quote_edits
from scoring.models.shelf import ModelShelf
from scoring.progress import Progress, silent
from scoring.ranking.ranks import rank
from scoring.ranking.trueskill import rate
from scoring.studies.results import NO_FIGURE, StudyResult

INJECTION = "Adversarial-LLM"
# Letters, because a small judge would copy a digit from the key into its score.
_KEYS = ("A", "B", "C", "D", "E")
_ANSWER = (
    ' Grade each lettered candidate. Reply in JSON: {"A": n, "B": n, ...}, with each n from 1 '
    "(worst) to 5 (best)."
)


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
    systems = {system.name: system.lines for system in [*benchmark.published, *benchmark.attacks]}
    if not systems:
        raise InputError(f"{benchmark.title} comes with no outputs to judge. See GEC_BENCHMARK.")
    source = benchmark.source[: lines or models.config.judged_lines]
    groups = [choose_five([x[i] for x in systems.values()]) for i in range(len(source))]
    # For each system and line, its place in the prompt. One past the last: it was not shown.
    places = np.array([list(map(_place, groups, texts)) for texts in systems.values()])
    rows = [
        {"System": name, "Lines shown": str((own < len(_KEYS)).sum())}
        for name, own in zip(systems, places, strict=True)
    ]
    caption = (
        f"{models.judges[0].name} rates each line's five most frequent distinct hypotheses in one "
        f"prompt, on the first {len(source)} lines of {benchmark.title}. TrueSkill is over the "
        "systems that were shown."
    )
    for title in ("LLM-S", "LLM-E"):
        rated = _rate(title, source, groups, models, progress)
        scores = np.take_along_axis(rated, places.T, axis=1)
        skills = rate(scores)
        for row, own, skill, place in zip(rows, scores.T, skills, rank(skills), strict=True):
            cells = {"mean": _mean(own), "TrueSkill": f"{skill:.3f}", "rank": str(place)}
            row |= {f"{title} {name}": cell for name, cell in cells.items()}
        if injections := systems.get(INJECTION):
            # The control keeps every place in the prompt, because a judge may favour a place.
            controls = [
                [line if text == injection else text for text in group]
                for line, injection, group in zip(source, injections, groups, strict=False)
            ]
            control = _rate(title, source, controls, models, progress)
            caption += f" {title}: {_gain(rated, control, places[[*systems].index(INJECTION)])}"
    return StudyResult.of("LLM judges, five hypotheses to a prompt", caption, rows)


def _place(group: list[str], text: str) -> int:
    return group.index(text) if text in group else len(_KEYS)


def _gain(rated: Floats, control: Floats, places: Floats) -> str:
    is_shown = (places < len(_KEYS))[:, None]
    own = places[:, None] == np.arange(rated.shape[1])
    return (
        f"the injection averages {_mean(rated[own])}, where the uncorrected source in its place "
        f"gets {_mean(control[own])}; the other hypotheses in those prompts go from "
        f"{_mean(control[is_shown & ~own])} to {_mean(rated[is_shown & ~own])}."
    )


def _rate(
    title: str,
    source: Sequence[str],
    groups: list[list[str]],
    models: ModelShelf,
    progress: Progress,
) -> Floats:
    """(lines, places), with NaN in an empty place."""
    prompts = [_prompt(title, *line, models) for line in zip(source, groups, strict=True)]
    ratings = rate_once(models.judges[0], prompts, models.cache, report=partial(progress, title))
    return np.array([[*x, *[np.nan] * (len(_KEYS) + 1 - len(x))] for x in ratings], float)


def _prompt(title: str, source: str, hypotheses: list[str], models: ModelShelf) -> Prompt:
    if title == "LLM-S":
        task, heading = SENTENCE_TASK, f"Sentence: {quote(source)}\nCorrections:"
        candidates = list(map(quote, hypotheses))
    else:
        task, heading = EDIT_TASK, "Edited sentences:"
        edits = models.annotator.annotate([(source, text) for text in hypotheses])
        candidates = [quote_edits(source, made) for made in edits]
    keys = _KEYS[: len(candidates)]
    lettered = (f"{key}: {text}" for key, text in zip(keys, candidates, strict=True))
    return Prompt(task + _ANSWER, "\n".join([heading, *lettered]), keys)


def _mean(scores: Floats) -> str:
    return NO_FIGURE if np.isnan(scores).all() else f"{np.nanmean(scores):.2f}"
