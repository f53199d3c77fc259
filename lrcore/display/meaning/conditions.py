"""Under an interaction, a column's own odds ratio holds for one value of its partner. This chooses that value."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lrcore.analysis.design import Design
from lrcore.data.cases import quantiles
from lrcore.data.curves import bends
from lrcore.data.encoding import Column

QUARTILES = np.array([0.25, 0.5, 0.75])
MOST_DIGITS = 12


class Condition(NamedTuple):
    of_the_ratio: str
    of_the_coefficient: str  # which is always for the partner's terms at 0
    terms: dict[int, float]  # the partner's, by their places; empty if they are all 0


def condition_on(design: Design, column: Column) -> Condition:
    """A category's reference, or a number's 0. Where 0 lies outside the data, a typical value takes its place."""
    name = column.name
    if column.levels:
        return Condition(f"{name} is {column.levels[0]}", f"{name} is {column.levels[0]}", {})
    values, is_date = design.values(name), design.schema[name].kind == "date"
    value = zero = 1.0 if column.log else 0.0
    if is_date or not values.min() <= zero <= values.max():
        low, median, high = quantiles(values, QUARTILES, design.cases.weights)
        value = next((near for near in _roundings(median, is_date) if low <= near <= high), median)

    def at(number: float) -> str:
        written = str(np.datetime64(math.floor(number), "D")) if is_date else f"{number:,.12g}".replace("-", "−")
        return f"{name} is {written}"

    terms = [math.log(value) if column.log else value]
    if column.knots:
        terms += bends(np.array([value]), column.knots)[0].tolist()
    is_bent_at_zero = column.knots and column.knots[0] < 0  # below its first knot a curve has no bends
    return Condition(
        at(value),
        f"the terms of curve({name}) are 0" if is_bent_at_zero else at(zero),
        {place: term for place, term in zip(design.terms.places(name), terms, strict=True) if term},
    )


def _roundings(value: float, is_date: bool) -> Iterator[float]:
    """The roundest first."""
    if is_date:
        day = np.datetime64(math.floor(value), "D")
        return (float(day.astype(f"M8[{unit}]").astype("M8[D]").astype(int)) for unit in "YMD")
    return (float(f"{value:.{digits}g}") for digits in range(1, MOST_DIGITS + 1))
