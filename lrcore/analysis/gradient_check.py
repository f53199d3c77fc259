"""The gradient measured by nudging a weight, with no calculus."""

from dataclasses import replace

import numpy as np

from lrcore.model import Floats
from lrcore.model.objective import Objective

NUDGE = 1e-5  # to the score
NOISE = 1e-10  # of a slope along the score, relative to the loss


def finite_difference(objective: Objective, weights: Floats, k: int, j: int) -> float:
    """(J(w + h) - J(w - h)) / 2h along weight j of class k. J is without L1, which has no slope at 0."""
    smooth = replace(objective, l1=0.0)
    smooth.units = objective.units
    size = max(1.0, abs(objective.X[:, j - 1 : j]).max()) if j else 1.0
    h = np.zeros(objective.shape)
    h[k, j] = NUDGE / size
    above, below = smooth.evaluate(weights + h).loss, smooth.evaluate(weights - h).loss
    slope = (above - below) / (2 * h[k, j])
    return slope if abs(slope) > NOISE * size * above else 0.0
