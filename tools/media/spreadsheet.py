"""CSV and xlsx as people save them: any of four separators, titles above the header, empty rows."""

import csv
import io
import re
import zipfile
from datetime import datetime
from itertools import zip_longest
from typing import Any

from ...core.errors import InputError, first_line


def read_table(text: str, *, titles: bool = True) -> list[dict[str, str]]:
    """A CSV file's rows by column name. With `titles`, lines above the header become rows of their own."""
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    if hint := re.match(r'"?sep=(.)"?\r?\n', text):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        delimiter = max(",;\t|", key=lambda candidate: _regularity(text[:20_000], candidate))
    rows = [[cell.strip() for cell in row] for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)]
    if delimiter == ";":
        rows = [[_with_decimal_point(cell) for cell in row] for row in rows]
    return _records(rows, titles=titles)


def read_sheets(data: bytes, name: str, max_mb: int, *, titles: bool = True) -> dict[str, list[dict[str, str]]]:
    """The rows of each visible sheet that has any. Formulas give their saved values."""
    import openpyxl

    try:
        check_unpacked(data, name, max_mb)
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = {}
        for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
            sheet.reset_dimensions()  # pyright: ignore[reportAttributeAccessIssue]
            rows = [list(map(_cell_text, row)) for row in sheet.iter_rows()]
            sheets[sheet.title] = _records(rows, titles=titles)
    except InputError:
        raise
    except Exception as error:  # A damaged file fails in zipfile, expat or openpyxl, each with its own types.
        raise InputError(f"{name} is not a readable xlsx file: {first_line(error)}.") from None
    return {title: rows for title, rows in sheets.items() if rows}


def check_unpacked(data: bytes, name: str, max_mb: int) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if (size := sum(entry.file_size for entry in archive.infolist())) > max_mb * 10**6:
            raise InputError(
                f"{name} unpacks to {size / 10**6:,.0f} MB, over the limit of {max_mb} MB (FACTRACE_MAX_FILE_MB)."
            )


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, float | int) and "%" in cell.number_format:
        return f"{100 * value:.10g}%"
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value).strip()


def _records(rows: list[list[str]], *, titles: bool) -> list[dict[str, str]]:
    filled = [row for row in rows if any(row)]
    widest = max((sum(map(bool, row)) for row in filled[:20]), default=0)
    first = next((at for at, row in enumerate(filled) if sum(map(bool, row)) > widest / 2), 0)
    if len(filled) <= first + 1:
        return [{"text": ", ".join(filter(None, row))} for row in filled if titles]
    names: list[str] = []
    for at in range(max(map(len, filled))):
        name = filled[first][at] if at < len(filled[first]) else ""
        names.append(name if name and name not in names else f"{name or 'column'} {at + 1}")
    above = [{"title": " ".join(filter(None, row))} for row in filled[:first] if titles]
    named = set(filled[first])
    body = [
        {name: cell for name, cell in zip_longest(names, row, fillvalue="") if cell or name in named}
        for row in filled[first + 1 :]
    ]
    return body + above


def _regularity(sample: str, delimiter: str) -> tuple[int, int]:
    """How many rows share the commonest width above one, and that width."""
    widths = [len(row) for row in csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter) if len(row) > 1]
    return max(((widths.count(width), width) for width in set(widths)), default=(0, 0))


def _with_decimal_point(cell: str) -> str:
    """Spreadsheets separate with semicolons where the comma is the decimal mark."""
    is_decimal = re.fullmatch(r"\W{0,2}(?:\d{1,3}(?:[.\s]\d{3})+|\d+),(?:\d{1,2}|\d{4,})\W{0,2}", cell)
    return re.sub(r"(?<=\d)[.\s](?=\d)", "", cell).replace(",", ".") if is_decimal else cell
