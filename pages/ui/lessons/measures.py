"""Numbers that lessons quote and check."""

import numpy as np

from lrcore.analysis.metrics import Confusion, confusion
from lrcore.model import Floats
from lrcore.model.formulas import sigmoid_slope
from lrcore.model.scores import link, outcome, scores, with_intercept
from pages.ui.lessons.lesson import Trial


def by_hand(trial: Trial) -> Floats:
    return np.array([[trial.knobs["b"], trial.knobs["w"]]], dtype=float)


def loss_by_hand(trial: Trial) -> float:
    return trial.run.objective.evaluate(by_hand(trial)).loss


def straight_line(trial: Trial) -> Floats:
    """Linear regression's intercept and slope."""
    train = trial.run.dataset.train
    return np.linalg.lstsq(with_intercept(train.X), train.y)[0].astype(np.float64)


def both_losses(trial: Trial, weights: Floats) -> tuple[Floats, Floats]:
    """Log-loss and squared error, for a stack of weights."""
    train = trial.run.dataset.train
    z = scores(train.X, weights)
    p, losses = link(z), outcome(z, train.y[:, None]).losses
    return losses.mean(axis=0), ((p[..., 0] - train.y[:, None]) ** 2).mean(axis=0)


def both_descents(trial: Trial, steps: int = 100) -> tuple[Floats, Floats]:
    """Gradient descent at rate 1 from the knobs' weights, on log-loss and on squared error."""
    objective, by_log, by_square = trial.run.objective, [by_hand(trial)], [by_hand(trial)]
    for _ in range(steps):
        by_log.append(by_log[-1] - objective.evaluate(by_log[-1]).gradient)
        p = link(scores(objective.X, by_square[-1]))[:, 0]
        by_square.append(
            by_square[-1] - (2 * (p - objective.y) * sigmoid_slope(p)) @ with_intercept(objective.X) / objective.rows
        )
    return np.array(by_log), np.array(by_square)


def accuracy_with(trial: Trial, weights: Floats) -> float:
    train = trial.run.dataset.train
    return float(np.mean(outcome(scores(train.X, weights)).guesses == train.y))


def matrix(trial: Trial) -> Confusion:
    test = trial.run.dataset.test
    return confusion(test.y, trial.run.probabilities(test), trial.knobs.get("threshold", 0.5))


def recall(trial: Trial) -> float:
    return float(matrix(trial).per_class()["recall"][1])


def size(trial: Trial) -> float:
    return float(np.linalg.norm(trial.run.weights[:, 1:]))


def excess(trial: Trial) -> float:
    """How far the loss ends above the optimum's, as a share of it."""
    return max(0.0, trial.loss / trial.optimum.loss - 1)


def log_loss_on_test(trial: Trial) -> float:
    loss = trial.run.test_log_loss
    assert loss is not None  # no lesson lets its test share be changed
    return loss


def accuracy_on_test(trial: Trial) -> float:
    return trial.run.test_correct / len(trial.run.dataset.test.y)
