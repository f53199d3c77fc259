"""From a table's columns to a matrix of numbers: a category becomes a 0/1 column for each level but the first."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrcore.data.cases import Cases, quantiles
from lrcore.data.curves import learn_knots
from lrcore.errors import DataError
from lrcore.experiment import Preparation
from lrcore.grammar import listed
from lrcore.model import Floats, Ints
from lrcore.notation import CURVE, LOG
from lrcore.reading.levels import Levels, as_levels, as_numbers, is_quantity, key
from lrcore.reading.roles import Role
from lrcore.reading.table import require_columns

Values = Floats | Levels
MISSING, UNSEEN = -1, -2
LARGEST = 1e100  # scaling squares the numbers and sums them, which must not overflow


@dataclass(frozen=True)
class Column:
    name: str
    levels: tuple[str, ...]  # empty for a number; the first is the reference
    typical: float  # the median, or the commonest level's place; it stands in for a missing value
    log: bool = False  # the model sees its logarithm
    knots: tuple[float, ...] = ()  # of its curve, if it has one

    @property
    def names(self) -> list[str]:
        return [f"{self.name}={level}" for level in self.levels[1:]] if self.levels else [self.name]

    @property
    def bends(self) -> int:
        return max(0, len(self.knots) - 2)

    def places(self, values: Levels) -> Ints:
        """Each row's place among `levels`, or MISSING, or UNSEEN."""
        known = {level: place for place, level in enumerate(self.levels)}
        places = [known.get(text, UNSEEN) for text in values.labels]
        places.append(MISSING)  # the code of a missing cell, -1, picks this
        return np.array(places)[values.codes]


def chosen_features(roles: dict[str, Role], wanted: Sequence[str]) -> list[str]:
    """The default: the columns that are not left out, and those that are `wanted` anyway."""
    names = [name for name, role in roles.items() if name in wanted or not role.left_out]
    if not names and roles:
        reasons = [f"{name} is {role.left_out}" for name, role in roles.items()]
        raise DataError(f"There is no usable feature: {listed(reasons)}.")
    if not names:
        raise DataError("There is no usable feature: the table holds only the target.")
    return names


def read_features(
    frame: pd.DataFrame, names: Sequence[str], categorical: Sequence[str], numeric: Sequence[str] = ()
) -> dict[str, Values]:
    """As numbers or as levels."""
    require_columns(frame, [*names, *categorical, *numeric])
    is_numeric = {name: name not in categorical and (name in numeric or is_quantity(frame[name])) for name in names}
    return {name: as_numbers(frame[name]) if is_numeric[name] else as_levels(frame[name]) for name in names}


def is_missing(values: Values) -> np.ndarray:
    return values.codes < 0 if isinstance(values, Levels) else np.isnan(values)


def taken(values: Values, rows: Ints) -> Values:
    return values._replace(codes=values.codes[rows]) if isinstance(values, Levels) else values[rows]


def learn_columns(
    features: dict[str, Values], cases: Cases, preparation: Preparation, medians: bool = True
) -> tuple[Column, ...]:
    """What `cases` alone say of each feature. One that is constant in them is left out."""
    shapes = {term.columns: term.kind for term in preparation.parsed_terms}
    references, weights, columns = dict(preparation.reference), cases.weights, []
    for name, values in features.items():
        if isinstance(values, Levels):
            columns.append(_category(name, values, cases.ids, weights, references.get(name)))
        else:
            columns.append(_number(name, values[cases.ids], weights, shapes.get((name,), ""), medians))
    return tuple(filter(None, columns))


def _category(name: str, values: Levels, rows: Ints, weights: Floats | None, reference: str | None) -> Column | None:
    counts = np.bincount(values.codes[rows] + 1, weights, len(values.labels) + 1)[1:]
    seen = np.flatnonzero(counts)
    if reference is not None:
        seen = seen[np.argsort(seen != _place_of(reference, name, values.labels), kind="stable")]
    if len(seen) < 2:
        return None
    return Column(name, tuple(values.labels[k] for k in seen), int(counts[seen].argmax()))


def _place_of(level: str, name: str, labels: list[str]) -> int:
    if level in labels:
        return labels.index(level)
    for place, label in enumerate(labels):
        if key(level) in (key(label), f"{label}.0"):  # a whole number may have been given as a float
            return place
    raise DataError(f"{name} has no level {level} to be its reference. Its levels are {listed(labels, most=8)}.")


def _number(name: str, values: Floats, weights: Floats | None, shape: str, median: bool) -> Column | None:
    known = values
    if (is_gap := np.isnan(values)).any():
        known, weights = values[~is_gap], None if weights is None else weights[~is_gap]
    if not len(known):
        return None
    low, high = float(known.min()), float(known.max())
    if low == high:  # not the deviation: that of seven 0.1s is 1e-17
        return None
    if max(-low, high) > LARGEST:
        raise DataError(f"{name} holds numbers too large to compute with. Divide it by a power of ten.")
    typical = float(quantiles(known, np.array(0.5), weights) if median else known[0])
    return Column(name, (), typical, shape == LOG, learn_knots(name, known, weights) if shape == CURVE else ())


def all_constant(names: Sequence[str]) -> DataError:
    return DataError(f"There is no usable feature: {listed(names)} never changes in the training rows.")


def width(columns: Sequence[Column]) -> int:
    return sum(max(1, len(column.levels) - 1) for column in columns)


def encode(columns: Sequence[Column], features: dict[str, Values], rows: Ints, spare: int = 0) -> Floats:
    """A missing or unseen value counts as the typical one. `spare` columns are left at the end for other terms."""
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
            numbers[np.isnan(numbers)] = column.typical
            matrix[:, first] = numbers
        first += width([column])
    return matrix
