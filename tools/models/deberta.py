"""DeBERTa-v3's forward pass, arranged for a CPU. It computes what the stock model does, with less work.

Sequences lie end to end, so the linear layers take many at once and see little padding. Positions are projected once.
The last layer is computed only for the tokens that are read.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from .kernels import fast_linear, padded_rows

PAD_TO = 8


class Tokens(NamedTuple):
    ids: list[int]
    read_from: int
    """The last layer's states are wanted for the first token, and from this one on."""


def suits(model: Any) -> bool:
    config = model.config
    return (
        config.model_type == "deberta-v2"
        and model.device.type == "cpu"
        and getattr(config, "share_att_key", False)
        and sorted(config.pos_att_type) == ["c2p", "p2c"]
        and config.position_buckets > 0
        and config.hidden_act == "gelu"
        and not (config.position_biased_input or config.type_vocab_size or model.deberta.encoder.conv)
    )


class Deberta(nn.Module):
    @torch.no_grad()
    def __init__(self, model: Any) -> None:
        """Takes `model`'s layers apart, so it can't be used afterwards."""
        from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

        super().__init__()
        encoder, span, longest = (
            model.deberta.encoder,
            model.config.position_buckets,
            model.config.max_position_embeddings,
        )
        buckets = make_log_bucket_position(torch.arange(-longest, longest + 1), span, encoder.max_relative_positions)
        self.bucket_by_distance = (buckets.long() + span).clamp(0, 2 * span - 1)
        positions = encoder.get_rel_embedding()[: 2 * span]
        self.embeddings, self.pooler, self.classifier = model.deberta.embeddings, model.pooler, model.classifier
        self.layers = nn.ModuleList(_Layer(layer, positions) for layer in encoder.layer)

    def forward(self, sequences: Sequence[Tokens]) -> tuple[Tensor, list[list[Tensor]]]:
        """The logits, and each sequence's states after the embeddings and after each layer."""
        ids: list[int] = []
        read, places = [], []
        for own, read_from in sequences:
            read += [len(ids), *range(len(ids) + read_from, len(ids) + len(own))]
            places.append(self._place(len(ids), len(own)))
            ids += own + [0] * (-len(own) % PAD_TO)
        states = [self.embeddings(torch.tensor([ids + [0] * (padded_rows(len(ids)) - len(ids))]))[0]]
        for layer in self.layers:
            states.append(layer(states[-1], places, torch.tensor(read) if layer is self.layers[-1] else None))
        firsts = states[-1][[place.rows.start for place in places], None]
        return self.classifier(self.pooler(firsts)), [[each[place.rows] for each in states] for place in places]

    def _place(self, start: int, length: int) -> "_Place":
        width, middle = length + -length % PAD_TO, len(self.bucket_by_distance) // 2
        buckets = self.bucket_by_distance[middle - width : middle + width + 1]
        return _Place(slice(start, start + width), length, buckets[:-1].flip(0), buckets[1:])


class _Place(NamedTuple):
    rows: slice
    length: int
    """Without its padding."""
    key_buckets: Tensor
    query_buckets: Tensor


class _Layer(nn.Module):
    def __init__(self, layer: Any, positions: Tensor) -> None:
        super().__init__()
        attention = layer.attention.self
        self.head_width = attention.attention_head_size
        self.scale = 1 / math.sqrt(3 * self.head_width)
        self.position_keys = self._by_head(attention.key_proj(positions))
        self.position_queries = self._by_head(attention.query_proj(positions)) * self.scale
        self.project = fast_linear(attention.query_proj, attention.key_proj, attention.value_proj)
        self.merge, self.merge_norm = fast_linear(layer.attention.output.dense), layer.attention.output.LayerNorm
        self.widen = fast_linear(layer.intermediate.dense, gelu=True)
        self.narrow, self.narrow_norm = fast_linear(layer.output.dense), layer.output.LayerNorm

    def forward(self, states: Tensor, places: Sequence[_Place], read: Tensor | None) -> Tensor:
        projected, attended = self.project(states), torch.zeros_like(states)
        for place in places:
            attended[place.rows].unflatten(1, (-1, self.head_width)).copy_(self._attend(projected[place.rows], place))
        if read is None:
            return self._feed(states, attended)
        return torch.zeros_like(states).index_copy_(0, read, self._feed(states[read], attended[read]))

    def _attend(self, projected: Tensor, place: _Place) -> Tensor:
        queries, keys, values = self._by_head(projected).chunk(3)
        queries *= self.scale
        scores = queries @ keys.mT
        scores += _by_distance(queries, self.position_keys.index_select(1, place.key_buckets))
        scores += _by_distance(keys, self.position_queries.index_select(1, place.query_buckets)).mT.contiguous()
        scores[..., place.length :] = -math.inf
        return (scores.softmax(-1) @ values).transpose(0, 1)

    def _feed(self, states: Tensor, attended: Tensor) -> Tensor:
        states = self.merge_norm(self.merge(attended).add_(states))
        return self.narrow_norm(self.narrow(self.widen(states)).add_(states))

    def _by_head(self, states: Tensor) -> Tensor:
        """(token, width) to (head, token, head width)."""
        return states.unflatten(-1, (-1, self.head_width)).transpose(0, 1).contiguous()


def _by_distance(states: Tensor, positions: Tensor) -> Tensor:
    """Entry (i, j) is state i times position L - 1 - i + j."""
    heads, length, _ = states.shape
    row = 2 * length
    return (states @ positions.mT).as_strided((heads, length, length), (length * row, row - 1, 1), length - 1)
