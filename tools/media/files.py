"""Sources and drafts from files: text, Markdown, HTML, PDF, DOCX, JSON and CSV."""

import gzip
import hashlib
import io
import zlib
from pathlib import Path

from bs4.dammit import UnicodeDammit

from ...core.errors import InputError, first_line
from ...core.records import Source
from ...core.settings import Settings
from .inline import check_length, check_text, parse_json, source_from_value
from .probing import MEDIA_SUFFIXES, probe_media
from .spreadsheet import check_unpacked, read_sheets

# Tried in order, after any byte-order mark. A statistical guess misreads short UTF-8 text, which would corrupt a draft.
_ENCODINGS = ["utf-8", "windows-1252"]
MAX_TAGS = 1_000_000
_UNREADABLE = frozenset(".doc .xls .pptx .odt .rtf".split())


def read_source(path: Path, settings: Settings) -> Source:
    suffix = suffix_of(path)
    _check_suffix(str(path), suffix)
    if suffix in MEDIA_SUFFIXES:
        return probe_media(path, settings)
    data = read_bytes(path, max_mb=settings.max_file_mb)
    source = source_from_bytes(data, str(path), suffix, settings)
    whereabouts = {"path": str(path.resolve()), "sha256": hashlib.sha256(data).hexdigest()} if source.scanned else {}
    return source.model_copy(update=whereabouts)


def suffix_of(path: Path) -> str:
    """The suffix that says what it holds, gzipped or not."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_html(data: bytes, suffix: str) -> bool:
    opening = data[:200].lstrip().lower()
    return suffix in (".html", ".htm", ".xhtml") or opening.startswith((b"<!doctype html", b"<html"))


def _check_suffix(name: str, suffix: str) -> None:
    if suffix in _UNREADABLE:
        raise InputError(f"{name}: {suffix} files can't be read. Save it as PDF, DOCX, CSV or text.")


def source_from_bytes(data: bytes, name: str, suffix: str, settings: Settings) -> Source:
    _check_suffix(name, suffix)
    if suffix == ".pdf" or data.startswith(b"%PDF-"):
        source = _read_pdf(data, name, settings.max_source_chars)
    elif suffix == ".docx":
        source = Source(id=name, text=_docx_as_markdown(data, name, settings.max_file_mb))
    elif is_html(data, suffix):
        source = Source(id=name, text=_html_as_markdown(decode(check_tags(data, name), name), name))
    elif suffix == ".xlsx":
        sheets = read_sheets(data, name, settings.max_file_mb).values()
        source = source_from_value([row for rows in sheets for row in rows], name)
    else:
        text = decode(data, name)
        # Before it is parsed, which takes many times its size.
        check_length(name, len(text), settings.max_source_chars, "FACTRACE_MAX_SOURCE_CHARS")
        source = _read_text(text, name, suffix)
    if not source.text.strip() and not source.scanned:
        raise InputError(f"{name} has no text in it.")
    return source


def read_bytes(path: Path, *, max_mb: int) -> bytes:
    try:
        packed = path.suffix.lower() == ".gz"
        with gzip.open(path) if packed else path.open("rb") as file:
            size = path.stat().st_size
            data = b"" if size > max_mb * 10**6 else file.read(size * (not packed) or max_mb * 10**6 + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Can't read {path}: {getattr(error, 'strerror', None) or first_line(error)}.") from None
    check_size(max(size, len(data)), str(path), max_mb)
    return data


def fingerprint_file(path: Path) -> tuple[int, int] | None:
    """Changes when the file does."""
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.is_file() else None


def decode(data: bytes, name: str) -> str:
    """Text with its line ends as they are."""
    if not data.strip():
        raise InputError(f"{name} is empty.")
    decoded = UnicodeDammit(data, user_encodings=_ENCODINGS)
    if decoded.contains_replacement_characters or not (decoded.original_encoding or "").startswith(
        ("utf", "windows-1252")
    ):
        raise InputError(f"{name} is binary, or text in an encoding other than UTF-8, UTF-16 and Windows-1252.")
    return check_text(decoded.unicode_markup or "", name)


def check_size(size: int, name: str, max_mb: int) -> None:
    if size > max_mb * 10**6:
        raise InputError(f"{name} is over the limit of {max_mb} MB (FACTRACE_MAX_FILE_MB).")


def check_tags(html: bytes, name: str) -> bytes:
    """A page's cost is in its tags: one that was saved with its images inside is large, and quick to read."""
    if (tags := html.count(b"<")) > MAX_TAGS:
        raise InputError(f"{name} has {tags:,} HTML tags, over the limit of {MAX_TAGS:,}.")
    return html


def _read_text(text: str, name: str, suffix: str) -> Source:
    if suffix in (".csv", ".tsv"):
        return Source(id=name, text=text, form="csv")
    if suffix not in (".json", ".jsonl", ".ndjson"):
        return source_from_value(text, name)
    whole = text if suffix == ".json" else f"[{','.join(line for line in text.split(chr(10)) if line.strip())}]"
    parse_json(whole, name)
    return Source(id=name, text=whole, form="json")


def _html_as_markdown(html: str, name: str) -> str:
    """The whole page: a main-text extractor would drop tables and captions that a draft may rest on."""
    from markdownify import markdownify

    try:
        return markdownify(
            html, heading_style="ATX", table_infer_header=True, strip=["a", "img"], wrap=True, wrap_width=None
        )
    except RecursionError:
        raise InputError(f"{name} nests its HTML too deeply to read.") from None


def _docx_as_markdown(data: bytes, name: str, max_mb: int) -> str:
    import mammoth
    from mammoth.images import img_element

    try:
        check_unpacked(data, name, max_mb)
        html = mammoth.convert_to_html(io.BytesIO(data), convert_image=img_element(lambda _: {})).value
    except InputError:
        raise
    except Exception as error:  # A damaged file fails in zipfile, expat or mammoth, each with its own types.
        raise InputError(f"{name} is not a readable DOCX file: {first_line(error)}.") from None
    return _html_as_markdown(html, name)


def _read_pdf(data: bytes, name: str, max_chars: int) -> Source:
    import pypdfium2
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    pages: list[str] = []
    scanned: list[int] = []
    starts = [0]
    try:
        with pypdfium2.PdfDocument(data) as document:
            for number, page in enumerate(document, 1):
                # PDFium marks a word that was hyphenated at the end of a line.
                text = page.get_textpage().get_text_range().replace("\ufffe", "").replace("\x02", "").replace("\0", "")
                # A scanner or a fax machine may stamp a few words on a page that is otherwise a picture.
                if len(text.split()) < 5 and any(True for _ in page.get_objects([FPDF_PAGEOBJ_IMAGE])):
                    scanned.append(number)
                pages.append(f"{text}\n")
                starts.append(starts[-1] + len(pages[-1]))
                check_length(f"{name}, up to page {number},", starts[-1], max_chars, "FACTRACE_MAX_SOURCE_CHARS")
                page.close()
    except pypdfium2.PdfiumError as error:
        raise InputError(f"{name} is not a readable PDF: {first_line(error)}") from None
    return Source(id=name, text="".join(pages), page_starts=starts[:-1], scanned=scanned)
