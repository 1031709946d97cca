"""The fitted head: from a claim's word features to a doubt for the claim and for each word."""

import hashlib
import json
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from ...core.errors import ModelLoadError, first_line
from ...core.records import Record
from ..models.loading import has_native_bfloat16
from ..models.passes import forward_pass, on_model_thread
from .features import LIKENESS_CUES, Words

SHIPPED = Path(str(files(f"{__package__}.heads")))
FEATURES = 1
"""Raised when the features change, which makes older heads unusable."""


class HeadCard(Record):
    """What a head was fitted for, and how its outputs are read."""

    fingerprint: str | None
    """The entailment model whose states it reads. None for a head that reads no states, and so suits any model."""
    state_size: int
    cue_size: int
    members: int = 5
    width: int = 40
    features: int = FEATURES
    slope: float = 1.0
    intercept: float = 0.0
    """Platt scaling, from a draft's highest claim logit to the chance that the draft holds an error."""
    threshold: float = 0.5
    edit_threshold: float = 0.6


class Batch(NamedTuple):
    """The words of several claims, end to end."""

    states: Tensor
    cues: Tensor
    claim_of: Tensor

    @classmethod
    def of(cls, claims: Sequence[Words]) -> "Batch":
        return cls(
            torch.from_numpy(np.concatenate([words.states for words in claims])),
            torch.from_numpy(np.concatenate([words.cues for words in claims])),
            torch.from_numpy(np.repeat(np.arange(len(claims)), [len(words.cues) for words in claims])),
        )


class Head(nn.Module):
    """An ensemble of small networks, computed side by side. Each reads a word, its neighbours and its claim."""

    state_mean: Tensor
    state_scale: Tensor

    def __init__(self, card: HeadCard) -> None:
        super().__init__()
        self.card = card
        wide = card.members * card.width
        self.register_buffer("state_mean", torch.zeros(card.state_size))
        self.register_buffer("state_scale", torch.ones(card.state_size))
        self.from_states = nn.Linear(card.state_size, wide, bias=False) if card.state_size else None
        self.from_cues = nn.Linear(card.cue_size, wide)
        self.in_context = _PerMember(card.members, 4 * card.width, card.width)
        self.to_word = _PerMember(card.members, card.width, 1)
        self.to_claim = _PerMember(card.members, 2 * card.width, 1)
        self.drop_states = nn.Dropout(0.3)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each member's logits for the words and for the claims."""
        cues, claim_of = batch.cues.clone(), batch.claim_of
        if self.from_states is None:
            cues[:, LIKENESS_CUES] = 0
        hidden = self.from_cues(cues)
        if self.from_states is not None:
            # Scaling and dropout go on the weights, which are far fewer than a batch's states.
            weight = self.from_states.weight * self.drop_states(self.state_scale)
            states = batch.states - self.state_mean.half()
            dtype = torch.bfloat16 if self.training and has_native_bfloat16() else torch.float32
            hidden = hidden + nn.functional.linear(states.to(dtype), weight.to(dtype))
        hidden = nn.functional.gelu(hidden).unflatten(1, (self.card.members, -1))
        context = torch.cat([hidden, _neighbours(hidden, claim_of), _pool(hidden, claim_of)[claim_of]], -1)
        hidden = nn.functional.gelu(self.in_context(context))
        words = self.to_word(hidden)[..., 0]
        return words, self.to_claim(_pool(hidden, claim_of))[..., 0] + highest(words, claim_of)

    @forward_pass
    def doubts(self, words: Words) -> tuple[float, np.ndarray]:
        word_logits, claim_logits = self(Batch.of([words]))
        doubt = torch.sigmoid(self.card.slope * claim_logits.mean() + self.card.intercept)
        return float(doubt), word_logits.mean(1).sigmoid().numpy()

    def save(self, path: Path) -> None:
        weights = {name: tensor.half().contiguous() for name, tensor in self.state_dict().items()}
        save_file(weights, path, metadata={"card": self.card.model_dump_json()})


class _PerMember(nn.Module):
    def __init__(self, members: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(members, inputs, outputs) / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(members, outputs))

    def forward(self, hidden: Tensor) -> Tensor:
        return torch.einsum("nmi,mio->nmo", hidden, self.weight) + self.bias


def highest(values: Tensor, group_of: Tensor) -> Tensor:
    """The maximum within each group, where groups are numbered in order from 0."""
    return torch.segment_reduce(values.float(), "max", lengths=torch.bincount(group_of))


def _pool(hidden: Tensor, claim_of: Tensor) -> Tensor:
    mean = torch.segment_reduce(hidden.float(), "mean", lengths=torch.bincount(claim_of))
    return torch.cat([mean, highest(hidden, claim_of)], -1)


def _neighbours(hidden: Tensor, claim_of: Tensor) -> Tensor:
    places = torch.arange(len(hidden))
    total = torch.zeros_like(hidden)
    for shift in (-2, -1, 1, 2):
        near = (claim_of.roll(shift) == claim_of) & (places.roll(shift) == places - shift)
        total = total + hidden.roll(shift, 0) * near[:, None, None]
    return total / 4


@on_model_thread
def load_head(path: Path) -> Head:
    try:
        with safe_open(path, "pt") as saved:
            head = Head(HeadCard(**json.loads(saved.metadata()["card"])))
            head.load_state_dict({name: saved.get_tensor(name).float() for name in saved.keys()})  # noqa: SIM118
    except (OSError, SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise ModelLoadError(f"Can't load the head {path}: {first_line(error)}.") from error
    if head.card.features != FEATURES:
        raise ModelLoadError(f"The head {path} was fitted by another version of factrace; refit it with `eval fit`.")
    return head.eval()


def choose_head(fingerprint: str | None, own: Path | None) -> Head:
    """The user's head, else the shipped one for this entailment model, else the portable one."""
    head = load_head(own or SHIPPED / "default.safetensors")
    if head.card.fingerprint in (fingerprint, None):
        return head
    if own:
        raise ModelLoadError(f"The head {own} was fitted for another entailment model; refit it with `eval fit`.")
    return load_head(SHIPPED / "portable.safetensors")


def digest_heads(own: Path | None) -> str:
    """Changes whenever the head that would be chosen does."""
    try:
        paths = [own] if own else sorted(SHIPPED.glob("*.safetensors"))
        return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]
    except OSError as error:
        raise ModelLoadError(f"Can't load the head {own}: {error.strerror}.") from error
