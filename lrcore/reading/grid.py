"""From a file's bytes to its cells as they came, with every line accounted for. No cell is given a meaning here."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore import limits
from lrcore.errors import DataError
from lrcore.reading.delimited import detect_separator, text_rows
from lrcore.reading.formats import is_parquet, is_workbook, refuse_other_formats
from lrcore.reading.header import Expected
from lrcore.reading.layout import Layout, find_layout, unique_names
from lrcore.reading.layout_notes import ColumnsRenamed, EncodingAssumed, SheetChosen
from lrcore.reading.ledger import Ledger, SetAside
from lrcore.reading.looks import plain
from lrcore.reading.notes import Note
from lrcore.reading.parquet import parquet_columns
from lrcore.reading.quotes import settle_dialect
from lrcore.reading.text import Text, detect_encoding
from lrcore.reading.workbook import open_sheet

__all__ = ["File", "Grid", "SetAside", "file_bytes", "read_grid"]

File = str | os.PathLike[str] | bytes
Column: TypeAlias = pd.Series | pa.ChunkedArray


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
    """An option left at None is worked out from the content, or asked for with an AmbiguityError.

    `keep` names lines to read as data that would be set aside. `expected` has, for each column that a saved model
    needs, the names it may go by: the row that holds them is the header, and every line below it that is not empty
    is a row.
    """
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise DataError("separator must be a single character, and not a quote or a line break.")
    data = file_bytes(source)
    refuse_other_formats(data)
    notes: list[Note] = []
    if is_parquet(data):
        names, columns = parquet_columns(data, notes)
        cells = _frame(dict(zip(unique_names(names, notes), columns, strict=True)))
        return Grid(cells, range(1, len(cells) + 1), notes=tuple(notes))

    reading: dict[str, object] = {}
    sheets: tuple[str, ...] = ()
    if is_workbook(data):
        chosen, sheets = open_sheet(data, sheet, expected)
        reading["sheet"] = chosen.name
        if len(sheets) > 1:
            notes.append(SheetChosen(chosen.name, len(sheets)))
        ledger = Ledger(keep, separator=" ")
        layout = find_layout(chosen.text_rows(), ledger, notes, header=header, expected=expected, ends_mid_line=False)
        columns = chosen.typed_columns(layout.lines, layout.columns)
    else:
        encoding = encoding or detect_encoding(data)
        if not encoding.lower().startswith("utf"):
            notes.append(EncodingAssumed(encoding))
        text = Text(data, encoding)
        dialect = settle_dialect(text, separator or _separator(text.start, expected), quotes, notes)
        reading.update(encoding=encoding, separator=dialect.separator)
        if quotes is not None or not dialect.quotes:
            reading["quotes"] = dialect.quotes
        ledger = Ledger(keep, dialect.separator)
        rows = text_rows(text, dialect)
        layout = find_layout(rows, ledger, notes, header=header, expected=expected, ends_mid_line=text.ends_mid_line)
        columns = layout.columns

    reading["header"] = layout.header_line is not None
    if keep:
        reading["keep"] = sorted(ledger.keep)
    cells = _frame(_used_columns(layout, columns, expected, notes))
    return Grid(cells, layout.lines, layout.header_line, ledger.lines, tuple(notes), reading, sheets)


def _separator(start: str, expected: Expected) -> str:
    """Under a header that is the one name that a model needs, a comma is part of a number."""
    first_line = plain(start.lstrip().partition("\n")[0]).strip('"')
    if len(expected) == 1 and any(first_line == plain(name) for names in expected for name in names):
        return "\t"
    return detect_separator(start)


def _used_columns(
    layout: Layout, columns: Sequence[Column], expected: Expected, notes: list[Note]
) -> dict[str, Column]:
    """Those with a name or a cell. One without a name is called by its place, whatever the others hold."""
    needed = {plain(name) for names in expected for name in names}
    names = unique_names(layout.names, [])
    used, renamed = {}, []
    for given, name, text, column in zip(layout.names, names, layout.columns, columns, strict=True):
        if given.strip() or name in needed or pc.any(pc.not_equal(pc.utf8_trim_whitespace(text), "")).as_py():
            used[name] = column
            if plain(name) != plain(given):
                renamed.append(name)
    if not used:
        raise DataError("The file is empty.")
    if renamed and layout.header_line:
        notes.append(ColumnsRenamed(tuple(renamed)))
    return used


def _frame(columns: dict[str, Column]) -> pd.DataFrame:
    series = {}
    for name, column in columns.items():
        if isinstance(column, pd.Series):
            series[name] = column
        else:
            series[name] = pd.Series(column, dtype=pd.ArrowDtype(pa.string()))
    return pd.DataFrame(series, copy=False)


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
