"""The vision model. It encodes a picture once, and then answers each question from the kept prefix."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from cachetools import LRUCache
from transformers import AutoModelForImageTextToText, AutoProcessor

from ...core.calls import Cache, ModelCall, answer, digest
from ...core.errors import first_line
from ...core.records import Frame
from ..media.pictures import open_frame
from .decoding import Decoder, defuse, first_tokens
from .kernels import pack_linears
from .loading import Weights
from .passes import on_model_thread

KEPT_PICTURES = 16
_QUESTION = "\ue000"


class _Viewing(NamedTuple):
    decoder: Decoder
    before: list[int]
    after: str
    """What the chat template puts around the question."""


class VisionModel:
    @on_model_thread
    def __init__(self, weights: Weights, cache: Cache | None = None) -> None:
        self.weights, self._cache = weights, cache
        self._processor: Any = weights.load(AutoProcessor.from_pretrained)
        self._tokenizer = self._processor.tokenizer
        self._model: Any = weights.load(AutoModelForImageTextToText.from_pretrained, dtype=weights.dtype)
        self._model.to(weights.device).eval()
        pack_linears(self._model.base_model)
        # Tiling a photo takes 17 passes of the encoder where one does nearly as well.
        if hasattr(self._processor.image_processor, "do_image_splitting"):
            self._processor.image_processor.do_image_splitting = weights.device.type != "cpu"
        self._viewings: LRUCache[str, _Viewing] = LRUCache(KEPT_PICTURES)

    def choose(self, frame: Frame, question: str, options: Mapping[str, Sequence[str]]) -> dict[str, float]:
        """How likely the reply is to begin with each option, in any of its spellings, given that it is one."""

        def work(viewing: _Viewing, prompt: list[int]) -> tuple[Any, int, bool]:
            chances = viewing.decoder.logits(prompt)[0].softmax(-1)
            masses = {
                name: float(chances[first_tokens(self._tokenizer, words)].sum()) for name, words in options.items()
            }
            return {name: round(mass / (sum(masses.values()) or 1), 4) for name, mass in masses.items()}, 1, True

        return self._ask(frame, question, "", "looker", options, work)

    def write(
        self, frame: Frame, request: str, *, role: str, max_tokens: int, opening: str = "", stop: str | None = None
    ) -> str:
        def work(viewing: _Viewing, prompt: list[int]) -> tuple[Any, int, bool]:
            tokens, finished = viewing.decoder.decode(prompt, max_tokens, stop, False)
            written = self._tokenizer.decode(tokens, skip_special_tokens=True)
            return (opening + (written.split(stop)[0] if stop else written)).strip(), len(tokens), finished

        return self._ask(frame, request, opening, role, (max_tokens, stop), work)

    def _ask(self, frame: Frame, text: str, opening: str, role: str, how: Any, work: Callable[..., Any]) -> Any:
        picture = digest(frame.jpeg)

        @on_model_thread
        def make_call() -> ModelCall:
            started = time.perf_counter()
            found: dict[str, Any] = {}
            try:
                viewing = self._viewings.get(picture) or self._viewings.setdefault(picture, self._view(frame))
                begun = opening and f" {defuse(opening, self._tokenizer)}"
                own = defuse(text, self._tokenizer) + viewing.after + begun
                prompt = viewing.before + self._tokenizer.encode(own, add_special_tokens=False)
                viewing.decoder.restart()
                reply, count, finished = work(viewing, prompt)
                found = {"reply": reply, "tokens_in": len(prompt), "tokens_out": count}
                found["error"] = None if finished else f"the vision model's reply did not end within {count} tokens"
            except (RuntimeError, ValueError, IndexError) as error:
                found["error"] = f"the vision model failed: {first_line(error)}"
            shown = f"[picture {picture[:8]}] {text}" + f"\n[reply begun:] {opening}" * bool(opening)
            return ModelCall(
                role=role, model=self.weights.name, prompt=shown, seconds=time.perf_counter() - started, **found
            )

        return answer(digest("vision", self.weights.describe(), picture, text, opening, how), self._cache, make_call)

    def _view(self, frame: Frame) -> _Viewing:
        turn = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": _QUESTION}]}
        before, after = self._processor.apply_chat_template([turn], add_generation_prompt=True).split(_QUESTION)
        inputs = self._processor(text=before, images=[open_frame(frame)], return_tensors="pt")
        inputs = inputs.to(self.weights.device).to(self.weights.dtype)
        tokens = inputs.pop("input_ids")[0].tolist()
        extras = {name: value for name, value in inputs.items() if name != "attention_mask"}
        decoder = Decoder(self._model, self._tokenizer, lambda: extras)
        # Read alone, so that no answer depends on which question came first.
        decoder.logits(tokens)
        decoder.keep(len(tokens))
        return _Viewing(decoder, tokens, after)
