"""Solving with a curvature matrix, also when collinear columns make it singular."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from lrcore.model import Floats
from lrcore.model.objective import Objective

Inverse = Callable[[Floats], Floats]  # gradient -> curvature^-1 gradient

CAUTION = 0.15  # the say of the rows that are sure for now, without which a rare word would take a huge step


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


@dataclass(frozen=True, eq=False)
class Diagonal:
    """The inverse curvature if the columns were uncorrelated. It undoes their offsets and units."""

    mean: Floats
    of_weights: Floats
    of_intercept: float

    def __call__(self, gradient: Floats) -> Floats:
        step = np.empty(gradient.shape)
        step[:, 1:] = (gradient[:, 1:] - gradient[:, :1] * self.mean) * self.of_weights
        step[:, 0] = gradient[:, 0] * self.of_intercept - np.einsum("kj,j->k", step[:, 1:], self.mean)
        return step

    def confined(self, free: Floats) -> "Diagonal":
        """One that moves no weight for which `free` is 0."""
        return replace(self, of_weights=self.of_weights * free[:, 1:])


def diagonal(objective: Objective) -> Diagonal:
    """At no cost: every row is taken to curve the loss as it does at p = 1/2."""
    return _diagonal(1 / 4, *objective.moments, objective.l2)


def diagonal_at(objective: Objective, weights: Floats) -> Diagonal:
    """For about a pass. Rows that the model is sure of hardly curve the loss, and among messages most are such."""
    curving, mean, variance = objective.curving_moments(weights)
    return _diagonal(curving, mean, (1 - CAUTION) * variance + CAUTION * objective.moments[1], objective.l2)


def is_stale(iteration: int) -> bool:
    """Is a fresh `diagonal_at` due? The curvature changes ever more slowly: at iterations 4, 8, 16 ..."""
    return iteration >= 4 and iteration.bit_count() == 1


def _diagonal(curving: float, mean: Floats, variance: Floats, l2: float) -> Diagonal:
    curvature = curving * variance + l2
    curvature[curvature == 0] = np.inf
    return Diagonal(mean, 1 / curvature, 1 / curving)
