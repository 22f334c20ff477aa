"""A GPU's scores beside the CPU's, and its time beside transformers' own padded batches."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import typer
from torch import Tensor
from transformers import (
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)

from scoring import Scorer, ScoringConfig
from scoring.cache import MemoryCache, Numbers
from scoring.metrics import ALWAYS_VOTING
from scoring.metrics.impara import GATE
from scoring.models.heads import LAYERS
from scoring.models.pinned import BERT, GPT2, NLI, PinnedModel
from scoring.models.runtime import computing

Pairs = Sequence[tuple[str, str]]
_THRESHOLDS = {"scribendi log_perplexity_drop": 0, "impara similarity": GATE, "entailment": 0.5}


def main(
    source: Path, output: Path, device: str = "cuda", checked: int = 300, timed: int = 1000
) -> None:
    """Checks and times so many of OUTPUT's changed lines. Both files are plain lines."""
    lines = (path.read_text("utf-8").splitlines() for path in (source, output))
    pairs = [(old, new) for old, new in zip(*lines, strict=True) if old != new]
    print(torch.cuda.get_device_name() if device == "cuda" else device, torch.__version__)
    _compare(pairs[:: max(1, len(pairs) // checked)][:checked], device)
    _race(pairs[:: max(1, len(pairs) // timed)][:timed], device)


def _scorer(device: str) -> Scorer:
    config = ScoringConfig(device=device, precision="float32")
    return Scorer(ALWAYS_VOTING, config=config, cache=MemoryCache())


def _numbers(pairs: Pairs, device: str) -> dict[str, Numbers]:
    scorer, (source, output) = _scorer(device), zip(*pairs, strict=True)
    [scores] = scorer.score_many(source, [output])
    fields = {f"{id_} {x}": own.field(x) for id_, own in scores.items() for x in own.metric.fields}
    return fields | {"entailment": scorer.models.entailment.probabilities(pairs)}


def _compare(pairs: Pairs, device: str) -> None:
    pairs = [*pairs, (pairs[0][0], " ".join([pairs[0][1]] * 60)), (pairs[0][0], "")]
    expected, found = _numbers(pairs, "cpu"), _numbers(pairs, device)
    print(f"Against the CPU, on {len(pairs)} lines, a line moves at most:")
    for name, numbers in found.items():
        print(f"  {name}: {np.nanmax(abs(numbers - expected[name])):.1e}")
    for name, threshold in _THRESHOLDS.items():
        changed = (found[name] > threshold) != (expected[name] > threshold)
        print(f"  decisions changed on {name}: {changed.sum()}")
    torch.set_float32_matmul_precision("medium")
    with torch.autocast(torch.device(device).type, torch.bfloat16):
        again = _numbers(pairs, device)
    torch.set_float32_matmul_precision("highest")
    moved = max(np.nanmax(abs(again[name] - found[name])) for name in found)
    print(f"  where the caller has chosen TF32 and bfloat16, a further {moved:.1e}")
    if device == "cuda":
        print(f"Memory: {torch.cuda.max_memory_allocated() / 1e9:.1f} GB")


def _race(pairs: Pairs, device: str) -> None:
    models, texts = _scorer(device).models, [new for _, new in pairs]
    encoder = partial(models.encoder.pool, remember=False)
    opened = [f"<|endoftext|>{text}" for text in texts]
    races: dict[str, tuple[Callable[[Any], object], Sequence[Any], Callable[[int], None]]] = {
        "BERT": (encoder, texts, _padded(AutoModel, BERT, _pool, texts, device)),
        "GPT-2": (
            models.language_model.log_perplexities,
            texts,
            _padded(AutoModelForCausalLM, GPT2, _loss, opened, device),
        ),
        "entailment": (
            models.entailment.probabilities,
            pairs,
            _padded(AutoModelForSequenceClassification, NLI, _classify, pairs, device),
        ),
    }
    print(f"Seconds for {len(pairs):,} lines, given {Scorer.chunk_lines} at a time:")
    for name, (ours, items, stock) in races.items():
        seconds = {f"padded by {size}": _time(partial(stock, size)) for size in (32, 96)}
        seconds["packed"] = _time(partial(_in_chunks, ours, items))
        print(f"  {name}:", "; ".join(f"{way} {x:.2f}" for way, x in seconds.items()), flush=True)


def _in_chunks(work: Callable[[Any], object], items: Sequence[Any]) -> None:
    for start in range(0, len(items), Scorer.chunk_lines):
        work(items[start : start + Scorer.chunk_lines])


def _padded(
    auto_class: Any,
    pinned: PinnedModel,
    read: Callable[[Any, Any], Tensor],
    items: Sequence[Any],
    device: str,
) -> Callable[[int], None]:
    """Runs the stock model in batches of a given size, with like lengths of a chunk together."""
    tokenizer = AutoTokenizer.from_pretrained(pinned.folder())
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    model = auto_class.from_pretrained(pinned.folder(), dtype=torch.float32).to(device)

    @computing()
    def run(size: int, chunk: Sequence[Any]) -> None:
        chunk = sorted(chunk, key=lambda item: len(str(item)))
        for start in range(0, len(chunk), size):
            batch = tokenizer(chunk[start : start + size], padding=True, return_tensors="pt")
            read(model, batch.to(device)).cpu()

    return lambda size: _in_chunks(partial(run, size), items)


def _pool(model: Any, batch: Any) -> Tensor:
    states = model(**batch, output_hidden_states=True).hidden_states
    shares = batch.attention_mask / batch.attention_mask.sum(dim=1, keepdim=True)
    return torch.stack([shares[:, None] @ states[layer] for layer in LAYERS])


def _loss(model: Any, batch: Any) -> Tensor:
    scores: Tensor = model(**batch, use_cache=False).logits.log_softmax(dim=-1)
    return scores.gather(-1, batch.input_ids[:, 1:, None])


def _classify(model: Any, batch: Any) -> Tensor:
    return torch.softmax(model(**batch).logits, dim=-1)


def _time(work: Callable[[], object]) -> float:
    """Of a second run. Each ends by copying its result, so the GPU has finished."""
    work()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


if __name__ == "__main__":
    typer.run(main)
