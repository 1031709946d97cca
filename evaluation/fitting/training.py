"""Training the head's networks."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ...tools.scoring.head import Batch, Head, HeadCard, highest
from .examples import Example

DRAFTS_PER_STEP = 32


@dataclass(frozen=True)
class Recipe:
    epochs: int = 4
    learning_rate: float = 2e-3
    state_learning_rate: float = 1.5e-4
    weight_decay: float = 0.1
    word_loss: float = 0.25
    draft_loss: float = 1.0
    seed: int = 0


def train(examples: Sequence[Example], weights: np.ndarray, start: Head | HeadCard, recipe: Recipe) -> Head:
    """From a card, a new head; from a head, a copy that is tuned gently."""
    torch.manual_seed(recipe.seed)
    random = np.random.default_rng(recipe.seed)
    head = copy.deepcopy(start) if isinstance(start, Head) else _new_head(start, examples)
    pace = 0.2 if isinstance(start, Head) else 1.0
    reads_states = {id(parameter) for parameter in (head.from_states.parameters() if head.from_states else [])}
    groups = [
        {"params": [p for p in head.parameters() if (id(p) in reads_states) == states], "lr": pace * rate}
        for states, rate in ((False, recipe.learning_rate), (True, recipe.state_learning_rate))
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=recipe.weight_decay, fused=True)
    order = np.concatenate([random.permutation(len(examples)) for _ in range(recipe.epochs)])
    steps = np.array_split(order, max(20, len(order) // DRAFTS_PER_STEP))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, [group["lr"] for group in groups], len(steps), pct_start=0.15
    )
    head.train()
    for step in steps:
        loss = _loss(
            head,
            [examples[at] for at in step],
            torch.tensor(weights[step] / weights.mean(), dtype=torch.float32),
            recipe,
        )
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(head.parameters(), 5.0)
        optimizer.step()
        schedule.step()
    return head.eval()


@torch.inference_mode()
def draft_logits(head: Head, examples: Sequence[Example]) -> np.ndarray:
    """Each draft's highest claim logit, before calibration."""
    return np.array([float(head(Batch.of(example.claims))[1].mean(1).max()) for example in examples])


def _new_head(card: HeadCard, examples: Sequence[Example]) -> Head:
    head = Head(card)
    if head.from_states:
        sample = np.concatenate(
            [example.claims[0].states for example in examples[:: max(1, len(examples) // 800)]], dtype=np.float32
        )
        head.state_mean.copy_(torch.from_numpy(sample.mean(0)))
        head.state_scale.copy_(torch.from_numpy(1 / sample.std(0).clip(0.01)))
        torch.nn.init.normal_(head.from_states.weight, std=0.003)
    torch.nn.init.constant_(head.to_word.bias, -2.5)
    return head


def _loss(head: Head, examples: list[Example], weights: Tensor, recipe: Recipe) -> Tensor:
    """Words and claims teach where they have labels. Every draft teaches through its worst claim."""
    batch = Batch.of([words for example in examples for words in example.claims])
    draft_of = torch.from_numpy(np.repeat(np.arange(len(examples)), [len(example.claims) for example in examples]))
    masks = [example.marked or [np.zeros(len(words.cues), bool) for words in example.claims] for example in examples]
    marked = torch.from_numpy(np.concatenate([mask for each in masks for mask in each])).float()
    located = (weights * torch.tensor([example.marked is not None for example in examples]))[draft_of]
    faulty = torch.tensor([example.faulty for example in examples]).float()
    word_logits, claim_logits = head(batch)

    def total(logits: Tensor, labels: Tensor, weight: Tensor) -> Tensor:
        losses = binary_cross_entropy_with_logits(logits, labels[:, None].expand_as(logits), reduction="none")
        return (losses.mean(1) * weight).sum()

    return (
        recipe.word_loss * total(word_logits, marked, located[batch.claim_of])
        + total(claim_logits, highest(marked, batch.claim_of), located)
        + recipe.draft_loss * total(highest(claim_logits, draft_of), faulty, weights)
    ) / len(examples)
