"""The models as guests in a training process, and on a GPU that fails."""

import subprocess
import sys

import numpy as np
import pytest
import torch

from scoring import Scorer, ScoringConfig
from scoring.errors import ModelUnavailableError, public_reason
from scoring.models import packed, products, runtime
from scoring.models.encoder import Encoder
from scoring.models.judges.prompts import sentence_prompt
from scoring.models.masked import MaskFiller

pytestmark = pytest.mark.slow

PAIR = "My uncle drive two bus .", "My uncle drives two buses ."
CPU = torch.device("cpu")
WORK = {
    "encoder": lambda models: models.encoder.pool(PAIR, remember=False),
    "language model": lambda models: models.language_model.log_perplexities(PAIR),
    "entailment": lambda models: models.entailment.probabilities([PAIR, PAIR[::-1]]),
    "judge": lambda models: dict(models.judges[0].rate([sentence_prompt(*PAIR)]))[0],
}
# Torch's own words. No test machine has a GPU, so a layer raises them.
OUT_OF_MEMORY = torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB.")
TOO_OLD = RuntimeError("CUDA error: no kernel image is available for execution on the device")


def failing_with(error):
    def fail(*arguments, **options):
        raise error

    return fail


@pytest.mark.parametrize("work", WORK.values(), ids=WORK)
def test_the_callers_choices_for_torch_move_no_number(voting_scorer, work):
    expected = work(voting_scorer.models)
    torch.set_float32_matmul_precision("medium")
    torch.set_default_dtype(torch.float64)
    try:
        with torch.enable_grad(), torch.autocast("cpu", torch.bfloat16):
            found = work(voting_scorer.models)
            assert (torch.is_grad_enabled(), torch.is_autocast_enabled("cpu")) == (True, True)
        assert torch.get_float32_matmul_precision() == "medium"
    finally:
        torch.set_float32_matmul_precision("highest")
        torch.set_default_dtype(torch.float32)
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("name", ["encoder", "language model", "entailment"])
def test_a_gpus_one_call_to_attention_moves_no_number(voting_scorer, monkeypatch, name):
    expected = WORK[name](voting_scorer.models)
    monkeypatch.setattr(packed, "attends_at_once", lambda device: True)
    np.testing.assert_allclose(WORK[name](voting_scorer.models), expected, atol=1e-4)


def test_loading_prints_nothing_and_leaves_the_process_as_it_was():
    program = """
import gc, logging, os, random, warnings, numpy, torch, transformers
from huggingface_hub.utils import are_progress_bars_disabled
from scoring import Scorer
import scoring.models.encoder, scoring.models.judges.chat_model

def state():
    logs = transformers.logging
    return (
        *(torch.get_rng_state().tolist(), random.getstate(), numpy.random.get_state()[1].tolist()),
        *(torch.get_num_threads(), torch.is_grad_enabled(), gc.isenabled(), dict(os.environ)),
        *(logs.get_verbosity(), logs.is_progress_bar_enabled(), are_progress_bars_disabled()),
        *(logging.getLogger("huggingface_hub").level, list(warnings.filters)),
    )

before = state()
with torch.autocast("cpu"):
    Scorer(["some", "llm_s"]).score(["He go ."], ["He goes ."])
assert [i for i, (a, b) in enumerate(zip(before, state())) if a != b] == []
transformers.PreTrainedModel.from_pretrained = None
Scorer(["some", "llm_s"]).score(["We goes ."], ["We go ."])
"""
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (ran.stdout, ran.stderr, ran.returncode) == ("", "", 0)


@pytest.mark.parametrize(
    ("error", "cause"), [(OUT_OF_MEMORY, "out of memory"), (TOO_OLD, "too old")]
)
@pytest.mark.parametrize("work", WORK.values(), ids=WORK)
def test_a_failing_gpu_is_named_with_the_way_to_the_cpu(
    voting_scorer, monkeypatch, work, error, cause
):
    work(voting_scorer.models)
    monkeypatch.setattr(torch.nn.Embedding, "forward", failing_with(error))
    with pytest.raises(ModelUnavailableError) as caught:
        work(voting_scorer.models)
    assert cause in public_reason(caught.value)
    assert "GEC_DEVICE=cpu" in public_reason(caught.value)


def test_so_is_one_that_cannot_hold_the_model_or_do_a_sum(monkeypatch):
    monkeypatch.setattr(torch.nn.Module, "to", failing_with(OUT_OF_MEMORY))
    with pytest.raises(ModelUnavailableError, match=r"out of memory.*GEC_DEVICE=cpu"):
        MaskFiller(CPU)
    with pytest.raises(ModelUnavailableError, match=r"'abacus' can't be used.*GEC_DEVICE=cpu"):
        Scorer(["scribendi"], config=ScoringConfig(device="abacus")).score(["a b ."], ["a b !"])
    monkeypatch.setattr(torch, "ones", failing_with(TOO_OLD))
    with pytest.raises(ModelUnavailableError, match=r"too old.*GEC_DEVICE=cpu"):
        runtime.choose_device("auto")


@pytest.mark.parametrize("kind", [products.Float32, products.Int8])
def test_torchs_private_products_are_still_there(kind):
    """If not, scores stay right and are slower: mend `products.py` for this version of torch."""
    assert products.passes_trial(kind) or "AVX" not in torch.backends.cpu.get_cpu_capability()


@pytest.mark.parametrize("changed", [failing_with(TypeError()), lambda rows, *_: rows.float()])
def test_public_layers_take_over_when_the_private_ones_change(monkeypatch, changed):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX512")
    monkeypatch.setattr(torch.ops.mkldnn, "_linear_pointwise", changed)
    monkeypatch.setattr(torch.ops.onednn, "qlinear_pointwise", changed)
    monkeypatch.setattr(products, "passes_trial", products.passes_trial.__wrapped__)
    models, weight = Scorer([], config=ScoringConfig(device="cpu")).models, torch.eye(3).flip(0)
    assert (models.is_rough, models.decides_roughly) == (False, False)
    assert products.Linear(weight, None, None)(torch.arange(3.0)).tolist() == [2, 1, 0]


def test_the_products_for_avx512_move_no_number(voting_scorer, monkeypatch):
    expected = WORK["encoder"](voting_scorer.models)
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX512")
    np.testing.assert_allclose(Encoder(CPU, rough=False).pool(PAIR), expected, atol=1e-4)
