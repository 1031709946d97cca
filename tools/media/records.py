"""Files of records, whatever their format: JSON Lines, a JSON array, CSV or xlsx."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ...core.errors import InputError, first_line
from .files import decode, read_bytes, suffix_of
from .inline import parse_json
from .spreadsheet import read_sheets, read_table

RECORD_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx")
_MAIN_COLUMNS = frozenset({"draft", "claim", "text"})
Columns = tuple[tuple[str, str], ...]
"""Pairs of one of our names and the file's own name for it."""


class Row(NamedTuple):
    """One record, as JSON that is not yet parsed, so that a bad one spoils no other."""

    number: int
    line: str
    unit: str = "Line"
    columns: Columns = ()

    @property
    def place(self) -> str:
        return f"{self.unit} {self.number}"

    def fields(self) -> dict[str, Any]:
        """Names are in lower case, with _ for a space."""
        if any("\udc80" <= character <= "\udcff" for character in set(self.line)):
            raise InputError(f"{self.place} is not UTF-8; save the file as UTF-8.")
        if not isinstance(given := parse_json(self.line, self.place), dict):
            raise InputError(f"{self.place} is not a JSON object; each record must be one.")
        fields = {plain_name(name): value for name, value in given.items()}
        # An empty cell is a value that is not given.
        fields = {name: None if value == "" and self.unit == "Row" else value for name, value in fields.items()}
        return fields | {ours: fields.get(plain_name(theirs)) for ours, theirs in self.columns}


def plain_name(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def read_columns(pairs: list[str] | None) -> Columns:
    """From options such as draft=Answer."""
    if bad := next((pair for pair in pairs or () if not re.fullmatch(r"[^=]+=.+", pair)), None):
        raise InputError(f"--column takes NAME=COLUMN, as in draft=Answer, not {bad!r}.")
    return tuple((plain_name(pair.partition("=")[0]), pair.partition("=")[2]) for pair in pairs or ())


def read_rows(path: Path, *, max_mb: int, columns: Columns = ()) -> Iterator[Row]:
    """JSON Lines is streamed, and `max_mb` limits each line; the other formats are read whole. Any may be gzipped."""
    suffix = suffix_of(path)
    if suffix in (".csv", ".tsv", ".xlsx"):
        data = read_bytes(path, max_mb=max_mb)
        table = (
            _sheet_of_records(data, str(path), max_mb, columns)
            if suffix == ".xlsx"
            else read_table(decode(data, str(path)), titles=False)
        )
        rows = (Row(number, json.dumps(each), "Row") for number, each in enumerate(table, 1))
    elif suffix == ".json" and (items := _array(path, max_mb)) is not None:
        rows = (Row(number, json.dumps(each), "Item") for number, each in enumerate(items, 1))
    else:
        rows = _lines(path, max_mb)
    for number, row in enumerate(rows):
        if columns and not number and (lacking := {plain_name(name) for _, name in columns} - row.fields().keys()):
            raise InputError(f"{path} has no column {min(lacking)}; it has {', '.join(row.fields())}.")
        yield row._replace(columns=columns)


def read_records(path: Path, *, max_mb: int, columns: Columns = ()) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each record with its place, such as "Line 3"."""
    for row in read_rows(path, max_mb=max_mb, columns=columns):
        try:
            yield row.place, row.fields()
        except InputError as error:
            raise InputError(f"{path}: {error}") from None


def _sheet_of_records(data: bytes, name: str, max_mb: int, columns: Columns) -> list[dict[str, str]]:
    """A sheet of notes beside it has none of the columns that records need."""
    sheets = read_sheets(data, name, max_mb, titles=False)
    needed = {plain_name(theirs) for _, theirs in columns} or _MAIN_COLUMNS
    fitting = {title: rows for title, rows in sheets.items() if needed & set(map(plain_name, rows[0]))} or sheets
    if len(fitting) > 1:
        raise InputError(f"{name} has rows on several sheets ({', '.join(fitting)}); save the one to use by itself.")
    return next(iter(fitting.values()), [])


def _array(path: Path, max_mb: int) -> list[Mapping[str, Any]] | None:
    """None for JSON Lines that is named .json."""
    text = decode(read_bytes(path, max_mb=max_mb), str(path))
    if re.match(r"\s*\{.*\}\s*\n\s*\{", text):
        return None
    value = parse_json(text, str(path))
    return value if isinstance(value, list) else [value]


def _lines(path: Path, max_mb: int) -> Iterator[Row]:
    opener, limit = gzip.open if path.suffix.lower() == ".gz" else open, max_mb * 10**6
    try:
        with opener(path, "rb") as file:
            # PowerShell's > writes UTF-16.
            encoding = "utf-16" if file.read(2) in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        with opener(path, "rt", encoding=encoding, errors="surrogateescape") as lines:
            for number, line in enumerate(iter(lambda: str(lines.readline(limit + 1)), ""), 1):
                if len(line) > limit:
                    raise InputError(
                        f"Line {number} of {path} is over the limit of {max_mb} MB (FACTRACE_MAX_FILE_MB)."
                    )
                if number == 1 and "\0" in line:
                    raise InputError(f"{path} is binary, or UTF-16 with no byte-order mark; save it as UTF-8.")
                if line.strip():
                    yield Row(number, line)
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        raise InputError(f"Can't read {path}: {getattr(error, 'strerror', None) or first_line(error)}.") from None
