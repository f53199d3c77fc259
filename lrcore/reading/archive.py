"""What must be read from a workbook's own bytes, because the reader tells it too late or not at all.

The reader allocates a sheet's whole rectangle, however empty, so that is measured first.
"""

import io
import re
import struct
import zipfile
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from lrcore import limits
from lrcore.errors import DataError

Merge = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first and last cell, from 0

SMALL_RECTANGLE = 3_000_000  # cells, of 32 bytes each in the reader
LEAST_BYTES_PER_CELL = 5  # of the file; a rectangle with fewer is nearly empty

_XLSX_CELL = re.compile(rb"""\sr=["']([A-Za-z]{1,9})(\d{1,12})["'][^<>/]{0,200}>""")  # one that is not empty
_XLS_EXTENT = re.compile(rb"\x00\x02\x0e\x00(.{12})\x00\x00", re.DOTALL)  # a sheet's DIMENSIONS record
XLS_ROWS, XLS_COLUMNS = 65_536, 256
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class _OdsSheet(NamedTuple):
    width: int
    height: int
    merges: list[Merge]


class Archive:
    def __init__(self, data: bytes) -> None:
        self._parts: dict[str, str] = {}  # of an xlsx file, by the sheet's name
        self.ods_merges: dict[str, list[Merge]] | None = None
        if not data.startswith(b"PK"):
            _check_xls(data)
            return
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        unpacked = sum(part.file_size for part in self._zip.infolist())
        limits.require(limits.megabytes(unpacked), limits.UNPACKED_MB, "MB once unpacked")
        if "xl/workbook.xml" in self._zip.namelist():
            self._parts = self._xlsx_parts()
        elif "content.xml" in self._zip.namelist():
            self._check_ods()

    def check_sheet(self, name: str) -> None:
        if name not in self._parts:
            return
        xml = self._zip.read(self._parts[name])
        columns, rows = set(), set()
        for cell in _XLSX_CELL.finditer(xml):
            columns.add(cell[1])
            rows.add(cell[2])
        width = max((_column_number(letters.upper()) for letters in columns), default=0)
        height = max(map(int, rows), default=0)
        limits.require(width, limits.COLUMNS, "columns")
        _check_rectangle(f"The sheet {name}", width * height, height, len(xml))

    def _xlsx_parts(self) -> dict[str, str]:
        links = ElementTree.fromstring(self._zip.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        paths = {path.lower(): path for path in self._zip.namelist()}
        parts = {}
        for sheet in ElementTree.fromstring(self._zip.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
            link = next(value for key, value in sheet.items() if key.endswith("}id"))
            path = "xl/" + targets[link].removeprefix("/").removeprefix("xl/")
            parts[sheet.get("name", "")] = paths.get(path.lower(), path)
        return parts

    def _check_ods(self) -> None:
        """The reader loads all of an ods file's sheets at once, so they are measured together."""
        self.ods_merges = {}
        size = self._zip.getinfo("content.xml").file_size
        cells = 0
        for name, sheet in self._ods_sheets():
            cells += sheet.width * sheet.height
            _check_rectangle(f"The sheet {name}", cells, sheet.height, size)
            self.ods_merges[name] = sheet.merges

    def _ods_sheets(self) -> Iterator[tuple[str, _OdsSheet]]:
        """Each up to its last value: a sheet and its rows end in long empty runs, which cost nothing."""
        row = column = width = height = 0
        has_value = False
        merges: list[Merge] = []
        for _, element in ElementTree.iterparse(self._zip.open("content.xml")):
            tag = element.tag.removeprefix(_ODS)
            if tag in ("table-cell", "covered-table-cell"):
                down, across = _count(element, "rows-spanned"), _count(element, "columns-spanned")
                if down * across > 1:
                    merges.append(((row, column), (row + down - 1, column + across - 1)))
                column += _count(element, "columns-repeated")
                if any(key.endswith(("value-type", "value", "formula")) for key in element.attrib):
                    width, has_value = max(width, column), True
            elif tag == "table-row":
                row += _count(element, "rows-repeated")
                if has_value:
                    height = row
                column, has_value = 0, False
            elif tag == "table":
                yield element.get(f"{_ODS}name", ""), _OdsSheet(width, height, merges)
                row, width, height, merges = 0, 0, 0, []
            element.clear()


def _check_xls(data: bytes) -> None:
    """Each sheet states its extent, and the reader loads them all at once."""
    cells = 0
    for record in _XLS_EXTENT.finditer(data):
        top, bottom, left, right = struct.unpack("<IIHH", record[1])
        if top < bottom <= XLS_ROWS and left < right <= XLS_COLUMNS:  # otherwise the bytes only look like one
            cells += (bottom - top) * (right - left)
            _check_rectangle("A sheet", cells, bottom, len(data))


def _count(element: ElementTree.Element, what: str) -> int:
    return max(1, int(element.get(f"{_ODS}number-{what}", 1)))


def _check_rectangle(sheet: str, cells: int, height: int, size: int) -> None:
    limits.require(cells, limits.CELLS, "cells")
    if cells > max(SMALL_RECTANGLE, size / LEAST_BYTES_PER_CELL):
        raise DataError(
            f"{sheet} reaches to row {height:,} and spans {cells:,} cells, nearly all empty or repeated. "
            "Delete what lies outside the table, or save the table as CSV."
        )


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
