"""Firth's method: maximise the log-likelihood plus half the log-determinant of the information.

Its estimates are finite even under separation. Two classes only.
"""

from itertools import islice

import numpy as np

from lrcore.errors import DataError
from lrcore.model import Floats, clock
from lrcore.model.formulas import sigmoid_slope
from lrcore.model.objective import Evaluation, Objective
from lrcore.model.scores import link, scores, with_intercept
from lrcore.optim import curvature
from lrcore.optim.second_order import lbfgs

MOST_STEPS = 2000
AIMED_SLOPE = 1e-11  # the search stops at a gradient this small,
ACCEPTED_SLOPE = 1e-7  # and has failed if it ends above this


class _Penalised(Objective):
    def evaluate(self, weights: Floats) -> Evaluation:
        loss, _, gradient = super().evaluate(weights)
        try:
            root = np.linalg.cholesky(self.hessian(weights))
        except np.linalg.LinAlgError:
            return Evaluation(np.inf, np.inf, gradient)
        x, p = with_intercept(self.X), link(scores(self.X, weights))[:, 0]
        leverage = sigmoid_slope(p) * ((x @ np.linalg.inv(root).T) ** 2).sum(axis=1) / self.rows
        gradient -= (leverage * (0.5 - p)) @ x / self.rows
        half_log_determinant = np.log(root.diagonal()).sum()
        return Evaluation(loss - half_log_determinant / self.rows, float(abs(gradient).max()), gradient)


def firth_weights(objective: Objective, time_limit: float | None) -> Floats:
    penalised, start = _Penalised(objective.X, objective.y, objective.class_weight), np.zeros(objective.shape)
    deadline = clock.now() + (time_limit or np.inf)
    for here in islice(lbfgs(penalised, start, curvature.exact(objective, start)), MOST_STEPS):
        if here.at.slope < AIMED_SLOPE or clock.now() > deadline:
            break
    if here.at.slope > ACCEPTED_SLOPE:
        raise DataError("Firth's method did not converge in time. Choose fewer features.")
    return here.weights
