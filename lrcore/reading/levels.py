"""Read a column of any type as numbers, or as levels."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from lrcore.model import Floats, Ints
from lrcore.reading.numbers import read_numbers


class Levels(NamedTuple):
    codes: Ints  # -1 where missing
    labels: list[str]  # in sort order
    values: list[Any]  # the same, in the column's own type


def label(value: Any) -> str:
    """2.0 and 2 are one level."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()


def key(text: str) -> str:
    return text.strip().lower()


def is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def is_quantity(column: pd.Series) -> bool:
    """A number or a date: not a category unless the user says so."""
    return column.dtype.kind in "iufM"


def as_levels(column: pd.Series) -> Levels:
    codes, found = pd.factorize(column)
    values = found.tolist()
    all_numbers = all(type(value) in (int, float) for value in values)
    keys = values if all_numbers else [key(label(value)) for value in values]  # numbers sort as numbers
    spelling = dict(zip(reversed(keys), reversed(values), strict=True))  # reversed, so that the first spelling stays
    spelling.pop("", None)
    rank = {level: place for place, level in enumerate(sorted(spelling))}
    ordered = [spelling[level] for level in rank]
    places = [rank.get(level, -1) for level in keys]
    places.append(-1)  # the code of a missing cell, -1, picks this
    return Levels(np.array(places)[codes], [label(value) for value in ordered], ordered)


def as_numbers(column: pd.Series) -> Floats:
    """NaN where a cell is missing or no finite number. A date counts the days since 1970."""
    if column.dtype.kind == "M":
        column = (column - pd.Timestamp(0, tz=column.dt.tz)) / pd.Timedelta(days=1)
    elif column.dtype.kind not in "iufb":
        levels = as_levels(column)
        readings = read_numbers(pa.array(levels.labels, pa.string()))
        return np.append(readings.values(readings.evidence() or "."), np.nan)[levels.codes]
    if column.dtype == np.int64:
        return column.to_numpy()  # exact as it is, and a copy of every column would double a large table
    values = np.asarray(column.array, dtype=np.float64)
    return np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values
