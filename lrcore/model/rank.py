"""Which columns add nothing to the intercept and the columns before them."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from lrcore.model import Floats

REDUNDANT = 1e-11  # the share of a column's variance that the earlier columns leave unexplained


def independent_columns(X: Floats) -> NDArray[np.bool_]:
    """Of columns that depend on each other the last is marked False, as R and Stata drop it."""
    gram, total = np.zeros((X.shape[1], X.shape[1])), np.zeros(X.shape[1])
    for first in range(0, len(X), 4096):
        rows = X[first : first + 4096] - X[0]
        gram += rows.T @ rows
        total += np.ones(len(rows)) @ rows
    gram -= np.outer(total, total) / len(X)
    variance = gram.diagonal().copy()
    kept = variance > 0
    factor, failed = lapack.dpotrf(gram)
    if not failed and (factor.diagonal() ** 2 > REDUNDANT * variance).all():
        return kept
    factor = np.zeros_like(gram)
    for j in np.flatnonzero(kept):  # Cholesky again, this time stepping over the redundant columns
        unexplained = gram[j, j:] - factor[:j, j] @ factor[:j, j:]
        kept[j] = unexplained[0] > REDUNDANT * variance[j]
        if kept[j]:
            factor[j, j:] = unexplained / np.sqrt(unexplained[0])
    return kept
