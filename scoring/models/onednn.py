"""Matrix products on oneDNN. Torch's default, MKL, is half as fast on AMD processors."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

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

    def forward(self, rows: Tensor) -> Tensor:
        if _IS_ROUGH.get():
            return self._product(rows, self._rough, self._rough_bias)
        return self._product(rows, self._exact, self._bias)

    def cancel_rounding(self, rows: Tensor, exact: Tensor) -> None:
        error = self._product(rows, self._rough, self._bias) - exact
        self._rough_bias = (0 if self._bias is None else self._bias) - error.flatten(0, -2).mean(0)

    def _product(self, rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        result: Tensor = torch.ops.mkldnn._linear_pointwise(
            rows.to(weight.dtype), weight, bias, "none", [], ""
        )
        return result.float()


@contextmanager
def cancelling_rounding(model: nn.Module) -> Iterator[None]:
    """Around a float32 pass over typical text, which shows each layer's mean error in bfloat16.

    Rounded weights err the same way on every line, so that error would stay in an output's mean.
    """
    with ExitStack() as hooks:
        for layer in model.modules():
            if isinstance(layer, OneDnnLinear):
                hooks.enter_context(
                    layer.register_forward_hook(lambda x, args, out: x.cancel_rounding(*args, out))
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
    # What is left still points into the mapped checkpoint and would keep all of it in memory.
    for parameter in model.parameters():
        parameter.data = parameter.data.clone()
