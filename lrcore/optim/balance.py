"""A proof that the classes of a sparse table overlap, which writes down no matrix of columns by columns.

By Stiemke's lemma no separation exists if the rows can be balanced: if every row can give each wrong class a positive
share, such that the gradient with those shares for probabilities is 0. Near an optimum the probabilities nearly are
such shares, and Newton's step says how to correct them. Conjugate gradients find it, also among redundant columns.
"""

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from lrcore.model import Floats
from lrcore.model.cost import work
from lrcore.model.objective import Objective
from lrcore.model.scores import probabilities, scores
from lrcore.optim import curvature

LEAST_SHARE = 1e-5  # a smaller one could hide in the error of the solution,
MOST_ERROR = 1e-9  # which is bounded in units of one row's pull
SAFE_LOSS = 0.9  # of a share, to the correction; the rest is room for that error
MOST_PRODUCTS, MOST_WORK = 5000, 5_000_000_000


def rows_balance(objective: Objective, weights: Floats) -> bool:
    """False proves nothing. `weights` must be near the optimum."""
    X, (K, _), size = objective.X, objective.shape, objective.size
    own = np.eye(objective.classes, dtype=bool)[objective.y]
    row_weight = (objective.class_weight / objective.class_weight.min())[objective.y, None]
    p = probabilities(scores(X, weights)) + LEAST_SHARE
    p /= p.sum(axis=1, keepdims=True)
    mean, variance = objective.moments
    unit = np.tile(np.append(1.0, np.sqrt(variance + mean * mean)), K)  # of each column's values
    unit[unit == 0] = 1.0

    def pull(residuals: Floats) -> Floats:
        weighted = (row_weight * residuals)[:, -K:].T
        return np.column_stack([weighted.sum(axis=1), weighted @ X]).ravel() / unit

    def growth(step: Floats) -> Floats:
        """Of each probability along the step, as a share of itself."""
        z = np.zeros(p.shape)
        z[:, -K:] = scores(X, (step / unit).reshape(K, -1))
        return z - (p * z).sum(axis=1, keepdims=True)

    guess, residuals = curvature.diagonal(objective), p - own
    hessian = LinearOperator((size, size), lambda step: pull(p * growth(step)), dtype=np.float64)
    rough = LinearOperator((size, size), lambda g: guess((g * unit).reshape(K, -1)).ravel() * unit, dtype=np.float64)
    products, error = min(MOST_PRODUCTS, MOST_WORK // work(objective) + 1), MOST_ERROR * np.sqrt(objective.rows)
    with np.errstate(all="ignore"):
        step, _ = cg(hessian, -pull(residuals), rtol=0.0, atol=error / 2, maxiter=products, M=rough)
        change = growth(step)
        return bool(change[~own].min() > -SAFE_LOSS and np.linalg.norm(pull(residuals + p * change)) < error)
