"""Plain steps on sparse rows, at the cost of their non-zeros alone.

The penalties act on every weight at every update, so they are put off:

L2  multiplies all weights by one factor. They are stored as W = scale * V, and only `scale` is multiplied.
L1  moves all weights towards 0 by one amount. A ledger adds the amounts up, and a weight pays when a row next needs it.

Intercepts have no penalty, so V holds them as they are. The other arrays are named as in model/loops.py.
"""

from math import copysign
from typing import NamedTuple

import numpy as np

from lrcore.model import Floats, Ints, formulas, loops
from lrcore.model.compiling import formula, kernel
from lrcore.model.rows import SparseRows, entry, places
from lrcore.optim import rules
from lrcore.optim.loops import LOOK_AHEAD, Constants

LEAST_SCALE = 1e-100  # below this, and if L2 overshoots 0, the scale is multiplied into the weights


class Ledger(NamedTuple):
    """The first three have an entry for each moment: entry t is for the weights after t updates."""

    scale: Floats
    owed: Floats  # as in rules.Debt
    due: Floats  # the same, in the units of V
    paid_until: Ints  # the moment up to which each column's weights have paid
    taken: Floats  # as in rules.Debt


def new_ledger(debt: rules.Debt, updates: int) -> Ledger:
    scale, owed, due = np.empty((3, updates + 1))
    scale[0], owed[0], due[0] = 1.0, debt.owed[0], 0.0
    return Ledger(scale, owed, due, np.zeros(debt.taken.shape[1], np.intp), debt.taken)


@kernel
def descend(
    X: SparseRows, y: Ints, class_weight: Floats,
    rows: Ints, starts: Ints, stops: Ints, rates: Floats, constants: Constants,
    V: Floats, Z: Floats, R: Floats, ledger: Ledger, marks: Ints, kept: Floats,
) -> None:  # fmt: skip
    """Update u learns from rows[starts[u] : stops[u]]. V comes and goes as the true weights, with nothing put off.

    Before each update in `marks`, the weights are copied to `kept`.
    """
    l2, l1, scale, mark = constants.l2, constants.l1, 1.0, 0
    for u in range(len(starts)):
        if mark < len(marks) and marks[mark] == u:
            keep(V, scale, ledger, u, l1, kept[mark])
            mark += 1
        first, size, rate = starts[u], stops[u] - starts[u], rates[u]

        for i in range(size):
            loops.order_row(X, y, rows[min(first + i + LOOK_AHEAD, len(rows) - 1)])
            row = rows[first + i]
            if l1 > 0:
                for place in places(X, row):
                    catch_up(V, entry(X, row, place)[0] + 1, ledger, u)
            score_row(X, row, V, scale, Z, i)
            loops.find_residuals(Z, R, i, y[row], class_weight[y[row]])

        scale = rules.step(scale, rate, formulas.penalty_slope(scale, l2))
        settled = scale < LEAST_SCALE
        if settled:
            settle(V, scale, ledger, u, l1)
            scale = 1.0
        for i in range(size):
            step_row(X, rows[first + i], R, i, V, scale, rate / size)

        if l1 > 0:
            ledger.scale[u + 1] = scale
            ledger.owed[u + 1] = rules.proximal(0.0, rules.Debt(ledger.owed[u], 0.0), rate, l1)[1].owed
            if settled:
                ledger.due[u + 1] = 0.0
                for j in range(1, V.shape[1]):
                    pay(V, j, ledger, u, rate, l1)
            else:
                ledger.due[u + 1] = ledger.due[u] + rate * l1 / scale
                for i in range(size):
                    for place in places(X, rows[first + i]):
                        pay(V, entry(X, rows[first + i], place)[0] + 1, ledger, u, rate, l1)
    settle(V, scale, ledger, len(starts), l1)


@formula
def score_row(X: SparseRows, row: int, V: Floats, scale: float, Z: Floats, i: int) -> None:
    for k in range(V.shape[0]):
        total = 0.0
        for place in places(X, row):
            j, x = entry(X, row, place)
            total += V[k, j + 1] * x
        Z[i, k] = V[k, 0] + scale * total


@formula
def step_row(X: SparseRows, row: int, R: Floats, i: int, V: Floats, scale: float, rate: float) -> None:
    """One row's share of the step."""
    for k in range(V.shape[0]):
        r = R[i, k]
        V[k, 0] = rules.step(V[k, 0], rate, formulas.gradient(r, 1.0))
        for place in places(X, row):
            j, x = entry(X, row, place)
            V[k, j + 1] = rules.step(V[k, j + 1], rate / scale, formulas.gradient(r, x))


@formula
def pay(V: Floats, j: int, ledger: Ledger, u: int, rate: float, l1: float) -> None:
    """Apply update u's own L1 penalty to a column: once, however many of its rows have it."""
    if ledger.paid_until[j] == u:
        ledger.paid_until[j], scale = u + 1, ledger.scale[u + 1]
        for k in range(V.shape[0]):
            w, debt = rules.proximal(scale * V[k, j], rules.Debt(ledger.owed[u], ledger.taken[k, j]), rate, l1)
            V[k, j], ledger.taken[k, j] = w / scale, debt.taken


@formula
def catch_up(V: Floats, j: int, ledger: Ledger, now: int) -> None:
    """Apply the L1 penalty of all the updates that have passed a column by, as `rules.proximal` would have."""
    since = ledger.paid_until[j]
    ledger.paid_until[j] = now
    for k in range(V.shape[0]):
        v = V[k, j]
        V[k, j] = formulas.shrink(v, ledger.due[now] - ledger.due[since])
        if V[k, j] != 0:
            ledger.taken[k, j] = copysign(ledger.owed[now], v)
        elif v != 0:  # it paid in full until it reached 0, and nothing since
            then = moment_of_zero(abs(v), ledger.due, since, now)
            unpaid = ledger.scale[then] * (ledger.due[then] - ledger.due[since] - abs(v))
            ledger.taken[k, j] = copysign(ledger.owed[then] - unpaid, v)


@formula
def moment_of_zero(size: float, due: Floats, since: int, now: int) -> int:
    """The first at which a weight of this size was used up, found by halving."""
    before, after = since, now
    while after - before > 1:
        middle = (before + after) // 2
        if due[middle] - due[since] < size:
            before = middle
        else:
            after = middle
    return after


@formula
def settle(V: Floats, scale: float, ledger: Ledger, now: int, l1: float) -> None:
    """Turn V into the true weights."""
    if l1 > 0:
        for j in range(1, V.shape[1]):
            catch_up(V, j, ledger, now)
    for k in range(V.shape[0]):
        for j in range(V.shape[1] - 1):
            V[k, j + 1] *= scale


@formula
def keep(V: Floats, scale: float, ledger: Ledger, now: int, l1: float, W: Floats) -> None:
    """Write the true weights to W. V stays, so that a run is the same to the last bit whichever frames are kept."""
    for k in range(V.shape[0]):
        W[k, 0] = V[k, 0]
        for j in range(V.shape[1] - 1):
            v = V[k, j + 1]
            if l1 > 0:
                v = formulas.shrink(v, ledger.due[now] - ledger.due[ledger.paid_until[j + 1]])
            W[k, j + 1] = scale * v
