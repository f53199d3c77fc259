"""From a row's values to the terms that the weights multiply: logs, bends, scaling and products."""

from collections.abc import Iterator

import numpy as np

from lrcore.data.curves import bends, spline
from lrcore.data.terms import Terms
from lrcore.display.steps.arithmetic import Number, Term, call, equation, figures, rounded, total
from lrcore.display.steps.lines import SHORT, Line, Walk
from lrcore.model import Floats
from lrcore.model.row import NOISE, without_noise

VALUE_DIGITS = 13  # the rest is what undoing the scaling left behind


def lines(walk: Walk) -> Iterator[Line]:
    terms = walk.run.dataset.terms
    if not terms.inputs:
        return
    values = without_noise(terms.raw(walk.row.x), NOISE * abs(terms.centre[: len(terms.inputs)]))
    values = np.array([rounded(value, VALUE_DIGITS) for value in values])
    factors = np.zeros((1, len(terms.factors)))
    factors[0, : len(values)] = values
    terms.shape(factors)
    shaped = factors[0]
    shaped[len(values) :] = without_noise(shaped[len(values) :], NOISE)
    if terms.logged:
        yield _logs(walk, values, shaped)
    if len(shaped) > len(values):
        yield _bends(walk, shaped)
    yield _scaled(walk, shaped)
    if terms.powers:
        yield _powers(walk)
    if len(terms.products) > len(terms.powers):
        yield _interactions(walk)


def _logs(walk: Walk, values: Floats, shaped: Floats) -> Line:
    terms = walk.run.dataset.terms
    shown = [terms.logged[place] for place in walk.first("logs", len(terms.logged))]
    return Line(
        "logs",
        "Take the log",
        r"\ln(\text{value})",
        "The model sees the natural logarithm in place of the value, so every doubling counts the same.",
        (Terms.shape,),
        [(terms.names[j], equation(call("ln({})", np.log, values[j]), shaped[j])) for j in shown],
        shortened=len(terms.logged) > SHORT,
    )


def _bends(walk: Walk, shaped: Floats) -> Line:
    terms, sums = walk.run.dataset.terms, []
    curves = [column for column in terms.columns if column.knots]
    for place in walk.first("bends", len(curves)):
        column = curves[place]
        line, *places = terms.places(column.name)
        sums.append((f"knots of {column.name}", ", ".join(figures(knot, 7) for knot in column.knots)))
        for bend, j in enumerate(places):
            sums.append((terms.names[j], equation(_bend(shaped[line], column.knots, bend), shaped[j])))
    meaning = (
        "A curve is a straight line plus a bend for each inner knot. A bend is 1 at its own knot and 0 at the others. "
        "Between two knots it is a cubic in $d$, the distance from the lower one; beyond them it goes on straight."
    )
    formula = r"c_0 + c_1 d + c_2 d^2 + c_3 d^3"
    return Line("bends", "Bend the curve", formula, meaning, (spline, bends), sums, shortened=len(curves) > SHORT)


def _bend(value: float, knots: tuple[float, ...], bend: int) -> Term:
    """The spline's piece that holds the value, without the powers that it does not use."""
    curve = spline(knots)
    knot = knots[max(0, int(np.searchsorted(knots, value, "right")) - 1)]
    powers = np.arange(4 if knots[0] <= value < knots[-1] else 2)
    derivatives = np.array([curve(knot, nu=power)[bend] for power in powers])
    coefficients = without_noise(derivatives / [1, 1, 2, 6][: len(powers)], NOISE / np.diff(knots).min() ** powers)
    distance = Number(value) - knot
    parts = [Number(1), distance, distance**2, distance**3]
    return total([Number(c) * parts[power] if power else Number(c) for power, c in enumerate(coefficients) if c])


def _scaled(walk: Walk, shaped: Floats) -> Line:
    terms, x, scaling = walk.run.dataset.terms, walk.row.x, walk.run.experiment.preparation.scaling
    shown, is_cut = walk.first("x", len(shaped)), len(shaped) > SHORT
    if scaling == "none":
        sums = [(terms.names[j], figures(x[j], 7)) for j in shown]
        meaning = "Scaling is off, so the model sees the row's values as they are."
        return Line("x", "The features", "x", meaning, (Terms.apply,), sums, shortened=is_cut)
    spread = r"\text{deviation}" if scaling == "zscore" else r"\max - \min"
    return Line(
        "x",
        "Scale the features",
        rf"x = \dfrac{{\text{{value}} - \text{{mean}}}}{{{spread}}}",
        f"Each value is measured against the training {walk.run.dataset.unit}s, "
        "so that one learning rate suits every weight.",
        (Terms.scale,),
        [(terms.names[j], equation(_rescaled(Number(shaped[j]), terms, j), x[j])) for j in shown],
        shortened=is_cut,
    )


def _powers(walk: Walk) -> Line:
    meaning = "Products of the features join them, treated in the same way, so that the boundary can curve."
    places = range(len(walk.run.dataset.terms.powers))
    return _products(walk, places, "products", "Polynomial terms", r"x_1^2,\ x_1 x_2,\ \ldots", meaning)


def _interactions(walk: Walk) -> Line:
    terms = walk.run.dataset.terms
    meaning = (
        "The product of two features joins them, treated in the same way, so that the effect of one can depend on "
        "the other."
    )
    places = range(len(terms.powers), len(terms.products))
    return _products(walk, places, "interactions", "Interactions", r"x_a \, x_b", meaning)


def _products(walk: Walk, places: range, name: str, title: str, formula: str, meaning: str) -> Line:
    terms, x, sums = walk.run.dataset.terms, walk.row.x, []
    for place in places[: len(walk.first(name, len(places)))]:
        j = len(terms.factors) + place
        first, *others = terms.products[place]
        product: Term = Number(x[first])
        for factor in others:
            product *= x[factor]
        if walk.run.experiment.preparation.scaling != "none":
            product = _rescaled(product, terms, j)
        sums.append((terms.names[j], equation(product, x[j])))
    return Line(name, title, formula, meaning, (Terms.fill,), sums, shortened=len(places) > SHORT)


def _rescaled(value: Term, terms: Terms, j: int) -> Term:
    centre = without_noise(terms.centre[j], NOISE * terms.spread[j])
    return (value - float(centre)) / terms.spread[j]
