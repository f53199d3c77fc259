"""One sheet of a workbook: as text, to find the table in, and with the types that the file gave its cells."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineSheet, CellError

from lrcore import limits
from lrcore.reading.archive import Merge
from lrcore.reading.looks import Row
from lrcore.reading.numbers import whole_if_possible

Cell = str | float | datetime.datetime


class Sheet:
    def __init__(self, sheet: CalamineSheet, merges: Sequence[Merge]) -> None:
        self.name, self.height, self.width = sheet.name, sheet.height, sheet.width
        limits.require(self.width, limits.COLUMNS, "columns")
        limits.require(self.width * self.height, limits.CELLS, "cells")
        self._sheet = sheet
        self._merges = self._merges_by_row(merges)

    def text_rows(self) -> Iterator[Row]:
        for line, cells in enumerate(self._rows(), 1):
            if cells.count("") == len(cells):
                yield line, line, []
            else:
                yield line, line, [_text(cell) for cell in cells]

    def typed_columns(self, lines: Sequence[int], texts: list[pa.ChunkedArray]) -> list[pd.Series | pa.ChunkedArray]:
        """The columns of the rows on `lines`. One in which the file typed nothing stays as it is in `texts`."""
        wanted = set(lines)
        rows = [cells for line, cells in enumerate(self._rows(), 1) if line in wanted]
        return [_typed([cells[j] for cells in rows], text) for j, text in enumerate(texts)]

    def _rows(self) -> Iterator[list[Cell]]:
        """From the sheet's first row, with each merged cell's value in all the places that it covers."""
        if not self.height:
            return
        running: list[tuple[int, range, Cell]] = []  # each merge's last row, columns and value
        read_rows: Iterator[list[Any]] = self._sheet.iter_rows(preserve_errors=True)
        for row, read in enumerate(read_rows):
            cells = [cell if type(cell) in (str, float) else _cell(cell) for cell in read]
            for last_row, columns in self._merges.get(row, ()):
                is_alone = cells.count("") >= len(cells) - 1
                if is_alone and len(columns) > 1:
                    continue  # a title or a remark; repeated, it would look like a row of the table
                running.append((last_row, columns, cells[columns[0]]))
            running = [merge for merge in running if merge[0] >= row]
            for _, columns, value in running:
                for j in columns:
                    if cells[j] == "":
                        cells[j] = value
            yield cells

    def _merges_by_row(self, merges: Sequence[Merge]) -> dict[int, list[tuple[int, range]]]:
        """Cut to the sheet's rectangle. The reader's rows leave out the empty columns on the left."""
        top_row, margin = self._sheet.start or (0, 0)
        by_row = defaultdict(list)
        covered = 0
        for (top, left), (bottom, right) in merges:
            columns = range(left - margin, min(right - margin + 1, self.width))
            last_row = min(bottom, top_row + self.height - 1)
            if left < margin or not columns or not top_row <= top <= last_row:
                continue
            covered += len(columns) * (last_row - top + 1)
            if covered > self.width * self.height:
                break  # only a damaged file has merges that overlap
            by_row[top].append((last_row, columns))
        return by_row


def _cell(read: object) -> Cell:
    if isinstance(read, CellError):
        return read.value
    if isinstance(read, datetime.datetime):
        return read.replace(tzinfo=None)
    if isinstance(read, datetime.date):
        return datetime.datetime.combine(read, datetime.time())
    if isinstance(read, int) and not isinstance(read, bool):
        return float(read)
    return str(read)  # True, False, a time of day or a duration


def _text(cell: Cell) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return cell


def _typed(cells: list[Cell], text: pa.ChunkedArray) -> pd.Series | pa.ChunkedArray:
    kinds = {type(cell) for cell in cells if not isinstance(cell, str) or cell.strip()}
    if kinds <= {str}:
        return text
    if len(kinds) > 1:
        return pd.Series(cells, dtype=object)
    values = [None if isinstance(cell, str) else cell for cell in cells]
    if kinds == {datetime.datetime}:
        return pd.Series(values, dtype="datetime64[us]")
    return whole_if_possible(np.array(values, dtype=float))
