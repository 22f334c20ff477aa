"""The registry of metrics. Columns, help texts and dataset fields follow from it."""

from collections.abc import Callable, Sequence

from scoring.errors import InputError, ModelUnavailableError
from scoring.metrics.base import Metric
from scoring.metrics.count_f1 import CountF1
from scoring.metrics.errant import Errant
from scoring.metrics.impara import Impara
from scoring.metrics.judged import LlmE, LlmS
from scoring.metrics.scribendi import Scribendi
from scoring.metrics.some import Some
from scoring.models.shelf import ModelShelf

# A maker gives a list because a judge's metric is made once for each configured judge.
METRICS: dict[str, Callable[[ModelShelf], Sequence[Metric]]] = {
    "some": lambda models: [Some(models)],
    "scribendi": lambda models: [Scribendi(models)],
    "impara": lambda models: [Impara(models)],
    "llm_s": LlmS.for_each_judge,
    "llm_e": LlmE.for_each_judge,
    "errant": lambda models: [Errant(models)],
    "count_f1": lambda models: [CountF1(models)],
}
ALWAYS_VOTING = ("some", "scribendi", "impara")


def build_metrics(
    models: ModelShelf, ids: Sequence[str] | None = None
) -> tuple[list[Metric], dict[str, str]]:
    """The metrics with these ids, or all; and, by id, why any of them can't be had.

    One that was asked for by id must be available, and so must one that always votes: without it
    the ranking would silently be another.
    """
    if isinstance(ids, str):
        raise InputError(f"Name the metrics in a list: [{ids!r}].")
    if unknown := [name for name in ids or () if name not in METRICS]:
        raise InputError(f"Unknown metric {unknown[0]!r}. Choose from {', '.join(METRICS)}.")
    metrics: list[Metric] = []
    unavailable = {}
    for name, make in METRICS.items():
        if ids is None or name in ids:
            try:
                metrics += make(models)
            except ModelUnavailableError as error:
                if ids is not None or name in ALWAYS_VOTING:
                    raise
                unavailable[name] = str(error)
    return metrics, unavailable
