"""The account of a file's lines that are neither header nor data."""

from array import array
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple, overload

import numpy as np

from lrcore.reading.looks import Row, filled

EMPTY = "empty"
TITLE = "text above the table"
SECOND_HEADER = "units or a second header"
REPEATED_HEADER = "a repeat of the header"
SUMMARY = "a total or an average"
REMARK = "a remark below the table"
CONTINUED = "part of the line above"

SHOWN_CHARACTERS = 80


class SetAside(NamedTuple):
    line: int  # of the file, from 1
    reason: str  # a short phrase, such as "a remark below the table"
    text: str  # the start of the line
    can_keep: bool  # whether `keep` can make it a row of data


class SetAsideLines(Sequence[SetAside]):
    """In the order of the file. A line costs two integers, since a file can hold a million empty ones."""

    def __init__(self) -> None:
        self._lines = array("i")
        self._kinds = array("i")
        self._kind_numbers: dict[tuple[str, str, bool], int] = {}

    def add(self, line: int, reason: str, text: str = "", can_keep: bool = False) -> None:
        self._lines.append(line)
        self._kinds.append(self._kind_numbers.setdefault((reason, text, can_keep), len(self._kind_numbers)))

    @cached_property
    def _sorted(self) -> tuple[np.ndarray, list[tuple[str, str, bool]]]:
        """Worked out at the first look, which comes after the last `add`."""
        return np.argsort(self._lines, kind="stable"), list(self._kind_numbers)

    def __len__(self) -> int:
        return len(self._lines)

    @overload
    def __getitem__(self, index: int) -> SetAside: ...
    @overload
    def __getitem__(self, index: slice) -> list[SetAside]: ...
    def __getitem__(self, index: int | slice) -> SetAside | list[SetAside]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        order, kinds = self._sorted
        place = order[index]
        return SetAside(self._lines[place], *kinds[self._kinds[place]])


class Ledger:
    """The only way for a row to leave the table, so that none leaves unrecorded or against the user's word."""

    def __init__(self, keep: Collection[int], separator: str) -> None:
        self.keep = frozenset(keep)
        self.separator = separator
        self.keeps_all = False
        self.lines = SetAsideLines()
        self.counts: Counter[str] = Counter()  # rows for each reason

    def keeps(self, row: Row) -> bool:
        return self.keeps_all or row[0] in self.keep

    def add_empty(self, row: Row) -> None:
        first, last, _ = row
        for line in range(first, last + 1):
            self.lines.add(line, EMPTY)

    def set_aside(self, rows: Sequence[Row], reason: str) -> list[Row]:
        """Returns those of the rows that stay as data all the same."""
        kept = []
        for row in rows:
            first, last, cells = row
            if self.keeps(row):
                kept.append(row)
            elif not filled(cells):
                self.add_empty(row)
            else:
                self.counts[reason] += 1
                self.lines.add(first, reason, self.text(cells)[:SHOWN_CHARACTERS], can_keep=True)
                for line in range(first + 1, last + 1):
                    self.lines.add(line, CONTINUED)
        return kept

    def text(self, cells: list[str]) -> str:
        return self.separator.join(cells).rstrip(self.separator)
