"""`corpus add`: reading paths and URLs into a corpus, keeping each version, and changing nothing on a second run."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from pathlib import Path

from ..core.calls import digest
from ..core.documents import Document
from ..core.errors import FetchError, InputError
from ..core.settings import Settings
from ..storage.corpora import Keyed
from ..tools.corpus.rows import read_row_file
from ..tools.corpus.web import Web
from ..tools.corpus.whole_files import read_whole
from ..tools.dating.written import DateOrder
from ..tools.media.files import read_bytes, suffix_of
from ..tools.media.folders import files_in
from ..tools.media.inline import check_length
from ..tools.media.records import RECORD_SUFFIXES, Columns
from .corpora import open_corpora

BATCH = 500
_READ_IN_FOLDERS = (*RECORD_SUFFIXES, ".html", ".htm", ".xhtml", ".md", ".markdown", ".txt", ".text", ".pdf", ".docx")


@dataclass
class Tally:
    added: int = 0
    unchanged: int = 0
    redated: int = 0
    by_date_source: Counter[str] = field(default_factory=Counter)
    edited_later: int = 0
    fact_checks: int = 0
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def note(self, message: str) -> None:
        self.notes += [message] * (message not in self.notes)


@dataclass
class Collector:
    settings: Settings
    declared: date | None = None
    override: bool = False
    """Whether `declared` also replaces the dates that documents state."""
    order: DateOrder | None = None
    wayback: bool = False
    columns: Columns = ()
    notify: Callable[[str], None] = lambda _: None

    def add(self, places: Sequence[str]) -> Tally:
        """A file or URL that fails is reported and adds nothing; the others go on."""
        self._tally, self._corpora = Tally(), open_corpora(self.settings)
        self._web = Web(self.settings, wayback=self.wayback, order=self.order)
        targets = [target for place in dict.fromkeys(places) for target in self._targets(place)]
        for number, target in enumerate(targets, 1):
            if number % 50 == 1 or isinstance(target, str):
                self.notify(f"Reading {number:,} of {len(targets):,}: {target}")
            try:
                self._add(target)
            except (InputError, FetchError) as error:
                self._tally.errors.append(str(error))
        return self._tally

    def _targets(self, place: str) -> list[Path] | list[str]:
        if re.match(r"[a-z][a-z0-9+.-]+://", place, re.IGNORECASE):
            return [place]
        path = Path(place).expanduser()
        if not path.exists():
            raise InputError(f"Can't read {place}: No such file or directory.")
        if not path.is_dir():
            return [path]
        files = sorted(files_in(path))
        read = [file for file in files if suffix_of(file) in _READ_IN_FOLDERS]
        if not read:
            raise InputError(f"{place} has no HTML, Markdown, text, PDF, DOCX, JSON or CSV file in it.")
        if others := sorted({suffix_of(file) or file.name for file in set(files) - set(read)}):
            self._tally.note(
                f"Skipped {len(files) - len(read)} file(s) of other kinds in {place}: {', '.join(others)}."
            )
        return read

    def _add(self, target: Path | str) -> None:
        max_mb = self.settings.max_file_mb
        if isinstance(target, str):
            self._store(self._web.read(target, self._tally.note), whole=True)
        elif suffix_of(target) in RECORD_SUFFIXES:

            def rows() -> Iterator[Document]:
                return read_row_file(
                    target, order=self.order, max_mb=max_mb, warn=self._tally.note, columns=self.columns
                )

            # Read through first, so that a bad row leaves none of the file behind.
            if not sum(self._within_limit(document) for document in rows()):
                raise InputError(f"{target} has no rows with text.")
            documents = rows()
            while batch := list(islice(documents, BATCH)):
                self._store(batch, whole=False)
        else:
            data, origin = read_bytes(target, max_mb=max_mb), str(target.resolve())
            document = read_whole(data, origin, suffix=suffix_of(target), order=self.order, settings=self.settings)
            self._within_limit(document)
            self._store([document], whole=True)

    def _within_limit(self, document: Document) -> bool:
        check_length(document.origin, len(document.text), self.settings.max_source_chars, "FACTRACE_MAX_SOURCE_CHARS")
        return True

    def _store(self, documents: list[Document], *, whole: bool) -> None:
        def change(stored: Keyed) -> Keyed:
            changed: Keyed = {}
            for document in documents:
                key = digest(document.page, document.id, document.text, document.published, document.modified)
                kept = self._version(document, stored.get(key), list(stored.values()) if whole else [])
                if kept != stored.get(key):
                    changed[key] = kept
                self._count(kept, stored.get(key))
                stored[key] = kept
            return changed

        self._corpora.update(self.settings.corpus, list({document.page for document in documents}), change)

    def _version(self, document: Document, same: Document | None, others: list[Document]) -> Document:
        """The document as it is to be stored, given its stored self or its page's other versions."""
        is_undated = document.published is None and document.modified is None
        if self.declared and (is_undated or self.override):
            dates = {"published": self.declared, "modified": None, "date_source": "declared"}
            return (same or document).model_copy(update=dates)
        if self.declared:
            self._tally.note("--date was not applied to documents that state their own; --override-dates does that.")
        if same:
            captured = min(filter(None, (same.captured, document.captured)), default=None)
            source = "archive" if captured and same.date_source == "undated" else same.date_source
            return same.model_copy(update={"captured": captured, "date_source": source})
        # The text has changed but its dates have not: all that shows its age is when it was seen.
        seen = document.captured or document.added
        earlier = [other for other in others if other.text != document.text and (other.captured or other.added) <= seen]
        if not is_undated and any(other.known_from >= document.known_from for other in earlier):
            return document.model_copy(update={"modified": max(seen, document.known_from)})
        return document

    def _count(self, document: Document, before: Document | None) -> None:
        tally = self._tally
        tally.added += before is None
        tally.unchanged += before == document
        tally.redated += before is not None and before != document
        tally.by_date_source[document.date_source] += 1
        tally.edited_later += bool(document.published and document.known_from > document.published)
        tally.fact_checks += document.fact_check
