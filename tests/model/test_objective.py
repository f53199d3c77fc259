import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, softmax

from lrcore.model import threads
from lrcore.model.objective import Objective
from lrcore.model.rank import independent_columns
from lrcore.model.scores import probabilities
from tests.problems import loss, overlapping


@st.composite
def objectives(draw):
    rng, classes = np.random.default_rng(draw(st.integers(0, 10**6))), draw(st.integers(2, 5))
    X, y = overlapping(draw(st.integers(1, 80)), draw(st.integers(1, 6)), classes, draw(st.integers(0, 99)))
    weights = rng.uniform(0.2, 3, classes) if draw(st.booleans()) else np.ones(classes)
    objective = Objective(X, y, weights, l2=draw(st.sampled_from([0, 0.3])))
    return objective, rng.standard_normal(objective.shape)


def differences(function, weights):
    nudges = 1e-6 * np.eye(weights.size).reshape(-1, *weights.shape)
    return np.array([np.ravel(function(weights + h) - function(weights - h)) / 2e-6 for h in nudges])


@given(objectives())
def test_value_is_the_weighted_mean_log_loss(case):
    o, w = case
    assert o.evaluate(w).loss == pytest.approx(loss(o.X, o.y, w[:, 1:], w[:, 0], o.l2, 0, o.class_weight), rel=1e-12)


@given(objectives())
def test_gradient_matches_finite_differences(case):
    o, w = case
    assert np.allclose(o.evaluate(w).gradient.ravel(), differences(lambda v: o.evaluate(v).loss, w).ravel(), atol=1e-7)


@given(objectives())
def test_hessian_matches_finite_differences(case):
    o, w = case
    expected, some = differences(lambda v: o.evaluate(v).gradient, w), np.arange(1, o.size, 2)
    assert np.allclose(o.hessian(w), expected, atol=1e-7)
    assert np.allclose(o.hessian(w, some), expected[np.ix_(some, some)], atol=1e-7)


@given(objectives())
def test_smoothness_bounds_the_curvature(case):
    o, w = case
    assert np.linalg.eigvalsh(o.hessian(w / 10))[-1] <= o.smoothness() * 1.01


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("margin", "expected"), [(50, np.exp(-50)), (700, np.exp(-700)), (-50, 50), (-1e6, 1e6)])
def test_loss_is_accurate_at_any_margin(classes, margin, expected):
    objective = Objective(np.ones((1, 1)), np.array([1]), np.ones(classes))
    weights = np.array([[0.0, margin]] if classes == 2 else [[0.0, 0], [0, margin], [-1e9, 0]])
    assert objective.evaluate(weights).loss == pytest.approx(expected, rel=1e-12, abs=0)


def test_probabilities_keep_small_values():
    z = np.array([[-800.0], [-40], [0], [40], [800]])
    assert np.allclose(probabilities(z), np.hstack([expit(-z), expit(z)]), rtol=1e-14, atol=0)
    z = np.array([[710.0, 0, 705], [1, 1, 1]])
    assert np.allclose(probabilities(z), softmax(z, axis=1), rtol=1e-14, atol=0)


def test_sums_do_not_depend_on_the_number_of_threads(monkeypatch):
    objective = Objective(*overlapping(60_000, 20, 3), np.ones(3))
    weights, results = np.full(objective.shape, 0.1) * np.arange(3)[:, None], []
    for count in 1, 3:
        monkeypatch.setattr(threads, "count", count)
        results.append(objective.evaluate(weights))
    assert (
        results[0].loss
        == results[1].loss
        == pytest.approx(loss(objective.X, objective.y, weights[:, 1:], weights[:, 0]))
    )
    assert (results[0].gradient == results[1].gradient).all()


def test_the_later_of_dependent_columns_is_redundant():
    a, b = np.random.default_rng(0).standard_normal((2, 50))
    X = np.column_stack([a, np.full(50, 0.1), 1e6 * b + 1e9, 3 - 2 * a + b, a * b])
    assert independent_columns(X).tolist() == [True, False, True, False, True]
