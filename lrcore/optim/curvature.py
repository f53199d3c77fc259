"""Solving with a curvature matrix, also when collinear columns make it singular."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from lrcore.model import Floats
from lrcore.model.objective import Objective

Inverse = Callable[[Floats], Floats]  # gradient -> curvature^-1 gradient


class Cholesky:
    """H^-1 g. Directions in which H is flat (below `flat`, relatively) are left where they are."""

    def __init__(self, H: Floats, flat: float = 1e-14) -> None:
        self._size, diagonal = len(H), H.diagonal()
        try:
            # NumPy and SciPy each bring a BLAS, whose threads fight when work alternates: stay with NumPy's.
            self._factor = np.linalg.cholesky(H).T
            self.singular = not (self._factor.diagonal() ** 2 > max(flat, 1e-10) * diagonal).all()
        except np.linalg.LinAlgError:
            self.singular = True
        self._kept = None
        if self.singular:  # pivoting finds a largest set of independent columns
            scale = np.sqrt(np.where(diagonal > 1e-300, diagonal, np.inf))
            factor, order, rank, _ = lapack.dpstrf(H / scale / scale[:, None], tol=flat)
            self._kept = order[:rank] - 1
            self._factor = np.asfortranarray(factor[:rank, :rank] * scale[self._kept])
            self.singular = rank < len(H)

    def __call__(self, gradient: Floats) -> Floats:
        """A gradient with several times H's size is solved class by class."""
        sides = gradient.reshape(-1, self._size)
        if self._kept is None:
            return lapack.dpotrs(self._factor, sides.T)[0].T.reshape(gradient.shape)
        solution = np.zeros(sides.shape)
        if len(self._kept):
            solution[:, self._kept] = lapack.dpotrs(self._factor, sides[:, self._kept].T)[0].T
        return solution.reshape(gradient.shape)


def exact(objective: Objective, weights: Floats) -> Cholesky:
    """The inverse Hessian."""
    return Cholesky(pinned(objective.hessian(weights), objective.shape[0]))


def pinned(H: Floats, K: int) -> Floats:
    """Under softmax, adding one vector to every class changes no probability, so H is singular.

    Curvature along that shift, added in place, keeps steps off it.
    """
    if K > 1:
        width = len(H) // K
        blocks, j = H.reshape(K, width, K, width), np.arange(width)
        blocks[:, j, :, j] += (H.diagonal().reshape(K, width).mean(axis=0) / K)[:, None, None]
    return H


def shared(objective: Objective, weights: Floats) -> Cholesky:
    """One curvature for all classes. It undoes the columns' units and correlations."""
    return Cholesky(objective.shared_hessian(weights))


def diagonal(objective: Objective, free: np.ndarray | None = None) -> Inverse:
    """The inverse curvature if the columns were uncorrelated. It undoes their offsets and units, at no cost.

    With `free`, the weights that it marks False stay where they are.
    """
    mean, variance = objective.moments
    curvature = variance / 4 + objective.l2
    curvature[curvature == 0] = np.inf
    inverse = 1 / curvature if free is None else free[:, 1:] / curvature

    def solve(gradient: Floats) -> Floats:
        step = np.empty(gradient.shape)
        step[:, 1:] = (gradient[:, 1:] - gradient[:, :1] * mean) * inverse
        step[:, 0] = 4 * gradient[:, 0] - np.einsum("kj,j->k", step[:, 1:], mean)
        return step

    return solve
