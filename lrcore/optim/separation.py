"""Does a finite optimum exist? Not if the weights can grow in a direction that hurts no row and helps some.

That direction is a separation: complete if it helps every row, quasi-complete otherwise. The tests run from the
cheapest to the dearest, and most data is settled by the first, on a sample.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np

from lrcore.experiment import Solver
from lrcore.grammar import listed
from lrcore.model import Floats, Ints, clock
from lrcore.model.objective import Objective
from lrcore.model.rank import independent_columns
from lrcore.model.scores import outcome, scores, with_intercept
from lrcore.optim.centring import centred, shifted
from lrcore.optim.curvature import Cholesky
from lrcore.optim.loop import minimise
from lrcore.optim.sampling import sample
from lrcore.optim.second_order import MOST_DENSE, Iterate, begin, line_search, propose

SECONDS = 5.0  # for the linear program


@dataclass(frozen=True)
class Separation:
    columns: tuple[int, ...]  # the columns that do it
    classes: tuple[int, ...]  # the classes that are split off; empty when there are only two
    complete: bool  # shown to leave no row on the boundary
    alone: bool = False  # each of the columns does it by itself
    proven: bool = True  # False: neither it nor an optimum could be proved in time

    def describe(self, columns: Sequence[str], classes: Sequence[str]) -> str:
        if not self.proven:
            return "The classes look separable, but the table is too large to prove it either way."
        names = listed([columns[j] for j in self.columns])
        one = len(self.columns) == 1
        subject = f"{names} alone splits" if one else f"{names} {'each split' if self.alone else 'together split'}"
        whom = "the classes"
        if 0 < len(self.classes) < len(classes):
            whom = f"class {listed([classes[k] for k in self.classes])} from the rest"
        return f"{subject} {whom} {'without a mistake' if self.complete else 'with no row on the wrong side'}."


def find_separation(objective: Objective, hint: Floats | None = None) -> Separation | None:
    """None if an optimum exists. `hint`, any fitted weights, only saves time."""
    if objective.penalised:
        return None
    X, y, classes = objective.X, objective.y, objective.classes
    hint = np.zeros(objective.shape) if hint is None else hint
    few = sample(objective, max(150, 6 * objective.shape[1]) * classes)
    if _classes_overlap(few.X, few.y, classes, hint):
        return None
    if found := _single_columns(X, y, classes):
        return found
    if not _all_right(X, y, hint):
        kept = np.flatnonzero(independent_columns(X)) if objective.shape[1] <= MOST_DENSE else np.arange(X.shape[1])
        hint = minimise(objective, Solver(optimizer="auto", iterations=100, tol=1e-5), SECONDS).weights[-1]
        if not _all_right(X, y, hint):
            X = X if len(kept) == X.shape[1] else X[:, kept]
            if _classes_overlap(X, y, classes, hint[:, [0, *(kept + 1)]]):
                return None
            return _linear_program(X, y, classes, kept)
    return Separation(
        tuple(np.flatnonzero(objective.moments[1]).tolist()), tuple(range(classes) if classes > 2 else ()), True
    )


def _all_right(X: Floats, y: Ints, weights: Floats) -> bool:
    """Weights that give every row's own class more than half the probability only get better when doubled."""
    return bool(outcome(scores(X, weights), y).losses.max() < 0.69)


def _classes_overlap(X: Floats, y: Ints, classes: int, hint: Floats) -> bool:
    """True proves that there is no separation: two classes that overlap must move together in any such direction."""
    if X.shape[1] >= MOST_DENSE:
        return False
    if classes == 2:
        return _two_overlap(X, y, hint[0])
    group = np.arange(classes)
    # Classes with similar weights are the likeliest to overlap.
    pairs = sorted(combinations(range(classes), 2), key=lambda pair: abs(hint[pair[0], 1:] - hint[pair[1], 1:]).sum())
    for a, b in islice((pair for pair in pairs if group[pair[0]] != group[pair[1]]), 3 * classes):
        rows = np.flatnonzero((y == a) | (y == b))
        if _two_overlap(X[rows], (y[rows] == b).astype(np.intp), hint[b] - hint[a]):
            group[group == group[b]] = group[a]
    return bool((group == group[0]).all())


def _two_overlap(X: Floats, y: Ints, hint: Floats) -> bool:
    """By Stiemke's lemma, no separation exists if positive row weights make the signed rows sum to zero.

    A Newton step supplies such weights, miss * (1 - (1 - miss) * gain), once it raises no row's margin by 1 or more.
    """
    if len(y) <= X.shape[1]:
        return False
    objective, offset = centred(Objective(X, y, np.ones(2)))
    weights, sign = shifted(hint[None], offset), 2.0 * y - 1
    here: Iterate | None = begin(objective, weights)
    if here and not here.at.loss < 0.7:  # worse than no hint
        here = begin(objective, np.zeros(objective.shape))
    for _ in range(12):
        if not here or here.at.loss * len(y) < 0.69:  # no row is wrong
            break
        inverse = Cholesky(objective.hessian(here.weights), flat=1e-9)
        here, step = propose(here, inverse)
        if inverse.singular:
            break
        if (sign * scores(objective.X, step)[:, 0]).max() < 0.9:
            return True
        here = line_search(objective, here, step, passes=1)
    return False


def _single_columns(X: Floats, y: Ints, classes: int) -> Separation | None:
    """Columns in which all of one class lies to one side of all the others."""
    low, high = np.full((classes, X.shape[1]), np.inf), np.full((classes, X.shape[1]), -np.inf)
    for k in np.unique(y):
        rows = X[y == k]
        low[k], high[k] = rows.min(axis=0), rows.max(axis=0)
    gaps = np.array(
        [
            np.maximum(low[k] - np.delete(high, k, 0).max(0), np.delete(low, k, 0).min(0) - high[k])
            for k in range(classes)
        ]
    )
    gaps[:, low.min(0) == high.max(0)] = -1.0  # a constant column tells nothing apart
    complete = bool((gaps > 0).any())
    found = gaps > 0 if complete else gaps == 0
    if not found.any():
        return None
    split_off = np.flatnonzero(found.any(axis=1)).tolist() if classes > 2 else []
    # Among three or more classes, the others may still overlap each other.
    complete &= classes == 2 or len(split_off) >= classes - 1
    return Separation(tuple(np.flatnonzero(found.any(axis=0)).tolist()), tuple(split_off), complete, alone=True)


def _linear_program(X: Floats, y: Ints, classes: int, columns: Ints) -> Separation | None:
    """The direction with the smallest L1 norm, and so few columns, whose margins are all >= 0 and average 1.

    A margin is a row's own class's score less another class's. Only margins that an earlier answer violated are
    added as constraints, so the program stays small however many rows there are.
    """
    from scipy import optimize, sparse  # slow to import, and seldom needed

    x = with_intercept(X)
    x[:, 1:] -= X.mean(axis=0)
    x[:, 1:] /= X.std(axis=0)
    width, deadline = x.shape[1], clock.now() + SECONDS
    mean_margin = np.array([classes * x[y == k].sum(axis=0) - x.sum(axis=0) for k in range(classes)]).ravel() / len(y)
    cost = np.tile([0.0] + [1.0] * (width - 1), 2 * classes)
    constraints = sparse.csr_array((0, classes * width))
    while (left := deadline - clock.now()) > 0 and constraints.nnz < 2_000_000:
        result = optimize.linprog(
            cost,
            A_ub=sparse.hstack([-constraints, constraints]),
            b_ub=np.zeros(constraints.shape[0]),
            A_eq=[np.concatenate([mean_margin, -mean_margin])],
            b_eq=[1.0],
            options={"time_limit": left},
        )
        if result.status == 2:  # infeasible
            return None
        if result.status != 0:
            break
        direction = np.subtract(*result.x.reshape(2, classes, width))
        z = x @ direction.T
        margins = z[np.arange(len(y)), y][:, None] - z
        rows, others = np.nonzero(margins < -1e-6)
        if not len(rows):
            return _described(direction, margins, y, columns)
        worst = np.argsort(margins[rows, others])[: max(100, 3 * width)]
        rows, others = rows[worst], others[worst]
        sides = np.eye(classes)[y[rows]] - np.eye(classes)[others]
        added = sparse.hstack([sparse.csr_array(x[rows] * sides[:, [k]]) for k in range(classes)])
        constraints = sparse.vstack([constraints, added], format="csr")
    return Separation((), (), complete=False, proven=False)


def _described(direction: Floats, margins: Floats, y: Ints, columns: Ints) -> Separation:
    classes = len(direction)
    used = columns[np.ptp(direction[:, 1:], axis=0) > 1e-7]
    apart = np.array([(margins[y == k] > 1e-6).any(axis=0) for k in range(classes)])
    partners = (apart | apart.T).sum(axis=1)
    split_off = np.flatnonzero(partners == partners.max()).tolist() if classes > 2 else []
    return Separation(tuple(used.tolist()), tuple(split_off), complete=False)
