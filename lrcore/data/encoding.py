"""From a table's columns to a matrix of numbers: a category becomes a 0/1 column for each level but the first."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrcore.errors import DataError
from lrcore.grammar import listed
from lrcore.model import Floats, Ints
from lrcore.reading.levels import Levels, as_levels, as_numbers, is_quantity
from lrcore.reading.roles import Role

Values = Floats | Levels
MISSING, UNSEEN = -1, -2
LARGEST = 1e100  # scaling squares the numbers and sums them, which must not overflow


@dataclass(frozen=True)
class Column:
    name: str
    levels: tuple[str, ...]  # empty for a number; the first is the reference
    typical: float  # the median, or the commonest level's place; it stands in for a missing value

    @property
    def names(self) -> list[str]:
        return [f"{self.name}={level}" for level in self.levels[1:]] if self.levels else [self.name]

    def places(self, values: Levels) -> Ints:
        """Each row's place among `levels`, or MISSING, or UNSEEN."""
        known = {level: place for place, level in enumerate(self.levels)}
        places = [known.get(text, UNSEEN) for text in values.labels]
        places.append(MISSING)  # the code of a missing cell, -1, picks this
        return np.array(places)[values.codes]


def chosen_features(
    frame: pd.DataFrame, roles: dict[str, Role], target: str, features: Sequence[str], text: Sequence[str] = ()
) -> list[str]:
    """By default, the columns that are not left out, and those that were given the role of text."""
    if target in features:
        raise DataError(f"{target} is the target, so it cannot be a feature too.")
    names = list(features) or [
        name for name, role in roles.items() if name != target and (name in text or not role.left_out)
    ]
    if not names:
        reasons = [f"{name} is {role.left_out}" for name, role in roles.items() if name != target]
        if reasons:
            raise DataError(f"There is no usable feature: {listed(reasons)}.")
        raise DataError("There is no usable feature: the table holds only the target.")
    return names


def require_columns(frame: pd.DataFrame, names: Sequence[str]) -> None:
    if unknown := [name for name in names if name not in frame]:
        raise DataError(f"There is no column called {listed(unknown)}.")


def read_features(
    frame: pd.DataFrame, names: Sequence[str], categorical: Sequence[str], numeric: Sequence[str] = ()
) -> dict[str, Values]:
    """As numbers or as levels."""
    require_columns(frame, [*names, *categorical, *numeric])
    is_numeric = {name: name not in categorical and (name in numeric or is_quantity(frame[name])) for name in names}
    return {name: as_numbers(frame[name]) if is_numeric[name] else as_levels(frame[name]) for name in names}


def is_missing(values: Values) -> np.ndarray:
    return values.codes < 0 if isinstance(values, Levels) else np.isnan(values)


def learn_columns(features: dict[str, Values], rows: Ints, medians: bool = True) -> tuple[Column, ...]:
    """What `rows` alone say of each feature. One that is constant in them is left out."""
    columns = []
    for name, values in features.items():
        if isinstance(values, Levels):
            counts = np.bincount(values.codes[rows] + 1, minlength=len(values.labels) + 1)[1:]
            seen = np.flatnonzero(counts)
            if len(seen) > 1:
                columns.append(Column(name, tuple(values.labels[k] for k in seen), int(counts[seen].argmax())))
            continue
        known = values[rows]
        known = known[~np.isnan(known)]
        if len(known) and known.min() < known.max():  # not the deviation: that of seven 0.1s is 1e-17
            if max(-float(known.min()), known.max()) > LARGEST:
                raise DataError(f"{name} holds numbers too large to compute with. Divide it by a power of ten.")
            columns.append(Column(name, (), float(np.median(known)) if medians else 0.0))
    return tuple(columns)


def all_constant(names: Sequence[str]) -> DataError:
    return DataError(f"There is no usable feature: {listed(names)} never changes in the training rows.")


def width(columns: Sequence[Column]) -> int:
    return sum(max(1, len(column.levels) - 1) for column in columns)


def encode(columns: Sequence[Column], features: dict[str, Values], rows: Ints, spare: int = 0) -> Floats:
    """A missing or unseen value counts as the typical one. `spare` columns are left at the end for products."""
    matrix, first = np.zeros((len(rows), width(columns) + spare)), 0
    for column in columns:
        values = features[column.name]
        if isinstance(values, Levels):
            places = column.places(values)[rows]
            places[places < 0] = column.typical
            marked = np.flatnonzero(places)
            matrix[marked, first + places[marked] - 1] = 1.0
        else:
            numbers = values[rows]
            matrix[:, first] = np.where(np.isnan(numbers), column.typical, numbers)
        first += width([column])
    return matrix
