"""Matrix products on oneDNN. Torch's default, MKL, is half as fast on AMD processors."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial

import torch
from torch import Tensor, nn
from transformers.activations import GELUActivation, GELUTanh
from transformers.pytorch_utils import Conv1D

# The names of a product and of the activation that follows it: in BERT or DeBERTa, and in GPT-2.
_BEFORE_GELU = {"dense": "intermediate_act_fn", "c_fc": "act"}
_GELU_FORMS: dict[type, str] = {GELUActivation: "none", GELUTanh: "tanh"}
_IS_ROUGH = ContextVar("is_rough", default=False)


def has_onednn(device: torch.device) -> bool:
    return device.type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")


def has_bfloat16(device: torch.device) -> bool:
    """Other processors emulate it, which is slower than float32."""
    is_wide = has_onednn(device) and torch.backends.cpu.get_cpu_capability() == "AVX512"
    return is_wide and bool(torch.cpu._is_avx512_bf16_supported())


@contextmanager
def in_bfloat16(is_wanted: bool = True) -> Iterator[None]:
    """Products take half the time and keep about three digits, in a model loaded as `rough`."""
    token = _IS_ROUGH.set(is_wanted)
    try:
        yield
    finally:
        _IS_ROUGH.reset(token)


class OneDnnLinear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None, rows: int, *, rough: bool) -> None:
        super().__init__()

        def prepare(dtype: torch.dtype) -> Tensor:
            plain = weight.to(dtype).contiguous()
            prepared: Tensor = torch.ops.mkldnn._reorder_linear_weight(plain, rows)
            return prepared

        self._exact = prepare(torch.float32)
        self._rough = prepare(torch.bfloat16) if rough else self._exact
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


def linear(weight: Tensor, rows: int, *, rough: bool) -> Callable[[Tensor], Tensor]:
    if has_onednn(weight.device):
        return OneDnnLinear(weight, None, rows, rough=rough)
    return partial(nn.functional.linear, weight=weight)


def use_onednn(model: nn.Module, rows: int, *, rough: bool) -> None:
    """Replace the model's linear layers with ones that are tuned for about so many rows."""
    for parent in list(model.modules()):
        for name, layer in list(parent.named_children()):
            if isinstance(layer, nn.Linear | Conv1D):
                weight = layer.weight.T if isinstance(layer, Conv1D) else layer.weight
                setattr(parent, name, OneDnnLinear(weight, layer.bias, rows, rough=rough))
    _fuse_gelu(model)
    # What is left still points into the mapped checkpoint and would keep all of it in memory.
    for parameter in model.parameters():
        parameter.data = parameter.data.clone()


def _fuse_gelu(model: nn.Module) -> None:
    """The widest rows of a layer are then written once, which saves a tenth of its time."""
    for parent in list(model.modules()):
        for product, activation in _BEFORE_GELU.items():
            layer, gelu = getattr(parent, product, None), getattr(parent, activation, None)
            if isinstance(layer, OneDnnLinear) and (form := _GELU_FORMS.get(type(gelu))):
                layer.gelu = form
                setattr(parent, activation, nn.Identity())
