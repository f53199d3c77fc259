"""Descent on a sparse table, held against the same run on its dense copy."""

import numpy as np
import pytest
from scipy import sparse

from lrcore.experiment import Solver
from lrcore.model.objective import Objective, balanced_weights
from lrcore.optim import first_order
from lrcore.optim.loop import minimise
from lrcore.optim.replay import replay
from lrcore.optim.trace import Stop
from tests.problems import FIRST_ORDER

PENALTIES = [(0, 0), (0.02, 0), (0, 0.004), (0.02, 0.004)]


def both_layouts(classes, l2=0.0, l1=0.0, rows=90, columns=40):
    """Some columns are common, some rare and one is empty; so is one row."""
    rng = np.random.default_rng(classes)
    X = rng.normal(size=(rows, columns)) * (rng.random((rows, columns)) < 1 / np.arange(1, columns + 1))
    X[3], X[:, 5] = 0, 0
    y = (X @ rng.normal(size=(columns, classes)) + rng.gumbel(size=(rows, classes))).argmax(axis=1)
    return [Objective(layout(X), y, balanced_weights(y, classes), l2, l1) for layout in (sparse.csr_array, np.array)]


def same_trace(objectives, **settings):
    ours, dense = (minimise(objective, Solver(**{"iterations": 6} | settings)) for objective in objectives)
    assert ours.stop == dense.stop and ours.updates.tolist() == dense.updates.tolist()
    np.testing.assert_allclose(ours.losses, dense.losses, rtol=1e-8)
    np.testing.assert_allclose(ours.weights, dense.weights, rtol=1e-8, atol=1e-8)
    assert ((ours.weights == 0) == (dense.weights == 0)).all()
    return ours


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("optimizer", FIRST_ORDER)
def test_every_rule_takes_the_same_path(optimizer, classes):
    for batch_size in 0, 1, 7:
        same_trace(both_layouts(classes, 0.01), optimizer=optimizer, batch_size=batch_size, learning_rate=0.02)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("l2", "l1"), PENALTIES)
@pytest.mark.parametrize("schedule", ["constant", "inverse", "cosine"])
@pytest.mark.parametrize("batch_size", [1, 7, 90])
def test_penalties_that_are_put_off_come_to_the_same(batch_size, schedule, l2, l1, classes):
    for start, tol in ("zeros", 1e-6), ("random", 0):
        settings = {"batch_size": batch_size, "schedule": schedule, "start": start, "tol": tol}
        same_trace(both_layouts(classes, l2, l1), optimizer="minibatch", **settings)


@pytest.mark.parametrize("l1", [0, 0.004])
@pytest.mark.parametrize("l2", [1.5, 2, 2.5], ids=["fades fast", "wipes out", "overshoots"])
def test_so_does_an_l2_that_takes_most_of_a_weight_or_more(l2, l1):
    same_trace(both_layouts(3, l2, l1), optimizer="sgd", learning_rate=0.5, start="random")


def test_the_debt_is_carried_through_a_long_run():
    trace = same_trace(both_layouts(2, 0.01, 0.01), optimizer="sgd", learning_rate=0.05, iterations=600)
    assert 0 < np.count_nonzero(trace.weights[-1]) < 30


@pytest.mark.parametrize(("optimizer", "l1"), [("gd", 0), ("sgd", 0), ("sgd", 0.01), ("minibatch", 0.01)])
def test_it_diverges_at_the_same_moment(optimizer, l1):
    trace = same_trace(both_layouts(2, 5, l1), optimizer=optimizer, learning_rate=0.5, iterations=900)
    assert trace.stop == Stop.DIVERGED


@pytest.mark.parametrize("settings", [{"optimizer": "adam", "batch_size": 2}, {"optimizer": "sgd"}], ids=str)
def test_a_slow_pass_can_be_interrupted_and_is_otherwise_the_same(settings, monkeypatch):
    monkeypatch.setattr(first_order, "WORK_AT_ONCE", 700)
    objectives = both_layouts(2, 1.5)
    same_trace(objectives, **settings)
    trace = minimise(objectives[0], Solver(**settings), watcher=lambda recorder: True)
    assert trace.stop == Stop.INTERRUPTED and trace.iterations == 0


def test_a_table_that_is_shared_between_cores():
    same_trace(both_layouts(3, 0.01, 0.001, rows=4000))


def test_a_vocabulary_too_large_to_touch_at_every_update():
    """Dense, this table would take 160 GB."""
    rows, columns = 20_000, 1_000_000
    X = sparse.csr_array((np.ones(rows), np.arange(rows) % 2 * (columns - 1), np.arange(rows + 1)))
    objective = Objective(X, np.arange(rows) % 2, np.ones(2), 1e-4, 1e-4)
    trace = minimise(objective, Solver(optimizer="sgd", iterations=1))
    assert trace.weights[-1, 0, 1] < -1 and trace.weights[-1, 0, -1] > 1 and not trace.weights[-1, 0, 2:-1].any()


@pytest.mark.parametrize("optimizer", ["gd", "sgd", "minibatch"])
def test_a_replay_stops_at_the_same_update(optimizer):
    solver = Solver(optimizer=optimizer)
    objective, dense = both_layouts(3, 0.02, 0.004)
    trace = minimise(objective, solver)
    frame = len(trace.updates) // 2
    update = replay(objective, solver, int(trace.updates[frame]))
    np.testing.assert_allclose(update.before, trace.weights[frame], atol=1e-12)
    np.testing.assert_allclose(update.gradient, replay(dense, solver, update.done).gradient, atol=1e-8)
