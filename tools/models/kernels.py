"""Faster stand-ins for linear layers on a CPU."""

import ctypes
import mmap
import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from torch import Tensor, nn


def padded_rows(count: int) -> int:
    """oneDNN compiles and keeps a kernel for each number of rows, so only a few numbers are used."""
    step = 1 if count <= 16 else max(16, 2 ** (count.bit_length() - 5))
    return -(-count // step) * step


class PackedLinear(nn.Module):
    """A linear layer whose weights are laid out once for oneDNN, and not again on each call."""

    def __init__(self, weight: Tensor, bias: Tensor | None, *, gelu: bool) -> None:
        super().__init__()
        self.bias = bias
        self.packed: Tensor = torch.ops.mkldnn._reorder_linear_weight(weight, 64)
        self.then = ("gelu", [], "none") if gelu else ("none", [], "")

    def forward(self, states: Tensor) -> Tensor:
        rows = states.flatten(end_dim=-2)
        count = len(rows)
        if missing := padded_rows(count) - count:
            rows = nn.functional.pad(rows, (0, 0, 0, missing))
        output = torch.ops.mkldnn._linear_pointwise(rows, self.packed, self.bias, *self.then)
        return output[:count].unflatten(0, states.shape[:-1])


class HalfLinear(nn.Module):
    """The same in float32, for weights that were saved in 16 bits: FBGEMM keeps them so, and widens them as it goes.

    That halves their memory, and speeds up decoding, which waits on memory.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, *, gelu: bool) -> None:
        super().__init__()
        self.packed = torch.ops.quantized.linear_prepack_fp16(weight, bias)
        self.then = nn.GELU() if gelu else nn.Identity()

    def forward(self, states: Tensor) -> Tensor:
        return self.then(torch.ops.quantized.linear_dynamic_fp16(states, self.packed))


def can_pack(device: torch.device, dtype: torch.dtype) -> bool:
    return (
        device.type == "cpu"
        and torch.backends.cpu.get_cpu_capability().startswith("AVX")
        and torch.backends.mkldnn.is_available()
        and (dtype != torch.bfloat16 or torch.ops.mkldnn._is_mkldnn_bf16_supported())
    )


def fast_linear(*linears: nn.Linear, gelu: bool = False, dtype: torch.dtype | None = None) -> nn.Module:
    """Their outputs, joined, in `dtype` or their own. The layers themselves can't be used afterwards."""
    weight = linears[0].weight
    if not can_pack(weight.device, dtype or weight.dtype):
        return _PlainLinear(linears, gelu=gelu)
    packed = _pack(linears, dtype or weight.dtype, gelu=gelu)
    for linear in linears:
        _release(linear.weight)
    return packed


def _pack(linears: Sequence[nn.Linear], dtype: torch.dtype, *, gelu: bool = False) -> nn.Module:
    weight = _joined([linear.weight for linear in linears], dtype)
    bias = None if linears[0].bias is None else _joined([linear.bias for linear in linears], dtype)
    is_half = dtype == torch.float32 and torch.backends.quantized.engine in ("x86", "fbgemm") and _fits_half(weight)
    return (HalfLinear if is_half else PackedLinear)(weight, bias, gelu=gelu)


def _joined(parts: Sequence[Tensor], dtype: torch.dtype) -> Tensor:
    return (torch.cat(list(parts)) if len(parts) > 1 else parts[0]).detach().to(dtype)


def _fits_half(weight: Tensor) -> bool:
    """The leeway is for bfloat16 values next to zero, and is less than float32's own rounding at one."""
    return all((rows.half().float() - rows).abs().max() <= 2**-25 for rows in weight.split(256))


class _PlainLinear(nn.Module):
    def __init__(self, linears: Sequence[nn.Linear], *, gelu: bool) -> None:
        super().__init__()
        self.linears, self.then = nn.ModuleList(linears), nn.GELU() if gelu else nn.Identity()

    def forward(self, states: Tensor) -> Tensor:
        return self.then(torch.cat([linear(states) for linear in self.linears], -1))


def pack_linears(layers: nn.Module, dtype: torch.dtype | None = None) -> None:
    """The old weights are destroyed, so nothing outside `layers` may share them, as a tied output layer does."""
    first = next(layers.parameters())
    if not can_pack(first.device, dtype := dtype or first.dtype):
        return
    uses = Counter(parameter.data_ptr() for _, parameter in layers.named_parameters(remove_duplicate=False))
    widening: list[Any] = [module for module in layers.modules() if type(module).__name__ == "BertIntermediate"]
    for block in widening:
        if type(block.intermediate_act_fn).__name__ == "GELUActivation" and uses[block.dense.weight.data_ptr()] == 1:
            block.dense, block.intermediate_act_fn = fast_linear(block.dense, gelu=True, dtype=dtype), nn.Identity()

    def pack_children(parent: nn.Module) -> None:
        for name, child in parent.named_children():
            if type(child) is nn.Linear:
                is_shared = uses[child.weight.data_ptr()] > 1
                setattr(parent, name, _pack([child], dtype) if is_shared else fast_linear(child, dtype=dtype))

    with ThreadPoolExecutor(min(4, torch.get_num_threads())) as packers:
        list(packers.map(pack_children, [module for module in layers.modules() if type(module) is not nn.Linear]))


def _release(weight: Tensor) -> None:
    """Weights are mapped from their file, and would stay resident beside the packed copy, doubling a model's memory."""
    if sys.platform == "linux":
        first = -(-weight.data_ptr() // mmap.PAGESIZE) * mmap.PAGESIZE
        length = (weight.data_ptr() + weight.nbytes - first) // mmap.PAGESIZE * mmap.PAGESIZE
        if length > 0:
            ctypes.CDLL(None).madvise(ctypes.c_void_p(first), ctypes.c_size_t(length), mmap.MADV_DONTNEED)
