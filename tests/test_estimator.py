import warnings

import numpy as np
import pandas as pd
import pytest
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
