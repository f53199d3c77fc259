"""Does a finite optimum exist? Not if the weights can grow in a direction that hurts no row and helps some.

That direction is a separation: complete if it helps every row, quasi-complete otherwise. The tests run from the
cheapest to the dearest, and most data is settled by the first, on a sample.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice

import numpy as np
from scipy import sparse

from lrcore.experiment import Solver
from lrcore.grammar import listed
from lrcore.model import Floats, Ints, clock
from lrcore.model.objective import Objective
from lrcore.model.outliers import FAR
from lrcore.model.ranges import column_ranges
from lrcore.model.rank import basis, independent_columns
from lrcore.model.rows import Matrix, divided, largest
from lrcore.model.scores import outcome, scores, with_intercept
from lrcore.optim.balance import rows_balance
from lrcore.optim.careful import is_delicate, too_wide
from lrcore.optim.centring import centred, shifted
from lrcore.optim.curvature import Cholesky
from lrcore.optim.loop import minimise
from lrcore.optim.sampling import sample
from lrcore.optim.second_order import MOST_DENSE, Iterate, begin, line_search, propose

SECONDS = 5.0  # for the linear program
LEAST_SAMPLE, SAMPLE_PER_WEIGHT = 150, 6  # rows of each class for the first test

LOSS_AT_HALF = 0.69  # just under ln 2: a row with less loss gives its own class more than half the probability
WORSE_THAN_ZEROS = 0.7  # just over ln 2, the loss of weights that are all 0
PAIRS_PER_CLASS = 3  # pairs of classes that are tried for an overlap
NEWTON_STEPS = 12
FLAT = 1e-9  # a Hessian with less curvature than this counts as singular
SAFE_GAIN = 0.9  # the proof needs gains below 1; the rest is room for rounding

MOST_ENTRIES = 2_000_000  # in the linear program's constraints
LEAST_ADDED, ADDED_PER_WEIGHT = 100, 3  # constraints in each round
ZERO_MARGIN, ZERO_WEIGHT = 1e-6, 1e-7  # anything smaller is the solver's rounding
SOLVED, INFEASIBLE = 0, 2  # statuses of SciPy's linprog

# By how the columns do it, which classes are split off, and whether the separation is complete.
_SENTENCES = {
    ("one", "all", True): "{columns} alone splits the classes without a mistake.",
    ("one", "all", False): "{columns} alone splits the classes in some of the rows, and gets none wrong.",
    ("one", "some", True): "{columns} alone splits class {classes} from the rest without a mistake.",
    ("one", "some", False): (
        "{columns} alone splits class {classes} from the rest in some of the rows, and gets none wrong."
    ),
    ("each", "all", True): "{columns} each split the classes without a mistake.",
    ("each", "all", False): "{columns} each split the classes in some of the rows, and get none wrong.",
    ("each", "some", True): "{columns} each split class {classes} from the rest without a mistake.",
    ("each", "some", False): (
        "{columns} each split class {classes} from the rest in some of the rows, and get none wrong."
    ),
    ("together", "all", True): "{columns} together split the classes without a mistake.",
    ("together", "all", False): "{columns} together split the classes in some of the rows, and get none wrong.",
    ("together", "some", True): "{columns} together split class {classes} from the rest without a mistake.",
    ("together", "some", False): (
        "{columns} together split class {classes} from the rest in some of the rows, and get none wrong."
    ),
}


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
        if len(self.columns) == 1:
            how = "one"
        elif self.alone:
            how = "each"
        else:
            how = "together"
        which = "some" if 0 < len(self.classes) < len(classes) else "all"
        return _SENTENCES[how, which, self.complete].format(
            columns=listed([columns[j] for j in self.columns]), classes=listed([classes[k] for k in self.classes])
        )


def find_separation(objective: Objective, hint: Floats | None = None) -> Separation | None:
    """None if an optimum exists. `hint`, any fitted weights, only saves time."""
    if objective.penalised:
        return None
    if objective.counts is not None:  # it matters only whether a row is there, not how often
        objective = replace(objective.present, counts=None)
    X, y, classes = objective.X, objective.y, objective.classes
    hint = np.zeros(objective.shape) if hint is None else hint
    if not objective.wide:
        few = sample(objective, max(LEAST_SAMPLE, SAMPLE_PER_WEIGHT * objective.shape[1]) * classes)
        if _classes_overlap(few.X, few.y, classes, hint):
            return None
    if found := by_single_columns(objective):
        return found
    if not _all_right(X, y, hint):
        hint = minimise(objective, Solver(optimizer="auto", iterations=100, tol=1e-5), SECONDS).weights[-1]
        if not _all_right(X, y, hint):
            if not too_wide(objective) and is_delicate(objective):
                return _on_safe_columns(objective)
            return _on_sparse_rows(objective, hint) if objective.sparse else _on_all_rows(objective, hint)
    return _by_all_columns(objective)


def _by_all_columns(objective: Objective) -> Separation:
    used = np.flatnonzero(objective.moments[1]).tolist()
    split_off = range(objective.classes) if objective.classes > 2 else ()
    return Separation(tuple(used), tuple(split_off), complete=True)


def _on_all_rows(objective: Objective, hint: Floats) -> Separation | None:
    X, y, classes = objective.X, objective.y, objective.classes
    kept = np.flatnonzero(independent_columns(X)) if objective.shape[1] <= MOST_DENSE else np.arange(X.shape[1])
    X = X if len(kept) == X.shape[1] else X[:, kept]
    if _classes_overlap(X, y, classes, hint[:, [0, *(kept + 1)]]):
        return None
    x = with_intercept(X)
    x[:, 1:] -= X.mean(axis=0)
    x[:, 1:] /= X.std(axis=0)
    return _linear_program(x, y, classes, np.eye(objective.shape[1])[1:, [0, *(kept + 1)]])


def _on_sparse_rows(objective: Objective, hint: Floats) -> Separation | None:
    """The same two tests, on columns that keep their zeros."""
    objective, offset = centred(objective)
    closer = Solver(optimizer="auto", iterations=1000, tol=1e-8)
    weights = minimise(objective, closer, SECONDS, start=shifted(hint, offset)).weights[-1]
    if _all_right(objective.X, objective.y, weights):
        return _by_all_columns(objective)
    if rows_balance(objective, weights):
        return None
    size = np.abs(column_ranges(objective.X, np.arange(objective.rows))).max(axis=0)
    kept = np.flatnonzero(objective.moments[1])
    x = with_intercept(objective.X[:, kept] / size[kept])
    made_of = sparse.eye_array(objective.shape[1], format="csr")[1:, [0, *(kept + 1)]]
    return _linear_program(x, objective.y, objective.classes, made_of)


def _on_safe_columns(objective: Objective) -> Separation | None:
    """The same two tests. As z-scores, the rows beside a far one would all seem to lie on the boundary."""
    y, classes, safe = objective.y, objective.classes, basis(objective.X)
    x, near = safe.x[:, safe.kept], safe.distance <= FAR
    # From zeros, because fitted weights may be large enough to take these columns' rounding for an overlap.
    if _classes_overlap(x[near, 1:], y[near], classes, np.zeros((objective.shape[0], x.shape[1]))):
        return None
    # Dividing a row by a positive number leaves it on its side of every boundary.
    return _linear_program(divided(x, largest(x, axis=1)), y, classes, safe.made_of[1:, safe.kept])


def _all_right(X: Matrix, y: Ints, weights: Floats) -> bool:
    """Weights that give every row's own class more than half the probability only get better when doubled."""
    return bool(outcome(scores(X, weights), y).losses.max() < LOSS_AT_HALF)


def _classes_overlap(X: Matrix, y: Ints, classes: int, hint: Floats) -> bool:
    """True proves that there is no separation: two classes that overlap must move together in any such direction."""
    if X.shape[1] >= MOST_DENSE:
        return False
    if classes == 2:
        return _two_overlap(X, y, hint[0])
    group = np.arange(classes)
    # Classes with similar weights are the likeliest to overlap.
    pairs = sorted(combinations(range(classes), 2), key=lambda pair: abs(hint[pair[0], 1:] - hint[pair[1], 1:]).sum())
    not_yet_joined = ((a, b) for a, b in pairs if group[a] != group[b])
    for a, b in islice(not_yet_joined, PAIRS_PER_CLASS * classes):
        rows = np.flatnonzero((y == a) | (y == b))
        if _two_overlap(X[rows], (y[rows] == b).astype(np.intp), hint[b] - hint[a]):
            group[group == group[b]] = group[a]
    return bool((group == group[0]).all())


def _two_overlap(X: Matrix, y: Ints, hint: Floats) -> bool:
    """By Stiemke's lemma, no separation exists if positive row weights make the signed rows sum to zero.

    A Newton step supplies such weights, miss * (1 - (1 - miss) * gain), once it raises no row's margin by 1 or more.
    """
    if len(y) <= X.shape[1]:
        return False
    objective, offset = centred(Objective(X, y, np.ones(2)))
    weights, sign = shifted(hint[None], offset), 2.0 * y - 1
    here: Iterate | None = begin(objective, weights)
    if here and not here.at.loss < WORSE_THAN_ZEROS:
        here = begin(objective, np.zeros(objective.shape))
    for _ in range(NEWTON_STEPS):
        if not here or here.at.loss * len(y) < LOSS_AT_HALF:  # no row is wrong
            break
        inverse = Cholesky(objective.hessian(here.weights), flat=FLAT)
        here, step = propose(here, inverse)
        if inverse.singular:
            break
        if (sign * scores(objective.X, step)[:, 0]).max() < SAFE_GAIN:
            return True
        here = line_search(objective, here, step, passes=1)
    return False


def by_single_columns(objective: Objective) -> Separation | None:
    """Columns in which all of one class lies to one side of all the others."""
    X, y, classes = objective.present.X, objective.present.y, objective.classes
    low, high = np.full((classes, X.shape[1]), np.inf), np.full((classes, X.shape[1]), -np.inf)
    for k in np.unique(y):
        low[k], high[k] = column_ranges(X, np.flatnonzero(y == k))
    gaps = np.empty_like(low)
    for k in range(classes):
        above_others = low[k] - np.delete(high, k, axis=0).max(axis=0)
        below_others = np.delete(low, k, axis=0).min(axis=0) - high[k]
        gaps[k] = np.maximum(above_others, below_others)
    gaps[:, low.min(0) == high.max(0)] = -1.0  # a constant column tells nothing apart
    complete = bool((gaps > 0).any())
    found = gaps > 0 if complete else gaps == 0
    if not found.any():
        return None
    split_off = np.flatnonzero(found.any(axis=1)).tolist() if classes > 2 else []
    # Among three or more classes, the others may still overlap each other.
    complete &= classes == 2 or len(split_off) >= classes - 1
    return Separation(tuple(np.flatnonzero(found.any(axis=0)).tolist()), tuple(split_off), complete, alone=True)


def _linear_program(x: Matrix, y: Ints, classes: int, made_of: Matrix) -> Separation | None:
    """The direction with the smallest L1 norm, and so few columns, whose margins are all >= 0 and average 1.

    A margin is a row's own class's score less another class's. Only margins that an earlier answer violated are
    added as constraints, so the program stays small however many rows there are. x starts with the intercept's
    column, and `made_of[j, k]` is how much of the table's column j is in its column k.
    """
    from scipy import optimize  # slow to import, and seldom needed

    width, deadline = x.shape[1], clock.now() + SECONDS
    mean_margin = np.array([classes * x[y == k].sum(axis=0) - x.sum(axis=0) for k in range(classes)]).ravel() / len(y)
    # Each weight is a positive part less a negative part, so that its size is their sum. Intercepts are free.
    cost = np.tile(np.append(0.0, np.ones(width - 1)), 2 * classes)
    constraints = sparse.csr_array((0, classes * width))
    while (left := deadline - clock.now()) > 0 and constraints.nnz < MOST_ENTRIES:
        result = optimize.linprog(
            cost,
            A_ub=sparse.hstack([-constraints, constraints]),
            b_ub=np.zeros(constraints.shape[0]),
            A_eq=[np.concatenate([mean_margin, -mean_margin])],
            b_eq=[1.0],
            options={"time_limit": left},
        )
        if result.status == INFEASIBLE:
            return None
        if result.status != SOLVED:
            break
        positive, negative = result.x.reshape(2, classes, width)
        direction = positive - negative
        z = x @ direction.T
        margins = z[np.arange(len(y)), y][:, None] - z
        rows, others = np.nonzero(margins < -ZERO_MARGIN)
        if not len(rows):
            return _described(direction @ made_of.T, margins, y)
        worst = np.argsort(margins[rows, others])[: max(LEAST_ADDED, ADDED_PER_WEIGHT * width)]
        rows, others = rows[worst], others[worst]
        sides = np.eye(classes)[y[rows]] - np.eye(classes)[others]
        added = sparse.hstack([sparse.csr_array(x[rows] * sides[:, [k]]) for k in range(classes)])
        constraints = sparse.vstack([constraints, added], format="csr")
    return Separation((), (), complete=False, proven=False)


def _described(direction: Floats, margins: Floats, y: Ints) -> Separation:
    classes = len(direction)
    used = np.flatnonzero(np.ptp(direction, axis=0) > ZERO_WEIGHT)
    apart = np.array([(margins[y == k] > ZERO_MARGIN).any(axis=0) for k in range(classes)])
    partners = (apart | apart.T).sum(axis=1)
    split_off = np.flatnonzero(partners == partners.max()).tolist() if classes > 2 else []
    return Separation(tuple(used.tolist()), tuple(split_off), complete=False)
