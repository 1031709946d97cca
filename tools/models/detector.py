"""The object detector."""

import time
from typing import Any

import torch
from transformers import AutoImageProcessor, AutoModelForObjectDetection

from ...core.calls import Cache, ModelCall, answer, digest
from ...core.errors import ModelCallError, first_line
from ...core.records import Detection
from ..media.pictures import Picture
from .loading import Weights
from .passes import forward_pass, on_model_thread

FAINT = 0.1


class Detector:
    @on_model_thread
    def __init__(self, weights: Weights, cache: Cache | None = None) -> None:
        self.weights, self._cache = weights, cache
        self._processor: Any = weights.load(AutoImageProcessor.from_pretrained)
        self._model: Any = weights.load(AutoModelForObjectDetection.from_pretrained)
        self._model.to(weights.device).eval()
        self.classes = sorted({label for label in self._model.config.id2label.values() if label != "N/A"})

    def detect(self, picture: Picture) -> list[Detection]:
        """Surest first."""
        key = digest("detector", self.weights.describe(), FAINT, picture.key)
        return [Detection(**each) for each in answer(key, self._cache, lambda: self._call(picture))]

    @forward_pass
    def _call(self, picture: Picture) -> ModelCall:
        started, device = time.perf_counter(), self.weights.device
        width, height = picture.size
        try:
            inputs = self._processor(images=picture.image, return_tensors="pt", input_data_format="channels_last")
            with torch.autocast(device.type, torch.bfloat16, enabled=self.weights.dtype == torch.bfloat16):
                output = self._model(**inputs.to(device))
            output.logits, output.pred_boxes = output.logits.float(), output.pred_boxes.float()
            (found,) = self._processor.post_process_object_detection(output, FAINT, [(height, width)])
        except (RuntimeError, ValueError) as error:
            raise ModelCallError(f"the detector failed: {first_line(error)}") from error
        boxes = found["boxes"].cpu().clamp(min=0).minimum(torch.tensor([width, height] * 2)).round().int().tolist()
        labels = (self._model.config.id2label[number] for number in found["labels"].tolist())
        detections = [
            {"label": label, "confidence": round(score, 3), "box": box}
            for score, label, box in sorted(zip(found["scores"].tolist(), labels, boxes, strict=True), reverse=True)
        ]
        call = {"prompt": f"a {width} by {height} picture", "reply": detections}
        return ModelCall(role="detector", model=self.weights.name, seconds=time.perf_counter() - started, **call)
