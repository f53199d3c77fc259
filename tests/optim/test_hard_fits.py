"""Tables with a far row or with nearly collinear columns. Each oracle sees them in a form that is not hard."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from lrcore import Experiment, LogisticRegression, run, summarize
from lrcore.experiment import OPTIMIZERS
from lrcore.model.objective import Objective
from lrcore.model.rank import independent_columns
from lrcore.optim.replay import replay
from lrcore.optim.separation import find_separation
from lrcore.reading.table import Table
from tests.optim.test_separation import separable
from tests.problems import FIRST_ORDER, loss_of, overlapping

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
SECOND_ORDER = [name for name in OPTIMIZERS if name not in FIRST_ORDER]


def one_far_row(size):
    rng = np.random.default_rng(0)
    x = rng.normal(size=500)
    y = rng.random(500) < expit(2 * x)
    x[0], y[0] = size, 1
    return x[:, None], y.astype(int)


def start_and_end():
    rng = np.random.default_rng(1)
    t, d = 1.7e9 + rng.uniform(0, 3e7, 500), rng.uniform(0, 60, 500)
    return np.column_stack([t, t + d]), (rng.random(500) < expit(d / 10 - 3)).astype(int)


def frame(X, y):
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


def table_of(X, y, **options):
    names = [f"x{j}" for j in range(X.shape[1])]
    return summarize(frame(X, y), "y", names, numeric=names, **options)


def run_on(X, y, **settings):
    names = tuple(f"x{j}" for j in range(X.shape[1]))
    return run(Experiment(target="y", features=names, **settings), Table.of(frame(X, y)))


def oracle(X, y):
    model = sm.Logit if y.max() == 1 else sm.MNLogit
    return model(y, sm.add_constant(X)).fit(disp=0, tol=1e-12)


def firth_value(weights, X, y):
    x = sm.add_constant(X)
    z = x @ weights
    root = np.linalg.qr(x * np.sqrt(expit(z) * expit(-z))[:, None], mode="r")
    return log_expit((2 * y - 1) * z).sum() + np.log(abs(root.diagonal()) + 1e-300).sum()


def test_firth_lets_a_far_row_go():
    X, y = one_far_row(999)
    coef = table_of(X, y, firth=True).terms.coef.to_numpy()
    assert coef[1] == pytest.approx(2.392, abs=1e-3)
    assert firth_value(coef, X, y) == pytest.approx(-201.0, abs=0.05)


@pytest.mark.parametrize("seed", range(16))
def test_firth_is_as_high_as_scipy_from_many_starts(seed):
    rng = np.random.default_rng(seed)
    X, y = overlapping(rng.choice([40, 200]), rng.integers(1, 4), seed=seed)
    plain = oracle(X, y).params
    for row in range(rng.integers(1, 4)):
        X[row, rng.integers(X.shape[1])] = rng.choice([-1, 1]) * 10 ** rng.uniform(1, rng.choice([3, 30]))
    best = -np.inf
    for _ in range(10):  # each weight is sought on the scale of the bulk or on that of its column's largest value
        unit = np.append(1.0, np.where(rng.random(X.shape[1]) < 0.5, 1.0, 1 / abs(X).max(axis=0)))
        with np.errstate(all="ignore"):
            found = minimize(lambda w, unit: -firth_value(w * unit, X, y), plain, (unit,), options={"maxiter": 40})
        best = max(best, -found.fun)
    assert firth_value(table_of(X, y, firth=True).terms.coef.to_numpy(), X, y) > best - 1e-6


@pytest.mark.parametrize("size", [999, 1e7, 1e11, 1e15, 1e40])
def test_a_far_row_on_its_own_side_changes_nothing(size):
    X, y = one_far_row(size)
    right, fit = oracle(X[1:], y[1:]), table_of(X, y)
    assert not fit.findings
    assert fit.terms.coef.to_numpy() == pytest.approx(right.params, rel=1e-6)
    assert fit.terms.std_err.to_numpy() == pytest.approx(right.bse, rel=1e-6)
    for optimizer in SECOND_ORDER:
        model = LogisticRegression(optimizer).fit(X, y)
        assert model.trace_.stop == "converged"
        assert model.coef_[0, 0] == pytest.approx(right.params[1], rel=1e-4)


@pytest.mark.parametrize("seed", [*range(24), 139])
def test_far_rows_among_several_features_and_classes(seed):
    rng = np.random.default_rng(seed)
    X, y = overlapping(rng.choice([150, 3000]), 3, classes=2 + seed % 2, seed=seed)
    right = oracle(X, y)
    far = rng.standard_normal((3, 3)) * np.eye(3)[rng.integers(3, size=3)] * 10 ** rng.uniform(5, 14, (3, 1))
    if seed % 3 == 0:
        far[0] = 1e11  # one code for "missing" in every column
    labels = np.column_stack([np.zeros(3), far @ right.params[1:]]).argmax(axis=1)
    X, y = np.vstack([far, X]), np.append(labels, y)
    fit = table_of(X, y)
    assert fit.terms.coef.to_numpy() == pytest.approx(right.params.T.ravel(), abs=1e-6)
    assert fit.terms.std_err.to_numpy() == pytest.approx(right.bse.T.ravel(), rel=1e-5)
    for optimizer in SECOND_ORDER:
        trace = LogisticRegression(optimizer).fit(X, y).trace_
        assert trace.stop == "converged"
        assert trace.losses[-1] == pytest.approx(-right.llf / len(y), abs=2e-6)


@pytest.mark.parametrize("size", [1e7, 1e11, 1e20])
def test_a_far_row_on_the_wrong_side_holds_its_weight_at_zero(size):
    X, y = overlapping(300, 2)
    X[0, 0], y[0] = size, oracle(X, y).params[1] < 0
    right = oracle(X[1:, 1:], y[1:])
    assert table_of(X, y).log_likelihood == pytest.approx(right.llf, abs=1e-3)
    assert LogisticRegression().fit(X, y).trace_.losses[-1] == pytest.approx(-right.llf / 300, abs=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_far_rows_with_any_labels_lead_every_method_to_one_loss(seed):
    rng = np.random.default_rng(seed)
    X, y = overlapping(200, 3, 2 + seed % 2, seed=seed)
    for row in range(4):
        X[row, rng.integers(3)] = rng.choice([-1, 1]) * 10 ** rng.uniform(4, 13)
    best = -table_of(X, y).log_likelihood / 200
    for optimizer in SECOND_ORDER:
        assert loss_of(LogisticRegression(optimizer).fit(X, y), X, y) == pytest.approx(best, abs=2e-6)


@pytest.mark.parametrize("penalty", [{"l2": 0.01}, {"l1": 0.01}])
def test_a_penalty_does_not_hide_either_fault(penalty):
    X, y = one_far_row(1e11)
    tame = LogisticRegression(**penalty).fit(*one_far_row(999))
    assert LogisticRegression(**penalty).fit(X, y).coef_ == pytest.approx(tame.coef_, rel=1e-4)
    X, y = start_and_end()
    for optimizer in ["auto"] if "l1" in penalty else SECOND_ORDER:
        assert loss_of(LogisticRegression(optimizer, **penalty).fit(X, y), X, y) < 228.7 / 500


def test_start_and_end_times_are_not_collinear():
    X, y = start_and_end()
    change = np.array([[1, -1.7e9 / 1e7, 0], [0, 1e-7, -1], [0, 0, 1]])
    right, fit = oracle(sm.add_constant(X) @ change[:, 1:], y), table_of(X, y)
    assert not fit.findings
    assert fit.log_likelihood == pytest.approx(-228.6, abs=0.05)
    assert fit.terms.coef.to_numpy() == pytest.approx(change @ right.params, rel=1e-6)
    errors = np.sqrt(np.diag(change @ right.cov_params() @ change.T))
    assert fit.terms.std_err.to_numpy() == pytest.approx(errors, rel=1e-6)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("scaling", ["zscore", "range", "none"])
@pytest.mark.parametrize("fault", ["far", "collinear"])
def test_no_run_says_converged_short_of_the_optimum(optimizer, scaling, fault):
    X, y = one_far_row(1e11) if fault == "far" else start_and_end()
    result = run_on(np.roll(X, 2, axis=0), np.roll(y, 2), optimizer=optimizer, scaling=scaling)
    X, y = result.objective.X, result.objective.y
    if fault == "far":
        rows = X[:, 0] < X.max()
        assert X.max() - np.median(X) > 1e9 * X[rows].std()  # the far row is among the training rows
        X, y = X[rows], y[rows]
    best = -oracle(np.linalg.qr(X - X.mean(axis=0))[0], y).llf / result.objective.rows
    assert result.trace.stop == "converged" or optimizer in FIRST_ORDER
    if result.trace.stop == "converged":
        assert result.trace.losses[-1] == pytest.approx(best, abs=2e-6)
        last = replay(result.objective, result.experiment.solver, result.trace.updates[-1] - 1)
        assert last.after == pytest.approx(result.weights)


@pytest.mark.parametrize("seed", range(18))
def test_nearly_collinear_columns_of_any_closeness(seed):
    rng = np.random.default_rng(seed)
    plain, y = overlapping(rng.choice([200, 4000]), 4, classes=2 + seed % 2, seed=seed)
    X = plain.copy()
    for j in range(2 + seed % 3 // 2, 4):
        X[:, j] = plain[:, :2] @ rng.uniform(0.5, 1, 2) + 10 ** rng.uniform(-7.5, -3) * plain[:, j]
    X = (X + rng.choice([0, 100])) * 10 ** rng.uniform(-3, 6, 4)
    best = oracle(plain, y).llf
    assert table_of(X, y).log_likelihood == pytest.approx(best, abs=1e-4)
    repeated = np.column_stack([X, X[:, 0] / 3])
    assert independent_columns(repeated).tolist() == [True] * 4 + [False]
    for optimizer in SECOND_ORDER:
        model = LogisticRegression(optimizer).fit(repeated, y)
        assert model.trace_.stop == "converged"
        assert loss_of(model, repeated, y) == pytest.approx(-best / len(y), abs=2e-6)
    scaled = (X - X.mean(axis=0)) / X.std(axis=0)
    for optimizer in "gd", "adam":
        trace = LogisticRegression(optimizer, learning_rate=0.5, max_iter=300).fit(scaled, y).trace_
        assert trace.stop != "converged" or trace.losses[-1] < -best / len(y) + 2e-6


def test_rounding_is_not_information():
    rng = np.random.default_rng(0)
    t, d = 1.7e9 + rng.uniform(0, 60, 500), rng.uniform(0, 60, 500)
    single = d.astype(np.float32)
    far = np.append(1e11, d[1:])
    for columns in [t, d, t + d], [t, t + d, d], [t, single, single * 1.8 + 32], [t, far, far / 3]:
        assert independent_columns(np.column_stack(columns)).tolist() == [True, True, False]


@pytest.mark.parametrize("seed", [*range(40), 91, 237, 371])
def test_separation_agrees_with_a_linear_program_on_the_plain_table(seed):
    rng = np.random.default_rng(seed)
    plain = rng.integers(-2, 3, (rng.integers(12, 40), 3)).astype(float)
    y = (plain @ [1, 1, -1] + rng.choice([0.01, 1]) * rng.logistic(size=len(plain)) > 0).astype(int)
    X = plain.copy()
    if seed % 2:
        X[:, 1] += 2.0**24 * X[:, 0]
    else:  # a far copy of a row, which any boundary through the origin leaves on the same side
        plain, y = np.vstack([plain, -plain]), np.append(y, 1 - y)
        X, plain, y = np.vstack([plain, 1e11 * plain[0]]), np.vstack([plain, plain[0]]), np.append(y, y[0])
    assert (find_separation(Objective(X, y, np.ones(2))) is not None) == separable(plain, y)
    assert LogisticRegression().fit(X, y).trace_.stop != "converged" or not separable(plain, y)
