"""Newton's method for tables on which a small gradient does not mean that the optimum is near.

Between nearly collinear columns lies a valley too flat for a Hessian to show, so this works on columns that are not.
A far row's curvature holds every step back, even when the step only makes that row surer, so this leaves it out then.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.linalg import solve_triangular

from lrcore.model import Floats
from lrcore.model.formulas import penalty_slope
from lrcore.model.objective import Evaluation, Objective
from lrcore.model.outliers import FAR, has_far_rows
from lrcore.model.rank import Mask, basis, nearly_collinear, scaled_basis
from lrcore.model.rows import dense
from lrcore.model.scores import outcome, probabilities
from lrcore.optim.far_hessian import ImplicitHessian, WrittenHessian
from lrcore.optim.second_order import MOST_DENSE, Iterate, Move, Way

FIRM_L2, FIRM_L1 = 1e-6, 1e-5  # in z-score units; a penalty this strong leaves no flat valley
SPARE_ROWS = 30  # beyond one for each column, in the first look for collinear ones
SPARSE_ROWS = 2000  # in that look, where a row shows few of the columns
MOST_STEPS, MOST_HALVINGS = 200, 60
PASSES_PER_STEP = 3
SETTLED = 1e-13  # a promise this small ends the search,
LEAST_GAIN = 1e-9  # and one this small may be lost in rounding
ARMIJO = 1e-4  # the share of its promise that a step must keep
UNLIKELY = 1e-3  # a far row's probability for a wrong class, below which it may be left out
ESCAPING, SECOND_CHANCES = 0.5, 3  # a step that only flees one row raises its margin by 1


def too_wide(objective: Objective) -> bool:
    """For a Hessian to be written down."""
    return objective.wide or objective.size > MOST_DENSE


def is_delicate(objective: Objective) -> bool:
    """Has the table far rows or nearly collinear columns? Every fit asks, so it reads few rows."""
    objective = objective.present
    X, variance = objective.X, objective.moments[1]
    if not X.size or (too_wide(objective) and not objective.sparse):
        return False
    if has_far_rows(X, variance):
        return True
    if too_wide(objective):
        return False
    if objective.penalised:
        widest = variance.max()
        if objective.l2 > FIRM_L2 * widest or objective.l1 > FIRM_L1 * math.sqrt(widest):
            return False
    count = min(objective.rows, SPARSE_ROWS if objective.sparse else X.shape[1] + SPARE_ROWS)
    return nearly_collinear(X, variance, dense(X[:: objective.rows // count][:count]))


class Careful:
    """An objective on the columns of `rank.basis`. Weights on those are called v."""

    def __init__(self, objective: Objective, implicit: bool = False) -> None:
        objective, implicit = objective.present, implicit or (objective.sparse and too_wide(objective))
        self.objective = objective
        self.basis = scaled_basis(objective.X) if implicit else basis(objective.X)
        self._far = np.flatnonzero(self.basis.distance > FAR)
        self._share = objective.row_weight / objective.cases
        self._own = np.eye(objective.classes, dtype=bool)[objective.y]
        self.free = np.flatnonzero(self._movable())
        self._hessian = (ImplicitHessian if implicit else WrittenHessian)(objective, self.basis, self._share, self.free)

    def loss(self, v: Floats) -> float:
        losses = outcome(self.basis.x @ v.T, self.objective.y).losses
        return float(self._share @ losses) + self._penalty(self.basis.outward(v))

    def iterates(self, weights: Floats, passes: float = 0.0) -> Iterator[Iterate]:
        """From `weights` on. Only the last one, and only at the optimum, has a slope of 0."""
        v = self.basis.inward(weights)
        loss, move = self.loss(v), Move(Way.NOWHERE, np.zeros(v.shape))
        for done in range(MOST_STEPS):
            step, promise = self._step(v)
            found = self._search(v, loss, step, promise)
            arrived = promise < (SETTLED if found else LEAST_GAIN)
            if arrived and found:  # too small to show in the loss, it still adds digits to the weights
                v = v + found[0] * step
            elif not arrived and (afresh := self.loss(0 * v)) < (found[1] if found else loss):
                step, found = -v, (1.0, afresh)  # where every probability is 0 or 1, the curvature is no guide
            weights = self.basis.outward(v)
            at = Evaluation(loss, 0.0 if arrived else math.inf, self.objective.evaluate(weights).gradient)
            yield Iterate(weights, at, passes + PASSES_PER_STEP * done, move, 0.0 if arrived else promise)
            if arrived or not found:
                return
            length, loss = found
            v, move = v + length * step, Move(Way.CAREFUL, self.basis.outward(step), length)

    def covariance_root(self, v: Floats) -> Floats:
        """R, with a row for each entry of v, such that R R^T is the inverse Hessian."""
        assert isinstance(self._hessian, WrittenHessian)
        self._hessian.move_to(v, self._stiffness(self.basis.outward(v)[:, 1:]))
        root = self._hessian.root(probabilities(self.basis.x[self._far] @ v.T))
        inverse = np.zeros((v.size, len(root)))
        inverse[self.free] = solve_triangular(root, np.eye(len(root)))
        return inverse

    def _search(self, v: Floats, loss: float, step: Floats, promise: float) -> tuple[float, float] | None:
        """The share of the step to take, and the loss there."""
        for length in 0.5 ** np.arange(MOST_HALVINGS):
            after = self.loss(v + length * step)
            if after < loss - ARMIJO * length * promise or (promise < SETTLED and after < loss + SETTLED):
                return length, after
            if length * promise < SETTLED:
                break
        return None

    def _step(self, v: Floats) -> tuple[Floats, float]:
        """Newton's step and its promise, without the wrong classes that it makes yet less likely for a far row."""
        x, far, own = self.basis.x, self._far, self._own
        self._hessian.move_to(v, self._stiffness(self.basis.outward(v)[:, 1:]))
        p = probabilities(x @ v.T)
        full, margins = p[far], self._margins(v)
        curving, unlikely = full.copy(), (full < UNLIKELY) & ~own[far]
        left_out, least = unlikely.copy(), self.basis.distance[far, None] ** -2.0
        second_chances = SECOND_CHANCES
        while True:
            p[far] = np.where(left_out, 0.0, full)
            step, gradient = np.zeros(v.shape), self._gradient(v, p).flat[self.free]
            step.flat[self.free], promise = self._hessian.step(np.where(left_out, 0.0, curving), gradient)
            gains = self._margins(step)
            hurt = left_out & (gains < 0)
            # A probability of nearly 0 gives no warning of the boundary ahead, so it is given curvature until it does.
            crossed = unlikely & ~left_out & (margins > 1) & (gains < -margins) & (curving < UNLIKELY)
            if not (hurt.any() or crossed.any()):
                # A class that was put back may be in no danger now that others are back too.
                safe = unlikely & ~left_out & (gains > ESCAPING)
                if not (safe.any() and second_chances):
                    return step, promise
                left_out, second_chances = left_out | safe, second_chances - 1
            left_out &= ~hurt
            overshoot = -gains[crossed] / margins[crossed]
            curving[crossed] = np.minimum(2 * overshoot * np.maximum(curving, least)[crossed], UNLIKELY)

    def _margins(self, v: Floats) -> Floats:
        """Each far row's score for its own class, less that for each class."""
        z = self.basis.x[self._far] @ v.T
        if len(v) == 1:
            z = np.column_stack([np.zeros(len(z)), z])
        return z[self._own[self._far]][:, None] - z

    def _gradient(self, v: Floats, p: Floats) -> Floats:
        residuals = np.where(self._own, 0.0, p)
        residuals[self._own] = -residuals.sum(axis=1)  # p - 1 would round a far row's pull to 0
        pull = self._pull(self.basis.outward(v)[:, 1:])
        return (residuals[:, -len(v) :].T * self._share) @ self.basis.x + pull @ self.basis.back[1:]

    def _movable(self) -> Mask:
        """A redundant column can only lower a penalty. The same goes for a shift that is common to all classes."""
        objective = self.objective
        free = np.tile(self.basis.kept | (objective.l2 > 0), (objective.shape[0], 1))
        if objective.classes > 2:
            free[0, : 1 if objective.l2 else None] = False
        return free

    def _penalty(self, weights: Floats) -> float:
        return float(self.objective.penalty(weights))

    def _pull(self, w: Floats) -> Floats:
        """The penalty's slope along each weight but the intercepts."""
        return penalty_slope(w, self.objective.l2) + self.objective.l1 * np.sign(w)

    def _stiffness(self, w: Floats) -> Floats:
        """And its curvature."""
        return np.full(w.shape, self.objective.l2)
