"""Batch files: JSON Lines, a job a row."""

import gzip
import json
import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import InputError, first_line
from ..core.records import Job, Source
from ..tools.media.files import fingerprint_file, read_source
from ..tools.media.inline import check_text, source_from_value, sources_from_passages


class Row(NamedTuple):
    number: int
    line: str

    def fields(self) -> dict[str, Any]:
        if any("\udc80" <= character <= "\udcff" for character in set(self.line)):
            raise InputError(f"Line {self.number} is not UTF-8; save the file as UTF-8.")
        try:
            fields = json.loads(self.line, strict=False)
        except (ValueError, RecursionError) as error:
            raise InputError(f"Line {self.number} is not valid JSON: {first_line(error)}.") from None
        if not isinstance(fields, dict):
            raise InputError(f"Line {self.number} is not a JSON object; a batch has one object a line.")
        return fields


def read_rows(path: Path) -> Iterator[Row]:
    """The lines that are not blank, one at a time. The file may be gzipped."""
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as lines:
            for number, line in enumerate(lines, 1):
                if number == 1 and "\0" in line:
                    raise InputError(f"{path} is binary or UTF-16; a batch is JSON Lines in UTF-8.")
                if line.strip():
                    yield Row(number, line)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Can't read {path}: {getattr(error, 'strerror', None) or first_line(error)}.") from None


def row_id(fields: dict[str, Any], number: int) -> str | int:
    given = fields.get("id")
    if given is None:
        return number
    return given if type(given) is int else str(given).encode(errors="replace").decode()


def job_from_row(fields: dict[str, Any], number: int, folder: Path, *, max_file_mb: int = 200) -> Job:
    """Reads only the keys of the batch format, so that no label can reach a run."""
    draft, question = fields.get("draft"), fields.get("question") or ""
    if not isinstance(draft, str) or not isinstance(question, str):
        raise InputError("The row needs a draft, as text." if not isinstance(draft, str) else "question must be text.")
    if all(fields.get(key) is None for key in ("source", "passages", "sources")):
        raise InputError("The row needs source, passages or sources.")
    sources: list[Source] = []
    if fields.get("source") is not None:
        sources.append(source_from_value(fields["source"], "source"))
        if not sources[0].text.strip():
            raise InputError("source is empty. For an empty retrieval, give passages: [].")
    if fields.get("passages") is not None:
        sources += sources_from_passages(fields["passages"])
    for path in _source_paths(fields, folder):
        sources.append(_read_shared(path, fingerprint_file(path), max_file_mb))
    if not sources and fields.get("passages") is None:
        raise InputError("sources is empty. For an empty retrieval, give passages: [].")
    return Job(
        id=row_id(fields, number),
        draft=check_text(draft, "draft"),
        question=check_text(question, "question"),
        sources=sources,
    )


def named_sources(row: Row, batch: Path) -> list[Path]:
    try:
        return _source_paths(row.fields(), batch.parent) if '"sources"' in row.line else []
    except InputError:
        return []


def check_batch(batch: Path, out: Path) -> None:
    """Refuses a batch that can't be read, and an output that is one of its inputs."""
    if not batch.exists():
        raise InputError(f"Can't read {batch}: No such file or directory.")
    if not batch.is_file():
        raise InputError(f"{batch} is not a file. A batch is read more than once, so it can't be a pipe or a folder.")
    if next(read_rows(batch), None) is None:
        raise InputError(f"{batch} is empty.")
    if out.exists():
        inputs = (path for row in read_rows(batch) for path in (batch, *named_sources(row, batch)))
        if any(path.exists() and path.samefile(out) for path in inputs):
            raise InputError(f"{out} is an input of this batch, and factrace never overwrites one.")


def _source_paths(fields: dict[str, Any], folder: Path) -> list[Path]:
    names = fields.get("sources") or []
    names = [names] if isinstance(names, str) else names
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise InputError("sources must be a list of paths.")
    return [folder / check_text(name, "A path in sources") for name in names]


@lru_cache(maxsize=16)
def _read_shared(path: Path, _fingerprint: object, max_file_mb: int) -> Source:
    return read_source(path, max_mb=max_file_mb)
