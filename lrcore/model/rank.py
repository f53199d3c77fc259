"""Which columns add nothing to the intercept and the columns before them, and which add very little.

Sums of squares keep only half of a number's digits, so they cannot tell those two apart. They only point out the
doubtful columns. What such a column adds is then worked out row by row, and compared with the data's rounding.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import solve_triangular
from scipy.sparse.linalg import spsolve_triangular

from lrcore.model import Floats
from lrcore.model.outliers import FAR, bulk, has_far_rows
from lrcore.model.rows import Matrix, dense, divided, largest, mixed, read_only

DOUBTFUL = 1e-6  # the share of a column's variance that the earlier columns leave unexplained
ROUNDING_OF_SPREAD = 1e-9  # generous, since a scaled column no longer shows how large its values were
ROUNDING_OF_DOUBLES, ROUNDING_OF_SINGLES = 1e-14, 2e-7  # of a value's size
BLOCK_ROWS = 4096
SLIGHT = 0.3  # of what a column adds; an ingredient that is smaller explains next to nothing

Mask = NDArray[np.bool_]


class Basis(NamedTuple):
    """The same model on columns that are safe to compute with: centred on their bulk, and far from collinear."""

    x: Matrix  # the new columns, in the old ones' layout and with a leading 1; a redundant one is all 0
    made_of: Matrix  # [j, k] is how much of old column j, in units of its spread, is in new column k
    back: Matrix  # the same in the old columns' own units; upper triangular
    kept: Mask  # the columns of x that are not redundant
    distance: Floats  # of each row from the bulk

    def inward(self, weights: Floats) -> Floats:
        """Weights on the new columns that give the same scores as these on the old ones."""
        if sparse.issparse(self.back):
            return spsolve_triangular(self.back, weights.T, lower=False).T
        return solve_triangular(self.back, weights.T, check_finite=False).T

    def outward(self, weights: Floats) -> Floats:
        return weights @ self.back.T


def independent_columns(X: Floats) -> Mask:
    """Of columns that depend on each other the last is marked False, as R and Stata drop it."""
    gram = _centred_gram(X)
    varies = gram.diagonal() > 0
    doubtful, recipes = _doubtful(gram)
    if not doubtful.any():
        return varies
    if not _leftovers(X, recipes, np.sqrt(gram.diagonal() / len(X)), X[:BLOCK_ROWS]).any() and not _lopsided(X, gram):
        return varies & ~doubtful
    return basis(X).kept[1:]


def has_few_different_rows(X: Matrix) -> bool:
    """Fewer than it has columns. The first rows settle most tables."""
    columns = X.shape[1]
    mix = np.sin(np.arange(1, columns + 1))  # under which only equal rows have equal sums

    def different(rows: Matrix) -> int:
        return len(set((np.einsum("ij,j->i", rows, mix) if isinstance(rows, np.ndarray) else rows @ mix).tolist()))

    return all(different(X[:count]) < columns for count in (2 * columns, BLOCK_ROWS)) and different(X) < columns


def nearly_collinear(X: Matrix, variance: Floats, few: Floats) -> bool:
    """Does a column add very little, but more than rounding? `few` are some of the rows, which settle most tables."""
    differences = few - few[0]  # which takes the intercept out
    doubtful, recipes = _doubtful(differences.T @ differences)
    if not recipes.size:
        return False
    left = _leftovers(X, recipes, np.sqrt(variance), few)
    return bool(((left > 0) & (left < DOUBTFUL * variance[doubtful])).any())


def basis(X: Matrix) -> Basis:
    centre, spread, x, distance = bulk(X)
    rounding = np.append(0.0, _rounding(dense(X[:BLOCK_ROWS]), centre, spread) / spread)
    # Dividing a row by a number changes no dependence, and keeps a huge row from hiding all the others.
    change, kept = _untangled(divided(x, distance), rounding)
    if (distance > FAR).any():  # the bulk may be nearly collinear though the far rows are not
        again, adds = _untangled(mixed(x[distance <= FAR], change * kept), rounding @ abs(change))
        change[:, adds] = change @ again[:, adds]
    return Basis(mixed(x, change * kept), change, _unscaling(centre, spread).toarray() @ change, kept, distance)


def scaled_basis(X: Matrix) -> Basis:
    """The columns only centred and scaled, so that each keeps a weight of its own, and none is set against another."""
    centre, spread, x, distance = bulk(X)
    same = sparse.eye_array(x.shape[1], format="csr")
    return Basis(x, same, _unscaling(centre, spread), largest(x, axis=0) > 0, distance)


def _unscaling(centre: Floats, spread: Floats) -> Matrix:
    intercept = sparse.csr_array(np.append(1.0, -centre / spread)[None])
    others = sparse.diags_array(1 / spread, offsets=1, shape=(len(spread), len(spread) + 1))
    return sparse.vstack([intercept, others], format="csr")


def _untangled(x: Matrix, rounding: Floats) -> tuple[Floats, Mask]:
    """A matrix that replaces each doubtful column by what it adds, and the columns that add more than rounding."""
    change, kept = np.eye(x.shape[1]), largest(x, axis=0) > 0
    for _ in range(x.shape[1]):  # what two columns add may be collinear in its turn
        gram = dense(x.T @ x)
        doubtful, recipes = _doubtful(gram)
        if not doubtful.any():
            break
        size = np.array([abs(x @ recipe).max() for recipe in recipes.T])
        kept[doubtful] = real = size > rounding @ abs(change @ recipes)
        if sparse.issparse(x):  # a pinch of every other column would fill in the zeros
            added = np.array([np.linalg.norm(x @ recipe) for recipe in recipes.T])
            recipes[real & (abs(recipes) * np.sqrt(gram.diagonal())[:, None] < SLIGHT * added)] = 0.0
        replacing = np.eye(x.shape[1])
        replacing[:, doubtful] = recipes / np.where(real, size, 1.0)
        x, change = mixed(x, replacing * kept), change @ replacing
    return change, kept


def _doubtful(gram: Floats) -> tuple[Mask, Floats]:
    """The doubtful columns, and for each the combination of columns that is it less what earlier ones explain."""
    size, doubtful = gram.diagonal(), np.zeros(len(gram), bool)
    with suppress(np.linalg.LinAlgError):
        if (np.linalg.cholesky(gram).diagonal() ** 2 > DOUBTFUL * size).all():
            return doubtful, np.empty((len(gram), 0))
    factor = np.zeros_like(gram)
    for j in np.flatnonzero(size > 0):  # Cholesky again, this time stepping over the doubtful columns
        unexplained = gram[j, j:] - factor[:j, j] @ factor[:j, j:]
        doubtful[j] = not unexplained[0] > DOUBTFUL * size[j]
        if not doubtful[j]:
            factor[j, j:] = unexplained / np.sqrt(unexplained[0])
    recipes, sound = np.eye(len(gram))[:, doubtful], factor.diagonal() > 0
    if doubtful.any():
        recipes[sound] = -solve_triangular(factor[sound][:, sound], factor[sound][:, doubtful])
    return doubtful, recipes


def _leftovers(X: Matrix, recipes: Floats, spread: Floats, few: Floats) -> Floats:
    """The variance of each combination of columns, or 0 where rounding explains it."""
    left = np.array([(X @ recipe).var() for recipe in recipes.T]) if sparse.issparse(X) else (X @ recipes).var(axis=0)
    return np.where(np.sqrt(left) > _rounding(few, few[0], spread) @ abs(recipes), left, 0.0)


def _rounding(few: Floats, centre: Floats, spread: Floats) -> Floats:
    """How far rounding may have moved a column's values. Fractions that fit in 32 bits were stored in 32 bits."""
    with np.errstate(over="ignore"):
        single = (few.astype(np.float32) == few).all(axis=0) & (few != few.round()).any(axis=0)
    share = np.where(single, ROUNDING_OF_SINGLES, ROUNDING_OF_DOUBLES)
    return ROUNDING_OF_SPREAD * spread + share * (abs(centre) + spread)


def _lopsided(X: Floats, gram: Floats) -> bool:
    return has_far_rows(read_only(X), gram.diagonal() / len(X))


def _centred_gram(X: Floats) -> Floats:
    gram, total = np.zeros((X.shape[1], X.shape[1])), np.zeros(X.shape[1])
    for first in range(0, len(X), BLOCK_ROWS):
        rows = X[first : first + BLOCK_ROWS] - X[0]
        gram += rows.T @ rows
        total += np.ones(len(rows)) @ rows
    gram -= total[:, None] * (total / len(X))
    return gram
