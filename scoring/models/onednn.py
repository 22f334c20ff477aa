"""Matrix products on oneDNN. Torch's default, MKL, is half as fast on AMD processors.

Torch offers these only as private functions. Where they fail their trial, its own layers stay.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, partial

import torch
from torch import Tensor, nn
from transformers.activations import GELUActivation, GELUTanh
from transformers.pytorch_utils import Conv1D

# Enough rows to saturate a matrix product; more would only fall out of the processor's cache.
PACK_TOKENS = 1536
# The names of a product and of the activation that follows it: in BERT or DeBERTa, and in GPT-2.
_BEFORE_GELU = {"dense": "intermediate_act_fn", "c_fc": "act"}
_GELU_FORMS: dict[type, str] = {GELUActivation: "none", GELUTanh: "tanh"}
_IS_ROUGH = ContextVar("is_rough", default=False)


def has_onednn(device: torch.device) -> bool:
    is_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return device.type == "cpu" and is_x86 and passes_trial(rough=False)


def has_bfloat16(device: torch.device) -> bool:
    """Other processors emulate it, which is slower than float32."""
    abilities = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    return bool(abilities.get("avx512_bf16")) and has_onednn(device) and passes_trial(rough=True)


@cache
def passes_trial(*, rough: bool) -> bool:
    """Whether the private functions are there, and compute what the public ones do."""
    weight = torch.linspace(-1, 1, 64, dtype=torch.float32, device="cpu").view(8, 8)
    rows, bias = weight.flip(0)[:3], weight[0]
    with torch.autocast("cpu", enabled=False), in_bfloat16(rough):
        plain = (rows.double() @ weight.double().T + bias).float()
        expected = {form: nn.functional.gelu(plain, approximate=form) for form in ("none", "tanh")}
        try:
            layer = OneDnnLinear(weight, bias, rough=rough)
            for form, wanted in [(None, plain), *expected.items()]:
                layer.gelu = form
                if not torch.allclose(layer(rows).float(), wanted, atol=0.1 if rough else 2e-5):
                    return False
        except (AttributeError, RuntimeError, TypeError):
            return False
    return True


@contextmanager
def in_bfloat16(is_wanted: bool = True) -> Iterator[None]:
    """Products take half the time and keep about three digits, in a model loaded as `rough`."""
    token = _IS_ROUGH.set(is_wanted)
    try:
        yield
    finally:
        _IS_ROUGH.reset(token)


class OneDnnLinear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None, *, rough: bool) -> None:
        super().__init__()
        prepare = torch.ops.mkldnn._reorder_linear_weight
        self._exact = prepare(weight.contiguous(), PACK_TOKENS)
        self._rough = prepare(weight.bfloat16().contiguous(), PACK_TOKENS) if rough else self._exact
        self._bias = self._rough_bias = None if bias is None else bias.clone()
        self.gelu: str | None = None

    def forward(self, rows: Tensor) -> Tensor:
        weight, bias = self._exact, self._bias
        if _IS_ROUGH.get():
            weight, bias = self._rough, self._rough_bias
        result = _product(rows, weight, bias, self.gelu)
        # Only another product reads a GELU's result, so that needn't be widened.
        return result if self.gelu else result.float()

    def cancel_rounding(self, rows: Tensor) -> None:
        error = _product(rows, self._rough, self._bias) - _product(rows, self._exact, self._bias)
        self._rough_bias = (0 if self._bias is None else self._bias) - error.flatten(0, -2).mean(0)


def _product(rows: Tensor, weight: Tensor, bias: Tensor | None, gelu: str | None = None) -> Tensor:
    result: Tensor = torch.ops.mkldnn._linear_pointwise(
        rows.to(weight.dtype), weight, bias, "gelu" if gelu else "none", [], gelu or ""
    )
    return result


@contextmanager
def cancelling_rounding(model: nn.Module) -> Iterator[None]:
    """Around a float32 pass over typical text, which shows each layer's mean error in bfloat16.

    Rounded weights err the same way on every line, so that error would stay in an output's mean.
    """
    with ExitStack() as hooks:
        for layer in model.modules():
            if isinstance(layer, OneDnnLinear):
                hooks.enter_context(
                    layer.register_forward_pre_hook(lambda x, args: x.cancel_rounding(*args))
                )
        yield


def linear(weight: Tensor, *, rough: bool) -> Callable[[Tensor], Tensor]:
    if has_onednn(weight.device):
        return OneDnnLinear(weight, None, rough=rough)
    return partial(nn.functional.linear, weight=weight)


def use_onednn(model: nn.Module, *, rough: bool) -> None:
    """Replace the model's linear layers with ones that are tuned for a pack's rows."""
    for parent in list(model.modules()):
        for name, layer in list(parent.named_children()):
            if isinstance(layer, nn.Linear | Conv1D):
                weight = layer.weight.T if isinstance(layer, Conv1D) else layer.weight
                setattr(parent, name, OneDnnLinear(weight, layer.bias, rough=rough))
        # With GELU in the product's kernel the widest rows are written once, a tenth of the time.
        for product, activation in _BEFORE_GELU.items():
            own, gelu = getattr(parent, product, None), getattr(parent, activation, None)
            if isinstance(own, OneDnnLinear) and (form := _GELU_FORMS.get(type(gelu))):
                own.gelu = form
                setattr(parent, activation, nn.Identity())
    # What is left still points into the mapped checkpoint and would keep all of it in memory.
    for parameter in model.parameters():
        parameter.data = parameter.data.clone()
