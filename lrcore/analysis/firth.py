"""Firth's method: maximise the log-likelihood plus half the log-determinant of the information.

Its estimates are finite even under separation. Two classes only.

A row of great leverage adds much information, but only while its probability is far from 0 and 1. So there can be one
maximum that keeps the row in doubt and another that lets it go, and the search starts on both sides.
"""

from collections.abc import Iterator
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import expit

from lrcore.errors import DataError
from lrcore.model import Floats, Ints, clock
from lrcore.model.formulas import sigmoid_slope
from lrcore.model.objective import Evaluation, Objective
from lrcore.model.outliers import bulk
from lrcore.model.scores import link, scores, with_intercept
from lrcore.optim import curvature
from lrcore.optim.second_order import lbfgs

MOST_STEPS = 2000
AIMED_SLOPE = 1e-11  # the search stops at a gradient this small,
ACCEPTED_SLOPE = 1e-7  # and has failed if it ends above this
OUTLYING = 6.0  # typical deviations from the median
GREAT_LEVERAGE = 0.5  # a row's information, as a share of that of all ordinary rows, in the row's own direction
EVERY_CHOICE, MOST_SUSPECTS = 4, 12  # so many rows are let go in every combination, and so many one at a time
BETTER = 1e-10  # a smaller difference in the loss is rounding
NO_INFORMATION = 1e-14  # of a column's size


class _Rows(NamedTuple):
    x: Floats  # with a leading 1
    y: Ints
    counts: Floats


class _Peak(NamedTuple):
    loss: float  # minus the penalised log-likelihood, for each row
    weights: Floats
    reached: bool


class _Penalised(Objective):
    def evaluate(self, weights: Floats) -> Evaluation:
        loss, _, gradient = super().evaluate(weights)
        try:
            root = np.linalg.cholesky(self.hessian(weights))
        except np.linalg.LinAlgError:
            return Evaluation(np.inf, np.inf, gradient)
        x, p = with_intercept(self.X), link(scores(self.X, weights))[:, 0]
        leverage = _counts(self) * sigmoid_slope(p) * ((x @ np.linalg.inv(root).T) ** 2).sum(axis=1) / self.cases
        gradient -= (leverage * (0.5 - p)) @ x / self.cases
        half_log_determinant = np.log(root.diagonal()).sum()
        return Evaluation(loss - half_log_determinant / self.cases, float(abs(gradient).max()), gradient)


def _counts(objective: Objective) -> Floats:
    return np.ones(objective.rows) if objective.counts is None else objective.counts


def firth_weights(objective: Objective, time_limit: float | None) -> Floats:
    deadline = clock.now() + (time_limit or np.inf)
    rows = _Rows(with_intercept(objective.X), objective.y, _counts(objective))
    best = _climb(rows, np.zeros(objective.shape), deadline)
    if len(suspects := _suspects(objective.X, rows.counts)):
        best = _highest(rows, suspects, best, deadline)
    if not best.reached or (len(suspects) and clock.now() > deadline):
        raise DataError("Firth's method did not converge in time. Choose fewer features.")
    return best.weights


def _suspects(X: Floats, counts: Floats) -> Ints:
    """The rows of great leverage, greatest first. It is measured against ordinary rows, so none hides another."""
    _, _, x, distance = bulk(X)
    tamed = x / np.where(distance > OUTLYING, distance, 1.0)[:, None]
    leverage = ((x @ np.linalg.pinv(tamed.T * counts @ tamed, hermitian=True)) * x).sum(axis=1)
    rows = np.flatnonzero(leverage > GREAT_LEVERAGE)
    return rows[np.argsort(-leverage[rows])]


def _highest(rows: _Rows, suspects: Ints, best: _Peak, deadline: float) -> _Peak:
    """Climb from the fits that leave out some of the suspects, and then from the neighbours of the best choice."""
    chosen: frozenset[int] = frozenset()
    tried, choices = {chosen}, set(_first_choices(suspects.tolist()))
    while choices and clock.now() < deadline:
        for left_out in sorted(choices, key=sorted):
            rest = _Rows._make(np.delete(part, list(left_out), axis=0) for part in rows)
            start = _climb(rest, np.zeros(best.weights.shape), deadline).weights
            peak = _climb(rows, start, deadline)
            if peak.loss < best.loss - BETTER:
                best, chosen = peak, left_out
        tried |= choices
        choices = {chosen ^ {row} for row in suspects[:MOST_SUSPECTS].tolist()} - tried
    return _climb(rows, best.weights, deadline)  # once more, on columns that suit where it ended


def _first_choices(suspects: list[int]) -> Iterator[frozenset[int]]:
    yield frozenset(suspects)
    for count in range(1, EVERY_CHOICE + 1):
        yield from map(frozenset, combinations(suspects[:EVERY_CHOICE], count))
    for count in range(1, MOST_SUSPECTS):  # in one column, letting a row go lets all greater ones go
        yield frozenset(suspects[:count])


def _climb(rows: _Rows, start: Floats, deadline: float) -> _Peak:
    """To the nearest maximum, on columns that are uncorrelated and of one size where it starts."""
    x, y, counts = rows
    z = x @ start[0]
    weighted = x * np.sqrt(counts * expit(z) * expit(-z))[:, None]
    root = np.asarray(np.linalg.qr(weighted, mode="r"))
    if len(root) < x.shape[1] or not (abs(root.diagonal()) > NO_INFORMATION * abs(root).max(axis=0)).all():
        return _Peak(np.inf, start, reached=False)
    root /= root[0, 0]  # so that the first column stays 1
    back = solve_triangular(root, np.eye(len(root)))
    penalised, v = _Penalised(x @ back[:, 1:], y, np.ones(2), counts=counts), start @ root.T
    with np.errstate(over="ignore", invalid="ignore"):  # the line search turns back from such weights
        for here in islice(lbfgs(penalised, v, curvature.exact(penalised, v)), MOST_STEPS):
            if here.at.slope < AIMED_SLOPE or clock.now() > deadline:
                break
    loss = here.at.loss - np.log(abs(root.diagonal())).sum() / counts.sum()  # the determinant on the old columns
    return _Peak(loss, here.weights @ back.T, here.at.slope < ACCEPTED_SLOPE)
