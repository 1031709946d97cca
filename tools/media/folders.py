"""The files that a person means by a folder."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ...core.errors import InputError

MAX_SOURCE_FILES = 1000
_HIDDEN = re.compile(r"\.|~\$|__MACOSX$|thumbs\.db$|desktop\.ini$", re.IGNORECASE)


def files_in(folder: Path) -> Iterator[Path]:
    """At any depth, without hidden files and Office's lock files."""
    for parent, inner, names in os.walk(folder, onerror=_refuse):
        # A browser saves a page's frames and advertisements in NAME_files.
        beside_pages = {f"{Path(name).stem}_files" for name in names}
        inner[:] = [name for name in inner if not _HIDDEN.match(name) and name not in beside_pages]
        yield from (file for name in names if not _HIDDEN.match(name) and (file := Path(parent, name)).is_file())


def source_files(folder: Path) -> list[Path]:
    files = sorted(islice(files_in(folder), MAX_SOURCE_FILES + 1))
    if len(files) > MAX_SOURCE_FILES:
        raise InputError(f"{folder} holds over {MAX_SOURCE_FILES:,} files, which is the limit for a folder of sources.")
    return files


def _refuse(error: OSError) -> None:
    raise InputError(f"Can't read {error.filename}: {error.strerror}.")
