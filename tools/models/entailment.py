"""The entailment model: its three probabilities, and the word states that the head reads."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import safetensors.numpy
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from ...core.calls import Cache, ModelCall, digest, report_call
from ...core.deadline import check_deadline, time_left
from ...core.errors import DeadlineError, ModelCallError, ModelLoadError, first_line
from .baton import Baton
from .deberta import Deberta, Tokens, suits
from .kernels import pack_linears
from .loading import Weights
from .passes import forward_pass, on_model_thread

STATE_DEPTHS = (1 / 2, 2 / 3, 5 / 6, 1)
LIKENESS_DEPTHS = (0, 1 / 4, 1 / 2)
PAD_TO = 16
CPU_BATCH_TOKENS, GPU_BATCH_TOKENS = 2048, 16_384
Pair = tuple[str, str]
"""A premise and a hypothesis."""


@dataclass(frozen=True)
class Reading:
    """What the model made of one (premise, hypothesis) pair."""

    probabilities: np.ndarray
    """Entailment, neutral, contradiction."""
    offsets: np.ndarray
    """Each hypothesis token's start and end."""
    states: np.ndarray
    """For each hypothesis token, its states at `STATE_DEPTHS`, joined."""
    likeness: np.ndarray
    """For each hypothesis token, the cosine to its nearest premise token at `LIKENESS_DEPTHS`."""


@dataclass(eq=False)
class _Request:
    encodings: dict[Pair, Any]
    words: bool
    time_left: float
    readings: dict[Pair, Reading | ModelCallError] = field(default_factory=dict)


class Entailment:
    @on_model_thread
    def __init__(self, weights: Weights, cache: Cache | None = None, baton: Baton | None = None) -> None:
        self._baton = baton or Baton()
        self._waiting: list[_Request] = []
        self.weights = weights
        self.cache = cache
        self._tokenizer: Any = weights.load(AutoTokenizer.from_pretrained)
        self._model: Any = weights.load(AutoModelForSequenceClassification.from_pretrained, dtype=weights.dtype)
        self._labels = _label_matrix(self._model.config.id2label, weights.name)
        self._limit = min(self._tokenizer.model_max_length, self._model.config.max_position_embeddings)
        last_weight = [parameter for parameter in self._model.parameters() if parameter.dim() == 2][-1]
        self.fingerprint = digest(last_weight.detach().bfloat16().float().tolist())
        """Names the weights whatever they are called, so that a head is never read with the wrong ones."""
        self._model.to(weights.device).eval()
        if suits(self._model):
            self._model = Deberta(self._model)
        elif layers := getattr(self._model.base_model, "encoder", None):
            pack_linears(layers)

    def read(self, pairs: Sequence[Pair], *, words: bool = True) -> list[Reading | ModelCallError]:
        """Read each pair. One that is too long or fails comes back as its error, never cut short."""
        started, identity = time.perf_counter(), self.weights.describe()
        keys = {pair: digest("entailment", identity, STATE_DEPTHS, words, pair) for pair in pairs}
        readings: dict[Pair, Reading | ModelCallError] = {}
        for pair, key in keys.items():
            if self.cache and (saved := self.cache.get(key)):
                readings[pair] = Reading(**safetensors.numpy.load(saved))
        encodings = {pair: self._tokenizer(*pair, return_offsets_mapping=True) for pair in keys if pair not in readings}
        lengths = {pair: len(encoding["input_ids"]) for pair, encoding in encodings.items()}
        for pair, length in lengths.items():
            if length > self._limit:
                readings[pair] = ModelCallError(
                    f"the claim and its evidence take {length} tokens, and the entailment model reads {self._limit}"
                )
        request = _Request({pair: own for pair, own in encodings.items() if pair not in readings}, words, time_left())
        readings |= self._with_others(request) if request.encodings else {}
        for pair in request.encodings if self.cache else ():
            if isinstance(reading := readings[pair], Reading) and self.cache:
                self.cache.put(keys[pair], safetensors.numpy.save(asdict(reading)))
        if keys:
            report_call(
                ModelCall(
                    role="entailment",
                    model=self.weights.name,
                    prompt=[{"premise": premise, "hypothesis": hypothesis} for premise, hypothesis in keys],
                    reply=[_summarise(readings[pair]) for pair in keys],
                    tokens_in=sum(lengths.values()),
                    seconds=time.perf_counter() - started,
                    cached=len(lengths) < len(keys),
                )
            )
        return [readings[pair] for pair in pairs]

    def _with_others(self, request: "_Request") -> dict[Pair, Reading | ModelCallError]:
        """Other runs first go on to their own requests; whichever comes back first then reads them all together."""
        # One with a deadline goes alone, so that it neither waits for the others nor cuts them short.
        if request.time_left == math.inf:
            self._waiting.append(request)
            if self._baton.is_wanted:
                with self._baton.passed():
                    pass
        if not request.readings:
            together = (
                [each for each in self._waiting if each.words == request.words]
                if request in self._waiting
                else [request]
            )
            self._waiting = [each for each in self._waiting if each not in together]
            found = self._read_all(
                {pair: own for each in together for pair, own in each.encodings.items()}, request.words
            )
            for each in together:
                each.readings = {pair: found[pair] for pair in each.encodings}
        return request.readings

    def _read_all(self, encodings: dict[Pair, Any], words: bool) -> dict[Pair, Reading | ModelCallError]:
        readings: dict[Pair, Reading | ModelCallError] = {}
        for batch in self._batches({pair: len(own["input_ids"]) for pair, own in encodings.items()}):
            try:
                check_deadline()
                readings |= zip(batch, self._forward([encodings[pair] for pair in batch], words), strict=True)
            except DeadlineError as error:
                readings |= dict.fromkeys(batch, error)
            except (RuntimeError, IndexError) as error:
                readings |= dict.fromkeys(batch, ModelCallError(f"the entailment model failed: {first_line(error)}"))
        return readings

    def _batches(self, lengths: dict[Pair, int]) -> Iterator[list[Pair]]:
        """No pair's padding depends on its neighbours: a stock model gets pairs of one padded length together."""
        budget = CPU_BATCH_TOKENS if self.weights.device.type == "cpu" else GPU_BATCH_TOKENS
        # A pass can't be stopped, so those under a deadline are short.
        budget //= 1 if time_left() == math.inf else 4
        batch: list[Pair] = []
        tokens = last_width = 0
        for pair in sorted(lengths, key=lengths.__getitem__):
            width = -(-lengths[pair] // PAD_TO) * PAD_TO
            if batch and (tokens + width > budget or (width != last_width and not isinstance(self._model, Deberta))):
                yield batch
                batch, tokens = [], 0
            batch.append(pair)
            tokens, last_width = tokens + width, width
        yield batch

    @forward_pass
    def _forward(self, encodings: list[Any], words: bool) -> list[Reading]:
        if isinstance(self._model, Deberta):
            logits, layers = self._model([_as_tokens(encoding, words) for encoding in encodings])
        else:
            logits, layers = self._forward_padded(encodings, words)
        probabilities = logits.float().softmax(-1).cpu().numpy() @ self._labels
        if not np.isfinite(probabilities).all():
            raise RuntimeError("its output is not a number")
        if not words:
            return [Reading(row, np.zeros(0), np.zeros(0), np.zeros(0)) for row in probabilities]
        return [_read_words(*each) for each in zip(probabilities, encodings, layers, strict=True)]

    def _forward_padded(self, encodings: list[Any], words: bool) -> tuple[torch.Tensor, list[list[torch.Tensor]]]:
        names = self._tokenizer.model_input_names
        inputs = self._tokenizer.pad(
            [{name: encoding[name] for name in names if name in encoding} for encoding in encodings],
            pad_to_multiple_of=PAD_TO,
            padding_side="right",
            return_tensors="pt",
        ).to(self.weights.device)
        output = self._model(**inputs, output_hidden_states=words)
        layers = (output.get("hidden_states") or output["encoder_hidden_states"]) if words else []
        return output.logits, [[layer[row] for layer in layers] for row in range(len(encodings))]


def _as_tokens(encoding: Any, words: bool) -> Tokens:
    sides = encoding.sequence_ids()
    return Tokens(encoding["input_ids"], read_from=sides.index(1) if words and 1 in sides else len(sides))


def _read_words(probabilities: np.ndarray, encoding: Any, layers: list[torch.Tensor]) -> Reading:
    sides = encoding.sequence_ids()
    premise, hypothesis = ([at for at, side in enumerate(sides) if side == wanted] for wanted in (0, 1))

    def at_depth(depth: float) -> torch.Tensor:
        return layers[round(depth * (len(layers) - 1))]

    units = [torch.nn.functional.normalize(at_depth(depth).float(), dim=-1) for depth in LIKENESS_DEPTHS]
    likeness = [(unit[hypothesis] @ unit[premise or [0]].T).amax(-1) for unit in units]
    return Reading(
        probabilities=probabilities,
        offsets=np.array([encoding["offset_mapping"][at] for at in hypothesis], dtype=np.int32).reshape(-1, 2),
        states=torch.cat([at_depth(depth)[hypothesis] for depth in STATE_DEPTHS], -1).half().cpu().numpy(),
        likeness=torch.stack(likeness, -1).cpu().numpy(),
    )


def _label_matrix(labels: dict[int, str], name: str) -> np.ndarray:
    """Maps a model's own labels to ours. "Not entailed" counts as neutral, since it shows no conflict."""
    columns = [
        0 if label.lower().startswith("entail") else 2 if label.lower().startswith("contra") else 1
        for _, label in sorted(labels.items())
    ]
    if 0 not in columns:
        raise ModelLoadError(f"{name} is not an entailment model: its labels are {', '.join(labels.values())}.")
    return np.eye(3, dtype=np.float32)[columns]


def _summarise(reading: Reading | ModelCallError) -> dict[str, Any]:
    if isinstance(reading, ModelCallError):
        return {"error": str(reading)}
    names = ("entailment", "neutral", "contradiction")
    return {name: round(float(value), 4) for name, value in zip(names, reading.probabilities, strict=True)}
