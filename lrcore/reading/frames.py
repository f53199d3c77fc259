"""The Schema of a DataFrame, whose cells came with their types."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd
from pandas.api.types import infer_dtype

from lrcore.errors import DataError
from lrcore.reading.distinct import Distinct
from lrcore.reading.numbers import whole_if_possible
from lrcore.reading.schema import MISSING, Field, Schema, as_typed
from lrcore.reading.spellings import spellings

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


def tidied(frame: pd.DataFrame, needed: Collection[str] | None = None) -> tuple[pd.DataFrame, Schema]:
    """With numbers and dates in columns of their own type, and one spelling for each word."""
    if not frame.columns.is_unique:
        raise DataError("The table's column names must differ from each other.")
    schema, changed = {}, {}
    for name in frame:
        if needed is None or name in needed:
            column = frame[name]
            schema[name], tidy = _column(name, column)
            if tidy is not column:
                changed[name] = tidy.set_axis(frame.index)
    if changed:
        frame = frame.copy(deep=False)
        for name, column in changed.items():
            frame[name] = column
    return frame, schema


def _column(name: str, column: pd.Series) -> tuple[Field, pd.Series]:
    held = infer_dtype(column) if column.dtype.kind in "OU" else ""
    if held in _NUMBERS:
        column = whole_if_possible(column.astype("Float64").to_numpy(float, na_value=float("nan")))
    elif held in ("date", "datetime"):
        column = pd.to_datetime(column, utc=True, errors="coerce").dt.tz_localize(None)
    field = as_typed(name, column)
    if held not in ("string", "categorical"):
        return field, column

    distinct = Distinct.of(column)
    merge, doubtful = spellings(distinct)
    field = replace(field, not_missing=tuple(distinct.examples(distinct.among(MISSING - {""}), len(distinct.texts))))
    if merge and (doubtful or held == "categorical"):
        return replace(field, match_case=True), column
    if merge:
        field = replace(field, merge=merge)
        return field, field.read(distinct).values
    return field, column
