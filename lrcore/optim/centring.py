"""The same problem with an offset taken off its columns. Only the intercepts differ."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from lrcore.model import Floats
from lrcore.model.objective import Objective

# Centring costs a copy of X, so it is done only for a mean that is this many spreads from 0.
FAR, FAR_UNDER_L1 = 100, 2


def centred(objective: Objective) -> tuple[Objective, Floats]:
    """With the offset. A Hessian squares a column's mean, so a timestamp's would drown its spread."""
    mean, variance = objective.moments
    spreads = FAR_UNDER_L1 if objective.l1 > 0 and not objective.wide else FAR
    far = mean * mean > spreads * spreads * variance
    if objective.sparse and far.any():
        far &= objective.column_counts == objective.rows  # only a column without zeros can move and stay as sparse
    if not far.any():
        return objective, np.zeros(len(mean))
    X, offset = objective.X, mean
    if objective.sparse:
        offset = mean * far
        X = sparse.csr_array((X.data - offset[X.indices], X.indices, X.indptr), X.shape)
    else:
        X = X - offset
    moved = replace(objective, X=X)
    moved.moments = mean - offset, variance
    return moved, offset


def shifted(weights: Floats, offset: Floats) -> Floats:
    """The weights that give the same scores once `offset` is subtracted from every row."""
    moved = weights.copy()
    moved[:, 0] += weights[:, 1:] @ offset
    return moved
