"""The registry of metrics. Columns, help texts and dataset fields follow from it."""

from collections.abc import Callable, Sequence

from scoring.errors import InputError, ModelUnavailableError
from scoring.metrics.base import Metric
from scoring.metrics.bertscore import BertScore
from scoring.metrics.count_f1 import CountF1
from scoring.metrics.errant import ERRANT_ID, Errant
from scoring.metrics.gleu import Gleu
from scoring.metrics.green import Green
from scoring.metrics.impara import Impara
from scoring.metrics.judged import LlmE, LlmS
from scoring.metrics.m2 import M2
from scoring.metrics.plugins import installed_plugins, load_plugin
from scoring.metrics.pt_errant import PtErrant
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
    "m2": lambda models: [M2(models)],
    "gleu": lambda models: [Gleu()],
    "green": lambda models: [Green()],
    "pt-errant": lambda models: [PtErrant(models)],
    "bertscore": lambda models: [BertScore(models)],
}
ALWAYS_VOTING = ("some", "scribendi", "impara")
DEFAULT_METRICS = (*ALWAYS_VOTING, "llm_s", "llm_e", "errant", "count_f1")
REFERENCE_METRICS = ("errant", "m2", "gleu", "green")


def build_metrics(
    models: ModelShelf, ids: Sequence[str] | None = None, also: Sequence[str] = ()
) -> tuple[list[Metric], dict[str, str]]:
    """The metrics with these ids, or the default ones and `also` these; and why any can't be had.

    One that was asked for by id must be available, and so must one that always votes: without it
    the ranking would silently be another.
    """
    if isinstance(ids, str):
        raise InputError(f"Name the metrics in a list: [{ids!r}].")
    if not all(isinstance(name, str) for name in ids or ()):
        raise InputError("Name each metric by its id, such as 'errant'.")
    wanted = [*DEFAULT_METRICS, *also] if ids is None else ids
    metrics: list[Metric] = []
    unavailable = {}
    for name, make in METRICS.items():
        if name in wanted:
            try:
                metrics += make(models)
            except ModelUnavailableError as error:
                if ids is not None or name in ALWAYS_VOTING:
                    raise
                unavailable[name] = str(error)
    for name in dict.fromkeys(x for x in wanted if x not in METRICS):
        if ERRANT_ID.fullmatch(name):
            metrics.append(Errant(models, name))
        elif name in (plugins := installed_plugins()):
            metrics.append(load_plugin(plugins[name]))
        else:
            choices = ", ".join([*METRICS, *plugins])
            raise InputError(
                f"Unknown metric {name!r}. Choose from {choices}. ERRANT's detection of spans is "
                "errant-ds and of tokens errant-dt, and another beta is as in errant-f1. In "
                "`evaluate`, `score` and `compare`, guarded is the board's score."
            )
    return metrics, unavailable
