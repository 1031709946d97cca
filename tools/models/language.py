"""The language model, run here."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, BitsAndBytesConfig

from ...core.calls import Cache, ModelCall, answer, digest
from ...core.errors import DeadlineError, ModelLoadError, ReplyCutOffError, first_line
from ...core.extras import require
from . import tool_calls
from .decoding import Decoder, defuse
from .kernels import pack_linears
from .loading import Weights
from .passes import on_model_thread
from .served import ServedModel
from .server import Item, Value
from .tool_calls import Message, ToolCall, ToolTurn

CALL_TOKENS = 120
# Smaller models write well-formed calls, but choose them badly.
TOOL_CALLING_PARAMETERS = 3e9


def load_causal(weights: Weights) -> tuple[Any, int]:
    """The model, ready to run, and how many parameters it has."""
    options: dict[str, Any] = {}
    if weights.quantised:
        require("4bit", "4-bit loading", "bitsandbytes", "accelerate")
        nf4 = BitsAndBytesConfig(load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=weights.dtype)
        options = {"quantization_config": nf4, "device_map": {"": weights.device}}
    # Widening a whole model before packing it would double the peak of memory.
    widen_later = weights.device.type == "cpu" and weights.dtype == torch.float32 and not weights.quantised
    dtype = "auto" if widen_later else weights.dtype
    model: Any = weights.load(AutoModelForCausalLM.from_pretrained, dtype=dtype, **options)
    parameters = model.num_parameters()
    if not weights.quantised:
        pack_linears(model.to(weights.device).base_model, weights.dtype)
    if widen_later:
        torch.nn.Module.float(model)
    return model.eval(), parameters


class LocalModel:
    @on_model_thread
    def __init__(self, weights: Weights, cache: Cache | None = None) -> None:
        self.weights = weights
        self.cache = cache
        self._tokenizer: Any = weights.load(AutoTokenizer.from_pretrained)
        if not self._tokenizer.chat_template:
            raise ModelLoadError(f"{weights.name} has no chat template; repair needs an instruction-tuned model.")
        self._model, parameters = load_causal(weights)
        trained_for_tools = "tools" in str(self._tokenizer.chat_template)
        self.calls_tools_well = trained_for_tools and parameters >= TOOL_CALLING_PARAMETERS
        self._limit: int = self._model.config.max_position_embeddings
        self._decoder = Decoder(self._model, self._tokenizer)

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def each(self, work: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
        return list(map(work, items))

    def reply(
        self,
        messages: Sequence[Message],
        *,
        role: str,
        max_tokens: int,
        opening: str = "",
        stop: str | None = None,
        lookup: bool = True,
        usable: Callable[[str], object] = bool,
    ) -> str:
        """The reply, which starts with `opening` and ends before `stop`. One that runs out of tokens is an error.

        One that is not `usable` is not asked for again: greedy decoding would repeat it.
        """
        key = digest("language", self.weights.describe(), messages, max_tokens, opening, stop, lookup)
        return answer(key, self.cache, lambda: self._call(messages, role, max_tokens, opening, stop, lookup))

    def call_tool(
        self,
        instruction: str,
        request: str,
        turns: Sequence[ToolTurn],
        tools: Sequence[dict[str, Any]],
        *,
        must: str | None,
        role: str,
    ) -> ToolCall:
        """The next call, to the tool named `must` if there is one."""
        messages = tool_calls.write_messages(instruction, request, turns, tools)
        start = tool_calls.opening(tools, must)
        try:
            reply = self.reply(messages, role=role, max_tokens=CALL_TOKENS, opening=start, stop="}}")
        except ReplyCutOffError as error:
            reply = error.partial
        return tool_calls.read_call(reply)

    def _call(
        self, messages: Sequence[Message], role: str, max_tokens: int, opening: str, stop: str | None, lookup: bool
    ) -> ModelCall:
        started = time.perf_counter()
        turns = [message | {"content": defuse(message["content"], self._tokenizer)} for message in messages]
        text = self._tokenizer.apply_chat_template(
            turns, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
        text += defuse(opening, self._tokenizer)
        prompt = self._tokenizer.encode(text, add_special_tokens=False)
        tokens, reply, error = [], None, None
        if len(prompt) + max_tokens > self._limit:
            error = (
                f"the prompt and reply need {len(prompt) + max_tokens} tokens, and the language model has {self._limit}"
            )
        else:
            try:
                tokens, finished = self._decoder.decode(prompt, max_tokens, stop, lookup)
                written = self._tokenizer.decode(tokens, skip_special_tokens=True)
                reply = (opening + (written.split(stop)[0] if stop else written)).strip()
                error = None if finished else f"the language model's reply did not end within {max_tokens} tokens"
            except DeadlineError as failure:
                error = str(failure)
            except RuntimeError as failure:
                error = f"the language model failed: {first_line(failure)}"
        seconds = time.perf_counter() - started
        counts: dict[str, Any] = {"tokens_in": len(prompt), "tokens_out": len(tokens)}
        return ModelCall(
            role=role, model=self.weights.name, prompt=text, reply=reply, seconds=seconds, error=error, **counts
        )


LanguageModel = LocalModel | ServedModel
