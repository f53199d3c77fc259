"""Rows of text cells from xlsx, xls and ods workbooks."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from functools import partial

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from lrcore import limits
from lrcore.errors import DataError
from lrcore.grammar import counted
from lrcore.reading.delimited import Row


def workbook_rows(data: bytes, sheet: str | int | None) -> tuple[Iterator[Row], str, tuple[str, ...]]:
    """The rows of `sheet`, or of the first sheet that holds a table; its name; and all the names."""
    try:
        if data.startswith(b"PK"):
            _check_unpacked_size(zipfile.ZipFile(io.BytesIO(data)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        names = tuple(s.name for s in sorted(sheets, key=lambda s: s.visible != SheetVisibleEnum.Visible))
        if isinstance(sheet, int):
            if not 0 <= sheet < len(names):
                raise DataError(f"The workbook has only {counted(len(names), 'sheet')}: {', '.join(names)}.")
            sheet = names[sheet]
        if sheet is not None and sheet not in names:
            raise DataError(f"There is no sheet called {sheet}. The sheets are: {', '.join(names)}.")
        load = partial(book.get_sheet_by_name, load_merged_cells=False)
        candidates = map(load, names if sheet is None else [sheet])
        chosen = next((s for s in candidates if s.width > 1 and s.height > 1), None)
        chosen = chosen or load(sheet or names[0])
    except (DataError, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in the Rust reader is no Exception
        raise DataError(
            "This workbook cannot be opened: it is cut off, damaged, locked or not a spreadsheet."
        ) from error
    _check_extent(chosen.width, chosen.height)
    rows = chosen.iter_rows() if chosen.height else iter(())
    return ((line, [_text(cell) for cell in row]) for line, row in enumerate(rows, 1)), chosen.name, names


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)


def _check_unpacked_size(archive: zipfile.ZipFile) -> None:
    """The reader allocates the whole rectangle up to the farthest cell, however empty, so that is measured first."""
    unpacked = sum(part.file_size for part in archive.infolist())
    limits.require(limits.megabytes(unpacked), limits.UNPACKED_MB, "MB once unpacked")
    for name in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            _check_extent(*_xlsx_extent(archive.read(name)))
        elif name == "content.xml":
            for sheet in archive.read(name).split(b"</table:table>"):
                _check_extent(*_ods_extent(sheet))


def _check_extent(width: int, height: int) -> None:
    limits.require(width, limits.COLUMNS, "columns")
    limits.require(width * height, limits.CELLS, "cells")


def _xlsx_extent(xml: bytes) -> tuple[int, int]:
    last_value = xml.rfind(b"</c>")
    last_row_start = max(0, xml.rfind(b"<row ", 0, last_value))
    last_row = re.compile(rb'<row [^>]*?\br="(\d+)"').match(xml, last_row_start)
    height = int(last_row[1]) if last_row else 0
    far_columns = set(re.findall(rb' r="([A-Z]{2,3})\d+"[^>/]*>', xml))  # up to Z, the width is no danger
    return max(map(_column_number, far_columns), default=1), height


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _ods_extent(xml: bytes) -> tuple[int, int]:
    def count(part: bytes, element: bytes, repeats: bytes) -> int:
        """Up to the last value: a sheet and each of its rows end in a long empty run, which costs nothing."""
        part = part[: part.rfind(b"office:value-type") + 1]
        return part.count(element) + sum(int(n) - 1 for n in re.findall(repeats + rb'-repeated="(\d+)"', part))

    rows = xml.split(b"<table:table-row")[1:]
    width = max((count(row, b"<table:table-cell", b"columns") for row in rows), default=0)
    return width, count(xml, b"<table:table-row", b"rows")
