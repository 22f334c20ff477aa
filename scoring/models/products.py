"""Matrix products on an x86 processor, which are nearly all of a model's work.

Torch offers oneDNN's only as private functions. Those that fail their trial are not used.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, reduce

import torch
from torch import Tensor, nn
from transformers.activations import GELUActivation, GELUTanh
from transformers.pytorch_utils import Conv1D

# Enough rows to saturate a matrix product; more would only fall out of the processor's cache.
PACK_TOKENS = 768
# The names of a product and of the activation that follows it: in BERT or DeBERTa, and in GPT-2.
_BEFORE_GELU = {"dense": "intermediate_act_fn", "c_fc": "act"}
_GELU_FORMS: dict[type, str] = {GELUActivation: "none", GELUTanh: "tanh"}
_IS_ROUGH = ContextVar("is_rough", default=False)
# Model-written, and few enough for one pack.
_TYPICAL_LINES = [
    "Last winter my cousin and I took a night train to the coast , but we could n't sleep at all .",
    "Some people believe that cities should spend more money on buses than on new roads .",
    "If you want to learn a language , it is important to speak with other people every day .",
    "The film tells the story of a young doctor who returns to her village after many years .",
    "I am writing to ask about the summer course that was advertised in your magazine .",
    "However , there is also some disadvantages , such as noise and the cost of housing .",
    "When he opened the door , nobody was there and the lights had been turned off .",
    "In my opinion , technology has changed the way in which families talk to each other .",
    "We had a lot of fun , so I hope that you can come with us next time !",
    "The government 's decision was criticised by teachers , who said that students would suffer .",
]


class Product:
    """Torch's own, which is the fastest in float32 where there is no AVX-512."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self.weight, self.bias = weight, weight.new_zeros(len(weight)) if bias is None else bias

    def __call__(self, rows: Tensor, gelu: str | None = None) -> Tensor:
        result = nn.functional.linear(rows, self.weight, self.bias)
        return nn.functional.gelu(result, approximate=gelu) if gelu else result


class Float32(Product):
    """Twice as fast as torch's own on AMD's processors with AVX-512."""

    dtype = torch.float32

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__(weight.to(self.dtype).contiguous(), bias)
        self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, PACK_TOKENS)
        self.bias = self.bias.to(torch.float32, copy=True)

    def __call__(self, rows: Tensor, gelu: str | None = None) -> Tensor:
        result: Tensor = torch.ops.mkldnn._linear_pointwise(
            rows.to(self.dtype), self.weight, self.bias, "gelu" if gelu else "none", [], gelu or ""
        )
        # Only another product reads a GELU's result, so that needn't be widened.
        return result if gelu else result.float()


class Bfloat16(Float32):
    """Takes half the time, and keeps about three digits."""

    dtype = torch.bfloat16


class Int8(Product):
    """Takes half the time or less, and keeps about two digits.

    A few huge values would leave no digits for the rest of their row. So rows are first rotated,
    which spreads those values out, and the weights are rotated to match.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__(weight, bias)
        self._rotation = reduce(torch.kron, [weight.new_tensor([[1, 1], [1, -1]]) / 2**0.5] * 5)
        # Rows and weights each take half of the difference between heavy columns and light ones.
        self._balance = weight.square().sum(dim=0) ** 0.25
        # Seven bits, or the sum of two products overflows on a processor without VNNI.
        rounded, steps = self._rounded(weight / self._balance, 64)
        self.weight = torch.ops.onednn.qlinear_prepack(rounded, [PACK_TOKENS, weight.shape[1]])
        self._steps = steps[:, 0], torch.zeros(len(steps), dtype=torch.long)

    def __call__(self, rows: Tensor, gelu: str | None = None) -> Tensor:
        rounded, steps = self._rounded(rows * self._balance, 127)
        unsigned = rounded.view(torch.uint8).add_(128), 1.0, 128
        result = torch.ops.onednn.qlinear_pointwise(
            *unsigned, self.weight, *self._steps, None, 1.0, 0, torch.float32, "none", [], ""
        )
        result = torch.addcmul(self.bias, result, steps, out=result)
        # GELU's two forms are the same to three digits, and this one is four times as fast.
        return nn.functional.gelu(result) if gelu else result

    def _rounded(self, rows: Tensor, most: int) -> tuple[Tensor, Tensor]:
        """Each row rotated and in whole steps, and the size of its step."""
        rows = (rows.reshape(-1, len(self._rotation)) @ self._rotation).view(rows.shape)
        steps = torch.maximum(rows.amax(-1, keepdim=True), -rows.amin(-1, keepdim=True)) / most
        return rows.div_(steps).round_().to(torch.int8), steps


def is_fast(kind: type[Product], device: torch.device) -> bool:
    """Whether this device has the instructions for it. Emulating them is slower than float32."""
    level = torch.backends.cpu.get_cpu_capability()
    abilities = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    has = {Float32: level == "AVX512", Bfloat16: abilities.get("avx512_bf16"), Int8: "AVX" in level}
    return device.type == "cpu" and bool(has[kind]) and passes_trial(kind)  # type: ignore[arg-type]


@cache
def passes_trial(kind: type[Product]) -> bool:
    """Whether the private functions are there, and compute what the public ones do."""
    weight = torch.arange(64 * 64, dtype=torch.float32, device="cpu").sin().view(64, 64) / 4
    rows, bias, tolerance = weight.flip(0)[:3], weight[0], 2e-5 if kind is Float32 else 0.1
    exact = Product(weight.double(), bias.double())
    try:
        with torch.autocast("cpu", enabled=False):
            tried = kind(weight, bias)
            forms = (None, *_GELU_FORMS.values())
            errors = [tried(rows, gelu) - exact(rows.double(), gelu) for gelu in forms]
    except (AttributeError, RuntimeError, TypeError):
        return False
    return all(error.abs().max() < tolerance for error in errors)


@contextmanager
def roughly(is_wanted: bool = True) -> Iterator[None]:
    """Within this, a model that was loaded with a `rough` product uses it."""
    token = _IS_ROUGH.set(is_wanted)
    try:
        yield
    finally:
        _IS_ROUGH.reset(token)


class Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None, rough: type[Product] | None) -> None:
        super().__init__()
        self._exact = (Float32 if is_fast(Float32, weight.device) else Product)(weight, bias)
        self._rough = rough(weight, bias) if rough else self._exact
        self.gelu: str | None = None

    def forward(self, rows: Tensor) -> Tensor:
        return (self._rough if _IS_ROUGH.get() else self._exact)(rows, self.gelu)

    def cancel_rounding(self, rows: Tensor) -> None:
        error = self._rough(rows) - self._exact(rows)
        # The first token is no typical one: GPT-2 keeps huge values there.
        self._rough.bias = self._rough.bias - error.flatten(0, -2)[1:].mean(0)


def cancel_rounding(run: Callable[[list[str]], object], *parts: nn.Module) -> None:
    """Has typical text `run` through the parts in float32, and takes off their mean rough errors.

    Rounded weights err the same way on every line, so that error would stay in an output's mean.
    """
    with ExitStack() as hooks:
        for layer in nn.ModuleList(parts).modules():
            if isinstance(layer, Linear):
                hooks.enter_context(
                    layer.register_forward_pre_hook(lambda x, args: x.cancel_rounding(*args))
                )
        run(_TYPICAL_LINES)


def replace_products(model: nn.Module, rough: type[Product] | None) -> None:
    for parent in list(model.modules()):
        for name, layer in list(parent.named_children()):
            if isinstance(layer, nn.Linear | Conv1D):
                weight = layer.weight.T if isinstance(layer, Conv1D) else layer.weight
                setattr(parent, name, Linear(weight, layer.bias, rough))
        # With GELU in the product's kernel the widest rows are written once, a tenth of the time.
        for product, activation in _BEFORE_GELU.items():
            own, gelu = getattr(parent, product, None), getattr(parent, activation, None)
            if isinstance(own, Linear) and (form := _GELU_FORMS.get(type(gelu))):
                own.gelu = form
                setattr(parent, activation, nn.Identity())
    if is_fast(Float32, torch.device("cpu")):
        # What is left still points into the mapped checkpoint and would keep all of it in memory.
        for parameter in model.parameters():
            parameter.data = parameter.data.clone()
