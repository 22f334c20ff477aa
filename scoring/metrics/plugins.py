"""Metrics that other packages offer through an entry point. One is loaded only when it is named."""

from dataclasses import replace
from importlib.metadata import EntryPoint, entry_points

from scoring.errors import ModelUnavailableError
from scoring.metrics.base import Metric, MetricInfo, signature

GROUP = "gec_leaderboard.metrics"


def installed_plugins() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=GROUP)}


def load_plugin(entry: EntryPoint) -> Metric:
    """It never votes, whatever it says. Its package's version joins its signature."""
    name = f"The plug-in {entry.name} ({entry.value})"
    try:
        metric = entry.load()()
    except Exception as error:  # Another package's code may raise anything.
        raise ModelUnavailableError(f"{name} could not be loaded: {error}") from error
    info = getattr(metric, "info", None)
    if not (isinstance(metric, Metric) and isinstance(info, MetricInfo) and info.id == entry.name):
        raise ModelUnavailableError(
            f"{name} must be a scoring.Metric whose `info` is a MetricInfo with id={entry.name!r}."
        )
    package = entry.dist and f"{entry.dist.name}-{entry.dist.version}"
    metric.info = replace(info, votes=False, signature=signature(info.signature, package=package))
    return metric
