"""Greedy decoding, with prompt lookup and a reused prompt prefix."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from transformers import DynamicCache

from ...core.deadline import check_deadline
from .passes import forward_pass

GUESS_LENGTH = 12


class Decoder:
    def __init__(self, model: Any, tokenizer: Any, extras: Callable[[], dict[str, Any]] = dict) -> None:
        """`extras` are the inputs that go with the start of a prompt, such as its image."""
        self._model, self._tokenizer, self._extras = model, tokenizer, extras
        ends = model.generation_config.eos_token_id
        self._ends = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self._seen: list[int] = []
        self._past = DynamicCache()
        self._kept: int | None = None

    def keep(self, length: int) -> None:
        """From now on only this much is shared between prompts, so that no reply depends on an earlier prompt."""
        self._kept = length

    def restart(self) -> None:
        if self._kept is not None and len(self._seen) > self._kept:
            self._past.crop(self._kept - len(self._seen))
            self._seen = self._seen[: self._kept]

    @forward_pass
    def decode(self, prompt: list[int], max_tokens: int, stop: str | None, lookup: bool) -> tuple[list[int], bool]:
        """A guessed token is kept only if it is the greedy choice, so lookup changes the speed and not the text."""
        tokens = list(prompt)
        while len(tokens) < len(prompt) + max_tokens:
            guess = _look_up(tokens) if lookup else []
            choices = self.logits(tokens + guess, len(guess) + 1).argmax(-1).tolist()
            for choice, guessed in zip(choices, [*guess, None], strict=True):
                if choice in self._ends:
                    return tokens[len(prompt) :], True
                tokens.append(choice)
                if stop and stop in self._tokenizer.decode(tokens[max(len(prompt), len(tokens) - 8) :]):
                    return tokens[len(prompt) :], True
                if choice != guessed:
                    break
        return tokens[len(prompt) :], False

    @forward_pass
    def logits(self, tokens: list[int], count: int = 1) -> torch.Tensor:
        """The scores of the next token at each of the last `count` places, reading only what the cache has not seen."""
        check_deadline()
        shared = next(
            (at for at, (a, b) in enumerate(zip(tokens, self._seen, strict=False)) if a != b), len(self._seen)
        )
        shared = min(shared, len(tokens) - count)
        past, seen = self._past, len(self._seen)
        # An interrupt in the forward pass leaves the cache half written, so it is ours again only afterwards.
        self._seen, self._past = [], DynamicCache()
        if shared < seen:
            past.crop(shared - seen)
        new = torch.tensor([tokens[shared:]], device=self._model.device)
        extras = {} if shared else self._extras()
        logits = self._model(input_ids=new, cache=past, use_cache=True, logits_to_keep=count, **extras).logits
        self._seen, self._past = tokens, past
        return logits[0, -count:].float()


def defuse(text: str, tokenizer: Any) -> str:
    """Keeps users' text from being read as the chat template's control tokens."""
    for token in tokenizer.added_tokens_encoder:
        text = text.replace(token, f"{token[0]} {token[1:]}") if token.strip() else text
    return text


def first_tokens(tokenizer: Any, words: Sequence[str]) -> list[int]:
    """The tokens that begin any of these words, with or without a capital and a space before it."""
    forms = (space + form for word in words for form in (word.lower(), word.capitalize()) for space in ("", " "))
    firsts = {tokenizer.encode(form, add_special_tokens=False)[0] for form in forms}
    return sorted(token for token in firsts if tokenizer.decode([token], skip_special_tokens=True).strip())


def _look_up(tokens: list[int]) -> list[int]:
    """What followed the latest earlier place where the text ended as it does now."""
    for size in (4, 2, 1):
        tail = tokens[-size:]
        for at in range(len(tokens) - size - 1, -1, -1):
            if tokens[at] == tail[0] and tokens[at : at + size] == tail:
                return tokens[at + size : at + size + GUESS_LENGTH]
    return []
