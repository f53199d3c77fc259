"""Four mistakes that tutorials really make, each run beside the right version.

This maths is wrong on purpose. It lives here, where lrcore cannot reach it. The page shows each program's own source.
"""

import inspect
import textwrap
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy import log, mean
from scipy.special import expit as sigmoid
from scipy.special import softmax

from lrcore import run
from lrcore.model import Floats, Ints
from lrcore.model.scores import outcome, scores, with_intercept
from lrcore.optim.first_order import Descent
from lrcore.optim.iterates import starting_weights
from lrcore.run import fit
from pages.ui.lessons.examples import BREAST_CANCER, IRIS, TWO_IRISES

SEEDS = 20
Program = Callable[..., Any]


def program_a(X: Floats, y: Ints, w: Floats, shuffled: Ints, rates: Floats) -> Floats:
    for i, rate in zip(shuffled, rates, strict=True):
        gradient = 2 * X[i] * (X[i] @ w - y[i])
        w = w - rate * gradient
    return w


def program_b(X: Floats, onehot: Floats, W: Floats, rate: float) -> Floats:
    p = softmax(X @ W.T, axis=1)
    residual = onehot * (p - 1)
    return W - rate * residual.T @ X / len(X)


def program_c(X: Floats, y: Ints, w: Floats) -> float:
    z = X @ w
    p = sigmoid(z)
    losses = -y * log(p + 1e-5) - (1 - y) * log(1 - p + 1e-5)
    return mean(losses)


def program_d(X: Floats, y: Ints, w: Floats) -> Floats:
    p = sigmoid(X @ w)
    gradient = X.T @ (p - y)
    return w - 0.1 * gradient


class Comparison(NamedTuple):
    measure: str
    against: str
    right: Floats
    wrong: Floats


def _accuracy_by_seed(program: Program) -> Comparison:
    """With the same start, the same order of rows and the same rates as each right run."""
    recipe = TWO_IRISES.replace(optimizer="sgd", schedule="inverse", start="random", iterations=5)
    dataset, right, wrong = run(recipe).dataset, [], []
    for seed in range(SEEDS):
        result = fit(recipe.replace(seed=seed), dataset)
        objective, solver = result.objective, result.experiment.solver
        descent = Descent(objective, solver, starting_weights(objective, solver))
        rows = np.concatenate([batches.rows for batches in descent.plan() if batches.rows is not None])
        w = program(with_intercept(objective.X), objective.y, descent.weights[0], rows, descent.rates(len(rows)))
        right.append(result.test_accuracy)
        wrong.append(mean(outcome(scores(dataset.test.X, w[None])).guesses == dataset.test.y))
    return Comparison("test accuracy", "seed", np.array(right), np.array(wrong))


def _size_of_the_weights(program: Program) -> Comparison:
    right = run(IRIS)
    X, onehot, path = with_intercept(right.objective.X), np.eye(3)[right.objective.y], [right.trace.weights[0]]
    for _ in range(IRIS.solver.iterations):
        path.append(program(X, onehot, path[-1], IRIS.solver.learning_rate))
    sizes = np.linalg.norm(np.array([right.trace.weights, np.array(path)]), axis=(2, 3))
    return Comparison("size of the weights", "step", *sizes)


def _reported_loss(program: Program) -> Comparison:
    right = run(BREAST_CANCER.replace(iterations=20))
    X, y = with_intercept(right.objective.X), right.objective.y
    wrong = [program(X, y, weights[0]) for weights in right.trace.weights]
    return Comparison("reported loss", "step", right.trace.losses, np.array(wrong))


def _training_loss(program: Program) -> Comparison:
    right = run(BREAST_CANCER.replace(learning_rate=0.1, iterations=20))
    X, y, w, wrong = with_intercept(right.objective.X), right.objective.y, right.trace.weights[0, 0], []
    for _ in right.trace.losses:
        wrong.append(right.objective.evaluate(w[None]).loss)
        w = program(X, y, w)
    return Comparison("training loss", "step", right.trace.losses, np.array(wrong))


class Bug(NamedTuple):
    program: Program
    compare: Callable[[Program], Comparison]
    mended: str  # the right version of its faulty line
    name: str

    @property
    def code(self) -> str:
        """The program without its first line, whose annotations would only distract."""
        return textwrap.dedent(inspect.getsource(self.program).partition("\n")[2])


BUGS = {
    "A": Bug(
        program_a, _accuracy_by_seed, "gradient = X[i] * (sigmoid(X[i] @ w) - y[i])", "The gradient is least squares'"
    ),
    "B": Bug(program_b, _size_of_the_weights, "residual = p - onehot", "Only the true class is updated"),
    "C": Bug(
        program_c, _reported_loss, "losses = np.logaddexp(0, z) - y * z", "A constant inside the log caps the loss"
    ),
    "D": Bug(program_d, _training_loss, "gradient = X.T @ (p - y) / len(y)", "The gradient is summed, not averaged"),
}


@cache
def comparison(bug: str) -> Comparison:
    return BUGS[bug].compare(BUGS[bug].program)
