"""Rows that lie very far from the rest. One such row decides a column's mean and variance, so these use neither."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lrcore.model import Floats
from lrcore.model.compiling import kernel
from lrcore.model.rows import Matrix, SparseRows, entry, for_kernels, largest, places
from lrcore.model.scores import with_intercept

FAR = 1000.0  # typical deviations from the median
GAPS, MOST_LOOKS = 9, 1000  # a column is judged by this many gaps between values, sought in this many rows
SPARSE_LOOKS = 4000  # a sparse row shows few of the columns
STRIDE = 2_654_435_761  # a prime, so steps of it visit every row once, in no order that a file is sorted in


class Bulk(NamedTuple):
    """A table measured by most of its rows."""

    centre: Floats  # each column's median
    spread: Floats  # and its typical deviation from that
    x: Matrix  # the rows in those units, with a leading 1
    distance: Floats  # each row's largest entry in x


def bulk(X: Matrix) -> Bulk:
    centre, spread = np.empty(X.shape[1]), np.ones(X.shape[1])
    for j, values in enumerate(_columns(X)):
        centre[j] = _middle(values)
        deviations = abs(values - centre[j])
        if deviations.any():
            spread[j] = _middle(deviations[deviations > 0])  # a column may be mostly one value
    if sparse.issparse(X):  # only a column that is at least half full has a median other than 0
        ones = sparse.csr_array(np.ones((X.shape[0], 1)))
        x = with_intercept((X - ones @ sparse.csr_array(centre[None])) / spread)
    else:
        x = with_intercept((X - centre) / spread)
    return Bulk(centre, spread, x, largest(x, axis=1))


def _columns(X: Matrix) -> Iterator[Floats]:
    """Each column's values. Of a sparse one's zeros, no more than it takes to make 0 the median."""
    if not sparse.issparse(X):
        yield from X.T
        return
    X = X.tocsc()
    for values in np.split(X.data, X.indptr[1:-1]):
        yield np.concatenate([values, np.zeros(min(X.shape[0] - len(values), len(values) + 1))])


def _middle(values: Floats) -> float:
    """The lower median, which is never the mean of an ordinary value and a huge one."""
    place = (len(values) - 1) // 2
    return float(np.partition(values, place)[place])


def has_far_rows(X: Matrix, variance: Floats) -> bool:
    """Does some column's deviation dwarf the usual gap between its values? It reads only a few rows."""
    if isinstance(X, np.ndarray):
        return _has_tiny_gaps(X, variance)
    previous, gaps, tiny = np.zeros((3, len(variance)))
    _count_gaps(for_kernels(X), X.shape[0], variance, previous, gaps, tiny)
    return bool(((3 * tiny > gaps) & (tiny > 1)).any()) or _has_far_rare_values(X, variance)


def _has_far_rare_values(X: Matrix, variance: Floats) -> bool:
    """A few rows show no gaps in a rare column. So one that dwarfs the table's usual entry is read in full."""
    some = abs(X.data[:: X.nnz // MOST_LOOKS + 1])
    if not some.any():
        return False
    suspects = np.flatnonzero(np.sqrt(variance) > FAR * _middle(some[some > 0]))
    return len(suspects) > 0 and bool(bulk(X[:, suspects]).distance.max() > FAR)


@kernel
def _count_gaps(X: SparseRows, rows: int, variance: Floats, previous: Floats, gaps: Floats, tiny: Floats) -> None:
    """Between a column's non-zeros, or from one to 0 if the one before it was the same."""
    for look in range(min(rows, SPARSE_LOOKS)):
        row = look * STRIDE % rows
        for place in places(X, row):
            j, x = entry(X, row, place)
            if gaps[j] < GAPS and x != 0:
                gap, previous[j] = x if x == previous[j] else x - previous[j], x
                gaps[j] += 1
                tiny[j] += (FAR * gap) ** 2 < variance[j]


@kernel
def _has_tiny_gaps(X: Floats, variance: Floats) -> bool:
    rows = len(X)
    stride = STRIDE % rows
    for j in range(X.shape[1]):
        row = gaps = tiny = 0
        for _ in range(min(rows, MOST_LOOKS) if variance[j] > 0 else 0):
            after = row + stride if row + stride < rows else row + stride - rows
            gap, row = X[after, j] - X[row, j], after
            if gap != 0:
                gaps += 1
                if (FAR * gap) ** 2 < variance[j]:
                    tiny += 1
                if gaps == GAPS:
                    break
        if 3 * tiny > gaps:  # one huge value makes two gaps large, and chance may make one tiny
            return True
    return False
