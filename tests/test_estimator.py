import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import sparse
from scipy.special import log_expit
from sklearn import datasets, linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from lrcore import LogisticRegression, SeparationWarning
from tests.problems import overlapping


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_own_checks():
    results = check_estimator(LogisticRegression(), on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []
    assert "check_sample_weight_equivalence_on_sparse_data" in [r["check_name"] for r in results]


def test_pipeline_and_grid_search():
    search = GridSearchCV(
        make_pipeline(StandardScaler(), LogisticRegression()), {"logisticregression__l2": [0.01, 100]}
    )
    assert search.fit(*datasets.load_wine(return_X_y=True)).best_params_ == {"logisticregression__l2": 0.01}


@pytest.mark.parametrize("labels", [["no", "yes"], [-1, 1], [False, True], [3.0, 7.0], [0, 2]])
def test_any_labels(table_b, labels):
    model = LogisticRegression().fit(table_b[["x"]], np.array(labels)[table_b.y])
    assert model.coef_[0, 0] == pytest.approx(0.59408, abs=1e-5)
    assert model.predict(pd.DataFrame({"x": [0, 9]})).tolist() == labels


@pytest.mark.parametrize("class_weight", ["balanced", {0: 3.0}])
def test_class_weights_match_scikit_learn(class_weight):
    X, y = overlapping(classes=3)
    theirs = linear_model.LogisticRegression(C=1 / (0.01 * len(y)), class_weight=class_weight, tol=1e-10).fit(X, y)
    assert np.allclose(LogisticRegression(l2=0.01, class_weight=class_weight).fit(X, y).coef_, theirs.coef_, atol=1e-4)


@pytest.mark.parametrize("layout", [np.array, sparse.csr_array])
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3.0}])
def test_sample_weights_match_scikit_learn(class_weight, layout):
    X, y = overlapping(classes=3)
    weights = np.random.default_rng(0).exponential(5, len(y)) * (np.arange(len(y)) % 7 > 0)
    theirs = linear_model.LogisticRegression(
        C=1 / (0.01 * weights.sum()), class_weight=class_weight, solver="newton-cg", tol=1e-11
    )
    ours = LogisticRegression(l2=0.01, class_weight=class_weight, tol=1e-10).fit(layout(X), y, weights)
    assert ours.coef_ == pytest.approx(theirs.fit(X, y, weights).coef_, abs=1e-7)


@pytest.mark.parametrize("unit", [1, 1e-300, 1e305])
def test_sample_weights_match_statsmodels_in_any_unit(unit):
    X, y = overlapping()
    counts = np.random.default_rng(0).integers(1, 500, len(y))
    theirs = sm.GLM(y, sm.add_constant(X), sm.families.Binomial(), freq_weights=counts).fit(tol=1e-12)
    ours = LogisticRegression().fit(X, y, counts * unit)
    assert np.append(ours.intercept_, ours.coef_) == pytest.approx(theirs.params, abs=1e-5)


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([1, 1, -1, 1], "negative"),
        ([1, 1, np.nan, 1], "NaN"),
        ([1, 1, np.inf, 1], "infinity"),
        ([0, 0, 0, 0], "is zero"),
        ([1, 0, 1, 0], "Only one class"),
        ([1, 1, 1], "each of the 4 rows"),
        ([[1], [1], [1], [1]], "each of the 4 rows"),
        (["a", "b", "c", "d"], "must hold numbers"),
    ],
)
def test_bad_sample_weights_are_named(weights, cause):
    with pytest.raises(ValueError, match=cause):
        LogisticRegression().fit([[0], [0], [1], [1]], [0, 1, 0, 1], weights)


@pytest.mark.parametrize("classes", [2, 3])
def test_log_probabilities_keep_their_digits_in_both_tails(classes):
    X, y = overlapping(classes=classes)
    model = LogisticRegression().fit(X, y)
    assert model.predict_log_proba(X) == pytest.approx(np.log(model.predict_proba(X)), rel=1e-10)
    far = np.vstack([100 * X, 1e4 * X])
    z = model.decision_function(far)
    z = np.column_stack([np.zeros(len(z)), z]) if classes == 2 else z
    log_odds = [z[:, k] - np.logaddexp.reduce(np.delete(z, k, axis=1), axis=1) for k in range(classes)]
    assert model.predict_log_proba(far) == pytest.approx(log_expit(log_odds).T, rel=1e-10, abs=1e-300)


def test_one_huge_step_has_a_finite_loss(table_b):
    model = LogisticRegression("gd", learning_rate=0.1, max_iter=1).fit(table_b[["x"]] * 100, table_b.y)
    assert model.trace_.losses[-1] == pytest.approx(1015.625)


def test_divergence_keeps_finite_weights_and_names_the_setting(table_b):
    x = (table_b[["x"]] - 4.5) / table_b.x.std(ddof=0)
    with pytest.warns(ConvergenceWarning, match="Lower learning_rate or l2"):
        model = LogisticRegression("gd", learning_rate=0.3, l2=10).fit(x, table_b.y)
    assert model.trace_.stop == "diverged"
    assert np.isfinite(model.coef_).all() and np.isfinite(model.trace_.losses).all()


@pytest.mark.parametrize("unit", [0.1, 1e-9, 1e9])
def test_no_hidden_penalty_in_any_unit(table_b, unit):
    assert LogisticRegression().fit(table_b[["x"]] * unit, table_b.y).coef_[0, 0] * unit == pytest.approx(
        0.59408, abs=1e-5
    )


@pytest.mark.parametrize("optimizer", ["auto", "newton", "lbfgs"])
def test_timestamps(table_b, optimizer):
    x = 1.7e9 + 86400 * table_b[["x"]]
    p = LogisticRegression(optimizer).fit(x, table_b.y).predict_proba(x)[:, 1]
    assert p[[0, -1]] == pytest.approx([0.111, 0.889], abs=5e-4)


@pytest.mark.parametrize("optimizer", ["auto", "newton", "lbfgs", "gd", "adam"])
def test_separated_data_warns_and_never_converges(table_b, optimizer):
    with pytest.warns(SeparationWarning, match="x alone splits"):
        model = LogisticRegression(optimizer, tol=1e-2).fit(table_b[["x"]], table_b.x > 4)
    assert model.trace_.stop != "converged"
    with warnings.catch_warnings(action="error"):
        LogisticRegression(optimizer, l2=0.1).fit(table_b[["x"]], table_b.x > 4)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"optimizer": "magic"}, "optimizer must be one of"),
        ({"learning_rate": -1}, "learning_rate"),
        ({"max_iter": 1.5}, "max_iter"),
        ({"l2": float("nan")}, "l2"),
        ({"optimizer": "adam", "l1": 0.1}, "proximal"),
        ({"class_weight": {"nobody": 2}}, "nobody"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(ValueError, match=cause):
        LogisticRegression(**settings).fit(*overlapping())
