"""Plain steps on sparse rows, at the cost of their non-zeros alone.

The penalties act on every weight at every update. So the weights are stored as V, from which a row works out the few
that it needs, and a penalty changes just one number:

    w = scale * shrink(v, due)      L2 makes `scale` smaller, and L1 makes `due` larger

Under L1 alone, v is the unshrunk weight of `rules.proximal`, and `due` is what is owed. With L2 too, both are in units
that change with `scale`, and the ledger converts them. Intercepts are stored as they are. The other arrays are named as
in model/loops.py.
"""

from math import copysign

from lrcore.model import Floats, Ints, formulas, loops
from lrcore.model.compiling import formula, kernel, ordered_formula
from lrcore.model.prefetch import prefetch
from lrcore.model.rows import SparseRows, entry, places
from lrcore.optim import rules
from lrcore.optim.loops import LOOK_AHEAD, Constants

LEAST_SCALE = 1e-100  # below this, and so if L2 overshoots 0, the scale is multiplied into the weights
OWED, DUE = range(2)  # the ledger's columns. It has a line for each update since the scale was last 1


@kernel
def descend(
    X: SparseRows, y: Ints, N: Floats, class_weight: Floats,
    rows: Ints, starts: Ints, stops: Ints, rates: Floats, constants: Constants,
    V: Floats, Z: Floats, R: Floats, P: Floats, debt: rules.Debt, ledger: Floats,
    marks: Ints, kept: Floats, met: Floats,
) -> None:  # fmt: skip
    """Update u learns from rows[starts[u] : stops[u]]. V comes and goes as the true weights, with nothing put off.

    Before each update in `marks`, the true weights are written to `kept`. The losses that the rows had when their
    turn came are summed in `met`: up to the first mark, from there to the second, and so on to the end.
    """
    l2, l1, both = constants.l2, constants.l1, constants.l2 > 0 and constants.l1 > 0
    scale, owed, due, line, mark = 1.0, debt.owed[0], debt.owed[0], 0, 0
    ledger[0, OWED], ledger[0, DUE] = owed, due
    unshrink_weights(V, debt)
    loops.empty(P)
    for u in range(len(starts)):
        if mark < len(marks) and marks[mark] == u:
            keep(V, scale, due, kept[mark])
            met[mark] = loops.total_loss(P, class_weight)
            loops.empty(P)
            mark += 1
        first, size, rate = starts[u], stops[u] - starts[u], rates[u]
        for i in range(size):
            look_ahead(X, y, rows, first + i)
            row = rows[first + i]
            score_row(X, row, V, scale, due, Z, i)
            label, count = y[row], loops.count_of(N, row)
            right, wrong = loops.find_residuals(Z, R, i, label, count * class_weight[label])
            if count == 1 and right > loops.LEAST_POOLED:
                loops.pool(P, label, right, wrong)
            else:
                P[label, loops.LOSS] += count * loops.row_loss(Z, i, label)

        scale = rules.step(scale, rate, formulas.penalty_slope(scale, l2))
        if scale < LEAST_SCALE:
            unscale_weights(V, scale, ledger, line)
            scale, due, line = 1.0, owed, 0
            ledger[0, OWED], ledger[0, DUE] = owed, due

        for i in range(size):
            step_row(X, rows[first + i], R, i, rate / size, V, scale, both, ledger, line)

        owed, due = rules.owing(owed, rate, l1), rules.owing(due, rate / scale, l1)
        line += both  # one penalty alone needs no history
        ledger[line, OWED], ledger[line, DUE] = owed, due
    unscale_weights(V, scale, ledger, line)
    shrink_weights(V, debt, owed)
    met[mark] = loops.total_loss(P, class_weight)


@formula
def look_ahead(X: SparseRows, y: Ints, rows: Ints, now: int) -> None:
    """Start to load a row that is needed soon, and the whereabouts of a later one."""
    soon, later = rows[min(now + LOOK_AHEAD, len(rows) - 1)], rows[min(now + 2 * LOOK_AHEAD, len(rows) - 1)]
    prefetch(X.indptr.ctypes.data + later * X.indptr.itemsize)
    loops.order_row(X, y, soon)


@ordered_formula
def score_row(X: SparseRows, row: int, V: Floats, scale: float, due: float, Z: Floats, i: int) -> None:
    for k in range(V.shape[0]):
        z = 0.0
        for place in places(X, row):
            j, x = entry(X, row, place)
            z += (formulas.shrink(V[k, j + 1], due) if due else V[k, j + 1]) * x
        Z[i, k] = V[k, 0] + scale * z


@formula
def step_row(
    X: SparseRows, row: int, R: Floats, i: int, rate: float,
    V: Floats, scale: float, both: bool, ledger: Floats, line: int,
) -> None:  # fmt: skip
    """One row's share of the step. Unless `both` penalties act, the units differ by no more than the scale."""
    for k in range(V.shape[0]):
        r = R[i, k]
        V[k, 0] = rules.step(V[k, 0], rate, formulas.gradient(r, 1.0))
        if not both:
            for place in places(X, row):
                j, x = entry(X, row, place)
                V[k, j + 1] = rules.step(V[k, j + 1], rate / scale, formulas.gradient(r, x))
        else:
            for place in places(X, row):
                j, x = entry(X, row, place)
                unshrunk = convert(V[k, j + 1], DUE, OWED, scale, ledger, line)
                unshrunk = rules.step(unshrunk, rate, formulas.gradient(r, x))
                V[k, j + 1] = convert(unshrunk, OWED, DUE, 1 / scale, ledger, line)


@formula
def convert(value: float, old: int, new: int, factor: float, ledger: Floats, line: int) -> float:
    """From the units of one of the ledger's columns to those of the other.

    L2 acts on a weight only until L1 has brought it to 0. So a weight beyond the last `line` is converted by today's
    `factor`, and one that has been used up is looked up between the lines at which that happened.
    """
    size = abs(value)
    if size > ledger[line, old]:
        return copysign(1.0, value) * (ledger[line, new] + factor * (size - ledger[line, old]))
    if size <= ledger[0, old]:
        return value
    before, after = 0, line
    while after - before > 1:
        middle = (before + after) // 2
        before, after = (middle, after) if ledger[middle, old] < size else (before, middle)
    share = (size - ledger[before, old]) / (ledger[after, old] - ledger[before, old])
    return copysign(ledger[before, new] + share * (ledger[after, new] - ledger[before, new]), value)


@formula
def unshrink_weights(V: Floats, debt: rules.Debt) -> None:
    for k in range(V.shape[0]):
        for j in range(V.shape[1] - 1):
            V[k, j + 1] += debt.taken[k, j + 1]


@formula
def unscale_weights(V: Floats, scale: float, ledger: Floats, line: int) -> None:
    for k in range(V.shape[0]):
        for j in range(V.shape[1] - 1):
            V[k, j + 1] = convert(V[k, j + 1], DUE, OWED, scale, ledger, line)


@formula
def shrink_weights(V: Floats, debt: rules.Debt, owed: float) -> None:
    debt.owed[0] = owed
    for k in range(V.shape[0]):
        for j in range(V.shape[1] - 1):
            V[k, j + 1], new = rules.proximal(V[k, j + 1], rules.Debt(owed, 0.0), 0.0, 0.0)
            debt.taken[k, j + 1] = new.taken


@formula
def keep(V: Floats, scale: float, due: float, W: Floats) -> None:
    """V stays as it is, so that a run is the same to the last bit whichever frames are kept."""
    for k in range(V.shape[0]):
        W[k, 0] = V[k, 0]
        for j in range(V.shape[1] - 1):
            W[k, j + 1] = scale * formulas.shrink(V[k, j + 1], due)
