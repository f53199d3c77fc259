"""A smooth curve along one number: a natural cubic spline, written as a straight line and its bends.

There is a bend for each inner knot. It is 1 at that knot and 0 at all others, so its coefficient says how far the curve
lies above the line there. Beyond the outer knots the curve goes on straight.
"""

import numpy as np
from scipy.interpolate import CubicSpline

from lrcore.data.cases import quantiles
from lrcore.errors import DataError
from lrcore.model import Floats

KNOT_SHARES = np.array([0, 1 / 3, 2 / 3, 1])  # as R's ns(x, df = 3) places them


def learn_knots(name: str, values: Floats, counts: Floats | None) -> tuple[float, ...]:
    knots = quantiles(values, KNOT_SHARES, counts)
    distinct = np.unique(values)
    if len(distinct) < 3:
        raise DataError(f"A curve needs at least 3 different values, and {name} has {len(distinct)}.")
    if len(distinct) <= len(knots):
        knots = distinct
    elif len(np.unique(knots)) < len(knots):  # a third of the rows share one value
        knots = np.quantile(distinct, KNOT_SHARES)
    return tuple(map(float, knots))


def spline(knots: tuple[float, ...]) -> CubicSpline:
    """All the bends between the outer knots."""
    return CubicSpline(knots, np.eye(len(knots))[:, 1:-1], bc_type="natural")


def bends(values: Floats, knots: tuple[float, ...]) -> Floats:
    """Shaped (values, inner knots)."""
    inside, curve = np.clip(values, knots[0], knots[-1]), spline(knots)
    return curve(inside) + (values - inside)[:, None] * curve(inside, nu=1)
