"""The least and the greatest value of each column."""

import numpy as np

from lrcore.model import Floats, Ints
from lrcore.model.compiling import kernel
from lrcore.model.rows import Matrix, SparseRows, entry, for_kernels, places


def column_ranges(X: Matrix, rows: Ints) -> tuple[Floats, Floats]:
    """Over these rows. SciPy would copy a sparse table twice for it."""
    if isinstance(X, np.ndarray):
        chosen = X[rows]
        return chosen.min(axis=0), chosen.max(axis=0)
    low, high, counts = np.full(X.shape[1], np.inf), np.full(X.shape[1], -np.inf), np.zeros(X.shape[1], np.intp)
    _widen(for_kernels(X), rows, low, high, counts)
    has_zeros = counts < len(rows)
    return np.where(has_zeros, np.minimum(low, 0.0), low), np.where(has_zeros, np.maximum(high, 0.0), high)


@kernel
def _widen(X: SparseRows, rows: Ints, low: Floats, high: Floats, counts: Ints) -> None:
    for row in rows:
        for place in places(X, row):
            j, x = entry(X, row, place)
            low[j], high[j] = min(low[j], x), max(high[j], x)
            counts[j] += 1
