"""The formulas over many rows, arranged for speed. Read formulas.py first.

X   (n, d)        one row an example; dense or sparse, see rows.py
y   (n,)          its class
N   (n,)          its count over the mean count; empty if all rows count the same
W   (K, d + 1)    weights; K = 1 for two classes, else a row a class
Z   (n, K)        scores
R   (n, K)        residuals
G   (K, d + 1)    the gradient
P   (classes, 3)  each class's losses, pooled
"""

import math

import numpy as np

from lrcore.model import Floats, Ints, formulas
from lrcore.model.compiling import by_layout, formula, kernel
from lrcore.model.prefetch import prefetch
from lrcore.model.rows import Rows, SparseRows, entry, order, places

BLOCK = 32  # rows taken together, so that they stay in the processor's cache from score to gradient
LEAST_POOLED = 1e-100  # two such probabilities can be multiplied without underflow
ALL_RIGHT, SOME_WRONG, LOSS = range(3)  # the columns of P


def scratch(classes: int) -> tuple[Floats, Floats, Floats]:
    """Z and R for one block, and P."""
    K = 1 if classes == 2 else classes
    return np.empty((BLOCK, K)), np.empty((BLOCK, K)), np.empty((classes, 3))


def _score_dense(X: Floats, row: int, W: Floats, Z: Floats, i: int) -> None:
    for k in range(W.shape[0]):
        Z[i, k] = formulas.score(W[k], X[row])


def _score_sparse(X: SparseRows, row: int, W: Floats, Z: Floats, i: int) -> None:
    """`formulas.score` without the terms that are 0."""
    for k in range(W.shape[0]):
        z = W[k, 0]
        for place in places(X, row):
            j, x = entry(X, row, place)
            z += W[k, j + 1] * x
        Z[i, k] = z


score_row = by_layout(_score_dense, _score_sparse)


@formula
def score_four(X: Floats, row: int, W: Floats, Z: Floats, i: int) -> None:
    """`score_row` unrolled: four rows share one trip through the weights, which is twice as fast."""
    for k in range(W.shape[0]):
        z0 = z1 = z2 = z3 = W[k, 0]
        for j in range(X.shape[1]):
            w = W[k, j + 1]
            z0, z1, z2, z3 = z0 + w * X[row, j], z1 + w * X[row + 1, j], z2 + w * X[row + 2, j], z3 + w * X[row + 3, j]
        Z[i, k], Z[i + 1, k], Z[i + 2, k], Z[i + 3, k] = z0, z1, z2, z3


@formula
def add_row(X: Rows, row: int, R: Floats, i: int, G: Floats) -> None:
    for k in range(G.shape[0]):
        r = R[i, k]
        G[k, 0] += formulas.gradient(r, 1.0)
        for place in places(X, row):
            j, x = entry(X, row, place)
            G[k, j + 1] += formulas.gradient(r, x)


@formula
def add_four(X: Floats, row: int, R: Floats, i: int, G: Floats) -> None:
    """`add_row` unrolled."""
    for k in range(G.shape[0]):
        r0, r1, r2, r3 = R[i, k], R[i + 1, k], R[i + 2, k], R[i + 3, k]
        G[k, 0] += formulas.gradient(r0 + r1 + r2 + r3, 1.0)
        for j in range(X.shape[1]):
            first_two = formulas.gradient(r0, X[row, j]) + formulas.gradient(r1, X[row + 1, j])
            last_two = formulas.gradient(r2, X[row + 2, j]) + formulas.gradient(r3, X[row + 3, j])
            G[k, j + 1] += first_two + last_two


def _score_fours(X: Floats, first: int, count: int, W: Floats, Z: Floats) -> int:
    for i in range(count // 4):
        score_four(X, first + 4 * i, W, Z, 4 * i)
    return count - count % 4


def _add_fours(X: Floats, first: int, count: int, R: Floats, G: Floats) -> int:
    for i in range(count // 4):
        add_four(X, first + 4 * i, R, 4 * i, G)
    return count - count % 4


# Each returns how many rows it has dealt with. Sparse rows have different columns, so they cannot share a trip.
score_fours = by_layout(dense=_score_fours, sparse=lambda X, first, count, W, Z: 0)
add_fours = by_layout(dense=_add_fours, sparse=lambda X, first, count, R, G: 0)


@formula
def find_residuals(Z: Floats, R: Floats, i: int, label: int, weight: float) -> tuple[float, float]:
    """Fill row i of R. Returns the probability of the label, and that of the other classes together."""
    if Z.shape[1] == 1:
        p, not_p = formulas.sigmoid(Z[i, 0]), formulas.sigmoid(-Z[i, 0])  # the compiler shares their exp
        R[i, 0] = weight * formulas.residual(p, label)
        return (p, not_p) if label == 1 else (not_p, p)
    formulas.softmax(Z[i], R[i])
    right, wrong = R[i, label], 0.0
    for k in range(Z.shape[1]):
        wrong += 0.0 if k == label else R[i, k]
        R[i, k] = weight * formulas.residual(R[i, k], int(k == label))
    return right, wrong


@formula
def row_loss(Z: Floats, i: int, label: int) -> float:
    if Z.shape[1] == 1:
        return formulas.log_loss(Z[i, 0], label)
    return formulas.softmax_log_loss(Z[i], label)


@formula
def count_of(N: Floats, row: int) -> float:
    return N[row] if len(N) else 1.0


@formula
def empty(P: Floats) -> None:
    for label in range(len(P)):
        P[label, ALL_RIGHT], P[label, SOME_WRONG], P[label, LOSS] = 1.0, 0.0, 0.0


@formula
def pool(P: Floats, label: int, right: float, wrong: float) -> None:
    """Logarithms are slow. The losses of many rows add up to that of one row, which is right only if they all are."""
    P[label, SOME_WRONG] += P[label, ALL_RIGHT] * wrong
    P[label, ALL_RIGHT] *= right
    if P[label, ALL_RIGHT] < LEAST_POOLED:
        drain(P, label)


@formula
def drain(P: Floats, label: int) -> None:
    P[label, LOSS] += formulas.log_loss(math.log(P[label, ALL_RIGHT] / P[label, SOME_WRONG]), 1)
    P[label, ALL_RIGHT], P[label, SOME_WRONG] = 1.0, 0.0


@kernel
def total_loss(P: Floats, class_weight: Floats) -> float:
    loss = 0.0
    for label in range(len(P)):
        drain(P, label)
        loss += class_weight[label] * P[label, LOSS]
    return loss


@kernel
def sum_rows(
    X: Rows, y: Ints, N: Floats, class_weight: Floats, first: int, last: int,
    W: Floats, G: Floats, Z: Floats, R: Floats, P: Floats,
) -> None:  # fmt: skip
    """Sum the gradients of rows first .. last - 1 in G, and their losses in P."""
    for k in range(G.shape[0]):
        for j in range(G.shape[1]):
            G[k, j] = 0.0
    empty(P)
    least_pooled = math.inf if len(N) else LEAST_POOLED  # only losses that count the same can be pooled

    while first < last:
        count = min(BLOCK, last - first)
        for i in range(score_fours(X, first, count, W, Z), count):
            score_row(X, first + i, W, Z, i)

        for i in range(count):
            label = y[first + i]
            right, wrong = find_residuals(Z, R, i, label, class_weight[label])
            if right > least_pooled:
                pool(P, label, right, wrong)
            else:
                P[label, LOSS] += count_of(N, first + i) * row_loss(Z, i, label)
        for i in range(count if len(N) else 0):
            for k in range(R.shape[1]):
                R[i, k] *= N[first + i]

        for i in range(add_fours(X, first, count, R, G), count):
            add_row(X, first + i, R, i, G)
        first += count


@formula
def average(G: Floats, rows: int, W: Floats, l2: float) -> None:
    """From the sum over rows to the gradient of the mean loss with its penalty."""
    share = 1.0 / rows
    for k in range(W.shape[0]):
        G[k, 0] *= share
        for j in range(W.shape[1] - 1):
            G[k, j + 1] = share * G[k, j + 1] + formulas.penalty_slope(W[k, j + 1], l2)


@kernel
def judge(loss: float, W: Floats, G: Floats, l2: float, l1: float, units: Floats) -> tuple[float, float]:
    """The mean loss with its penalty, and its steepest slope, which is 0 only at the optimum.

    The slope is measured as if each column were a z-score (`units` holds centres and spreads), so that a column in
    millimetres and one in kilometres converge alike.
    """
    steepest = 0.0
    for k in range(W.shape[0]):
        steepest = max(steepest, abs(G[k, 0]))
        for j in range(1, W.shape[1]):
            w, g = W[k, j], G[k, j] - units[0, j - 1] * G[k, 0]
            loss += formulas.penalty(w, l2, l1)
            slope = abs(g + math.copysign(l1, w)) if w != 0 else abs(g) - l1
            steepest = max(steepest, slope / units[1, j - 1])
    return loss, steepest


@kernel
def conclude(loss: float, rows: int, W: Floats, G: Floats, l2: float, l1: float, units: Floats) -> tuple[float, float]:
    """`average` and `judge`, for sums that several threads have gathered."""
    average(G, rows, W, l2)
    return judge(loss / rows, W, G, l2, l1, units)


@kernel
def link_rows(Z: Floats, P: Floats) -> None:
    """Every row's probabilities."""
    for i in range(len(Z)):
        if Z.shape[1] == 1:
            P[i, 0] = formulas.sigmoid(Z[i, 0])
        else:
            formulas.softmax(Z[i], P[i])


@kernel
def judge_rows(Z: Floats, y: Ints, losses: Floats, guesses: Ints) -> None:
    """Every row's loss and likeliest class."""
    for i in range(len(Z)):
        losses[i] = row_loss(Z, i, y[i])
        guesses[i] = int(Z[i, 0] > 0) if Z.shape[1] == 1 else formulas.likeliest(Z[i])


@formula
def order_row(X: Rows, y: Ints, row: int) -> None:
    """Start to load a row that is needed soon. Shuffled rows lie far apart in memory."""
    prefetch(y.ctypes.data + row * y.strides[0])
    order(X, row)


@kernel
def sum_columns(X: Rows, N: Floats, first: int, last: int, origin: Floats, sums: Floats) -> None:
    """Each column's sum and sum of squares, taken about `origin` so that a large offset costs no digits."""
    for row in range(first, last):
        count = count_of(N, row)
        for place in places(X, row):
            j, x = entry(X, row, place)
            offset = x - origin[j]
            sums[0, j] += count * offset
            sums[1, j] += count * offset * offset


@kernel
def sum_weighted_columns(X: Rows, first: int, last: int, row_weight: Floats, sums: Floats) -> None:
    for row in range(first, last):
        weight = row_weight[row]
        for place in places(X, row):
            j, x = entry(X, row, place)
            sums[0, j] += weight * x
            sums[1, j] += weight * x * x


@kernel
def count_columns(X: SparseRows, counts: Ints) -> None:
    for j in X.indices:
        counts[j] += 1
