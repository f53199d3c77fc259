"""What static/equation.js needs to write given weights as an equation in the data's own units."""

import math
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from lrcore.data.prepare import Dataset
from lrcore.data.terms import POWERS, Terms
from lrcore.data.units import own_units
from lrcore.model import Floats

MOST_TERMS = 100  # that the equation spells out
USUAL_DIGITS, READABLE_DIGITS, MOST_DIGITS = 3, 8, 12


def equation(dataset: Dataset, X: Floats, weights: Floats, straight: bool = False) -> dict[str, Any]:
    """For each score, its terms from the one that matters most under `weights` to the one that matters least.

    A coefficient is the sum of its `shares` of the weights. With `straight`, only the inputs have any weight.
    """
    terms = dataset.terms
    count, factors = len(terms.inputs if straight else terms.centre), len(terms.factors)
    values = X[:, :factors] * terms.spread[:factors] + terms.centre[:factors]
    products, origins = [] if straight else terms.products, np.zeros(len(terms.centre))
    if terms.powers and products and _digits(values, products) > READABLE_DIGITS:
        origins[:factors] = _origins(terms, values)
    sizes = abs(weights[:, 1:]) * X.std(axis=0)
    order = np.argsort(-sizes[:, :count], kind="stable")[:, :MOST_TERMS]
    matrix = own_units(replace(terms, centre=terms.centre - origins)).tolil()
    shares: list[list[tuple[int, float]]] = [[] for _ in range(1 + count)]
    for j in 0, *np.unique(order + 1):
        shares[j] = list(zip(matrix.rows[j], matrix.data[j], strict=True))
    return {
        "names": _names(dataset, origins)[:count],
        "order": order.tolist(),
        "digits": min(MOST_DIGITS, _digits(values - origins[:factors], products)),
        "shares": shares,
    }


def _digits(values: Floats, products: list[tuple[int, ...]]) -> int:
    """A column that lies far from 0, like a year, nearly cancels the intercept, and its products do so all the more."""
    deviations = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), np.inf)
    lost = np.log10(np.maximum(1, abs(values.mean(axis=0)) / deviations)).tolist()
    return USUAL_DIGITS + round(max(lost + [sum(lost[j] for j in places) for places in products]))


def _origins(terms: Terms, values: Floats) -> Floats:
    """For each number, a round value near its mean. Measured from there, its powers do not nearly cancel."""
    origins = np.zeros(len(terms.factors))
    for j, column in enumerate(terms.owners):
        if not column.levels and np.ptp(values[:, j]):
            origins[j] = round(values[:, j].mean(), -math.floor(math.log10(values[:, j].std())))
    return origins


def _names(dataset: Dataset, origins: Floats) -> list[str]:
    terms = dataset.terms
    names = terms.names[: len(terms.factors)]
    for j, column in enumerate(terms.owners):
        name = terms.inputs[j]
        if column.levels:
            name = f"[{name}]"
        elif dataset.schema[column.name].kind == "date":
            name = f"{name} (days since 1970)"
        if column.log:
            name = f"log({name})"
        if origins[j]:
            name = f"({name} {'−' if origins[j] > 0 else '+'} {abs(origins[j]):,.15g})"
        names[j] = name
    return names + [" × ".join(names[j] + POWERS[n] for j, n in Counter(places).items()) for places in terms.products]
