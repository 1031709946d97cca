"""The sentence encoder."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, groupby

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from ...core.calls import ModelCall, report_call
from ...core.errors import ModelCallError, first_line
from ...core.records import Triple
from .kernels import pack_linears
from .loading import Weights
from .passes import forward_pass, on_model_thread

PAD_TO = 8
BATCH_TOKENS = 768


class Encoder:
    @on_model_thread
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self._model = weights.load(SentenceTransformer, device=str(weights.device))
        self._model.to(weights.dtype).eval()
        pack_linears(self._model)
        self._tokens = BATCH_TOKENS * (1 if weights.device.type == "cpu" else 32)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """One unit vector a text."""
        started = time.perf_counter()
        vectors = self._encode(texts, self._alike)
        if texts:
            call = {"prompt": f"{len(texts)} texts", "seconds": time.perf_counter() - started}
            report_call(ModelCall(role="encoder", model=self.weights.name, **call))
        return vectors

    def encode_apart(self, texts: Sequence[str]) -> np.ndarray:
        """As `encode`, but a text's vector is the same to the last bit whatever texts come with it."""
        return self._encode(texts, self._fixed)

    def _alike(self, widths: list[int]) -> Iterator[list[int]]:
        """Batches of texts of about one width, by number, widest first."""
        waiting = sorted(range(len(widths)), key=widths.__getitem__, reverse=True)
        at = 0
        while at < len(waiting):
            batch = waiting[at : at + max(1, self._tokens // widths[waiting[at]])]
            # A pass costs as much as a hundred tokens, so a little padding is cheaper than another pass.
            padding = accumulate(widths[batch[0]] - widths[number] for number in batch)
            yield (batch := batch[: sum(wasted <= self._tokens // 8 for wasted in padding)])
            at += len(batch)

    def _fixed(self, widths: list[int]) -> Iterator[list[int]]:
        """Padding and a batch's shape change the rounding, so both are set by a text's own width."""
        for width, group in groupby(sorted(range(len(widths)), key=widths.__getitem__), widths.__getitem__):
            numbers, size = list(group), max(1, self._tokens // width)
            numbers += numbers[-1:] * (-len(numbers) % size)
            yield from (numbers[at : at + size] for at in range(0, len(numbers), size))

    @forward_pass
    def _encode(self, texts: Sequence[str], batches: Callable[[list[int]], Iterator[list[int]]]) -> np.ndarray:
        tokenizer, device = self._model.tokenizer, self.weights.device
        vectors = np.zeros((len(texts), self._model.get_embedding_dimension() or 0), dtype=np.float32)
        if not texts:
            return vectors
        rows = tokenizer(list(texts), truncation=True, max_length=self._model.max_seq_length)["input_ids"]
        # One place is always padding, since attention takes another path where there is none.
        widths = [(len(row) // PAD_TO + 1) * PAD_TO for row in rows]
        for numbers in batches(widths):
            width, own = widths[numbers[0]], [rows[number] for number in numbers]
            ids = torch.tensor([row + [tokenizer.pad_token_id] * (width - len(row)) for row in own])
            mask = torch.arange(width) < torch.tensor([[len(row)] for row in own])
            try:
                output = self._model({"input_ids": ids.to(device), "attention_mask": mask.long().to(device)})
            except RuntimeError as error:
                raise ModelCallError(f"the sentence encoder failed: {first_line(error)}") from error
            vectors[numbers] = output["sentence_embedding"].float().cpu().numpy()
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)

    def encode_triples(self, triples: Sequence[Triple]) -> tuple[np.ndarray, ...]:
        """The vectors of the subjects, of the predicates and of the objects."""
        slots = [[getattr(triple, slot) for triple in triples] for slot in ("subject", "predicate", "object")]
        rows = {text: row for row, text in enumerate(dict.fromkeys(text for slot in slots for text in slot))}
        vectors = self.encode(list(rows))
        return tuple(vectors[[rows[text] for text in slot]] for slot in slots)
