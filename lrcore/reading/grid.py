"""From a file's bytes to its cells as they came, with every line accounted for. No cell is given a meaning here."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore import limits
from lrcore.errors import DataError
from lrcore.reading.delimited import decode, detect_encoding, detect_separator, text_rows
from lrcore.reading.layout import find_grid, unique_names
from lrcore.reading.notes import EncodingAssumed, Note, SheetChosen
from lrcore.reading.parquet import parquet_columns
from lrcore.reading.workbook import workbook_rows

File = str | os.PathLike[str] | bytes
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a zip archive (xlsx, ods), and xls


class SetAside(NamedTuple):
    line: int  # of the file, from 1
    reason: str  # a short phrase, such as "a total"
    text: str  # the start of the line
    can_keep: bool  # whether `keep` can make it a row of data


@dataclass(frozen=True, eq=False)
class Grid:
    """A column of `cells` holds text, as Arrow strings with "" for a blank, unless the file typed its cells.

    Then it is of numbers or of dates, or of dtype object where those are mixed with text.
    """

    cells: pd.DataFrame
    lines: Sequence[int]  # each row's line in the file
    header_line: int | None = None
    set_aside: Sequence[SetAside] = ()
    notes: tuple[Note, ...] = ()
    reading: dict[str, object] = field(default_factory=dict)  # the options that applied, given or worked out
    sheets: tuple[str, ...] = ()


def read_grid(
    source: File,
    *,
    sheet: str | int | None = None,
    header: bool | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    quotes: bool | None = None,
    keep: Collection[int] = (),
    expected: Collection[Collection[str]] = (),
) -> Grid:
    if separator is not None and len(separator) != 1:
        raise DataError("separator must be a single character.")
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
            ends_mid_line = False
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
        names, columns, lines = [], [], grid.lines
        for place, cells in enumerate(grid.columns):
            name = grid.header[place] if grid.header else ""
            if name.strip() or pc.any(pc.not_equal(cells, "")).as_py():
                names.append(name)
                columns.append(cells)
    series = [c if isinstance(c, pd.Series) else pd.Series(c, dtype=pd.ArrowDtype(pa.string())) for c in columns]
    frame = pd.DataFrame(dict(zip(unique_names(names, notes), series, strict=True)), copy=False)
    return Grid(frame, lines, notes=tuple(notes), reading=reading, sheets=sheets)


def file_bytes(source: File) -> bytes:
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
