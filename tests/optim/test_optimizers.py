import numpy as np
import pytest
from scipy.special import expit
from sklearn import datasets, linear_model
from sklearn.preprocessing import scale

from lrcore import Experiment, LogisticRegression, run
from lrcore.experiment import OPTIMIZERS, Solver
from lrcore.model import threads
from lrcore.model.objective import Objective
from lrcore.optim.first_order import Descent
from lrcore.optim.loop import minimise
from lrcore.optim.replay import replay
from lrcore.optim.schedules import rates
from lrcore.optim.trace import MOST_FRAMES
from tests.problems import FIRST_ORDER, loss_of, overlapping

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore::scipy.linalg.LinAlgWarning"
)


def best_loss(X, y, l2):
    model = linear_model.LogisticRegression(C=1 / (l2 * len(y)) if l2 else np.inf, solver="newton-cholesky", tol=1e-12)
    return loss_of(model.fit(X, y), X, y, l2=l2)


@pytest.mark.parametrize("optimizer", ["newton", "lbfgs", "auto"])
@pytest.mark.parametrize("name", ["breast_cancer", "iris", "wine"])
@pytest.mark.parametrize("prepare", [scale, np.asarray])
def test_second_order_methods_reach_scikit_learns_loss(optimizer, name, prepare):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    X = prepare(X)
    model = LogisticRegression(optimizer, l2=0.01).fit(X, y)
    assert loss_of(model, X, y, l2=0.01) == pytest.approx(best_loss(X, y, 0.01), abs=1e-8)
    assert model.trace_.stop == "converged"


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "settings",
    [
        {"optimizer": "gd", "learning_rate": 1},
        {"optimizer": "momentum"},
        {"optimizer": "momentum", "nesterov": True},
        {"optimizer": "adagrad", "learning_rate": 1},
        {"optimizer": "rmsprop", "schedule": "cosine"},
        {"optimizer": "adam"},
        {"optimizer": "adam", "batch_size": 50, "schedule": "cosine", "learning_rate": 0.02},
        {"optimizer": "minibatch", "schedule": "cosine"},
        {"optimizer": "sgd", "schedule": "inverse", "t0": 20},
    ],
)
def test_first_order_methods_approach_it(settings, classes):
    X, y = overlapping(classes=classes)
    model = LogisticRegression(l2=0.01, max_iter=300, **settings).fit(X, y)
    assert loss_of(model, X, y, l2=0.01) == pytest.approx(best_loss(X, y, 0.01), abs=1e-4)


@pytest.mark.parametrize(
    ("rows", "columns", "classes", "l2"),
    [(40_000, 12, 2, 0), (20_000, 6, 4, 0), (200, 400, 2, 0.01), (400, 150, 3, 0.01)],
)
@pytest.mark.parametrize("awkward", ["units", "collinear", "nearly collinear", "rare"])
def test_auto_reaches_the_optimum_on_any_shape(rows, columns, classes, l2, awkward):
    X, y = overlapping(rows, columns, classes)
    if awkward == "rare":
        X[:, 0] = np.isin(np.arange(rows), [np.flatnonzero(y == k)[i] for k in range(classes) for i in range(k + 1)])
    plain, X = X, X.copy()
    if awkward == "units":
        X = (X + 30) * np.logspace(-3, 4 if not l2 else 1, columns)
    elif awkward == "collinear":
        X = np.column_stack([X, X[:, 0] - 2 * X[:, 1], np.ones(rows)])
    elif awkward == "nearly collinear":
        X[:, 1] = X[:, 0] + 1e-5 * X[:, 1]
    model = LogisticRegression(l2=l2).fit(X, y)
    assert loss_of(model, X, y, l2=l2) <= best_loss(X if l2 else plain, y, l2) + 1e-8
    assert model.trace_.stop == "converged"


@pytest.mark.parametrize("optimizer", ["auto", "newton", "lbfgs"])
def test_a_random_start_on_large_numbers_still_arrives(optimizer):
    X, y = overlapping(classes=3)
    model = LogisticRegression(optimizer, start="random").fit(X * 1000, y)
    assert loss_of(model, X * 1000, y) == pytest.approx(best_loss(X, y, 0), abs=1e-8)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("l2", [0, 0.02])
@pytest.mark.parametrize(
    ("optimizer", "rate", "gap"), [("auto", 1, 1e-8), ("gd", 1, 1e-8), ("minibatch", 0.05, 1e-4), ("sgd", 0.002, 1e-4)]
)
def test_l1_matches_sagas_zeros_and_loss(optimizer, rate, gap, l2, classes):
    (X, y), l1 = overlapping(400, 10, classes, seed=3), 0.04
    saga = linear_model.LogisticRegression(
        C=1 / ((l1 + l2) * len(y)), l1_ratio=l1 / (l1 + l2), solver="saga", tol=1e-12, max_iter=5000, random_state=0
    ).fit(X, y)
    ours = LogisticRegression(optimizer, learning_rate=rate, schedule="cosine", max_iter=400, l1=l1, l2=l2).fit(X, y)
    assert (saga.coef_ == 0).any()
    assert ((ours.coef_ == 0) == (saga.coef_ == 0)).all()
    assert loss_of(ours, X, y, l1=l1, l2=l2) == pytest.approx(loss_of(saga, X, y, l1=l1, l2=l2), abs=gap)


@pytest.mark.parametrize("name", ["breast_cancer", "wine", "digits"])
def test_l1_is_optimal_on_unscaled_correlated_columns(name):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    model = LogisticRegression(l1=0.003).fit(X, y)
    residual = model.predict_proba(X) - np.eye(y.max() + 1)[y]
    gradient = (residual.T @ (X - X.mean(0)) / len(y))[-len(model.coef_) :]
    violation = np.where(model.coef_ == 0, abs(gradient) - 0.003, abs(gradient + 0.003 * np.sign(model.coef_)))
    assert (violation <= 1e-5 * X.std(0)).all()
    assert model.trace_.stop == "converged"


@pytest.mark.parametrize(("classes", "l2"), [(3, 0), (4, 0), (3, 1e-3)])
def test_a_faint_l1_under_softmax_converges_quickly(classes, l2):
    X, y = overlapping(classes=classes)
    model = LogisticRegression(l1=1e-4, l2=l2, max_iter=20).fit(X * 1000, y)
    assert model.trace_.stop == "converged"
    assert loss_of(model, X * 1000, y) == pytest.approx(best_loss(X, y, 0), abs=1e-8)


@pytest.mark.parametrize("rule", ["sgd", "minibatch", "momentum", "nesterov", "adagrad", "rmsprop", "adam"])
def test_update_rules_follow_their_recurrences(rule):
    X, y = overlapping(70)
    solver = Solver(
        optimizer=rule.replace("nesterov", "momentum"),
        nesterov=rule == "nesterov",
        batch_size=16,
        iterations=3,
        learning_rate=0.1,
    )
    objective, x = Objective(X, y, np.ones(2), l2=0.1), np.column_stack([np.ones(70), X])
    w, v, s, t = np.zeros(5), 0, 0, 0
    for order, starts, stops in Descent(objective, solver, w[None]).plan():
        assert all(sorted(one) == list(range(70)) for one in order.reshape(-1, 70))
        assert len({tuple(one) for one in order.reshape(-1, 70)}) == 3
        for rows in (order[a:b] for a, b in zip(starts, stops, strict=True)):
            g, t = (expit(x[rows] @ w) - y[rows]) @ x[rows] / len(rows) + 0.1 * w * (np.arange(5) > 0), t + 1
            v = 0.9 * v + (0.1 * g if rule == "adam" else g)
            s = {"adagrad": s + g * g, "rmsprop": 0.9 * s + 0.1 * g * g}.get(rule, 0.999 * s + 0.001 * g * g)
            scaled = dict.fromkeys(("adagrad", "rmsprop"), g / (np.sqrt(s) + 1e-8))
            adam = v / (1 - 0.9**t) / (np.sqrt(s / (1 - 0.999**t)) + 1e-8)
            w = w - 0.1 * {"momentum": v, "nesterov": g + 0.9 * v, "adam": adam, **scaled}.get(rule, g)
    assert np.allclose(minimise(objective, solver).weights[-1], w, atol=1e-12)


@pytest.mark.parametrize("optimizer", [name for name in FIRST_ORDER if Solver(optimizer=name).batch(999) == 999])
def test_a_rule_is_the_same_in_numpy_on_several_cores_as_compiled_on_one(optimizer, monkeypatch):
    objective = Objective(*overlapping(classes=3), np.ones(3), l2=0.1, l1=0.02 * OPTIMIZERS[optimizer].takes_l1)
    solver = Solver(optimizer=optimizer, iterations=5, learning_rate=0.1)
    compiled = minimise(objective, solver).weights
    monkeypatch.setattr(threads, "parts", lambda work: 2)
    assert np.allclose(minimise(objective, solver).weights, compiled, atol=1e-10)


def test_batch_descent_on_several_cores_is_the_same_descent():
    X, y = overlapping(80_000, 10)
    model = LogisticRegression("gd", learning_rate=1, max_iter=1).fit(X, y)
    assert np.allclose(model.coef_[0], (y - 0.5) @ X / len(y), atol=1e-12)


def test_schedules():
    assert rates(Solver(schedule="inverse"), 10, 2, 100) == pytest.approx([5 / 60, 5 / 61])
    assert rates(Solver(schedule="cosine", learning_rate=2), 0, 3, 2) == pytest.approx([2, 1, 0])


def test_the_seed_decides_a_stochastic_run():
    first, again, other = (run(Experiment(optimizer="sgd", iterations=3, seed=seed)).weights for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


def test_the_trace_is_bounded_dense_early_and_moves_within_a_pass():
    trace = run(Experiment(optimizer="sgd", iterations=500)).trace
    assert len(trace.weights) <= MOST_FRAMES and len(trace.losses) == 501
    assert trace.updates[:5].tolist() == [0, 1, 2, 3, 4] and trace.updates[-1] == 500 * 105


def test_time_limit_and_interruption():
    objective, endless = Objective(*overlapping(), np.ones(2)), Solver(iterations=10**9, tol=0)
    assert minimise(objective, endless, time_limit=0.01).stop == "time_limit"
    assert minimise(objective, endless, watcher=lambda recorder: True).stop == "interrupted"


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_tol_zero_runs_every_iteration(optimizer):
    assert LogisticRegression(optimizer, tol=0, max_iter=60).fit(*overlapping()).n_iter_ == 60


@pytest.mark.parametrize("dataset", ["moons", "blobs"])
@pytest.mark.parametrize(
    ("optimizer", "l1"), [*((name, 0) for name in OPTIMIZERS), ("gd", 0.02), ("sgd", 0.02), ("auto", 0.02)]
)
def test_replay_makes_the_trainers_update(optimizer, l1, dataset):
    experiment = Experiment(
        dataset=dataset, optimizer=optimizer, iterations=600, tol=0, l2=0.01, l1=l1, learning_rate=0.05, start="random"
    )
    result = run(experiment)
    updates, weights = result.trace.updates, result.trace.weights
    assert updates[-2] - 1 not in updates  # the trace has thinned this one out
    for frame in 1, 3, len(updates) - 2, len(updates) - 1:
        assert np.allclose(
            replay(result.objective, experiment.solver, updates[frame] - 1).after, weights[frame], atol=1e-12, rtol=0
        )
