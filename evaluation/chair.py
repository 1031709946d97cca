"""`eval chair`: objects that a caption names and its photo lacks (Rohrbach et al. 2018), before and after repair."""

import json
import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import InputError, ReplyCutOffError
from ..core.records import Frame, Job, Span
from ..core.results import Result
from ..tools.media.files import decode, read_bytes, read_source
from ..tools.media.pictures import read_pictures
from ..tools.media.records import read_records
from .blocks import Block, Table
from .comparing import metric_table
from .experiment import Experiment, Results
from .metrics import Metric, estimate, ratio
from .planting import KINDS, plant

PROMPT = "Describe this image in detail."
FIX = "Fix this caption, so that it says only what the image shows:"
CAPTION_TOKENS = 128
METRICS: dict[str, Metric] = {
    "chair_s": ratio("faulty", "row"),
    "chair_i": ratio("false_mentions", "mentions"),
    "true_mentions_kept": ratio("true_kept", "true_before"),
    "object_recall": ratio("objects_named", "objects"),
    "words": ratio("words", "row"),
    "unchanged": ratio("unchanged", "row"),
}


class Caption(NamedTuple):
    group: str
    photo: dict[str, Any]
    text: str
    error: Span | None = None


class Mentions:
    """Which of COCO's classes a caption names, by CHAIR's own lists."""

    def __init__(self, folder: Path, lemmas: Callable[[str], list[str]]) -> None:
        synonyms, pairs = (
            decode(read_bytes(folder / name, max_mb=1), name)
            for name in ("chair_synonyms.txt", "chair_double_words.json")
        )
        lines = [[name.strip() for name in line.split(",")] for line in synonyms.splitlines()]
        self._class = {name: names[0] for names in lines for name in names}
        self._pairs, self._lemmas = json.loads(pairs), lemmas

    def __call__(self, text: str) -> list[str]:
        words, found = self._lemmas(text), []
        while words:
            pair = " ".join(words[:2])
            found.append(self._pairs.get(pair, words[0]))
            words = words[1 + (pair in self._pairs) :]
        return [
            self._class[word] for word in found if word in self._class and (word != "seat" or "toilet" not in found)
        ]


@dataclass(kw_only=True)
class Chair(Experiment):
    name = "chair"
    steps = ("caption", "repair", "measure")
    limit: int | None = None
    rewrite_photos: int = 20
    captions: list[Caption] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    rewritten: dict[int, str] = field(default_factory=dict)

    @cached_property
    def folder(self) -> Path:
        return self.data[0] if self.data[0].is_dir() else self.data[0].parent

    @cached_property
    def photos(self) -> list[dict[str, Any]]:
        photos = self._rows(
            self.folder / "images.jsonl" if self.data[0].is_dir() else self.data[0], "id", "image", "objects"
        )
        random.Random(self.seed).shuffle(photos)
        return photos[: self.limit]

    def caption(self) -> Results:
        others = self.folder / "model_captions.jsonl"
        given = self._rows(others, "image_id", "draft") if others.exists() else []
        for photo in self.counting("Captioning photo", self.photos, every=5):
            human = [text.strip() for text in photo.get("human_captions", [])]
            self.captions.append(Caption("own model", photo, self._write(photo, PROMPT, CAPTION_TOKENS)))
            self.captions += [
                Caption("other models", photo, each["draft"]) for each in given if each["image_id"] == photo["id"]
            ]
            self.captions += [Caption("people", photo, text) for text in human]
            for kind in KINDS:
                planted = (plant(kind, text, " ".join(human), random.Random(f"{self.seed} {text}")) for text in human)
                if found := next(filter(None, planted), None):
                    self.captions.append(Caption(kind, photo, found[0], Span(start=found[1], end=found[2])))
        return {"photos": len(self.photos), "rows": len(self.captions)}

    def repair(self) -> Results:
        started, baseline = time.perf_counter(), self.photos[: self.rewrite_photos]
        for number, caption in enumerate(self.counting("Caption", self.captions, every=50)):
            source = read_source(self.folder / caption.photo["image"], self.runner.settings)
            self.results.append(
                self.runner.run("check" if caption.error else "refine", Job(sources=[source], draft=caption.text))
            )
            if caption.group.endswith(("model", "models")) and caption.photo in baseline:
                self.rewritten[number] = self._write(caption.photo, f"{FIX}\n{caption.text}", CAPTION_TOKENS + 32)
        return {"seconds": round(time.perf_counter() - started, 1)}

    def measure(self) -> Results:
        mentions, table = Mentions(self.folder, self._lemmas), []
        texts = {
            "before": {at: caption.text for at, caption in enumerate(self.captions)},
            "factrace": {at: result.text for at, result in enumerate(self.results)},
            "plain rewrite": self.rewritten,
        }
        for group in ("own model", "other models", "people"):
            every = [at for at, caption in enumerate(self.captions) if caption.group == group]
            few = [at for at in every if at in self.rewritten]
            for numbers in filter(None, (every, few) if few != every else (every,)):
                for system, own in texts.items():
                    if own.keys() >= set(numbers):
                        rows = [_tally(self.captions[at], own[at], mentions) for at in numbers]
                        line = {"captions": group, "system": system, "subset": "", "rows": len(rows), "errors": 0}
                        table.append(line | {"metrics": self._estimate(rows, METRICS, numbers)})
        planted = {}
        for kind in KINDS:
            if numbers := [at for at, caption in enumerate(self.captions) if caption.group == kind]:
                rows = [{"row": 1, "hit": _is_caught(self.captions[at], self.results[at])} for at in numbers]
                planted[kind] = {"rows": len(rows)} | self._estimate(rows, {"flagged": ratio("hit", "row")}, numbers)
        return {"table": table, "planted": planted}

    def present(self, results: Results) -> Iterator[Block]:
        for group, size in dict.fromkeys((line["captions"], line["rows"]) for line in results["table"]):
            lines = [line for line in results["table"] if (line["captions"], line["rows"]) == (group, size)]
            yield metric_table(f"{size} captions by {group}", lines)
        rows = [[kind, found["rows"], found["flagged"]] for kind, found in results["planted"].items()]
        yield Table("People's captions with one planted error", ["Kind", "Captions", "Flagged at the error"], rows)
        yield "The default detector was trained on CHAIR's classes, which flatters CHAIR; no planted object is one."

    def items(self) -> Sequence[dict[str, Any]]:
        return [
            {
                "captions": caption.group,
                "photo": caption.photo["id"],
                "planted": caption.error,
                "objects": caption.photo["objects"],
            }
            | result.model_dump()
            | {"rewritten": self.rewritten.get(number)}
            for number, (caption, result) in enumerate(zip(self.captions, self.results, strict=True))
        ]

    def provenance(self) -> dict[str, Any]:
        return self.runner.provenance(more=("vision", "detector"))

    def _rows(self, path: Path, *keys: str) -> list[dict[str, Any]]:
        records = list(read_records(path, max_mb=self.runner.settings.max_file_mb))
        if bad := next(
            (place for place, fields in records if not fields.keys() >= set(keys)), None if records else "Line 1"
        ):
            raise InputError(f"{bad} of {path} needs {', '.join(keys)}.")
        return [fields for _, fields in records]

    def _frame(self, photo: dict[str, Any]) -> Frame:
        path = self.folder / photo["image"]
        read_source(path, self.runner.settings)
        return next(read_pictures(path, self.runner.settings.max_megapixels)).as_frame()

    def _write(self, photo: dict[str, Any], request: str, max_tokens: int) -> str:
        """A caption that runs on is ended at its last full stop."""
        try:
            return self.runner.models.vision.write(self._frame(photo), request, role="writer", max_tokens=max_tokens)
        except ReplyCutOffError as error:
            return error.partial[: error.partial.rfind(".") + 1] or error.partial

    def _lemmas(self, text: str) -> list[str]:
        (doc,) = self.runner.models.parser.stream([text.lower()], whole=True)
        return [token.lemma_ if token.tag_ in ("NNS", "NNPS") else token.text for token in doc if token.is_alpha]

    def _estimate(self, rows: list[dict[str, Any]], metrics: dict[str, Metric], numbers: list[int]) -> dict[str, Any]:
        return estimate(rows, metrics, [str(self.captions[at].photo["id"]) for at in numbers], seed=self.seed)


def _tally(caption: Caption, text: str, mentions: Mentions) -> dict[str, Any]:
    objects, named, before = set(caption.photo["objects"]), mentions(text), mentions(caption.text)
    false = sum(name not in objects for name in named)
    return {
        "row": 1,
        "faulty": false > 0,
        "mentions": len(named),
        "false_mentions": false,
        "true_before": sum(name in objects for name in before),
        "true_kept": sum(min(named.count(name), before.count(name)) for name in objects),
        "objects": len(objects) or math.nan,
        "objects_named": len(objects & set(named)),
        "words": len(text.split()),
        "unchanged": text == caption.text,
    }


def _is_caught(caption: Caption, result: Result) -> bool:
    return any(caption.error and span.overlaps(caption.error) for span in result.spans)
