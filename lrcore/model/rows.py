"""The way to reach a row, which is all that differs between a dense table and a sparse one.

    for place in places(X, row):
        j, x = entry(X, row, place)

visits every column of a dense row, and only the non-zeros of a sparse one.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from lrcore.model import Floats, Ints
from lrcore.model.compiling import by_layout
from lrcore.model.prefetch import prefetch

CACHE_LINE, MOST_PREFETCHED, SPARSE_PREFETCHED = 64, 1024, 512  # bytes

Matrix: TypeAlias = Any  # a dense array or a SciPy `csr_array`
Rows: TypeAlias = Any  # the same as kernels see it: a dense array or `SparseRows`


class SparseRows(NamedTuple):
    """Row i has the values data[indptr[i] : indptr[i + 1]], in the columns that `indices` has in those places."""

    data: Floats
    indices: np.ndarray
    indptr: np.ndarray


def canonical(X: Matrix) -> Matrix:
    """One layout for dense tables and one for sparse ones. X is never changed, and is copied only if it must be."""
    if not sparse.issparse(X):
        return read_only(X)
    X = sparse.csr_array(X.astype(np.float64, copy=False))
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    if max(X.nnz, *X.shape) <= np.iinfo(np.int32).max:
        X.indices, X.indptr = X.indices.astype(np.int32, copy=False), X.indptr.astype(np.int32, copy=False)
    return X


def for_kernels(X: Matrix) -> Rows:
    """A view of a canonical matrix. Unsigned indices spare each look-up the test for a negative one, which is slow."""
    if not sparse.issparse(X):
        return read_only(X)
    unsigned = f"u{X.indices.itemsize}"
    return SparseRows(read_only(X.data), *(read_only(a.view(unsigned), unsigned) for a in (X.indices, X.indptr)))


def read_only(X: np.ndarray, dtype: Any = np.float64) -> Floats:
    """The one array layout that the kernels are compiled for."""
    view = np.ascontiguousarray(X, dtype=dtype).view()
    view.flags.writeable = False
    return view


def take(X: Matrix, rows: Ints) -> Matrix:
    return X[rows] if sparse.issparse(X) else X.take(rows, axis=0)


def dense(X: Matrix) -> Floats:
    """For a few rows, or a few columns."""
    return X.toarray() if sparse.issparse(X) else X


def largest(X: Matrix, axis: int) -> Floats:
    """The size of the largest entry of each column (axis 0) or row (axis 1)."""
    return dense(abs(X).max(axis=axis)).ravel()


def divided(X: Matrix, by: Floats) -> Matrix:
    """Each row by its own number."""
    return sparse.diags_array(1 / by, format="csr") @ X if sparse.issparse(X) else X / by[:, None]


def mixed(X: Matrix, recipes: Floats) -> Matrix:
    """X @ recipes, in the layout of X."""
    return X @ (sparse.csr_array(recipes) if sparse.issparse(X) else recipes)


def side_by_side(parts: list[Matrix]) -> Matrix:
    return sparse.hstack(parts, format="csr") if sparse.issparse(parts[-1]) else np.concatenate(parts, axis=1)


places: Callable[[Rows, int], range] = by_layout(
    dense=lambda X, row: range(X.shape[1]),
    sparse=lambda X, row: range(np.uintp(X.indptr[row]), np.uintp(X.indptr[row + 1])),
)

entry: Callable[[Rows, int, int], tuple[int, float]] = by_layout(
    dense=lambda X, row, place: (place, X[row, place]),
    sparse=lambda X, row, place: (np.intp(X.indices[place]), X.data[place]),
)


def _order_dense(X: Floats, row: int) -> None:
    for offset in range(0, min(X.strides[0] + CACHE_LINE - X.itemsize, MOST_PREFETCHED), CACHE_LINE):
        prefetch(X.ctypes.data + row * X.strides[0] + offset)


def _order_sparse(X: SparseRows, row: int) -> None:
    """As much for every row: the processor would guess the end of a loop over the row's own length wrongly."""
    first = np.intp(X.indptr[row])
    for offset in range(0, SPARSE_PREFETCHED, CACHE_LINE):
        prefetch(X.data.ctypes.data + first * X.data.itemsize + offset)
    for offset in range(0, SPARSE_PREFETCHED // 2, CACHE_LINE):
        prefetch(X.indices.ctypes.data + first * X.indices.itemsize + offset)


order = by_layout(dense=_order_dense, sparse=_order_sparse)  # starts to load a row that is needed soon
