"""Lines in, a Report out. The library, `score` and `compare` all come this way."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from operator import or_
from pathlib import Path
from typing import Any

from scoring.config import ScoringConfig
from scoring.corpora.benchmark import load_benchmark
from scoring.corpora.m2 import M2Sentence, require_corrections
from scoring.environment import Environment
from scoring.errors import InputError
from scoring.metrics import ALWAYS_VOTING, REFERENCE_METRICS
from scoring.progress import Progress, show_progress, silent
from scoring.ranking.credit import CREDITS, FLUENT, GUARDED, Guard
from scoring.report.report import Report
from scoring.report.results import Run
from scoring.scorer import Scorer
from scoring.test_sets import TestSet, is_table, load_test_set
from scoring.text.cleaning import clean_output
from scoring.text.retokenising import Tokenised, without_note_on_slips

Lines = Iterable[str]
Systems = Mapping[str, Lines | Sequence[Lines]] | Lines
Outputs = Mapping[str, Sequence[Tokenised]]
"""By system, its runs."""


def evaluate(
    systems: Systems,
    test_set: str | Path | TestSet | None = None,
    *,
    source: Lines | None = None,
    gold: Sequence[M2Sentence] | None = None,
    references: Iterable[Lines] = (),
    metrics: Sequence[str] | None = None,
    retokenise: bool = True,
    config: ScoringConfig | None = None,
    progress: bool = False,
) -> Report:
    """Score systems on a test set, and test each against the first.

    `systems` is one list of lines, or by name a list of lines or a list of runs. The test set is a
    name or a folder, or else a `source` with its `gold` (from `parse_m2`) or its `references`.
    `config` replaces the `GEC_*` settings that it names.
    """
    environment = Environment.load()
    if not isinstance(config, ScoringConfig | None):
        raise InputError("`config` takes a ScoringConfig, such as ScoringConfig(device='cpu').")
    if config:
        environment = environment.model_copy(
            update={name: getattr(config, name) for name in config.model_fields_set}
        )
    chosen = _test_set(test_set, source, gold, references, retokenise, environment)
    outputs = {
        name: [_read(lines, label, chosen, retokenise) for label, lines in _runs(name, given)]
        for name, given in _by_name(systems).items()
    }
    with show_progress() if progress else nullcontext(silent) as report_progress:
        return evaluate_outputs(outputs, chosen, metrics, environment, report_progress)


def evaluate_outputs(
    outputs: Outputs,
    test_set: TestSet,
    metrics: Sequence[str] | None,
    environment: Environment,
    progress: Progress = silent,
    guard: Guard | None = None,
) -> Report:
    """The same, for lines that have been checked. A `guard` replaces the board's own."""
    cache = environment.line_cache()
    wanted = _usual_metrics(test_set) if metrics is None else metrics
    if isinstance(wanted, str) or not wanted:
        example = str(wanted or "errant").split(",")
        raise InputError(f"Name the metrics in a list, such as {example}.")
    credits = [id_ for id_ in wanted if id_ in CREDITS]
    scorer = Scorer([x for x in wanted if x not in credits], config=environment, cache=cache)
    if GUARDED in credits and not test_set.has_baselines:
        raise InputError(
            f"There are no baselines for {test_set.title}, so no error map and no guarded score. "
            f"The metric {FLUENT} is the same score without the map."
        )
    if credits and not guard:
        guard = _guard(test_set, environment, Scorer(config=environment, cache=cache), progress)

    flat = [run for runs in outputs.values() for run in runs]
    scores = scorer.score_tokenised(
        test_set.source,
        flat,
        test_set.gold,
        lambda step, done, total: progress(f"{step} on {test_set.title}", done, total),
    )
    if guard and guard.units:
        credit = guard.score_many(test_set.source, [run.uniform for run in flat], progress)
        scores = list(map(or_, credit, scores))
        wanted = wanted if credits else [GUARDED, FLUENT, *wanted]
    # A second judge's metric has the judge's name after the id that was asked for.
    order = [id_ for name in wanted for id_ in scores[0] if name in (id_, id_.partition(":")[0])]
    if all(scores[0][id_].metric.needs_gold for id_ in order):
        flat = [replace(run, notes=without_note_on_slips(run.notes)) for run in flat]
    runs = (Run(run, {x: found[x] for x in order}) for run, found in zip(flat, scores, strict=True))
    by_system = {name: [next(runs) for _ in given] for name, given in outputs.items()}
    return Report(test_set, by_system, partial(scorer.edits_on, test_set))


def _guard(
    test_set: TestSet, environment: Environment, scorer: Scorer, progress: Progress
) -> Guard:
    """A test set with no baselines borrows BEA-dev's units."""
    if test_set.benchmark and test_set.has_baselines:
        return Guard.of(test_set.benchmark, scorer, progress)
    return Guard.of(load_benchmark("bea-dev", environment.corpora()), scorer, progress).on(None)


def _usual_metrics(test_set: TestSet) -> list[str]:
    """What a comparison is read for, so that nobody waits for a metric that they will skip."""
    if not test_set.benchmark:
        return list(REFERENCE_METRICS if test_set.gold else ALWAYS_VOTING)
    of_a_board = [GUARDED, FLUENT, *ALWAYS_VOTING, "errant"] if test_set.has_baselines else []
    return list(dict.fromkeys([*of_a_board, test_set.benchmark.shown_metric]))


def _test_set(
    named: str | Path | TestSet | None,
    source: Lines | None,
    gold: Sequence[M2Sentence] | None,
    references: Iterable[Lines],
    retokenise: bool,
    environment: Environment,
) -> TestSet:
    references = list(references)
    if (named is None) == (source is None and gold is None) or (named and references):
        raise InputError(
            "Give either `test_set`, such as 'bea-dev', or your own: `gold`, or `source` with any "
            "`references`."
        )
    if named is not None:
        return named if isinstance(named, TestSet) else load_test_set(named, environment)
    bare = TestSet.of_lines(source, gold)
    texts = {f"reference {number}": lines for number, lines in enumerate(references, start=1)}
    test_set = bare.with_references(
        {name: _read(lines, f"text of {name}", bare, retokenise) for name, lines in texts.items()}
    )
    if test_set.gold:
        require_corrections(test_set.gold)
    return test_set


def _read(given: Lines, name: str, test_set: TestSet, retokenise: bool) -> Tokenised:
    """As a file's lines are read: without what a pipeline added, and refused if out of order."""
    output = test_set.tokenised(given, name, retokenise=False)
    if not retokenise:
        return output
    try:
        lines, notes = clean_output(output.lines, test_set.source)
    except InputError as error:
        raise InputError(f"The {name.rstrip(',')}: {error}") from None
    output = test_set.tokenised(lines)
    return replace(output, notes=(*notes, *output.notes))


def _by_name(systems: Any) -> dict[str, Any]:
    """A table has a column for each system."""
    if not (isinstance(systems, Mapping) or is_table(systems)):
        return {"System": systems}
    if named := {str(name): given for name, given in systems.items()}:
        return named
    raise InputError("There is nothing to score: no system was given.")


def _runs(name: str, given: Any) -> list[tuple[str, Lines]]:
    """Each run's lines, after what to call them in a refusal."""
    if _is_list(given) and not isinstance(given, Mapping | set) and not is_table(given):
        given = list(given)
        if given and all(map(_is_list, given)):
            given = [run if is_table(run) else list(run) for run in given]
            if all(isinstance(x, str) and " " not in x for run in given for x in run):
                raise InputError(f"The lines of {name} are lists of tokens. Join each with spaces.")
            return [(f"output of {name}, run {i},", x) for i, x in enumerate(given, start=1)]
    return [(f"output of {name}", given)]


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)
