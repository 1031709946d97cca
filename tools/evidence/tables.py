"""Rows of tables and lists of records. A claim that names some rows must not be supported by the others."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...core.records import Passage
from ..facts.terms import FUNCTION_WORDS, stem, stems

_FUNCTION_STEMS = frozenset(stem(word) for word in FUNCTION_WORDS if len(word) > 1)


class Table:
    def __init__(self, rows: dict[str, list[int]]) -> None:
        self._passages = np.concatenate(list(rows.values()))
        self._row_of = np.repeat(np.arange(len(rows)), [len(numbers) for numbers in rows.values()])
        names = [set(stems(name)) - _FUNCTION_STEMS for name in rows]
        shared = set.intersection(*names)
        # "Pro" names the Pro plan, but "3" alone does not name route 3.
        self._needed = [name - shared if any(len(word) >= 3 for word in name - shared) else name for name in names]
        self._rows_by_word = defaultdict(list)
        for row, needed in enumerate(self._needed):
            self._rows_by_word[max(needed - shared, default="")].append(row)

    def other_rows(self, words: set[str]) -> np.ndarray:
        """The passages of the rows that these words don't name; none, if they name no row."""
        named = [row for word in words for row in self._rows_by_word.get(word, ()) if self._needed[row] <= words]
        return self._passages[~np.isin(self._row_of, named)] if named else self._passages[:0]


def find_tables(passages: Sequence[Passage], source_of: np.ndarray) -> list[Table]:
    tables: dict[tuple[int, str], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, passage in enumerate(passages):
        if passage.row:
            tables[source_of[number], passage.row[0]][passage.row[1]].append(number)
    return [Table(rows) for rows in tables.values() if len(rows) > 1]
