"""A batch: one result a row, in order, written as it goes, and resumed after a kill."""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from pydantic_core import to_json

from ..core.calls import digest
from ..core.errors import InputError, ModelLoadError, StoreError, first_line
from ..core.results import Result
from ..tools.media.files import fingerprint_file
from .rows import Row, job_from_row, named_sources, read_rows, row_id
from .runner import Kind, Runner

RESUME_KEY = "resume_key"
_FIRST_KEYS = re.compile(rb'\{"id":.*,"run_id":')


def run_batch(
    runner: Runner, kind: Kind, batch: Path, out: Path, *, overwrite: bool = False
) -> Iterator[tuple[Result, bool]]:
    """Each row's result, and whether it was already in `out`. Call `check_batch` first."""
    try:
        with _open_output(out, overwrite) as file:
            yield from _run_rows(runner, kind, batch, file)
    except OSError as error:
        raise InputError(
            f"Can't write {out}: {error.strerror}. The rows so far are kept; run again to go on."
        ) from None


def _open_output(out: Path, overwrite: bool) -> IO[bytes]:
    """Opened for reading too where it is a real file, since that is how a batch resumes."""
    out.parent.mkdir(parents=True, exist_ok=True)
    if out.exists() and not out.is_file():
        return out.open("wb")
    return out.open("r+b" if out.exists() and not overwrite else "w+b")


def _run_rows(runner: Runner, kind: Kind, batch: Path, file: IO[bytes]) -> Iterator[tuple[Result, bool]]:
    resuming = file.readable()
    for row in read_rows(batch):
        saved = _next_saved(file) if resuming else None
        if saved is not None:
            if saved[RESUME_KEY].split("-")[0] != _row_key(runner, kind, row, batch) or not _same_models(saved, runner):
                raise _foreign(file, f"its result for line {row.number} is of other input, settings or models")
            yield Result.model_validate(saved), True
            continue
        resuming = False
        result = _run_row(runner, kind, row, batch.parent)
        key = "-".join([_row_key(runner, kind, row, batch), *_model_keys(runner)])
        file.write(to_json(result.model_dump() | {RESUME_KEY: key}) + b"\n")
        file.flush()
        yield result, False
    if resuming and _next_saved(file):
        raise _foreign(file, "it has more results than the batch has rows")


def _run_row(runner: Runner, kind: Kind, row: Row, folder: Path) -> Result:
    fields: dict[str, Any] = {}
    try:
        fields = row.fields()
        return runner.run(kind, job_from_row(fields, row.number, folder, max_file_mb=runner.settings.max_file_mb))
    except (ModelLoadError, StoreError):
        raise
    except Exception as error:  # Whatever one row does, the others must go on.
        draft = fields["draft"].encode(errors="replace").decode() if isinstance(fields.get("draft"), str) else ""
        return Result(id=row_id(fields, row.number), status="error", error=first_line(error), draft=draft, text=draft)


def _next_saved(file: IO[bytes]) -> dict[str, Any] | None:
    """The next result in the file. A line that a kill cut short is dropped."""
    start, line = file.tell(), file.readline()
    if not line.endswith(b"\n") and (start or not line or _FIRST_KEYS.match(line)):
        file.seek(start)
        file.truncate()
        return None
    with contextlib.suppress(ValueError):
        if isinstance(saved := json.loads(line), dict) and RESUME_KEY in saved:
            return saved
    raise _foreign(file, "it holds something other than a batch's results")


def _row_key(runner: Runner, kind: Kind, row: Row, batch: Path) -> str:
    setup = {name: value for name, value in runner.provenance().items() if name != "models"}
    files = [fingerprint_file(path) for path in named_sources(row, batch)]
    return digest(kind, setup, row.line.strip().encode(errors="surrogateescape").hex(), files)[:16]


def _model_keys(runner: Runner) -> list[str]:
    return [digest(role, model)[:8] for role, model in runner.models.describe().items()]


def _same_models(saved: dict[str, Any], runner: Runner) -> bool:
    """A model that was downloaded later in the batch had no part in the earlier rows."""
    return set(saved[RESUME_KEY].split("-")[1:]) <= set(_model_keys(runner))


def _foreign(file: IO[bytes], reason: str) -> InputError:
    return InputError(f"Can't resume {file.name}: {reason}. Give another --out, or --overwrite to start again.")
