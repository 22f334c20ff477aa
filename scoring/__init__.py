"""Metrics for grammatical error correction, with signatures and a per-line cache.

The names exported here are the public interface. Everything else may change.
"""

from scoring.config import ScoringConfig
from scoring.corpora.m2 import parse_m2
from scoring.errors import GecError, InputError
from scoring.metrics.base import Aggregation, Line, LineScores, Metric, MetricInfo
from scoring.scorer import Scorer

__all__ = [
    "Aggregation",
    "GecError",
    "InputError",
    "Line",
    "LineScores",
    "Metric",
    "MetricInfo",
    "Scorer",
    "ScoringConfig",
    "parse_m2",
]
