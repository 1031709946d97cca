"""The sentence encoder."""

import time
from collections.abc import Sequence

import numpy as np
from sentence_transformers import SentenceTransformer

from ...core.calls import ModelCall, report_call
from ...core.errors import ModelCallError, first_line
from ...core.records import Triple
from .kernels import pack_linears
from .loading import Weights


class Encoder:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self._model = weights.load(SentenceTransformer, device=str(weights.device))
        self._model.to(weights.dtype)
        pack_linears(self._model)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """One unit vector a text."""
        if not texts:
            return np.zeros((0, self._model.get_embedding_dimension() or 0), dtype=np.float32)
        started = time.perf_counter()
        try:
            vectors = self._model.encode(list(texts), batch_size=16, convert_to_tensor=True, show_progress_bar=False)
        except RuntimeError as error:
            raise ModelCallError(f"the sentence encoder failed: {first_line(error)}") from error
        seconds = time.perf_counter() - started
        report_call(ModelCall(role="encoder", model=self.weights.name, prompt=f"{len(texts)} texts", seconds=seconds))
        array = vectors.float().cpu().numpy()
        return array / np.linalg.norm(array, axis=1, keepdims=True).clip(1e-9)

    def encode_triples(self, triples: Sequence[Triple]) -> tuple[np.ndarray, ...]:
        """The vectors of the subjects, of the predicates and of the objects."""
        slots = [[getattr(triple, slot) for triple in triples] for slot in ("subject", "predicate", "object")]
        rows = {text: row for row, text in enumerate(dict.fromkeys(text for slot in slots for text in slot))}
        vectors = self.encode(list(rows))
        return tuple(vectors[[rows[text] for text in slot]] for slot in slots)
