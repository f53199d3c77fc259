"""Open an xlsx, xls or ods workbook, and choose the sheet that holds the table."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from lrcore.errors import DataError
from lrcore.grammar import counted
from lrcore.reading.archive import Archive
from lrcore.reading.header import HEAD_ROWS, Expected, expected_top
from lrcore.reading.looks import filled, is_value, is_word, plain
from lrcore.reading.sheet import Sheet

LONGEST_DESCRIPTION = 200  # rows; a longer sheet is data
VALUES_IN_PROSE = 0.25  # a sheet of explanations has a smaller share of numbers and dates


def open_sheet(data: bytes, sheet: str | int | None, expected: Expected) -> tuple[Sheet, tuple[str, ...]]:
    """The sheet that was asked for, or else the first with the table; and the names of all sheets."""
    book = _Book(data)
    names = book.names
    if isinstance(sheet, int):
        if not 0 <= sheet < len(names):
            raise DataError(f"The workbook has only {counted(len(names), 'sheet')}: {', '.join(names)}.")
        sheet = names[sheet]
    if sheet is not None:
        if sheet not in names:
            raise DataError(f"There is no sheet called {sheet}. The sheets are: {', '.join(names)}.")
        return book.load(sheet), names
    if expected and len(names) > 1:
        for candidate in book.readable(names):
            top = expected_top(_head(candidate), expected)
            if top and top.is_header:
                return candidate, names
    return _first_table(book), names


class _Book:
    def __init__(self, data: bytes) -> None:
        with _refusing_damage():
            self._archive = Archive(data)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
            sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
        self.names = tuple(sheet.name for sheet in sheets)
        if not self.names:
            raise DataError("This workbook has no sheet with cells.")

    def load(self, name: str) -> Sheet:
        with _refusing_damage():
            self._archive.check_sheet(name)
            if self._archive.ods_merges is not None:
                sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
                return Sheet(sheet, self._archive.ods_merges.get(name, []))
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=True)
            return Sheet(sheet, sheet.merged_cell_ranges)

    def readable(self, names: tuple[str, ...]) -> Iterator[Sheet]:
        """A sheet that is too large or damaged must not keep the others from being read."""
        for name in names:
            try:
                yield self.load(name)
            except DataError:
                continue


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (DataError, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in the Rust reader is no Exception
        raise DataError(
            "This workbook cannot be opened: it is cut off, damaged, locked or not a spreadsheet."
        ) from error


def _first_table(book: _Book) -> Sheet:
    """The first sheet with rows and columns, unless it only describes a later one."""
    for place, name in enumerate(book.names):
        chosen = book.load(name)
        if _is_table(chosen):
            later_names = book.names[place + 1 :]
            break
    else:
        return max(book.readable(book.names), key=lambda sheet: sheet.height)
    if chosen.height > LONGEST_DESCRIPTION:
        return chosen
    for later in book.readable(later_names):
        if _is_table(later) and _describes(chosen, later):
            chosen = later
        if chosen.height > LONGEST_DESCRIPTION:
            break
    return chosen


def _is_table(sheet: Sheet) -> bool:
    return sheet.width > 1 and sheet.height > 1


def _head(sheet: Sheet) -> list[list[str]]:
    rows = (cells for _, _, cells in sheet.text_rows() if cells)
    return list(islice(rows, HEAD_ROWS))


def _describes(sheet: Sheet, later: Sheet) -> bool:
    """Does it list the later sheet's column names, or is it shorter and prose?"""
    rows = _head(sheet)
    fullest = max(map(filled, _head(later)), key=len, default=[])
    names = {plain(cell) for cell in fullest if is_word(cell)}
    for column in zip(*rows, strict=True):
        listed = names.intersection(map(plain, column))
        if len(listed) > max(1, len(fullest) / 2) and later.height > 2:
            return len(set(filled(column))) == len(filled(column)) or _is_prose(rows)
    return later.height > sheet.height and _is_prose(rows)


def _is_prose(rows: list[list[str]]) -> bool:
    """Mostly words, and no line starts like another."""
    cells = [cell for row in rows for cell in filled(row)]
    openings = [texts[0] for texts in map(filled, rows) if texts]
    return sum(map(is_value, cells)) < VALUES_IN_PROSE * len(cells) and len(set(openings)) == len(openings)
