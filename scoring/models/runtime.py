"""Loading and running a model inside someone else's process, which may be training one."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer
from transformers.utils.logging import set_tqdm_hook

from scoring.errors import ModelUnavailableError
from scoring.models.pinned import PinnedModel, quietly
from scoring.models.products import Float32, Product, is_fast, replace_products

# What the GPU is said to be, by the words of torch's error. Torch has no class for most of these.
_GPU_FAULTS = {
    "ran out of memory": ("out of memory", "ALLOC_FAILED"),
    "or its driver is too old for this version of torch": (
        *("no kernel image", "too old", "driver version is insufficient", "ARCH_MISMATCH"),
        "invalid device function",
    ),
    "failed": ("CUDA", "CUBLAS", "cuDNN", "HIP error", "MPS"),
}


@contextmanager
def computing() -> Iterator[None]:
    """Around all of a model's work: no gradients, and float32 whatever the caller has chosen."""
    with ExitStack() as stack:
        stack.enter_context(torch.inference_mode())
        for kind in ("cpu", "cuda", "mps"):
            stack.enter_context(torch.autocast(kind, enabled=False))
        backends: Any = torch.backends
        if hasattr(backends, "fp32_precision"):  # Since torch 2.9.
            for products in (backends.cuda.matmul, backends.mkldnn.matmul):
                stack.callback(setattr, products, "fp32_precision", products.fp32_precision)
                products.fp32_precision = "ieee"
        else:
            stack.callback(torch.set_float32_matmul_precision, torch.get_float32_matmul_precision())
            torch.set_float32_matmul_precision("highest")
        try:
            yield
        except RuntimeError as error:
            for fault, signs in _GPU_FAULTS.items():
                if any(sign in str(error) for sign in signs):
                    raise _cannot_run(f"The GPU {fault}", error) from error
            raise


def choose_device(name: str) -> torch.device:
    """Torch offers a GPU that it has no code for, so a sum is tried before a model is loaded."""
    try:
        with quietly(), computing():
            if name == "auto":
                name = "cuda" if torch.cuda.is_available() else "cpu"
            probe = torch.ones(2, device=name)
            probe.sum().item()
    except (RuntimeError, AssertionError) as error:
        raise _cannot_run(f"The device {name!r} can't be used", error) from error
    return probe.device


def load_model(
    auto_class: Any,
    folder: Path,
    device: torch.device,
    *,
    rough: type[Product] | None = None,
    tokenizer: PinnedModel | None = None,
    **config: Any,
) -> tuple[Any, Any]:
    """A float32 model and its tokenizer. With `rough`, it can also run `roughly`."""
    vocabulary = tokenizer.folder() if tokenizer else folder
    hook = set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
    try:
        with quietly(), computing(), torch.random.fork_rng(devices=[]):
            # A user's "[SEP]" or "<|endoftext|>" is text, not a control token.
            reader = AutoTokenizer.from_pretrained(vocabulary, split_special_tokens=True)
            model, report = auto_class.from_pretrained(
                folder, dtype=torch.float32, output_loading_info=True, **config
            )
            model.eval().to(device)
            if rough or (is_fast(Float32, device) and not model.config.is_encoder_decoder):
                replace_products(model, rough)
    except (OSError, ValueError, RuntimeError) as error:
        raise ModelUnavailableError(f"Could not load the model in {folder}: {error}") from error
    finally:
        set_tqdm_hook(hook)
    if missing := sorted(report["missing_keys"]):
        raise ModelUnavailableError(f"The checkpoint in {folder} lacks the weights {missing[0]}.")
    return model, reader


def _cannot_run(cause: str, error: Exception) -> ModelUnavailableError:
    cure = 'To use the CPU, set GEC_DEVICE=cpu, or in Python ScoringConfig(device="cpu").'
    failure = ModelUnavailableError(f"{cause}. {cure}")
    failure.add_note(str(error).partition("\n")[0])
    return failure
