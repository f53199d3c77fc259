"""Many updates in one compiled call.

The arrays are named as in model/loops.py. S, shaped (fields, K, d + 1), holds the rule's state for each weight.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from lrcore.model import Floats, Ints, formulas, loops
from lrcore.model.compiling import entries, formula, kernel
from lrcore.model.rows import Rows
from lrcore.optim import rules
from lrcore.optim.table import Rule

LOOK_AHEAD = 8  # rows


class Constants(NamedTuple):
    beta: float
    l2: float
    l1: float
    noisy: bool  # the gradients come from part of the rows


@cache
def by_batch(rule: Rule) -> Callable[..., None]:
    """The loop of batch and mini-batch descent, compiled with this rule in it."""
    apply, State = rule
    fields = len(State._fields)

    def descend(
        X: Rows, y: Ints, N: Floats, class_weight: Floats, units: Floats,
        starts: Ints, stops: Ints, rates: Floats, done: int, constants: Constants,
        W: Floats, G: Floats, Z: Floats, R: Floats, P: Floats, S: Floats, debt: rules.Debt,
        marks: Ints, kept: Floats, verdicts: Floats,
    ) -> None:  # fmt: skip
        """Update u learns from rows starts[u] .. stops[u] - 1.

        Before each update in `marks`, the weights are copied to `kept`, and the batch's loss and slope to `verdicts`.
        """
        mark = 0
        for u in range(len(starts)):
            rows, rate, t = stops[u] - starts[u], rates[u], float(done + u)
            loops.sum_rows(X, y, N, class_weight, starts[u], stops[u], W, G, Z, R, P)
            loops.average(G, rows, W, constants.l2)
            if mark < len(marks) and marks[mark] == u:
                loss = loops.total_loss(P, class_weight) / rows
                verdicts[mark, 0], verdicts[mark, 1] = loops.judge(loss, W, G, constants.l2, constants.l1, units)
                keep(W, kept, mark)
                mark += 1

            for k in range(W.shape[0]):
                for j in range(W.shape[1]):
                    direction, new = apply(G[k, j], State(*entries(S, k, j, fields)), t, constants.beta)
                    W[k, j] = rules.step(W[k, j], rate, direction)
                    if fields > 0:
                        for field in range(fields):
                            S[field, k, j] = new[field]
            if constants.l1 > 0:
                shrink_weights(W, debt, constants, rate)

    descend.__qualname__ = f"descend_by_{apply.__name__}"  # each rule has a place of its own in Numba's cache
    return kernel(descend)


@kernel
def by_row(
    X: Floats, y: Ints, N: Floats, class_weight: Floats, rows: Ints, rates: Floats, constants: Constants,
    W: Floats, Z: Floats, R: Floats, debt: rules.Debt, marks: Ints, kept: Floats,
) -> None:  # fmt: skip
    """SGD: plain steps on each of the dense `rows`, with no gradient stored. `marks` and `kept` are as above."""
    mark = 0
    for u in range(len(rows)):
        if mark < len(marks) and marks[mark] == u:
            keep(W, kept, mark)
            mark += 1
        loops.order_row(X, y, rows[min(u + LOOK_AHEAD, len(rows) - 1)])

        row, rate = rows[u], rates[u]
        loops.score_row(X, row, W, Z, 0)
        loops.find_residuals(Z, R, 0, y[row], loops.count_of(N, row) * class_weight[y[row]])
        for k in range(W.shape[0]):
            r = R[0, k]
            W[k, 0] = rules.step(W[k, 0], rate, formulas.gradient(r, 1.0))
            for j in range(X.shape[1]):
                w = W[k, j + 1]
                g = formulas.gradient(r, X[row, j]) + formulas.penalty_slope(w, constants.l2)
                W[k, j + 1] = rules.step(w, rate, g)
        if constants.l1 > 0:
            shrink_weights(W, debt, constants, rate)


@formula
def shrink_weights(W: Floats, debt: rules.Debt, constants: Constants, rate: float) -> None:
    """Apply the L1 penalty after a step. All weights owe the same, so `debt.owed` has one entry."""
    owed = debt.owed[0]
    for k in range(W.shape[0]):
        for j in range(W.shape[1] - 1):
            old = rules.Debt(owed, debt.taken[k, j + 1])
            W[k, j + 1], new = rules.proximal(W[k, j + 1], old, rate, constants.l1)
            debt.taken[k, j + 1] = new.taken if constants.noisy else 0.0
    if constants.noisy:
        debt.owed[0] = new.owed


shrink_alone = kernel(shrink_weights)


@formula
def keep(W: Floats, kept: Floats, mark: int) -> None:
    for k in range(W.shape[0]):
        for j in range(W.shape[1]):
            kept[mark, k, j] = W[k, j]


@kernel
def shuffle(order: Ints, draws: Floats) -> None:
    """Fill each row of `order` with a permutation (Fisher and Yates), from uniform draws in [0, 1)."""
    for p in range(order.shape[0]):
        for i in range(order.shape[1]):
            j = int(draws[p, i] * (i + 1))
            order[p, i] = order[p, j]
            order[p, j] = i
