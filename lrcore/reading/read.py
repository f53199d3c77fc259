"""`read_table`: a file as people really save it, as a typed table."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal

import msgspec
import pandas as pd

from lrcore.errors import DataError
from lrcore.grammar import listed
from lrcore.reading.distinct import Distinct, spelled
from lrcore.reading.grid import File, Grid, read_grid
from lrcore.reading.guess import Cells, Correction, Guesser
from lrcore.reading.questions import AmbiguityError
from lrcore.reading.remarks import remarks
from lrcore.reading.table import Table


class _Correction(msgspec.Struct, forbid_unknown_fields=True):
    """What can be said of one column. `Field` says what each means."""

    name: Annotated[str, msgspec.Meta(pattern=r"\S")] = ""
    kind: Literal["number", "date", "text"] = "text"
    decimal: Literal[".", ","] = "."
    percent: Literal["fraction", "number"] = "fraction"
    bounds: bool = False
    day_first: bool = False
    year_first: bool = False
    latest_year: Annotated[int, msgspec.Meta(ge=1800, le=2200)] = 2000
    missing: tuple[str | float, ...] = ()
    not_missing: tuple[str, ...] = ()
    match_case: bool = False
    merge: dict[str, str] = {}


def read_table(
    source: File,
    *,
    sheet: str | int | None = None,
    header: bool | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    quotes: bool | None = None,
    keep: Collection[int] = (),
    decimal: str | None = None,
    day_first: bool | None = None,
    columns: Mapping[str, Correction] | None = None,
) -> Table:
    """Read delimited text, xlsx, xls, ods or Parquet. An option left at None is worked out from the content.

    Raises AmbiguityError, which names the option that answers it, where the file can be read in ways that give
    different numbers; and DataError, with the cause, for anything that is not a readable table.
    """
    grid = read_grid(
        source, sheet=sheet, header=header, separator=separator, encoding=encoding, quotes=quotes, keep=keep
    )
    return table_of(grid, decimal, day_first, columns or {})


def table_of(grid: Grid, decimal: str | None, day_first: bool | None, columns: Mapping[str, Correction]) -> Table:
    """The second half of `read_table`: the cells are given their meaning."""
    if decimal not in (None, ".", ","):
        raise DataError('decimal must be "." or ",".')
    corrections = _checked(columns, grid.cells.columns)
    cells = {name: _cells(column, corrections.get(name, {})) for name, column in grid.cells.items()}
    separator: Any = grid.reading.get("separator")
    guesser = Guesser(cells, corrections, separator, decimal, day_first)
    schema = {field.name: field for field in map(guesser.field, cells)}
    if guesser.questions:
        raise AmbiguityError(guesser.questions)
    if len(schema) < len(cells) or any(name in cells for name, field in schema.items() if name != field.source):
        raise DataError("A column cannot be given the same name that another has, or had in the file.")

    values, notes = {}, list(grid.notes)
    for name, field in schema.items():
        own = cells.pop(field.source)  # so that it is freed once it has been read
        read = field.read(own)
        values[name] = read.values
        notes += remarks(field, own, read, grid.lines)
    answers = {"decimal": decimal, "day_first": day_first, "columns": dict(columns) or None}
    reading = grid.reading | {option: answer for option, answer in answers.items() if answer is not None}
    return Table(pd.DataFrame(values, copy=False), schema, grid, tuple(notes), reading)


def _cells(column: pd.Series, correction: Correction) -> Cells:
    stays_typed = column.dtype.kind in "iufM" and "kind" not in correction
    return column if stays_typed else Distinct.of(column)


def _checked(columns: Mapping[str, Correction], names: Collection[str]) -> dict[str, Correction]:
    if unknown := [name for name in columns if name not in names]:
        raise DataError(f"There is no column called {listed(unknown)}. The file's are {listed(list(names), 12)}.")
    checked: dict[str, Correction] = {}
    for name, correction in columns.items():
        try:
            parsed = msgspec.convert(correction, _Correction)
        except msgspec.ValidationError as error:
            raise DataError(f"The options for the column {name} cannot be used. {error}.") from None
        parsed.missing = tuple(map(spelled, parsed.missing))
        checked[name] = {option: getattr(parsed, option) for option in correction}
    return checked
