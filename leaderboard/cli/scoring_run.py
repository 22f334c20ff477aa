"""What `score` and `compare` share: their options, and the way from files to scored outputs."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leaderboard.cli.context import load_home, metric_ids, offline_scorer
from leaderboard.cli.output import remark
from leaderboard.config.settings import Settings
from scoring.errors import InputError
from scoring.metrics import ALWAYS_VOTING, REFERENCE_METRICS
from scoring.ranking.credit import GUARDED
from scoring.scorer import Scorer

if TYPE_CHECKING:
    from leaderboard.operations.offline import Hypotheses, TestSet

Metrics = Annotated[
    str | None,
    typer.Option(metavar="IDS", help="Metric ids, separated by commas, such as guarded,m2."),
]
Source = Annotated[
    Path | None, typer.Option(help="The source of another test set, instead of the benchmark.")
]
Gold = Annotated[
    Path | None, typer.Option(help="Another test set's gold edits, in M2. Gives the source too.")
]
References = Annotated[
    list[Path] | None,
    typer.Option("--ref", help="Another test set's corrected text. Repeat it for each annotator."),
]
AsIs = Annotated[bool, typer.Option("--as-is", help="Don't re-tokenise the lines.")]
PerLine = Annotated[
    Path | None,
    typer.Option(help="Also write each line's edits and scores to this .csv or .jsonl file."),
]


def open_test_set(
    settings: Settings,
    source: Path | None,
    gold: Path | None,
    references: Sequence[Path],
    as_is: bool,
) -> "TestSet":
    from leaderboard.operations.offline import TestSet, read_test_set

    if source or gold or references:
        test_set = read_test_set(source, gold, references, retokenise=not as_is)
        for note in test_set.notes:
            remark(note)
        return test_set
    return TestSet.of(load_home(settings).benchmark)


def choose_scorer(settings: Settings, option: str | None, test_set: "TestSet") -> Scorer:
    """The metrics of --metrics; else those of GEC_METRICS, or all, that the test set allows."""
    if named := metric_ids(option):
        if GUARDED in named and not (test_set.benchmark and test_set.benchmark.published):
            raise InputError(f"{test_set.title} has no baselines, and so no guarded score.")
        ids = [id_ for name in named for id_ in (ALWAYS_VOTING if name == GUARDED else [name])]
        scorer = offline_scorer(settings, ids)
    else:
        # Whoever gives --gold or --ref wants these, whatever GEC_METRICS sets for the board.
        is_own_gold = settings.metrics and test_set.gold and not test_set.benchmark
        ids = [*settings.metrics, *REFERENCE_METRICS] if is_own_gold else []
        scorer = offline_scorer(settings, ids, also=REFERENCE_METRICS)
    usable = scorer.only(lambda metric: bool(test_set.gold) or not metric.needs_gold)
    if not usable.metrics or (named and usable.metrics != scorer.metrics):
        needy = ", ".join(x.info.id for x in scorer.metrics if x.info.needs_gold)
        raise InputError(
            f"There are no gold edits or references for {needy}. Give --gold or --ref."
        )
    for metric_id, reason in scorer.unavailable.items():
        remark(f"{metric_id} is left out: {reason}")
    return usable


def remark_on(outputs: Sequence["Hypotheses"]) -> None:
    for output in outputs:
        for note in output.notes:
            remark(f"{output.name}: {note}")
