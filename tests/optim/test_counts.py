"""A table with counts, held against its rows written out."""

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit

from lrcore.experiment import OPTIMIZERS, Solver
from lrcore.model.objective import Objective, balanced_weights
from lrcore.optim.first_order import Descent
from lrcore.optim.loop import minimise
from lrcore.optim.replay import replay, row_of
from lrcore.optim.sampling import sample
from lrcore.optim.separation import find_separation
from tests.problems import overlapping
from tests.test_sparse import WIDE, table

LAYOUTS = pytest.mark.parametrize("layout", [np.array, sparse.csr_array])


def counted_and_expanded(X, y, l2=0.0, l1=0.0):
    """The first row, like a fifth of the others, has a count of 0."""
    counts, classes = np.arange(len(y)) % 5 * (1 + y), y.max() + 1
    rows = np.arange(len(y)).repeat(counts)
    return (
        Objective(X, y, balanced_weights(y, classes, counts), l2, l1, counts),
        Objective(X[rows], y[rows], balanced_weights(y[rows], classes), l2, l1),
    )


@LAYOUTS
@pytest.mark.parametrize("classes", [2, 3])
def test_every_measure_is_that_of_the_expanded_rows(layout, classes):
    X, y = overlapping(90, 3, classes)
    X[0] = 1e12
    counted, expanded = counted_and_expanded(layout(X), y, 0.1, 0.01)
    w = np.random.default_rng(0).normal(size=counted.shape)
    assert counted.cases == expanded.rows and counted.row_weight.sum() == pytest.approx(expanded.row_weight.sum())

    def measures(o):
        curvature = o.hessian(w), o.shared_hessian(w), *o.curving_moments(w)[:1], o.smoothness()
        return *o.evaluate(w), o.loss(w), o.loss(0 * w), *o.moments, *curvature

    for ours, right in zip(measures(counted), measures(expanded), strict=True):
        assert ours == pytest.approx(right, rel=1e-9)


@LAYOUTS
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("optimizer", sorted(set(OPTIMIZERS) - {"sgd", "minibatch", "auto"}))
def test_batch_methods_take_the_same_steps(optimizer, classes, layout):
    X, y = overlapping(90, 3, classes)
    solver = Solver(optimizer=optimizer, iterations=8, tol=1e-6)
    ours, right = (minimise(o, solver) for o in counted_and_expanded(layout(X), y, 0.01))
    assert ours.weights == pytest.approx(right.weights, abs=1e-7) and ours.losses == pytest.approx(right.losses)


@pytest.mark.parametrize("penalty", [{"l2": 0.01}, {"l1": 0.003}])
@pytest.mark.parametrize("kind", ["tall", "wide", "far", "wide and far"])
def test_auto_reaches_the_same_optimum(kind, penalty):
    X, y = table(WIDE) if "wide" in kind else overlapping(20_000 if kind == "tall" else 200, 3)
    if "far" in kind:
        X = X * np.where(np.arange(len(y)) < 2, 1e10, 1.0)[:, None]
        X = sparse.csr_array(X) if "wide" in kind else X
    solver = Solver(optimizer="auto", iterations=1000, tol=1e-9)
    ours, right = (minimise(o, solver) for o in counted_and_expanded(X, y, **penalty))
    assert ours.losses[-1] == pytest.approx(right.losses[-1], abs=1e-5 if "far" in kind else 1e-12)


@LAYOUTS
@pytest.mark.parametrize("batch_size", [1, 7])
def test_a_batch_weights_a_row_by_its_count_over_the_mean(layout, batch_size):
    X, y = overlapping(30, 3)
    counts, x = np.arange(30.0) % 4, np.column_stack([np.ones(30), X])
    objective = Objective(layout(X), y, np.ones(2), l2=0.1, counts=counts)
    solver, w = Solver(optimizer="minibatch", batch_size=batch_size, learning_rate=0.2, iterations=1), np.zeros(4)
    order, starts, stops = next(Descent(objective, solver, w[None]).plan())
    for done, rows in enumerate(map(order.__getitem__, map(slice, starts, stops))):
        each = (counts[rows] / counts.mean() * (expit(x[rows] @ w) - y[rows]))[:, None] * x[rows]
        gradient = each.mean(axis=0) + 0.1 * w * [0, 1, 1, 1]
        update = replay(objective, solver, done)
        assert update.gradient[0] == pytest.approx(gradient) and update.total[0] == pytest.approx(each.sum(axis=0))
        assert row_of(objective, rows[0], update.before).gradient[0] == pytest.approx(each[0])
        w = w - 0.2 * gradient
    assert minimise(objective, solver).weights[-1, 0] == pytest.approx(w)


def test_a_sample_is_one_of_cases():
    counted, expanded = counted_and_expanded(*overlapping(3000, 3))
    assert np.array_equal(sample(counted, 200).X, sample(expanded, 200).X)


@LAYOUTS
@pytest.mark.parametrize(("count", "separated"), [(0, True), (1e-9, False), (5, False)])
def test_only_a_row_that_is_there_prevents_separation(layout, count, separated):
    X, y = layout(np.arange(5.0)[:, None]), np.array([0, 0, 1, 1, 0])
    assert bool(find_separation(Objective(X, y, np.ones(2), counts=[3, 3, 3, 3, count]))) == separated
