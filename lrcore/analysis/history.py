"""Loss and accuracy at the frames of a run."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lrcore.data.prepare import Rows
from lrcore.model import Floats, Ints
from lrcore.model.cost import work
from lrcore.model.objective import Objective
from lrcore.model.rows import Matrix
from lrcore.model.scores import outcome, scores
from lrcore.run import Run

WORK = 400_000_000  # a large table gets fewer frames, never fewer rows
CELLS_AT_ONCE = 30_000  # small arrays stay in the processor's cache and need no fresh memory
LEAST_ROWS_AT_ONCE = 32
LEAST_FRAMES, MOST_FRAMES = 6, 1000


@dataclass(frozen=True, eq=False)
class Curves:
    loss: Floats  # (frames,) mean log-loss, with the class weights
    correct: Ints  # (frames,) cases
    rows: int  # each as many times as its count says

    @property
    def accuracy(self) -> Floats:
        return self.correct / self.rows


@dataclass(frozen=True, eq=False)
class History:
    frames: Ints  # places in the trace
    train: Curves
    test: Curves | None  # None with a test share of 0
    objective: Floats  # the training loss with its penalty

    @property
    def judged(self) -> Curves:
        """The test rows' curves, or the training rows' if there are no others."""
        return self.test or self.train


def affordable_frames(frames: int, objective: Objective, most: int = MOST_FRAMES) -> Ints:
    """If some must go, the first ones stay, because that is where a curve changes most."""
    affordable = min(most, WORK // work(objective))
    count = min(frames, max(LEAST_FRAMES, affordable))
    first = count // 3
    return np.append(np.arange(first), np.linspace(first, frames - 1, count - first).round()).astype(np.intp)


def curves(X: Matrix, y: Ints, class_weight: Floats, weights: Floats, counts: Floats | None = None) -> Curves:
    """For a stack of weights. Without `counts`, each row is one case."""
    loss, correct = np.zeros(len(weights)), np.zeros(len(weights))
    counts = np.ones(len(y)) if counts is None else counts
    size = max(LEAST_ROWS_AT_ONCE, CELLS_AT_ONCE // (len(weights) * weights.shape[1]))
    if sparse.issparse(X):  # each product copies all the weights, which must not cost more than its rows do
        size = max(size, X.shape[1])
    for first in range(0, len(y), size):
        rows = slice(first, first + size)
        losses, guesses = outcome(scores(X[rows], weights), y[rows, None])
        loss += (class_weight[y[rows]] * counts[rows]) @ losses
        correct += counts[rows] @ (guesses == y[rows, None])
    return Curves(loss / counts.sum(), correct.astype(np.int64), int(counts.sum()))


def curves_of(rows: Rows, class_weight: Floats, weights: Floats) -> Curves:
    return curves(rows.X, rows.y, class_weight, weights, rows.cases.weights)


def history(run: Run, most_frames: int = MOST_FRAMES, at: int = 0) -> History:
    """The frame of update `at`, if the trace has one, is among those chosen."""
    frames = affordable_frames(len(run.trace.updates), run.objective, most_frames)
    frames = np.union1d(frames, np.flatnonzero(run.trace.updates == at))
    weights = run.trace.weights[frames]
    train = curves_of(run.dataset.train, run.objective.class_weight, weights)
    test = curves_of(run.dataset.test, run.objective.class_weight, weights) if run.has_test_rows else None
    return History(frames, train, test, train.loss + run.objective.penalty(weights))


def objective_at(objective: Objective, weights: Floats) -> Floats:
    loss = curves(objective.X, objective.y, objective.class_weight, weights, objective.counts).loss
    return loss + objective.penalty(weights)
