"""One row through the formulas, with every value kept. They run as plain Python here, so a debugger can follow."""

from dataclasses import dataclass

import numpy as np

from lrcore.model import Floats, Real, formulas

NOISE = 1e-13  # of a sum, relative to its terms


@dataclass(frozen=True, eq=False)
class Row:
    """Each array but `x` has an entry for each row of the weights: one for two classes, else one a class."""

    x: Floats
    label: int
    weight: float  # its class's, times its count over the mean count
    z: Floats
    p: Floats
    not_p: Floats  # 1 - p, in full where p is nearly 1
    y: Floats  # the label, one-hot under softmax
    loss: float
    residual: Floats
    gradient: Floats  # (K, d + 1)


def one_row(x: Floats, label: int, weight: float, weights: Floats) -> Row:
    x = without_noise(x, NOISE * min(1.0, abs(x).max()))
    ones_first = np.append(1.0, x)
    used = np.flatnonzero(ones_first)  # of thousands of words, a message has few
    z = np.array([formulas.score(w[used], ones_first[used[1:]]) for w in weights])
    z = without_noise(z, NOISE * (abs(weights) @ abs(ones_first)))
    if len(z) == 1:
        p, not_p = np.array([formulas.sigmoid(z[0])]), np.array([formulas.sigmoid(-z[0])])
        y, loss = np.array([float(label)]), formulas.log_loss(z[0], label)
    else:
        p = formulas.softmax(z)
        not_p = np.array([np.delete(p, k).sum() for k in range(len(p))])
        y, loss = np.eye(len(z))[label], formulas.softmax_log_loss(z, label)
    residual = np.where(y == 1, -not_p, p)  # p - y, without the digits that p - 1 would lose
    gradient = formulas.gradient(weight * residual[:, None], ones_first)
    return Row(x, label, weight, z, p, not_p, y, loss, residual, gradient)


def without_noise(values: Floats, noise: Real) -> Floats:
    """With 0 in place of what is no larger than its rounding error."""
    return np.where(abs(values) <= noise, 0.0, values)
