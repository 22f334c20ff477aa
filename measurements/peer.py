"""Scoring speed beside gec-metrics, the library of Goto et al. (2025), measured in one run.

    pip install --no-deps --target peer gec-metrics==0.1.1 gecommon fuzzywuzzy Levenshtein \\
        python-Levenshtein
    python -m measurements.peer peer
"""

import importlib
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any
from unittest.mock import patch

import torch
import typer
from transformers import AutoTokenizer, BertForSequenceClassification

from leaderboard.config.settings import load_settings
from leaderboard.intake import read_hypotheses
from measurements.speed import SYSTEM, time_command
from scoring import Scorer, ScoringConfig
from scoring.corpora.benchmark import load_benchmark
from scoring.metrics import ALWAYS_VOTING
from scoring.models.pinned import BERT, GPT2


def main(installed: Path, step: int = 45) -> None:
    """INSTALLED holds gec-metrics, which scores every STEP-th line. Its time is scaled up."""
    corpora = load_settings().corpora()
    source, file = load_benchmark("bea-dev", corpora).source, corpora.path(SYSTEM)
    sample = source[::step], read_hypotheses(file.read_bytes(), source).lines[::step]
    with TemporaryDirectory() as folder:
        _write_checkpoints(Path(folder))
        config = ScoringConfig(some_weights=folder, impara_weights=f"{folder}/qe")
        ours = Scorer(ALWAYS_VOTING, config=config).score(*sample)
        seconds, theirs = _run_peer(installed, Path(folder), *sample)
    for metric, scores in theirs.items():
        print(f"{metric}: ours differs by at most {abs(ours[metric].per_line - scores).max():.1e}")
    seconds *= len(source) / len(sample[0])
    own, _ = time_command("score", str(file), "--metrics", ",".join(ALWAYS_VOTING))
    print(f"`score` takes {own:.0f} s, and gec-metrics {seconds / own:.0f} times as long")


def _write_checkpoints(root: Path) -> None:
    """The published architecture with untrained heads, which cost the same to run."""
    for seed, name in enumerate(("grammer", "fluency", "meaning", "qe")):
        torch.manual_seed(seed)
        model = BertForSequenceClassification.from_pretrained(BERT.folder(), num_labels=1)
        model.save_pretrained(root / name)
        AutoTokenizer.from_pretrained(BERT.folder()).save_pretrained(root / name)


def _run_peer(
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


if __name__ == "__main__":
    typer.run(main)
