"""`read_table`: a file as people really save it, as a typed table."""

import os
from collections import Counter
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore import limits
from lrcore.errors import DataError
from lrcore.reading.cells import Typist
from lrcore.reading.delimited import decode, detect_encoding, detect_separator, text_rows
from lrcore.reading.layout import find_grid, unique_names
from lrcore.reading.numbers import read_numbers
from lrcore.reading.parquet import parquet_columns
from lrcore.reading.table import Table
from lrcore.reading.workbook import workbook_rows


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
    data, notes = file_bytes(source), list[str]()
    reading: dict[str, object] = {}
    sheets: tuple[str, ...] = ()
    if data.startswith(b"PAR1") and data[4:5] != b",":
        names, columns = parquet_columns(data, notes)
        lines = range(1, len(columns[0]) + 1)
    else:
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            found, reading["sheet"], sheets = workbook_rows(data, sheet)
            notes += [f"Read the sheet {reading['sheet']}, one of {len(sheets)}."] * (len(sheets) > 1)
            ends_mid_line, separator = False, None
        else:
            reading["encoding"] = encoding = encoding or detect_encoding(data)
            notes += [f"The text was assumed to be in the {encoding} encoding."] * (not encoding.startswith("utf"))
            text = decode(data, encoding)
            reading["separator"] = separator = separator or detect_separator(text)
            found, ends_mid_line = text_rows(text, separator), not text.endswith(("\n", "\r"))
            del text
        grid = find_grid(found, header, ends_mid_line, notes)
        reading["header"] = grid.header is not None
        named = zip(grid.header or [""] * len(grid.columns), grid.columns, strict=True)
        kept = [(name, cells) for name, cells in named if name.strip() or pc.any(pc.not_equal(cells, "")).as_py()]
        names, columns, lines = [name for name, _ in kept], [cells for _, cells in kept], grid.lines  # type: ignore[assignment]

    mark = decimal or (_decimal_mark(columns) if separator else "")
    typist = Typist(lines, notes, mark or ".", bool(mark) or separator in (None, ","), day_first)
    if not mark and separator == ";" and any(pc.any(pc.match_substring(c[:500], ",")).as_py() for c in columns):
        typist.decimal = ","  # semicolons separate where the comma is taken
    typed = {
        name: column if isinstance(column, pd.Series) else typist.column(name, column)
        for name, column in zip(unique_names(names, notes), columns, strict=True)
    }
    return Table(pd.DataFrame(typed, copy=False), tuple(notes), reading | typist.assumed, sheets)


def file_bytes(source: str | os.PathLike[str] | bytes) -> bytes:
    try:
        size = len(source) if isinstance(source, bytes | bytearray) else Path(source).stat().st_size
        if size > limits.FILE_MB * 2**20:
            raise DataError(f"The file is too large: {size / 2**20:,.1f} MB, and the limit is {limits.FILE_MB} MB.")
        if not size:
            raise DataError("The file is empty.")
        return bytes(source) if isinstance(source, bytes | bytearray) else Path(source).read_bytes()
    except OSError as error:
        raise DataError(f"The file cannot be opened: {error.strerror}.") from error


def _decimal_mark(columns: list[pa.ChunkedArray]) -> str:
    """The mark that the file's unambiguous columns use, if any do."""
    votes = Counter(
        read_numbers(pc.utf8_trim_whitespace(column[:200]).combine_chunks()).evidence() for column in columns[:100]
    )
    return "." if votes["."] > votes[","] else "," if votes[","] > votes["."] else ""
