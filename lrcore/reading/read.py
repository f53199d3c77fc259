"""`read_table`: a file as people really save it, as a typed table."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore import limits
from lrcore.errors import DataError
from lrcore.reading.cells import Typist
from lrcore.reading.delimited import decode, detect_encoding, detect_separator, text_rows
from lrcore.reading.layout import Grid, find_grid, unique_names
from lrcore.reading.notes import EncodingAssumed, Note, SheetChosen
from lrcore.reading.numbers import leading_mark, read_numbers
from lrcore.reading.parquet import parquet_columns
from lrcore.reading.table import Table
from lrcore.reading.workbook import workbook_rows

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a zip archive (xlsx, ods), and xls
VOTING_COLUMNS, VOTING_ROWS = 100, 200  # that choose the file's decimal mark
COMMA_ROWS = 500  # that are searched for a comma when the vote is a tie


def read_table(
    source: str | os.PathLike[str] | bytes,
    *,
    sheet: str | int | None = None,
    header: bool | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
) -> Table:
    """Read delimited text, xlsx, xls, ods or Parquet. An option left at None is worked out from the content.

    `decimal` ("." or ",") and `day_first` apply to columns that can be read both ways, such as 1,234 or 01/02/2024.
    Raises DataError, with the cause, for anything that is not a readable table.
    """
    if decimal not in (None, ".", ",") or (separator is not None and len(separator) != 1):
        raise DataError('decimal must be "." or ",", and separator a single character.')
    data = file_bytes(source)
    notes: list[Note] = []
    reading: dict[str, object] = {}
    sheets: tuple[str, ...] = ()
    lines: Sequence[int]
    if data.startswith(b"PAR1") and not data.startswith(b"PAR1,"):
        names, columns = parquet_columns(data, notes)
        lines = range(1, len(columns[0]) + 1)
    else:
        if data.startswith(_WORKBOOK_STARTS):
            found, sheet, sheets = workbook_rows(data, sheet)
            reading["sheet"] = sheet
            if len(sheets) > 1:
                notes.append(SheetChosen(sheet, len(sheets)))
            ends_mid_line, separator = False, None
        else:
            reading["encoding"] = encoding = encoding or detect_encoding(data)
            if not encoding.startswith("utf"):
                notes.append(EncodingAssumed(encoding))
            text = decode(data, encoding)
            reading["separator"] = separator = separator or detect_separator(text)
            found = text_rows(text, separator)
            ends_mid_line = not text.endswith(("\n", "\r"))
            del text  # so that it is freed as soon as its rows are read
        grid = find_grid(found, header, ends_mid_line, notes)
        reading["header"] = grid.header is not None
        names, columns = _used_columns(grid)
        lines = grid.lines

    mark, mark_is_known = _decimal_mark(columns, decimal, separator)
    typist = Typist(lines, notes, mark, mark_is_known, day_first)
    typed = {
        name: column if isinstance(column, pd.Series) else typist.column(name, column)
        for name, column in zip(unique_names(names, notes), columns, strict=True)
    }
    return Table(pd.DataFrame(typed, copy=False), tuple(notes), reading | typist.assumed, sheets)


def file_bytes(source: str | os.PathLike[str] | bytes) -> bytes:
    try:
        size = len(source) if isinstance(source, bytes | bytearray) else Path(source).stat().st_size
        megabytes = limits.megabytes(size)
        if megabytes > limits.FILE_MB:
            raise DataError(f"The file is too large: {megabytes:,.1f} MB, and the limit is {limits.FILE_MB} MB.")
        if not size:
            raise DataError("The file is empty.")
        return bytes(source) if isinstance(source, bytes | bytearray) else Path(source).read_bytes()
    except OSError as error:
        raise DataError(f"The file cannot be opened: {error.strerror}.") from error


def _used_columns(grid: Grid) -> tuple[list[str], list[pa.ChunkedArray]]:
    """The names and cells of the columns that have either."""
    names, columns = [], []
    for place, cells in enumerate(grid.columns):
        name = grid.header[place] if grid.header else ""
        if name.strip() or pc.any(pc.not_equal(cells, "")).as_py():
            names.append(name)
            columns.append(cells)
    return names, columns


def _decimal_mark(columns: list[pa.ChunkedArray], chosen: str | None, separator: str | None) -> tuple[str, bool]:
    """The mark for numbers such as 1,234 that can be read both ways, and whether it is more than a guess."""
    if chosen:
        return chosen, True
    if separator is None:  # not a text file, so its numbers come with points
        return ".", True
    samples = (pc.utf8_trim_whitespace(column[:VOTING_ROWS]).combine_chunks() for column in columns[:VOTING_COLUMNS])
    votes = Counter(read_numbers(sample).evidence() for sample in samples)
    if shown := leading_mark(points=votes["."], commas=votes[","]):
        return shown, True
    if separator == ";" and any(pc.any(pc.match_substring(column[:COMMA_ROWS], ",")).as_py() for column in columns):
        return ",", False  # semicolons separate where the comma is taken
    return ".", separator == ","
