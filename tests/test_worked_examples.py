"""Figures computed with plain NumPy, apart from this project."""

import numpy as np
import pytest
from sklearn import datasets
from sklearn.model_selection import train_test_split

from lrcore import Experiment, LogisticRegression, run

pytestmark = pytest.mark.filterwarnings("ignore::lrcore.SeparationWarning")
examples = pytest.mark.parametrize(
    ("name", "rate", "losses", "correct"),
    [
        ("breast_cancer", 39.8, [0.6931471806, 2.7387412713, 0.0406333858, 0.0399097083], 161),
        ("breast_cancer", 0.1, [0.6931471806, 0.5236602579, 0.1035461478, 0.1032489079], 164),
        ("iris", 10.5, [1.0986122887, 0.7743870209, 0.0444041135, 0.0442916365], 44),
        ("iris", 0.1, [1.0986122887, 1.0065637543, 0.3278686710, 0.3268833608], 39),
    ],
)
THIRD = Experiment(
    dataset="iris_binary",
    features=["sepal length (cm)", "sepal width (cm)"],
    scaling="none",
    test_share=0.25,
    stratify=False,
    learning_rate=0.01,
    iterations=10_000,
)
THIRD_WEIGHTS = [-0.66431983, 3.03111268, -5.07618188]


@examples
def test_through_the_estimator(name, rate, losses, correct):
    X, X_test, y, y_test = train_test_split(
        *getattr(datasets, f"load_{name}")(return_X_y=True), test_size=0.3, random_state=0
    )
    model = LogisticRegression(optimizer="gd", learning_rate=rate, max_iter=100, tol=0.0).fit(
        (X - X.mean(0)) / X.std(0), y
    )
    assert model.trace_.losses[[0, 1, 99, 100]] == pytest.approx(losses, abs=1e-8)
    assert (model.predict((X_test - X.mean(0)) / X.std(0)) == y_test).sum() == correct
    assert model.n_iter_ == 100


@examples
def test_through_run(name, rate, losses, correct):
    result = run(Experiment(dataset=name, learning_rate=rate, iterations=100, stratify=False))
    assert result.trace.losses[[0, 1, 99, 100]] == pytest.approx(losses, abs=1e-8)
    assert result.test_correct == correct


def test_third_example_through_the_estimator():
    X, y = datasets.load_iris(return_X_y=True)
    X, X_test, y, y_test = train_test_split(X[y < 2, :2], y[y < 2], random_state=0)
    model = LogisticRegression("gd", learning_rate=0.01, max_iter=10_000, tol=0.0).fit(X, y)
    assert np.append(model.intercept_, model.coef_) == pytest.approx(THIRD_WEIGHTS, abs=1e-8)
    assert model.score(X_test, y_test) == 1


def test_third_example_through_run():
    result = run(THIRD)
    assert result.weights[0] == pytest.approx(THIRD_WEIGHTS, abs=1e-8)
    assert result.trace.losses[-1] == pytest.approx(0.11438992, abs=1e-8)
    assert result.test_correct == 25


def test_a_small_loss_change_is_not_called_converged():
    trace = run(THIRD.replace(min_change=1e-4)).trace
    assert trace.stop == "stalled"
    assert 1400 < trace.iterations < 1600


def test_third_examples_sgd_recipe():
    recipe = THIRD.replace(optimizer="sgd", schedule="inverse", start="random", iterations=5)
    assert np.mean([run(recipe.replace(seed=seed)).test_accuracy for seed in range(100)]) > 0.96
