"""Four mistakes that tutorials really make, each run beside the right version.

This maths is wrong on purpose. It lives here, where lrcore cannot reach it.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from lrcore import run
from lrcore.model import Floats
from lrcore.model.scores import link, outcome, scores, with_intercept
from lrcore.optim.first_order import Descent
from lrcore.optim.iterates import starting_weights
from lrcore.run import Run, fit
from pages.ui.lessons.examples import BREAST_CANCER, IRIS, TWO_IRISES

SEEDS = 20


class Comparison(NamedTuple):
    measure: str
    against: str
    right: Floats
    wrong: Floats


class Bug(NamedTuple):
    code: str
    mended: str
    name: str


BUGS = {
    "A": Bug(
        "for x, y in shuffled(rows):\n    gradient = 2 * x * (x @ w - y)\n    w -= rate * gradient",
        "gradient = x * (sigmoid(x @ w) - y)",
        "The gradient is least squares'",
    ),
    "B": Bug(
        "p = softmax(X @ W.T)\nresidual = onehot * (p - 1)\nW -= rate * residual.T @ X / n",
        "residual = p - onehot",
        "Only the true class is updated",
    ),
    "C": Bug(
        "p = sigmoid(X @ w)\nloss = -mean(y * log(p + 1e-5)\n    + (1 - y) * log(1 - p + 1e-5))",
        "loss = mean(logaddexp(0, z) - y * z)",
        "A constant inside the log caps the loss",
    ),
    "D": Bug(
        "p = sigmoid(X @ w)\ngradient = X.T @ (p - y)\nw -= 0.1 * gradient",
        "gradient = X.T @ (p - y) / n",
        "The gradient is summed, not averaged",
    ),
}


@cache
def comparison(bug: str) -> Comparison:
    return {"A": _least_squares_gradient, "B": _true_class_only, "C": _constant_in_the_log, "D": _summed_gradient}[
        bug
    ]()


def _least_squares_gradient() -> Comparison:
    recipe = TWO_IRISES.replace(optimizer="sgd", schedule="inverse", start="random", iterations=5)
    dataset = run(recipe).dataset
    runs = [fit(recipe.replace(seed=seed), dataset) for seed in range(SEEDS)]
    wrong = [
        (outcome(scores(dataset.test.X, _least_squares(result))).guesses == dataset.test.y).mean() for result in runs
    ]
    return Comparison("test accuracy", "seed", np.array([result.test_accuracy for result in runs]), np.array(wrong))


def _least_squares(right: Run) -> Floats:
    """The same start, the same order of rows and the same rates as the right run."""
    objective, solver = right.objective, right.experiment.solver
    descent = Descent(objective, solver, starting_weights(objective, solver))
    x, w = with_intercept(objective.X), descent.weights[0].copy()
    rows = np.concatenate([batches.rows for batches in descent.plan() if batches.rows is not None])
    for row, rate in zip(rows, descent.rates(len(rows)), strict=True):
        w -= rate * 2 * x[row] * (x[row] @ w - objective.y[row])
    return w[None]


def _true_class_only() -> Comparison:
    right = run(IRIS)
    X, y, path = right.objective.X, right.objective.y, [np.zeros(right.objective.shape)]
    for _ in range(IRIS.solver.iterations):
        residual = np.eye(3)[y] * (link(scores(X, path[-1])) - 1)
        path.append(path[-1] - IRIS.solver.learning_rate * residual.T @ with_intercept(X) / len(y))
    return Comparison(
        "size of the weights",
        "step",
        *(np.linalg.norm(weights, axis=(1, 2)) for weights in (right.trace.weights, np.array(path))),
    )


def _constant_in_the_log() -> Comparison:
    right = run(BREAST_CANCER.replace(iterations=20))
    p, y = link(scores(right.objective.X, right.trace.weights))[..., 0], right.objective.y[:, None]
    return Comparison(
        "reported loss",
        "step",
        right.trace.losses,
        -np.mean(y * np.log(p + 1e-5) + (1 - y) * np.log(1 - p + 1e-5), axis=0),
    )


def _summed_gradient() -> Comparison:
    right = run(BREAST_CANCER.replace(learning_rate=0.1, iterations=20))
    objective, weights, losses = right.objective, np.zeros(right.objective.shape), []
    for _ in right.trace.losses:
        loss, _, gradient = objective.evaluate(weights)
        losses.append(loss)
        weights = weights - 0.1 * gradient * objective.rows
    return Comparison("training loss", "step", right.trace.losses, np.array(losses))
