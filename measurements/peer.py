"""Times gec-metrics, the library of Goto et al. (2025), on SOME, IMPARA and Scribendi."""

import importlib
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import patch

import torch
from transformers import AutoTokenizer, BertForSequenceClassification

from scoring.models.pinned import BERT, GPT2


def write_checkpoints(root: Path) -> None:
    """The published architecture with untrained heads, which cost the same to run."""
    for seed, name in enumerate(("grammer", "fluency", "meaning", "qe")):
        torch.manual_seed(seed)
        model = BertForSequenceClassification.from_pretrained(BERT.folder(), num_labels=1)
        model.save_pretrained(root / name)
        AutoTokenizer.from_pretrained(BERT.folder()).save_pretrained(root / name)


def run_peer(
    installed: Path, checkpoints: Path, source: Sequence[str], hypotheses: Sequence[str]
) -> tuple[float, dict[str, list[float]]]:
    """Seconds, without loading the models, and the per-line scores."""
    sys.path.append(str(installed))
    # Its packages import every metric, and so clients and runtimes that these three never use.
    for name in ("gec_metrics", "gec_metrics.metrics"):
        sys.modules[name] = package = ModuleType(name)
        package.__path__ = [str(installed.joinpath(*name.split(".")))]
    g, f, m, qe = (str(checkpoints / name) for name in ("grammer", "fluency", "meaning", "qe"))
    # Its SOME calls .cuda() even with no_cuda.
    with patch("transformers.PreTrainedModel.cuda", lambda model: model):
        metrics = {
            "some": _metric("SOME", model_g=g, model_f=f, model_m=m),
            "scribendi": _metric("Scribendi", model=str(GPT2.folder())),
            "impara": _metric("IMPARA", model_qe=qe, model_se=str(BERT.folder())),
        }
    start = time.perf_counter()
    scores = {name: x.score_sentence(list(source), list(hypotheses)) for name, x in metrics.items()}
    return time.perf_counter() - start, scores


def _metric(name: str, **config: str) -> Any:
    metric = getattr(importlib.import_module(f"gec_metrics.metrics.{name.lower()}"), name)
    return metric(metric.Config(no_cuda=True, **config))
