"""Solving with a curvature matrix, also when collinear columns make it singular."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from lrcore.model import Floats
from lrcore.model.objective import Objective

Inverse = Callable[[Floats], Floats]  # gradient -> curvature^-1 gradient


class Cholesky:
    """H^-1 g by pivoted Cholesky. Directions in which H is flat (below `flat`, relatively) are left where they are."""

    def __init__(self, H: Floats, flat: float = 1e-14) -> None:
        diagonal = H.diagonal()
        scale = 1 / np.sqrt(np.where(diagonal > 1e-300, diagonal, np.inf))
        factor, order, self.rank, _ = lapack.dpstrf((H * scale * scale[:, None]).T, tol=flat, overwrite_a=True)
        self.singular = self.rank < np.count_nonzero(scale) or not scale.all()
        self._kept = order[: self.rank] - 1
        self._scale = scale[self._kept]
        self._factor = np.asfortranarray(factor[: self.rank, : self.rank])
        self._size = len(H)

    def __call__(self, gradient: Floats) -> Floats:
        """A gradient with several times H's size is solved class by class."""
        sides = gradient.reshape(-1, self._size)
        solution = np.zeros(sides.shape)
        if self.rank:
            solved, _ = lapack.dpotrs(self._factor, (sides.take(self._kept, axis=1) * self._scale).T)
            solution[:, self._kept] = solved.T * self._scale
        return solution.reshape(gradient.shape)


def exact(objective: Objective, weights: Floats) -> Cholesky:
    """The inverse Hessian."""
    H = objective.hessian(weights)
    K, width = objective.shape
    if K > 1:
        # Adding one vector to every class changes no probability. Curvature along that shift keeps steps off it.
        blocks, j = H.reshape(K, width, K, width), np.arange(width)
        blocks[:, j, :, j] += (H.diagonal().reshape(K, width).mean(axis=0) / K)[:, None, None]
    return Cholesky(H)


def shared(objective: Objective, weights: Floats) -> Cholesky:
    """One curvature for all classes. It undoes the columns' units and correlations."""
    return Cholesky(objective.shared_hessian(weights))


def diagonal(objective: Objective) -> Inverse:
    """The inverse curvature if the columns were uncorrelated. It undoes their offsets and units, at no cost."""
    mean, variance = objective.moments
    curvature = variance / 4 + objective.l2
    curvature[curvature == 0] = np.inf

    def solve(gradient: Floats) -> Floats:
        step = np.empty(gradient.shape)
        step[:, 1:] = (gradient[:, 1:] - gradient[:, :1] * mean) / curvature
        step[:, 0] = 4 * gradient[:, 0] - step[:, 1:] @ mean
        return step

    return solve
