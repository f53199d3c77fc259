"""The formulas of logistic regression, for one row of data. Training runs exactly these.

x   the row's features
y   its class: 0 or 1, or under softmax 0, 1, 2 ...
w   weights, with the intercept b first; under softmax each class has its own
z   a score
p   a probability
"""

from math import exp, log1p

import numpy as np

from lrcore.model import Floats, Real
from lrcore.model.compiling import array_formula, formula


@formula
def score(w: Floats, x: Floats) -> float:
    """z = b + w·x. Its slope along a weight is that weight's feature."""
    z = w[0]
    for j in range(len(x)):
        z = z + w[j + 1] * x[j]
    return z


@formula
def sigmoid(z: float) -> float:
    """p = 1 / (1 + e^-z), the probability of class 1."""
    small = exp(-abs(z))
    # For z < 0, top and bottom are multiplied by e^z, so that nothing overflows.
    top = 1.0 if z >= 0 else small
    return top / (1 + small)


@formula
def sigmoid_slope(p: Real) -> Real:
    """dp/dz = p (1 - p). It also holds under softmax, along a class's own score."""
    return p * (1 - p)


@array_formula
def softmax(z: Floats, out: Floats | None = None) -> Floats:
    """p_k = e^z_k / the sum of all e^z_j.

    Along another class's score its slope is dp_k/dz_j = -p_k p_j.
    """
    p = np.empty(len(z)) if out is None else out
    # Taking the top score off them all changes no p, and then nothing overflows.
    top = highest(z)
    total = 0.0
    for k in range(len(z)):
        p[k] = exp(z[k] - top)
        total += p[k]
    for k in range(len(z)):
        p[k] /= total
    return p


@formula
def highest(z: Floats) -> float:
    top = z[0]
    for k in range(1, len(z)):
        top = max(top, z[k])
    return top


@formula
def likeliest(z: Floats) -> int:
    """The class with the highest score."""
    best = 0
    for k in range(1, len(z)):
        if z[k] > z[best]:
            best = k
    return best


@formula
def log_loss(z: float, y: int) -> float:
    """-ln p if y is 1, and -ln(1 - p) if y is 0.

    It starts from the score, because p may have been rounded to 0 or 1.
    """
    margin = z if y == 1 else -z
    return max(-margin, 0.0) + log1p(exp(-abs(margin)))  # ln(1 + e^-margin)


@formula
def softmax_log_loss(z: Floats, y: int) -> float:
    """-ln p_y = ln(sum of all e^z_j) - z_y, again from the scores."""
    best = likeliest(z)
    others = 0.0
    for k in range(len(z)):
        if k != best:
            others += exp(z[k] - z[best])
    return log1p(others) + (z[best] - z[y])


@formula
def residual(p: Real, y: int) -> Real:
    """r = p - y, the slope of the log-loss along the score.

    Under softmax, y is 1 for the true class and 0 for the others.
    """
    return p - y


@formula
def gradient(r: Real, x: Real) -> Real:
    """The slope of the log-loss along the weight of x, by the chain rule."""
    return r * x


@formula
def penalty(w: Real, l2: float, l1: float) -> Real:
    """What one weight adds to the loss. The intercept adds nothing."""
    return l2 / 2 * w * w + l1 * abs(w)


@formula
def penalty_slope(w: Real, l2: float) -> Real:
    """Of L2 alone. L1 has a corner at 0, so `shrink` applies it instead."""
    return l2 * w


@formula
def shrink(w: float, amount: float) -> float:
    """Move w towards 0 and stop there. That is how L1 makes weights exactly 0."""
    return w - min(max(w, -amount), amount)
