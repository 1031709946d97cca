"""Faster stand-ins for two kinds of layer. Each computes what the layer that it replaces did."""

import ctypes
import math
import mmap
import sys
from collections import Counter
from typing import Any

import torch
from torch import Tensor, nn


class PackedLinear(nn.Module):
    """A linear layer whose weights are laid out once for oneDNN, and not again on each call."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.packed: Tensor = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), 64)
        self.bias = None if linear.bias is None else linear.bias.detach().clone()

    def forward(self, states: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(states, self.packed, self.bias, "none", [], "")


def pack_linears(layers: nn.Module) -> None:
    """The old weights are destroyed, so nothing outside `layers` may share them, as a tied output layer does."""
    weight = next(layers.parameters())
    if weight.device.type != "cpu" or not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        return
    if not torch.backends.mkldnn.is_available():
        return
    if weight.dtype == torch.bfloat16 and not torch.ops.mkldnn._is_mkldnn_bf16_supported():
        return
    uses = Counter(parameter.data_ptr() for _, parameter in layers.named_parameters(remove_duplicate=False))
    for parent in [module for module in layers.modules() if type(module) is not nn.Linear]:
        for name, child in parent.named_children():
            if type(child) is nn.Linear:
                setattr(parent, name, PackedLinear(child))
                if uses[child.weight.data_ptr()] == 1:
                    _release(child.weight)


def _release(weight: Tensor) -> None:
    """Weights are mapped from their file, and would stay resident beside the packed copy, doubling a model's memory."""
    if sys.platform == "linux":
        first = -(-weight.data_ptr() // mmap.PAGESIZE) * mmap.PAGESIZE
        length = (weight.data_ptr() + weight.nbytes - first) // mmap.PAGESIZE * mmap.PAGESIZE
        if length > 0:
            ctypes.CDLL(None).madvise(ctypes.c_void_p(first), ctypes.c_size_t(length), mmap.MADV_DONTNEED)


class RelativeAttention(nn.Module):
    """DeBERTa's attention, with positions projected once and read by stride rather than gathered."""

    def __init__(self, attention: Any, positions: Tensor, bucket_by_distance: Tensor) -> None:
        super().__init__()
        self.query, self.key, self.value = attention.query_proj, attention.key_proj, attention.value_proj
        self.heads = attention.num_attention_heads
        self.scale = 1 / math.sqrt(3 * attention.attention_head_size)
        self.position_keys = self._split(self.key(positions)[None])[:, 0]
        self.position_queries = self._split(self.query(positions)[None])[:, 0] * self.scale
        self.bucket_by_distance = bucket_by_distance

    def _split(self, states: Tensor) -> Tensor:
        """(batch, length, width) to (head, batch, length, head width)."""
        return states.unflatten(-1, (self.heads, -1)).permute(2, 0, 1, 3).contiguous()

    def forward(self, states: Tensor, attention_mask: Tensor, *_: Any, **__: Any) -> tuple[Tensor, None]:
        queries = self._split(self.query(states) * self.scale)
        keys, values = self._split(self.key(states)), self._split(self.value(states))
        length, middle = states.shape[1], len(self.bucket_by_distance) // 2
        buckets = self.bucket_by_distance[middle - length + 1 : middle + length + 1]
        flipped = self.bucket_by_distance[middle - length : middle + length].flip(0)
        scores = queries @ keys.mT
        scores += _by_distance(queries, self.position_keys[:, flipped])
        scores += _by_distance(keys, self.position_queries[:, buckets]).mT.contiguous()
        scores += (1 - attention_mask[:, 0, :1].to(scores.dtype)) * -1e30
        return (scores.softmax(-1) @ values).permute(1, 2, 0, 3).flatten(2), None


def _by_distance(states: Tensor, positions: Tensor) -> Tensor:
    """Entry (i, j) is state i times position L - 1 - i + j."""
    heads, batch, length, _ = states.shape
    products = states.flatten(1, 2) @ positions.mT
    row = 2 * length
    return products.as_strided(
        (heads, batch, length, length), (batch * length * row, length * row, row - 1, 1), length - 1
    )


def speed_up_deberta(model: Any) -> None:
    """Swap in `RelativeAttention` where the model is a DeBERTa-v3; leave any other model alone."""
    config = model.config
    if config.model_type != "deberta-v2" or not getattr(config, "share_att_key", False):
        return
    if sorted(config.pos_att_type) != ["c2p", "p2c"] or config.position_buckets <= 0:
        return
    from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

    encoder, span = model.deberta.encoder, config.position_buckets
    distances = torch.arange(-config.max_position_embeddings, config.max_position_embeddings + 1, device=model.device)
    buckets = make_log_bucket_position(distances, span, encoder.max_relative_positions).long()
    with torch.no_grad():
        positions = encoder.get_rel_embedding()[: 2 * span]
        for layer in encoder.layer:
            layer.attention.self = RelativeAttention(
                layer.attention.self, positions, (buckets + span).clamp(0, 2 * span - 1)
            )
    encoder.relative_attention = False
