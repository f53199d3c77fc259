"""Gather rows of data into columns. Python strings are large, so they are packed into Arrow a piece at a time."""

from array import array
from collections.abc import Sequence
from itertools import chain

import pyarrow as pa

from lrcore import limits
from lrcore.errors import DataError
from lrcore.grammar import NAMED, counted
from lrcore.reading.layout_notes import LinesJoined, ShortLines
from lrcore.reading.looks import Row, filled
from lrcore.reading.notes import Note


class Columns:
    def __init__(self, width: int) -> None:
        self.width = width
        self.lines = array("i")  # where each row begins in the file
        self.short_lines = array("i")
        self._joined_lines = array("i")
        self._pieces: list[pa.Array] = []  # each holds its columns one after the other
        self._bytes = 0

    def add(self, rows: Sequence[Row]) -> None:
        if not rows:
            return
        limits.require((len(self.lines) + len(rows)) * self.width, limits.CELLS, "cells")
        self.lines.extend([first for first, _, _ in rows])
        self._joined_lines.extend([first for first, last, _ in rows if last > first])
        even = [cells if len(cells) == self.width else self._fitted(first, cells) for first, _, cells in rows]
        self._pieces.append(pa.array(list(chain.from_iterable(zip(*even, strict=True))), pa.string()))
        self._bytes += self._pieces[-1].nbytes
        limits.require(limits.megabytes(self._bytes), limits.UNPACKED_MB, "MB once unpacked")

    def arrays(self) -> list[pa.ChunkedArray]:
        pieces = [(piece, len(piece) // self.width) for piece in self._pieces]
        columns = []
        for j in range(self.width):
            chunks = [piece.slice(j * height, height) for piece, height in pieces]
            columns.append(pa.chunked_array(chunks, pa.string()))
        return columns

    def notes(self) -> list[Note]:
        notes: list[Note] = []
        if self.short_lines:
            notes.append(ShortLines(tuple(self.short_lines[:NAMED]), len(self.short_lines)))
        if self._joined_lines:
            notes.append(LinesJoined(self._joined_lines[0], len(self._joined_lines)))
        return notes

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        if len(cells) < self.width:
            self.short_lines.append(line)
            return cells + [""] * (self.width - len(cells))
        if filled(cells[self.width :]):
            raise DataError(
                f"Line {line:,} has {len(cells):,} cells where the table has {counted(self.width, 'column')}. "
                "Put quotes around values that hold the separator, or choose another separator."
            )
        return cells[: self.width]
