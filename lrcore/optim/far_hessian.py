"""The careful method's Hessian, in which far rows must not drown the digits of the others.

After `move_to` has fixed the near rows' part, `step` can be tried with many probabilities for the far rows. It gives
Newton's step for the `free` weights, and its promise. `share` is each row's share of the loss, and `stiffness`
the penalty's curvature along each of the table's own weights.
"""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.sparse.linalg import LinearOperator, cg

from lrcore.model import Floats, Ints
from lrcore.model.objective import Objective
from lrcore.model.outliers import FAR
from lrcore.model.rank import BLOCK_ROWS, Basis
from lrcore.model.rows import Matrix, dense, largest
from lrcore.model.scores import probabilities

RIDGE = 1e-14  # of the Hessian's diagonal, which keeps it invertible under separation
LEAST_DIAGONAL = 1e-200
MOST_FAR_COLUMNS = 256
ERROR, MOST_PRODUCTS = 1e-6, 300  # of conjugate gradients


class WrittenHessian:
    """Held as a triangle whose square it is."""

    def __init__(self, objective: Objective, basis: Basis, share: Floats, free: Ints) -> None:
        far = basis.distance > FAR
        self._objective, self._back, self._free = objective, basis.back, free
        self._far_x, self._far_share = basis.x[far], share[far]
        counts = None if objective.counts is None else objective.counts[~far]
        self._near = Objective(basis.x[~far][:, 1:], objective.y[~far], objective.class_weight, counts=counts)

    def move_to(self, v: Floats, stiffness: Floats) -> None:
        H = self._near.hessian(v)[np.ix_(self._free, self._free)] * (self._near.cases / self._objective.cases)
        scale = np.sqrt(np.maximum(H.diagonal(), LEAST_DIAGONAL))
        self._near_root = np.linalg.cholesky(H / scale / scale[:, None] + RIDGE * len(H) * np.eye(len(H))).T * scale
        if stiffness.any():
            penalty = np.sqrt(stiffness).reshape(-1, 1) * np.kron(np.eye(len(v)), self._back[1:])
            self._near_root = np.vstack([self._near_root, penalty[:, self._free]])

    def root(self, far_p: Floats) -> Floats:
        return _joined(self._near_root, self._far_x, far_p, self._far_share, self._free)

    def step(self, far_p: Floats, gradient: Floats) -> tuple[Floats, float]:
        root = self.root(far_p)
        half = solve_triangular(root, gradient, trans="T", check_finite=False)
        return -solve_triangular(root, half, check_finite=False), float(half @ half)


class ImplicitHessian:
    """For any number of columns: known only by its products, and solved by conjugate gradients.

    They work in the units of a rough root: a triangle for the few columns with far values, and a diagonal for the rest.
    """

    def __init__(self, objective: Objective, basis: Basis, share: Floats, free: Ints) -> None:
        self._objective, self._x, self._share, self._free = objective, basis.x, share[:, None], free
        self._own = np.eye(objective.classes, dtype=bool)[objective.y]
        self._squares, self._unit = basis.x**2, basis.back.diagonal()[1:]
        self._far, columns = basis.distance > FAR, far_columns(basis)
        self._far_x = basis.x[self._far][:, columns]
        k, j = np.divmod(free, objective.shape[1])
        self._block = np.isin(j, columns)  # of the free weights
        self._in_far_x = k[self._block] * len(columns) + columns.searchsorted(j[self._block])

    def move_to(self, v: Floats, stiffness: Floats) -> None:
        self._penalty = np.column_stack([np.zeros(len(v)), stiffness * self._unit**2])
        self._p = probabilities(self._x @ v.T)
        self._p[self._far] = 0.0
        self._near_diagonal = self._diagonal(self._p)

    def step(self, far_p: Floats, gradient: Floats) -> tuple[Floats, float]:
        p, block = self._p.copy(), self._block
        p[self._far] = far_p
        scale, near_root = np.sqrt(self._diagonal(p)), np.diag(np.sqrt(self._near_diagonal[block]))
        triangle = _joined(near_root, self._far_x, far_p, self._share[self._far, 0], self._in_far_x)

        def by_root(values: Floats, trans: str) -> Floats:
            result = values / scale
            result[block] = solve_triangular(triangle, values[block], trans=trans, check_finite=False)
            return result

        def times(values: Floats) -> Floats:
            return by_root(self._times(p, by_root(values, "N")), "T") + RIDGE * len(values) * values

        half, matrix = by_root(gradient, "T"), LinearOperator((len(gradient),) * 2, times, dtype=np.float64)
        solution, _ = cg(matrix, half, rtol=ERROR, maxiter=MOST_PRODUCTS)
        return -by_root(solution, "N"), float(half @ solution)

    def _times(self, p: Floats, values: Floats) -> Floats:
        step, z = np.zeros(self._objective.shape), np.zeros(p.shape)
        step.flat[self._free] = values
        z[:, -len(step) :] = self._x @ step.T
        z -= z[self._own][:, None]  # so that nothing cancels where a row is sure of its class
        change = self._share * p * (z * p.sum(axis=1, keepdims=True) - (p * z).sum(axis=1, keepdims=True))
        return (change[:, -len(step) :].T @ self._x + self._penalty * step).ravel()[self._free]

    def _diagonal(self, p: Floats) -> Floats:
        curving = self._share * p * (p @ (1 - np.eye(p.shape[1])))
        diagonal = curving[:, -self._objective.shape[0] :].T @ self._squares + self._penalty
        return np.maximum(diagonal.ravel()[self._free], LEAST_DIAGONAL)


def far_columns(basis: Basis) -> Ints:
    """Those that hold the farthest values."""
    size = largest(basis.x, axis=0)
    farthest = np.argsort(-size)[:MOST_FAR_COLUMNS]
    return np.sort(farthest[size[farthest] > FAR])


def _joined(root: Floats, x: Matrix, p: Floats, share: Floats, free: Ints) -> Floats:
    """The triangle whose square is that of `root` plus the Hessian of the rows x. They join unsquared, by QR."""
    classes = p.shape[1]
    unit = np.eye(classes)[:, 1:] if classes == 2 else np.eye(classes)
    for a in range(1, classes):  # each pair of classes curves the loss by p_a p_b, along their difference
        size = np.sqrt(share[:, None] * p[:, [a]] * p[:, :a])
        pairs = np.argwhere(size)
        for block in np.array_split(pairs, len(pairs) // BLOCK_ROWS + 1):
            rows, others = block.T
            sides = (unit[a] - unit[others]) * size[rows, others, None]
            added = (sides[:, :, None] * dense(x[rows])[:, None, :]).reshape(len(rows), unit.shape[1] * x.shape[1])
            root = np.asarray(np.linalg.qr(np.vstack([added[:, free], root]), mode="r"))
    return root
