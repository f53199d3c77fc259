"""The checks of a fit, and comparing two fits."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from statsmodels.stats.outliers_influence import variance_inflation_factor

from lrcore import DataError, Experiment, compare, read_table, run, summarize
from lrcore.data.builtin import load
from tests.analysis.test_terms import people


def checks(fit):
    return {found.code: found for found in fit.checks}


def drawn(seed, score, rows=600):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=list("abc"))
    return frame.assign(y=1 * (rng.random(rows) < expit(score(frame))))


def test_a_sound_model_seldom_has_a_finding():
    fits = [summarize(drawn(seed, lambda rows: rows.a - rows.b, rows=300), "y") for seed in range(30)]
    assert sum(len(fit.checks) for fit in fits) <= 1


def test_collinearity_has_the_usual_vif_and_a_fix():
    frame = drawn(0, lambda rows: rows.a).assign(d=lambda rows: rows.a + rows.b + 0.1 * np.sin(rows.index))
    found = checks(summarize(frame, "y"))["inflated"]
    expected = variance_inflation_factor(frame[list("dabc")].assign(one=1).to_numpy(), 0)
    assert (found.column, found.vif, sorted(found.partners)) == ("d", pytest.approx(expected), ["a", "b"])
    assert not summarize(frame, "y", **found.fix).checks


def test_the_churn_files_monthly_charges(real_data):
    found = checks(summarize(read_table(real_data / "Telco-Customer-Churn.csv"), "Churn"))["inflated"]
    assert (found.column, round(found.vif)) == ("MonthlyCharges", 866)


def test_a_bend_is_found_and_mended():
    frame = drawn(1, lambda rows: rows.a + rows.b**2 - 1)
    fit = summarize(frame, "y")
    found = checks(fit)["bend"]
    mended = summarize(frame, "y", **found.fix)
    assert (found.column, mended.checks) == ("b", [])
    assert found.lr_statistic == pytest.approx(compare(fit, mended).lr_statistic)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_row_that_moves_the_fit(classes):
    frame = people(0, classes)
    frame.loc[41, ["age", "y"]] = 999, 0
    found = checks(summarize(frame, "y", ["age", "dose"], positive=1))["influential"]
    without = smf.mnlogit("y ~ age + dose", frame.drop(41)).fit(disp=0).params.loc["age"]
    assert (found.row, found.fix) == (42, {"removed": [41]}) and found.term.startswith("age")
    assert abs(without - found.without).min() < 1e-6


def test_few_events():
    frame = drawn(2, lambda rows: rows.a - 4)
    found = checks(summarize(frame, "y"))["few_events"]
    assert (found.events, found.terms, found.label) == (frame.y.sum(), 3, "1")


def test_models_are_compared_on_the_rows_that_they_share():
    frame = people(0)
    frame.loc[::7, "dose"] = None
    complete = frame.dropna()
    small, large = (smf.logit(formula, complete).fit(disp=0) for formula in ("y ~ age", "y ~ age + dose + town"))
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    peer = LogisticRegression(C=np.inf, tol=1e-10)
    held_out = cross_val_predict(peer, complete[["age"]], complete.y, cv=folds, method="predict_proba")
    for other in frame, complete.iloc[::-1]:
        both = compare(
            summarize(frame, "y", ["age"], positive=1), summarize(other, "y", ["age", "dose", "town"], positive=1)
        )
        assert (both.n_rows, both.lr_degrees) == (len(complete), 3)
        assert both.lr_statistic == pytest.approx(2 * (large.llf - small.llf))
        assert both.scores["aic"].tolist() == pytest.approx([small.aic, large.aic])
        assert both.scores["cv_loss"]["smaller"] == pytest.approx(log_loss(complete.y, held_out), abs=1e-6)
        assert both.table.loc["age", ("smaller", "coef")] == pytest.approx(small.params["age"])


def test_nesting_goes_by_what_a_model_can_express():
    frame = people(1)
    straight = summarize(frame, "y", ["age", "town"])
    assert (
        compare(straight, summarize(frame, "y", ["town"], terms=["curve(age)"], reference={"town": "c"})).lr_degrees
        == 2
    )
    assert np.isnan(compare(straight, summarize(frame, "y", ["town", "sex"], terms=["log(age)"])).lr_statistic)
    with pytest.raises(DataError, match="not fitted on the same table"):
        compare(straight, summarize(people(2), "y", ["age"]))
    with pytest.raises(DataError, match="predict different things"):
        compare(straight, summarize(frame, "sex", ["age"]))


@pytest.mark.parametrize("far", [(60, 0, 2), (60, 0, 30), (30, 15, 30)])
def test_a_row_of_counts_that_moves_the_fit(far):
    frame = pd.DataFrame(
        [*zip(range(1, 6), [0, 3, 10, 20, 28], [30] * 5, strict=True), far], columns=["x", "dead", "n"]
    )
    found, sound = checks(summarize(frame, "dead", out_of="n"))["influential"], summarize(frame[:5], "dead", out_of="n")
    assert (found.row, found.without, found.fix) == (6, pytest.approx(sound.terms.coef["x"]), {"removed": [5]})
    assert not sound.checks


def test_large_cells_and_rows_that_only_hold_a_fit_together_get_no_fix():
    assert not summarize(load(Experiment(dataset="berkeley").source), "admitted").checks
    credit = run(Experiment(dataset="credit", iterations=1)).dataset.train.ids
    frame = load(Experiment(dataset="credit").source).frame.iloc[credit]
    fit = summarize(frame, "default", ["student"], terms=["balance ($):student", "curve(balance ($))"])
    assert np.isnan(checks(fit)["influential"].without) and not checks(fit)["influential"].fix


def test_a_log_is_offered_where_it_does_as_well_as_a_curve():
    assert checks(summarize(load(Experiment(dataset="clicks").source), "clicked"))["bend"].fix == {
        "terms": ["log(time on page (s))"]
    }
