"""What training minimises, with its first and second derivatives.

    J(W)      = mean_i c_i * -log p(y_i | x_i)  +  l2/2 |w|^2  +  l1 |w|_1
    gradient  = mean_i c_i * (p_i - y_i) x_i    +  l2 w
    Hessian   = mean_i c_i * (diag(p_i) - p_i p_i^T) (x) x_i x_i^T  +  l2 I

c_i is the weight of row i's class, x_i starts with a 1 for the intercept, and w is W without the intercepts.
With counts, the means are over cases: a row is taken as many times as its count says.
The derivatives are those of the smooth part: L1 is handled by proximal steps.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from lrcore.model import Floats, Ints, formulas, loops, threads
from lrcore.model.cost import work
from lrcore.model.rows import Matrix, canonical, dense, for_kernels, read_only, side_by_side, take
from lrcore.model.scores import link, scores, with_intercept

CHUNK_CELLS = 250_000  # temporary arrays stay this small, whatever the number of rows
LEAST_CURVING = 1e-12  # of a row, so that some is left when every probability is 0 or 1
NARROW = 256  # columns
NO_COUNTS = read_only(np.empty(0))
THIN = 0.1  # rows that are filled more than this are multiplied faster as dense ones, a chunk at a time


class Evaluation(NamedTuple):
    loss: float
    slope: float  # the largest gradient component, in z-score units
    gradient: Floats


def balanced_weights(y: Ints, classes: int, counts: Floats | None = None) -> Floats:
    """Weights under which every class counts the same."""
    cases = np.bincount(y, counts, minlength=classes)
    return cases.sum() / (classes * np.where(cases > 0, cases, 1))


def _curving(p: Floats, row_weight: Floats) -> Floats:
    """How much each row curves the loss along its score; under softmax, along a typical one."""
    return row_weight * np.einsum("ik->i", formulas.sigmoid_slope(p)) / max(1, p.shape[1] - 1)


@dataclass(eq=False)
class Objective:
    X: Matrix
    y: Ints
    class_weight: Floats
    l2: float = 0.0
    l1: float = 0.0
    counts: Floats | None = None  # the cases that each row stands for: none negative, and not all 0

    def __post_init__(self) -> None:
        self.X = canonical(self.X)
        self.kernel_X, self.sparse = for_kernels(self.X), sparse.issparse(self.X)
        self.cells: int = self.X.size  # that a pass reads: of a sparse table, only the non-zeros
        self.y = np.require(self.y, np.intp, ["C", "W"])
        self.l2, self.l1 = float(self.l2), float(self.l1)
        self.rows, self.classes = len(self.y), len(self.class_weight)
        self.shape = (1 if self.classes == 2 else self.classes, self.X.shape[1] + 1)
        self.size = self.shape[0] * self.shape[1]
        self.cases: float = self.rows
        self.relative_counts = NO_COUNTS  # each count over the mean count, as the kernels take them
        if self.counts is not None:
            self.counts = np.asarray(self.counts, np.float64)
            if self.counts.shape != self.y.shape:  # the kernels check no index
                raise ValueError(f"counts has the shape {self.counts.shape}, but there are {self.rows:,} rows")
            self.cases = float(self.counts.sum())
            self.relative_counts = read_only(self.counts / self.cases * self.rows)

    @property
    def row_weight(self) -> Floats:
        """Each row's count times its class's weight. The mean loss is `row_weight @ losses / cases`."""
        return self._weight_of(slice(None))

    @property
    def present(self) -> "Objective":
        """The same objective without its rows of count 0, for all that judges rows by their values alone."""
        return self._without_absent or self

    @cached_property
    def _without_absent(self) -> "Objective | None":
        if self.counts is None or self.counts.all():
            return None
        rows = np.flatnonzero(self.counts)
        return replace(self, X=take(self.X, rows), y=self.y[rows], counts=self.counts[rows])

    @property
    def penalised(self) -> bool:
        return self.l2 > 0 or self.l1 > 0

    @property
    def wide(self) -> bool:
        """Sparse, and with so many columns that a matrix of them by themselves would dwarf the table."""
        return self.sparse and self.X.shape[1] > NARROW

    @cached_property
    def moments(self) -> tuple[Floats, Floats]:
        """Each column's mean and variance."""
        if self.present is not self:
            return self.present.moments
        origin = np.array(dense(self.X[:1])[0])
        if self.sparse:  # the zeros that a pass leaves out add nothing only if the origin is 0
            used = np.flatnonzero(origin)
            origin[used[self.column_counts[used] < self.rows]] = 0.0

        def part(first: int, last: int) -> Floats:
            sums = np.zeros((2, self.X.shape[1]))
            loops.sum_columns(self.kernel_X, self.relative_counts, first, last, origin, sums)
            return sums

        offset, square = sum(threads.over_rows(part, self.rows, self.cells)) / np.float64(self.rows)  # type: ignore[misc]
        with np.errstate(all="ignore"):
            return origin + offset, np.maximum(square - offset * offset, 0.0)

    @cached_property
    def column_counts(self) -> Ints:
        """How many entries each column of a sparse table has."""
        counts = np.zeros(self.X.shape[1], np.intp)
        loops.count_columns(self.kernel_X, counts)
        return counts

    @cached_property
    def units(self) -> Floats:
        """Centres and spreads in which slopes are measured; a penalty adds its own curvature to a column's."""
        mean, variance = self.moments
        spread = np.sqrt(variance + self.l2)
        return np.array([mean, np.where(spread > 0, spread, 1.0 + abs(mean))])

    def evaluate(self, weights: Floats) -> Evaluation:
        loss, gradient = self._sums(weights, self.shape)
        loss, slope = loops.conclude(loss, self.rows, weights, gradient, self.l2, self.l1, self.units)
        return Evaluation(loss, slope, gradient)

    def loss(self, weights: Floats) -> float:
        """Without the gradient, which on sparse rows is half the work."""
        if not weights.any():  # every class is as likely as any other
            return math.log(self.classes) * float(self.row_weight.sum()) / self.cases
        return self._sums(weights, (0, 0))[0] / self.rows + float(self.penalty(weights))

    def penalty(self, weights: Floats) -> Floats:
        """What the objective adds to the mean loss, for each of a stack of weights."""
        return formulas.penalty(weights[..., 1:], self.l2, self.l1).sum(axis=(-2, -1))

    def hessian(self, weights: Floats, entries: Ints | None = None) -> Floats:
        """Second derivatives between `entries` of the flattened weights (sorted; by default all of them)."""
        K, width = self.shape
        if K == 1 and entries is None:
            return self.shared_hessian(weights)
        entries = np.arange(self.size) if entries is None else entries
        edges = np.searchsorted(entries, width * np.arange(K + 1))
        blocks = [slice(edges[k], edges[k + 1]) for k in range(K)]
        columns = [slice(None) if b.stop - b.start == width else entries[b] % width for b in blocks]
        within = [np.zeros((block.stop - block.start,) * 2) for block in blocks]
        between = np.zeros((len(entries), len(entries)))
        for x, p, c in self._chunks(weights, len(entries)):
            for k in range(K):
                root = x[:, columns[k]] * np.sqrt(c * formulas.sigmoid_slope(p[:, k]))[:, None]
                within[k] += dense(root.T @ root)
            if K > 1:
                p *= np.sqrt(c)[:, None]
                root = side_by_side([x[:, columns[k]] * p[:, k, None] for k in range(K)])
                between -= dense(root.T @ root)
        for block, values in zip(blocks, within, strict=True):
            between[block, block] = values
        return self._mean_with_penalty(between, entries % width > 0)

    def shared_hessian(self, weights: Floats) -> Floats:
        """One (d + 1) x (d + 1) curvature for all classes: K^2 times cheaper than the Hessian, and equal for K = 1."""
        total = np.zeros((self.shape[1], self.shape[1]))
        for x, p, c in self._chunks(weights, self.shape[1]):
            x *= np.sqrt(_curving(p, c))[:, None]
            total += dense(x.T @ x)
        return self._mean_with_penalty(total, np.arange(self.shape[1]) > 0)

    def curving_moments(self, weights: Floats) -> tuple[float, Floats, Floats]:
        """The rows' mean curvature, and each column's mean and variance if a row counts as much as it curves."""
        curving = _curving(link(scores(self.X, weights)), self.row_weight * (self.rows / self.cases)) + LEAST_CURVING

        def part(first: int, last: int) -> Floats:
            sums = np.zeros((2, self.X.shape[1]))
            loops.sum_weighted_columns(self.kernel_X, first, last, curving, sums)
            return sums

        mean, square = sum(threads.over_rows(part, self.rows, self.cells)) / curving.sum()
        return float(curving.mean()), mean, np.maximum(square - mean * mean, 0.0)

    def smoothness(self) -> float:
        """L, the most that the loss can curve. Batch descent cannot overshoot at a rate below 2 / L.

        It is the largest eigenvalue of mean(c x x^T), times the most that p(1 - p) can be: 1/4, or 1/2 under softmax.
        """
        c = self.row_weight / self.cases

        def times(v: Floats) -> Floats:
            z = c * (self.X @ v[1:] + v[0])
            return np.append(z.sum(), z @ self.X)

        width = self.shape[1]
        start = np.random.default_rng(0).standard_normal(width)
        matrix = LinearOperator((width, width), times, dtype=np.float64)
        (largest,) = eigsh(matrix, 1, v0=start, ncv=min(width, 8), tol=1e-4, return_eigenvectors=False)
        return float(largest) / (4 if self.shape[0] == 1 else 2) + self.l2

    def _sums(self, weights: Floats, shape: tuple[int, int]) -> tuple[float, Floats]:
        """Of the rows' losses, and of as much of their gradients as `shape` has room for."""
        X, y, N = self.kernel_X, self.y, self.relative_counts

        def part(first: int, last: int) -> tuple[float, Floats]:
            gradient, (Z, R, P) = np.empty(shape), loops.scratch(self.classes)
            loops.sum_rows(X, y, N, self.class_weight, first, last, weights, gradient, Z, R, P)
            return loops.total_loss(P, self.class_weight), gradient

        (loss, gradient), *others = threads.over_rows(part, self.rows, work(self))
        for other_loss, other_gradient in others:
            loss += other_loss
            gradient += other_gradient
        return loss, gradient

    def _chunks(self, weights: Floats, width: int) -> Iterator[tuple[Matrix, Floats, Floats]]:
        """Rows with a leading 1, their probabilities and their weights."""
        filled = (self.cells + self.rows) / max(1, self.rows * self.shape[1])
        thin, cells = self.sparse and filled < THIN, max(width, self.shape[1])
        size = max(1000, int(CHUNK_CELLS / (cells * filled if thin else cells)))
        for first in range(0, self.rows, size):
            rows = slice(first, first + size)
            x = self.X[rows]
            yield with_intercept(x if thin else dense(x)), link(scores(x, weights)), self._weight_of(rows)

    def _weight_of(self, rows: slice) -> Floats:
        by_class = self.class_weight[self.y[rows]]
        return by_class if self.counts is None else by_class * self.counts[rows]

    def _mean_with_penalty(self, total: Floats, penalised: np.ndarray) -> Floats:
        total /= self.cases
        total.flat[:: len(total) + 1] += self.l2 * penalised
        return total
