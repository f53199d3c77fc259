"""The formulas of logistic regression, compiled with Numba.

    X   (n, d)      one row an example
    y   (n,)        its class, 0 .. classes - 1
    W   (K, d + 1)  weights, intercept first; K = 1 for two classes (sigmoid), else a row a class (softmax)
    Z   (n, K)      scores z = b + w.x; `link` turns them into probabilities in place
    G   (K, d + 1)  the gradient

Kernels that call each other share this file, because Numba's cache misses an edit to a callee elsewhere.
They are serial and release the GIL: Numba's own thread pool aborts when two visitors enter it at once.
"""

import math
from typing import NamedTuple

from numba import njit

from lrcore.model import Floats, Ints
from lrcore.model.prefetch import prefetch

# Nothing here allocates, so reference counting is off (`_nrt`): it would cost more than a short row's arithmetic.
_OPTIONS = {"nogil": True, "fastmath": {"reassoc", "contract"}, "error_model": "numpy", "_nrt": False}
kernel = njit(cache=True, **_OPTIONS)
formula = njit(inline="always", **_OPTIONS)

BLOCK = 32  # rows taken together, so that they stay in the processor's cache from score to gradient
PLAIN, MOMENTUM, NESTEROV, ADAM = range(4)
ADAM_BETA1, ADAM_BETA2, ADAM_EPSILON = 0.9, 0.999, 1e-8


class Rule(NamedTuple):
    """How a gradient becomes an update."""

    kind: int  # PLAIN, MOMENTUM, NESTEROV or ADAM
    beta: float  # the momentum
    l2: float
    l1: float
    noisy: bool  # the gradients come from part of the rows


@formula
def sigmoid(Z: Floats, i: int, label: int) -> tuple[float, float]:
    """p = 1 / (1 + exp(-z)), arranged so that exp never overflows."""
    z = Z[i, 0]
    rest = math.exp(-abs(z))
    Z[i, 0] = (1.0 if z >= 0 else rest) / (1.0 + rest)
    return max(z * (1 - 2 * label), 0.0), rest


@formula
def softmax(Z: Floats, i: int, label: int) -> tuple[float, float]:
    """p_k = exp(z_k) / sum_j exp(z_j), with the largest score subtracted so that exp never overflows."""
    classes = Z.shape[1]
    best, top = 0, Z[i, 0]
    for k in range(classes):
        best = k if Z[i, k] > top else best
        top = max(top, Z[i, k])
    gap, rest = top - Z[i, label], 0.0
    for k in range(classes):
        Z[i, k] = math.exp(Z[i, k] - top)
        rest += 0.0 if k == best else Z[i, k]
    share = 1.0 / (1.0 + rest)
    for k in range(classes):
        Z[i, k] *= share
    return gap, rest


@formula
def link(Z: Floats, i: int, label: int) -> tuple[float, float]:
    """Turn row i's scores into probabilities. Its loss, -log p(label), is gap + log(1 + rest).

    `gap` is how far the label's score falls short of the best one, and `rest` the other classes' odds against the
    best. Neither is a rounded probability, so the loss is accurate at any margin.
    """
    return sigmoid(Z, i, label) if Z.shape[1] == 1 else softmax(Z, i, label)


@formula
def score_row(X: Floats, row: int, W: Floats, Z: Floats, i: int) -> None:
    """z = b + w.x"""
    for k in range(W.shape[0]):
        z = W[k, 0]
        for j in range(X.shape[1]):
            z += W[k, j + 1] * X[row, j]
        Z[i, k] = z


@formula
def accumulate_row(X: Floats, row: int, R: Floats, i: int, G: Floats) -> None:
    """G += r * (1, x), the row's gradient, where r is its residual."""
    for k in range(G.shape[0]):
        r = R[i, k]
        G[k, 0] += r
        for j in range(X.shape[1]):
            G[k, j + 1] += r * X[row, j]


@formula
def score_four(X: Floats, row: int, W: Floats, Z: Floats, i: int) -> None:
    """`score_row` for four rows, which share one trip through the weights: twice as fast."""
    for k in range(W.shape[0]):
        z0 = z1 = z2 = z3 = W[k, 0]
        for j in range(X.shape[1]):
            w = W[k, j + 1]
            z0, z1, z2, z3 = z0 + w * X[row, j], z1 + w * X[row + 1, j], z2 + w * X[row + 2, j], z3 + w * X[row + 3, j]
        Z[i, k], Z[i + 1, k], Z[i + 2, k], Z[i + 3, k] = z0, z1, z2, z3


@formula
def accumulate_four(X: Floats, row: int, R: Floats, i: int, G: Floats) -> None:
    """`accumulate_row` for four rows."""
    for k in range(G.shape[0]):
        r0, r1, r2, r3 = R[i, k], R[i + 1, k], R[i + 2, k], R[i + 3, k]
        G[k, 0] += r0 + r1 + r2 + r3
        for j in range(X.shape[1]):
            G[k, j + 1] += r0 * X[row, j] + r1 * X[row + 1, j] + r2 * X[row + 2, j] + r3 * X[row + 3, j]


@formula
def residual(Z: Floats, i: int, label: int, weight: float) -> None:
    """r = p - y, the slope of the loss along each score; y is the label, one-hot under softmax."""
    for k in range(Z.shape[1]):
        y = label if Z.shape[1] == 1 else int(k == label)
        Z[i, k] = weight * (Z[i, k] - y)


@kernel
def sum_rows(X: Floats, y: Ints, class_weight: Floats, first: int, last: int, W: Floats, G: Floats, Z: Floats) -> float:
    """Add the gradients of rows first .. last - 1 to G, and return the sum of their losses."""
    loss = 0.0
    while first < last:
        count = min(BLOCK, last - first)
        fours = count - count % 4
        for i in range(fours // 4):
            score_four(X, first + 4 * i, W, Z, 4 * i)
        for i in range(fours, count):
            score_row(X, first + i, W, Z, i)
        pooled = 0.0  # log(1 + a) + log(1 + b) = log(1 + a + b + ab): a block needs one logarithm
        for i in range(count):
            label = y[first + i]
            weight = class_weight[label]
            gap, rest = link(Z, i, label)
            residual(Z, i, label, weight)
            if weight == 1.0:
                loss += gap
                pooled += rest + pooled * rest
            else:
                loss += weight * (gap + math.log1p(rest))
        loss += math.log1p(pooled)
        for i in range(fours // 4):
            accumulate_four(X, first + 4 * i, Z, 4 * i, G)
        for i in range(fours, count):
            accumulate_row(X, first + i, Z, i, G)
        first += count
    return loss


@formula
def average(G: Floats, rows: int, W: Floats, l2: float) -> None:
    """From the sum over rows to the gradient, g = sum / n + l2 * w. The intercept, column 0, is not penalised."""
    share = 1.0 / rows
    for k in range(W.shape[0]):
        for j in range(W.shape[1]):
            G[k, j] = share * G[k, j] + (l2 if j > 0 else 0.0) * W[k, j]


@kernel
def judge(loss: float, W: Floats, G: Floats, l2: float, l1: float, units: Floats) -> tuple[float, float]:
    """The objective, mean loss + l2/2 |w|^2 + l1 |w|_1, and its steepest slope, which is 0 only at the optimum.

    The slope is measured as if each column were a z-score (`units` holds centres and spreads), so that a column in
    millimetres and one in kilometres converge alike.
    """
    steepest = 0.0
    for k in range(W.shape[0]):
        steepest = max(steepest, abs(G[k, 0]))
        for j in range(1, W.shape[1]):
            w, g = W[k, j], G[k, j] - units[0, j - 1] * G[k, 0]
            loss += 0.5 * l2 * w * w + l1 * abs(w)
            slope = abs(g + math.copysign(l1, w)) if w != 0 else abs(g) - l1
            steepest = max(steepest, slope / units[1, j - 1])
    return loss, steepest


@formula
def shrink(w: float, amount: float) -> float:
    """L1's proximal step: move w towards 0 and stop there, which is how weights become exactly 0."""
    return w - min(max(w, -amount), amount)


@formula
def shrink_weights(W: Floats, memory: Floats, rule: Rule, rate: float) -> None:
    """Apply the L1 penalty after a step.

    One noisy row would kick a weight off 0 again, so a noisy run shrinks the sum of all its steps by all that is owed
    so far (the cumulative penalty of Tsuruoka, Tsujii and Ananiadou).
    """
    if rule.l1 > 0:
        owed = memory[1, 0, 0] = rate * rule.l1 + (memory[1, 0, 0] if rule.noisy else 0.0)
        for k in range(W.shape[0]):
            for j in range(1, W.shape[1]):
                unshrunk = W[k, j] + (memory[0, k, j] if rule.noisy else 0.0)
                W[k, j] = shrink(unshrunk, owed)
                memory[0, k, j] = unshrunk - W[k, j]


@kernel
def update(W: Floats, G: Floats, memory: Floats, rule: Rule, rate: float, t: int) -> None:
    """Make update number t = 1, 2, ... with the gradient g.

    plain      w -= rate * g
    momentum   v = beta * v + g;  w -= rate * v
    Nesterov   v = beta * v + g;  w -= rate * (g + beta * v)
    Adam       m = b1 * m + (1 - b1) * g;  s = b2 * s + (1 - b2) * g^2
               w -= rate * (m / (1 - b1^t)) / (sqrt(s / (1 - b2^t)) + epsilon)
    """
    for k in range(W.shape[0]):
        if rule.kind == PLAIN:
            for j in range(W.shape[1]):
                W[k, j] -= rate * G[k, j]
        elif rule.kind == ADAM:
            warm1, warm2 = 1 - ADAM_BETA1 ** float(t), 1 - ADAM_BETA2 ** float(t)
            for j in range(W.shape[1]):
                m = memory[0, k, j] = ADAM_BETA1 * memory[0, k, j] + (1 - ADAM_BETA1) * G[k, j]
                s = memory[1, k, j] = ADAM_BETA2 * memory[1, k, j] + (1 - ADAM_BETA2) * G[k, j] * G[k, j]
                W[k, j] -= rate * (m / warm1) / (math.sqrt(s / warm2) + ADAM_EPSILON)
        else:
            for j in range(W.shape[1]):
                v = memory[0, k, j] = rule.beta * memory[0, k, j] + G[k, j]
                W[k, j] -= rate * (G[k, j] + rule.beta * v if rule.kind == NESTEROV else v)
    shrink_weights(W, memory, rule, rate)


@formula
def copy(W: Floats, kept: Floats, mark: int) -> None:
    for k in range(W.shape[0]):
        for j in range(W.shape[1]):
            kept[mark, k, j] = W[k, j]


@kernel
def descend(
    X: Floats, y: Ints, class_weight: Floats, units: Floats,
    starts: Ints, stops: Ints, rates: Floats, done: int, rule: Rule,
    W: Floats, G: Floats, Z: Floats, memory: Floats,
    marks: Ints, kept: Floats, verdicts: Floats,
) -> None:  # fmt: skip
    """Batch or mini-batch descent: update u learns from rows starts[u] .. stops[u] - 1.

    Before each update in `marks`, the weights are copied to `kept`, and the batch's objective and slope to `verdicts`.
    """
    mark = 0
    for u in range(len(starts)):
        rows = stops[u] - starts[u]
        for k in range(G.shape[0]):
            for j in range(G.shape[1]):
                G[k, j] = 0.0
        loss = sum_rows(X, y, class_weight, starts[u], stops[u], W, G, Z)
        average(G, rows, W, rule.l2)
        if mark < len(marks) and marks[mark] == u:
            verdicts[mark, 0], verdicts[mark, 1] = judge(loss / rows, W, G, rule.l2, rule.l1, units)
            copy(W, kept, mark)
            mark += 1
        update(W, G, memory, rule, rates[u], done + u + 1)


@kernel
def descend_rows(
    X: Floats, y: Ints, class_weight: Floats, rows: Ints, rates: Floats, rule: Rule,
    W: Floats, Z: Floats, memory: Floats, marks: Ints, kept: Floats,
) -> None:  # fmt: skip
    """SGD: w -= rate * ((p - y) * x + l2 * w) for each of `rows` in turn. `marks` and `kept` are as in `descend`."""
    mark = 0
    for u in range(len(rows)):
        if mark < len(marks) and marks[mark] == u:
            copy(W, kept, mark)
            mark += 1
        soon = rows[min(u + 8, len(rows) - 1)]  # shuffled rows lie far apart in memory, so they are ordered early
        prefetch(y.ctypes.data + soon * y.strides[0])
        for offset in range(0, min(X.strides[0] + 56, 1024), 64):
            prefetch(X.ctypes.data + soon * X.strides[0] + offset)

        row, rate = rows[u], rates[u]
        score_row(X, row, W, Z, 0)
        link(Z, 0, y[row])
        residual(Z, 0, y[row], -rate * class_weight[y[row]])
        if rule.l2 > 0:
            for k in range(W.shape[0]):
                for j in range(X.shape[1]):
                    W[k, j + 1] *= 1 - rate * rule.l2
        accumulate_row(X, row, Z, 0, W)
        shrink_weights(W, memory, rule, rate)


@kernel
def shuffle(order: Ints, draws: Floats) -> None:
    """Fill each row of `order` with a permutation (Fisher and Yates), from uniform draws in [0, 1)."""
    for p in range(order.shape[0]):
        for i in range(order.shape[1]):
            j = int(draws[p, i] * (i + 1))
            order[p, i] = order[p, j]
            order[p, j] = i


@kernel
def conclude(loss: float, rows: int, W: Floats, G: Floats, l2: float, l1: float, units: Floats) -> tuple[float, float]:
    """`average` and `judge`, for sums that several threads have gathered."""
    average(G, rows, W, l2)
    return judge(loss / rows, W, G, l2, l1, units)


@kernel
def link_rows(Z: Floats, y: Ints, losses: Floats, guesses: Ints) -> None:
    """Turn every row's scores into probabilities, and note its loss and its most likely class."""
    for i in range(len(Z)):
        best = int(Z[i, 0] > 0) if Z.shape[1] == 1 else 0
        for k in range(1, Z.shape[1]):
            best = k if Z[i, k] > Z[i, best] else best
        gap, rest = link(Z, i, y[i])
        losses[i], guesses[i] = gap + math.log1p(rest), best


@kernel
def coordinate_descent(H: Floats, slope: Floats, w: Floats, l1: Floats, sweeps: int) -> None:
    """Lower a quadratic plus sum(l1 * |w|), one weight at a time. H is its curvature and `slope` its gradient at w."""
    for _ in range(sweeps):
        for a in range(len(w)):
            if H[a, a] > 0:
                new = shrink(w[a] - slope[a] / H[a, a], l1[a] / H[a, a])
                change, w[a] = new - w[a], new
                if change != 0:
                    for b in range(len(w)):
                        slope[b] += change * H[a, b]


@kernel
def sum_columns(X: Floats, first: int, last: int, sums: Floats) -> None:
    """Each column's sum and sum of squares, taken about its first value so that a large offset costs no digits."""
    for i in range(first, last):
        for j in range(X.shape[1]):
            offset = X[i, j] - X[0, j]
            sums[0, j] += offset
            sums[1, j] += offset * offset
