"""Read a column of any type as numbers, or as levels."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from lrcore.model import Floats, Ints
from lrcore.reading.distinct import spelled
from lrcore.reading.numbers import read_numbers


class Levels(NamedTuple):
    codes: Ints  # -1 where missing
    labels: list[str]  # in sort order
    values: list[Any]  # the same, in the column's own type


def key(text: str) -> str:
    return text.strip().lower()


def is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def is_quantity(column: pd.Series) -> bool:
    """A number or a date: not a category unless the user says so."""
    return column.dtype.kind in "iufM"


def as_levels(column: pd.Series) -> Levels:
    """In a Categorical's own order; otherwise numbers sort as numbers, and words regardless of case."""
    codes, found = pd.factorize(column, sort=isinstance(column.dtype, pd.CategoricalDtype))
    values = found.tolist()
    texts = [spelled(value) for value in values]
    value_of = dict(zip(texts, values, strict=True))
    value_of.pop("", None)
    if isinstance(column.dtype, pd.CategoricalDtype):
        labels = list(value_of)
    elif all(type(value) in (int, float) for value in values):
        labels = sorted(value_of, key=value_of.__getitem__)
    else:
        labels = sorted(value_of, key=lambda text: (key(text), text))
    rank = {text: place for place, text in enumerate(labels)}
    places = [rank.get(text, -1) for text in texts]
    places.append(-1)  # the code of a missing cell, -1, picks this
    return Levels(np.array(places)[codes], labels, [value_of[text] for text in labels])


def as_numbers(column: pd.Series) -> Floats:
    """NaN where a cell is missing or no finite number. A date counts the days since 1970."""
    if column.dtype.kind == "M":
        column = (column - pd.Timestamp(0, unit="s", tz=column.dt.tz)) / np.timedelta64(1, "D")
    elif column.dtype.kind not in "iufb":
        levels = as_levels(column)
        readings = read_numbers(pa.array(levels.labels, pa.string()))
        return np.append(readings.either(readings.evidence() or "."), np.nan)[levels.codes]
    if column.dtype == np.int64:
        return column.to_numpy()  # exact as it is, and a copy of every column would double a large table
    values = np.asarray(column.array, dtype=np.float64)
    return np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values
