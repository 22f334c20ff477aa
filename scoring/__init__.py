"""Evaluation for grammatical error correction: `evaluate` takes lines and gives a `Report`.

The names exported here are the public interface. Everything else may change.
"""

from scoring.config import ScoringConfig
from scoring.corpora.m2 import parse_m2
from scoring.errors import GecError, InputError
from scoring.evaluate import evaluate
from scoring.metrics.aggregation import Aggregation
from scoring.metrics.base import Line, LineScores, Metric, MetricInfo
from scoring.report.paper import PaperTable
from scoring.report.report import Report
from scoring.scorer import Scorer
from scoring.test_sets import load_test_set

__all__ = [
    "Aggregation",
    "GecError",
    "InputError",
    "Line",
    "LineScores",
    "Metric",
    "MetricInfo",
    "PaperTable",
    "Report",
    "Scorer",
    "ScoringConfig",
    "evaluate",
    "load_test_set",
    "parse_m2",
]
