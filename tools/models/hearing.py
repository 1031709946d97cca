"""The models that listen: voice detection with Whisper behind it, and a classifier of other sounds."""

import time
import zlib
from typing import Any

import numpy as np
import torch
from transformers import AutoFeatureExtractor, AutoModelForAudioClassification, AutoModelForSpeechSeq2Seq, AutoProcessor

from ...core.calls import ModelCall, answer, digest, report_call
from ...core.errors import ModelCallError, first_line
from ..media.recordings import RATE
from .kernels import pack_linears
from .loading import Weights
from .passes import forward_pass, on_model_thread

WINDOW = 28
"""Seconds. Whisper hears 30 at a time."""
# Text that compresses this well is Whisper stuck in a loop.
LOOPING = 2.4
# Mean log-probabilities of Whisper's tokens. A moment of voice that it is unsure of is a bark or a sneeze.
UNSURE, LOST, BRIEF = -0.75, -1.3, 1.5
AUDIBLE = 0.2


class SpeechModel:
    @on_model_thread
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self._processor: Any = weights.load(AutoProcessor.from_pretrained)
        self._model: Any = weights.load(AutoModelForSpeechSeq2Seq.from_pretrained, dtype=weights.dtype)
        self._model.to(weights.device).eval()
        pack_linears(self._model.base_model)
        # Importing it puts all of torch on one thread.
        threads = torch.get_num_threads()
        import silero_vad

        torch.set_num_threads(threads)
        self._vad: Any = silero_vad
        self._voice: Any = silero_vad.load_silero_vad(sequence=True)

    def find_voice(self, samples: np.ndarray) -> list[tuple[int, int]]:
        """Stretches of speech, in samples. Given anything else, Whisper invents some."""
        options = {"max_speech_duration_s": WINDOW - 1, "min_silence_duration_ms": 400, "speech_pad_ms": 200}
        found = self._vad.get_speech_timestamps_sequence(_louder(samples), self._voice, **options)
        return [(each["start"], each["end"]) for each in found]

    def transcribe(self, samples: np.ndarray, about: str) -> list[tuple[float, float, str]]:
        """Segments with their times, in the language that is spoken."""

        @forward_pass
        def make_call() -> ModelCall:
            started = time.perf_counter()
            found: dict[str, Any] = {}
            try:
                features = self._processor(samples, sampling_rate=RATE, return_tensors="pt").input_features
                features = features.to(self.weights.device, self.weights.dtype)
                task = {"task": "transcribe"} if self._model.generation_config.is_multilingual else {}
                options = {"return_timestamps": True, "force_unique_generate_call": True, "max_new_tokens": 220}
                output = self._model.generate(
                    features, return_dict_in_generate=True, output_scores=True, **options, **task
                )
                tokens, sureness = (
                    output.sequences[0],
                    np.mean([float(s[0].float().log_softmax(-1).max()) for s in output.scores]),
                )
                voiced = (self._voice.audio_forward(_louder(samples)) > 0.5).mean() * len(samples) / RATE
                is_noise = voiced < BRIEF and sureness < UNSURE
                segments = [] if is_noise else self._segments(tokens.tolist(), len(samples) / RATE)
                found = {"reply": segments, "tokens_out": len(tokens)}
                spoken = " ".join(text for _, _, text in found["reply"]).encode()
                if len(spoken) > LOOPING * len(zlib.compress(spoken)) or (segments and sureness < LOST):
                    found = {"error": f"the speech model lost its way at {about}"}
            except (RuntimeError, ValueError) as error:
                found["error"] = f"the speech model failed at {about}: {first_line(error)}"
            seconds = time.perf_counter() - started
            return ModelCall(role="speech", model=self.weights.name, prompt=about, seconds=seconds, **found)

        return answer(digest("speech", self.weights.describe(), zlib.crc32(samples.tobytes()), about), None, make_call)

    def _segments(self, tokens: list[int], length: float) -> list[tuple[float, float, str]]:
        """Whisper writes each segment between two time tokens, which count fiftieths of a second."""
        zero = self._model.generation_config.no_timestamps_token_id + 1
        segments, start, words = [], 0.0, []
        for token in [*tokens, zero + round(length * 50)]:
            if token < zero:
                words.append(token)
                continue
            moment = min(length, (token - zero) / 50)
            if text := self._processor.tokenizer.decode(words, skip_special_tokens=True).strip():
                segments.append((start, max(start, moment), text))
            start, words = moment, []
        return segments


def _louder(samples: np.ndarray) -> np.ndarray:
    """A quiet recording would otherwise pass for silence."""
    return samples * np.clip(0.9 / max(float(np.abs(samples).max()), 1e-9), 1, 30).astype(np.float32)


class SoundModel:
    @on_model_thread
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self._extractor: Any = weights.load(AutoFeatureExtractor.from_pretrained)
        self._model: Any = weights.load(AutoModelForAudioClassification.from_pretrained, dtype=weights.dtype)
        self._model.to(weights.device).eval()

    @forward_pass
    def classify(self, samples: np.ndarray, about: str) -> dict[str, float]:
        """The sounds that it hears, surest first. Several can sound at once, so each has its own sigmoid."""
        started = time.perf_counter()
        try:
            inputs = self._extractor(
                np.pad(samples, (0, max(0, RATE - len(samples)))), sampling_rate=RATE, return_tensors="pt"
            )
            chances = self._model(**inputs.to(self.weights.device).to(self.weights.dtype)).logits[0].float().sigmoid()
        except (RuntimeError, ValueError) as error:
            raise ModelCallError(f"the sound model failed at {about}: {first_line(error)}") from error
        best = chances.topk(min(5, len(chances)))
        pairs = zip(best.indices.tolist(), best.values.tolist(), strict=True)
        heard = {self._model.config.id2label[number]: round(chance, 3) for number, chance in pairs if chance >= AUDIBLE}
        seconds = time.perf_counter() - started
        report_call(ModelCall(role="sound", model=self.weights.name, prompt=about, reply=heard, seconds=seconds))
        return heard
