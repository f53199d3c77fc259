"""The same problem with an offset taken off its columns. Only the intercepts differ."""

from dataclasses import replace

import numpy as np

from lrcore.model import Floats
from lrcore.model.objective import Objective

# Centring costs a copy of X, so it is done only for a mean that is this many spreads from 0.
FAR, FAR_UNDER_L1 = 100, 2


def centred(objective: Objective) -> tuple[Objective, Floats]:
    """With the offset. A Hessian squares a column's mean, so a timestamp's would drown its spread."""
    mean, variance = objective.moments
    far = FAR_UNDER_L1 if objective.l1 > 0 else FAR
    if objective.sparse or not (mean * mean > far * far * variance).any():
        return objective, np.zeros(len(mean))
    moved = replace(objective, X=objective.X - mean)
    moved.moments = np.zeros(len(mean)), variance
    return moved, mean


def shifted(weights: Floats, offset: Floats) -> Floats:
    """The weights that give the same scores once `offset` is subtracted from every row."""
    moved = weights.copy()
    moved[:, 0] += weights[:, 1:] @ offset
    return moved
