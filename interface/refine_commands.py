"""`check` and `refine`."""

import os
import sys
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import InputError
from . import options
from .batches import refuse_batch_options, run_rows

if TYPE_CHECKING:
    from ..core.records import Job, Source
    from ..core.settings import Settings
    from ..runs.runner import Kind


def check(
    sources: options.Sources = None,
    draft: options.Draft = None,
    question: options.Question = "",
    batch: options.Batch = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    columns: options.Columns = None,
    engine: options.Engine = None,
    scheduler: options.Scheduler = None,
    workers: options.Workers = None,
    deadline: options.Deadline = None,
    max_flagged: options.MaxFlagged = 0.0,
    as_json: options.AsJson = False,
    trace: options.Trace = None,
    scorer: options.Scorer = None,
    extractor: options.Extractor = None,
    preset: options.Preset = None,
    threshold: options.Threshold = None,
    conflict_weight: options.ConflictWeight = None,
    gamma: options.Gamma = None,
    hops: options.Hops = None,
    model: options.Model = None,
    entailment_model: options.EntailmentModel = None,
    encoder_model: options.EncoderModel = None,
    vision_model: options.VisionModel = None,
    speech_model: options.SpeechModel = None,
    sound_model: options.SoundModel = None,
    frames: options.Frames = None,
    head: options.Head = None,
) -> int:
    """Find the facts in a draft that its sources don't support."""
    return _run("check", locals() | {"prompt": None})


def refine(
    sources: options.Sources = None,
    draft: options.Draft = None,
    question: options.Question = "",
    prompt: options.Prompt = None,
    batch: options.Batch = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    columns: options.Columns = None,
    engine: options.Engine = None,
    scheduler: options.Scheduler = None,
    workers: options.Workers = None,
    deadline: options.Deadline = None,
    max_flagged: options.MaxFlagged = 0.0,
    as_json: options.AsJson = False,
    trace: options.Trace = None,
    rounds: options.Rounds = None,
    scorer: options.Scorer = None,
    extractor: options.Extractor = None,
    preset: options.Preset = None,
    threshold: options.Threshold = None,
    edit_threshold: options.EditThreshold = None,
    alpha: options.Alpha = None,
    conflict_weight: options.ConflictWeight = None,
    gamma: options.Gamma = None,
    hops: options.Hops = None,
    model: options.Model = None,
    entailment_model: options.EntailmentModel = None,
    encoder_model: options.EncoderModel = None,
    vision_model: options.VisionModel = None,
    speech_model: options.SpeechModel = None,
    sound_model: options.SoundModel = None,
    frames: options.Frames = None,
    head: options.Head = None,
) -> int:
    """Repair those facts, and only those. With no input, it runs a bundled example."""
    return _run("refine", locals())


def _run(kind: "Kind", given: dict[str, Any]) -> int:
    settings = options.settings_from(given)
    if given["batch"]:
        return _run_batch(kind, given, settings)
    refuse_batch_options(given)
    from ..runs.limits import check_job
    from . import result_view, terminal

    job = _read_job(kind, given, settings)
    check_job(job, settings)
    with terminal.working("Loading models") as notify:
        from ..runs.runner import Runner

        result = Runner(settings, notify=notify).run(kind, job)
    if given["as_json"]:
        terminal.print_json(result)
    else:
        result_view.show_result(result, repaired=kind == "refine")
    return 0 if result.status == "grounded" else 1


def _read_job(kind: "Kind", given: dict[str, Any], settings: "Settings") -> "Job":
    from ..core.records import Job
    from ..tools.media.files import read_source
    from ..tools.media.inline import check_text
    from .terminal import note

    paths, draft, prompt = given["sources"], given["draft"], given["prompt"]
    if kind == "refine" and not paths and draft is None and prompt is None and not given["question"]:
        note("No input was given, so this runs the bundled example, with the real models.")
        example = Path(str(files("factrace.runs.example")))
        source = read_source(example / "source.md", settings).model_copy(update={"id": "example source"})
        return Job(sources=[source], draft=(example / "draft.md").read_text(encoding="utf-8"))
    if not paths:
        raise InputError("Give at least one --source, or --batch.")
    if (draft is None) == (prompt is None):
        raise InputError(
            "Give either --draft or --prompt." if kind == "refine" else "Give --draft: a file, or - for standard input."
        )
    draft = None if draft is None else _read_draft(draft, settings)
    sources = {source.id: source for path in paths for source in _read_sources(path, draft, settings)}
    prompt, question = prompt and check_text(prompt, "--prompt"), check_text(given["question"], "--question")
    return Job(sources=list(sources.values()), draft=draft, prompt=prompt, question=question)


def _read_draft(name: str, settings: "Settings") -> str:
    from ..tools.media.files import check_size, decode, read_bytes

    if name == "-":
        data = sys.stdin.buffer.read(settings.max_file_mb * 10**6 + 1)
        check_size(len(data), "Standard input", settings.max_file_mb)
        return decode(data, "Standard input")
    if " " in name and not os.path.exists(name) and not Path(name).suffix[1:].isalnum():  # noqa: PTH110
        raise InputError("--draft takes a file. To give the text itself, pipe it in with --draft -.")
    if Path(name).suffix.lower() in (".pdf", ".docx"):
        raise InputError(f"{name}: a draft is edited in place, so it must be plain text or Markdown.")
    return decode(read_bytes(Path(name), max_mb=settings.max_file_mb), name)


def _read_sources(path: Path, draft: str | None, settings: "Settings") -> "list[Source]":
    from ..tools.media.files import read_source
    from ..tools.media.folders import source_files

    if not path.is_dir():
        return [read_source(path, settings)]
    # A draft that lies among its sources would support itself.
    read = (read_source(file, settings) for file in source_files(path))
    if not (sources := [source for source in read if draft is None or source.text.split() != draft.split()]):
        raise InputError(f"The folder {path} has no file in it to hold the draft against.")
    return sources


def _run_batch(kind: "Kind", given: dict[str, Any], settings: "Settings") -> int:
    if given["sources"] or given["draft"] or given["prompt"] or given["question"]:
        raise InputError("With --batch, each row gives its own sources, draft and question.")
    if not 0 <= given["max_flagged"] <= 1:
        raise InputError("--max-flagged is a share, from 0 to 1.")
    names = ("grounded", "flagged", "unchecked", "error", "edited")
    counts = run_rows(kind, given, settings, names, lambda result: [result.status, *["edited"] * bool(result.edits)])
    return int(
        bool(counts["error"] or counts["unchecked"] or counts["flagged"] > given["max_flagged"] * counts["rows"] + 1e-9)
    )
