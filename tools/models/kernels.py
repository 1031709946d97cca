"""Faster stand-ins for linear layers on a CPU."""

import ctypes
import mmap
import sys
from collections import Counter
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn


def padded_rows(count: int) -> int:
    """oneDNN compiles and keeps a kernel for each number of rows, so only a few numbers are used."""
    step = 1 if count <= 16 else max(16, 2 ** (count.bit_length() - 5))
    return -(-count // step) * step


class PackedLinear(nn.Module):
    """Linear layers side by side, whose weights are laid out once for oneDNN, and not again on each call."""

    def __init__(self, linears: Sequence[nn.Linear], *, gelu: bool = False) -> None:
        super().__init__()
        weights = [linear.weight.detach() for linear in linears]
        weight = torch.cat(weights) if len(weights) > 1 else weights[0]
        self.packed: Tensor = torch.ops.mkldnn._reorder_linear_weight(weight, 64)
        self.bias = None if linears[0].bias is None else torch.cat([linear.bias.detach() for linear in linears])
        self.then = ("gelu", [], "none") if gelu else ("none", [], "")

    def forward(self, states: Tensor) -> Tensor:
        rows = states.flatten(end_dim=-2)
        count = len(rows)
        if missing := padded_rows(count) - count:
            rows = nn.functional.pad(rows, (0, 0, 0, missing))
        output = torch.ops.mkldnn._linear_pointwise(rows, self.packed, self.bias, *self.then)
        return output[:count].unflatten(0, states.shape[:-1])


def can_pack(layers: nn.Module) -> bool:
    weight = next(layers.parameters())
    return (
        weight.device.type == "cpu"
        and torch.backends.cpu.get_cpu_capability().startswith("AVX")
        and torch.backends.mkldnn.is_available()
        and (weight.dtype != torch.bfloat16 or torch.ops.mkldnn._is_mkldnn_bf16_supported())
    )


def fast_linear(*linears: nn.Linear, gelu: bool = False) -> nn.Module:
    """Their outputs, joined. The layers themselves can't be used afterwards."""
    if not can_pack(linears[0]):
        return _PlainLinear(linears, gelu=gelu)
    packed = PackedLinear(linears, gelu=gelu)
    for linear in linears:
        _release(linear.weight)
    return packed


class _PlainLinear(nn.Module):
    def __init__(self, linears: Sequence[nn.Linear], *, gelu: bool) -> None:
        super().__init__()
        self.linears, self.then = nn.ModuleList(linears), nn.GELU() if gelu else nn.Identity()

    def forward(self, states: Tensor) -> Tensor:
        return self.then(torch.cat([linear(states) for linear in self.linears], -1))


def pack_linears(layers: nn.Module) -> None:
    """The old weights are destroyed, so nothing outside `layers` may share them, as a tied output layer does."""
    if not can_pack(layers):
        return
    uses = Counter(parameter.data_ptr() for _, parameter in layers.named_parameters(remove_duplicate=False))
    widening: list[Any] = [module for module in layers.modules() if type(module).__name__ == "BertIntermediate"]
    for block in widening:
        if type(block.intermediate_act_fn).__name__ == "GELUActivation" and uses[block.dense.weight.data_ptr()] == 1:
            block.dense, block.intermediate_act_fn = fast_linear(block.dense, gelu=True), nn.Identity()
    for parent in [module for module in layers.modules() if type(module) is not nn.Linear]:
        for name, child in parent.named_children():
            if type(child) is nn.Linear:
                is_shared = uses[child.weight.data_ptr()] > 1
                setattr(parent, name, PackedLinear([child]) if is_shared else fast_linear(child))


def _release(weight: Tensor) -> None:
    """Weights are mapped from their file, and would stay resident beside the packed copy, doubling a model's memory."""
    if sys.platform == "linux":
        first = -(-weight.data_ptr() // mmap.PAGESIZE) * mmap.PAGESIZE
        length = (weight.data_ptr() + weight.nbytes - first) // mmap.PAGESIZE * mmap.PAGESIZE
        if length > 0:
            ctypes.CDLL(None).madvise(ctypes.c_void_p(first), ctypes.c_size_t(length), mmap.MADV_DONTNEED)
