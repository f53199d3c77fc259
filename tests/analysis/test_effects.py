import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit, logit
from statsmodels.stats.proportion import proportion_confint
from statsmodels.tools.numdiff import approx_fprime

from lrcore import DataError, read_table, summarize
from lrcore.analysis.contributions import compressed_scores, score_parts
from lrcore.analysis.observed import observed
from tests.analysis.test_terms import expanded, people

FEATURES = ["age", "town", "dose"]


def by_the_delta_method(theirs, function):
    """The value of a function of statsmodels' parameters, and its 95% margin."""
    shape, flat = theirs.params.T.shape, theirs.params.T.to_numpy().ravel()
    slopes = approx_fprime(flat, lambda values: function(values.reshape(shape).T).ravel(), centered=True)
    slopes = np.atleast_2d(slopes)
    error = np.sqrt(np.diag(slopes @ theirs.cov_params().to_numpy() @ slopes.T))
    return function(theirs.params.to_numpy()).ravel(), 1.959964 * error


def coded(frame):
    return pd.get_dummies(frame, columns=["town"], dtype=float)


@pytest.mark.parametrize("classes", [2, 3])
def test_effects_are_those_of_statsmodels_with_the_others_at_their_means(classes):
    frame = people(0, classes)
    curves = summarize(frame, "y", FEATURES, positive=1, terms=["age:town"]).effect("age", by="town", at=[30, 55])
    theirs = smf.mnlogit("y ~ age * (town_b + town_c) + dose", coded(frame)).fit(disp=0)
    rows = [
        [1, age, b, c, age * b, age * c, frame.dose.mean()] for b, c in [(0, 0), (1, 0), (0, 1)] for age in (30, 55)
    ]
    shown = slice(1 if classes == 2 else 0, None)
    z, margin = by_the_delta_method(
        theirs, lambda params: logit(theirs.model.predict(params, np.array(rows))[:, shown])
    )
    assert curves[["age", "town"]].drop_duplicates().to_numpy().tolist() == [[a, t] for t in "abc" for a in (30, 55)]
    expected = expit([z, z - margin, z + margin]).T
    assert curves[["probability", "ci_low", "ci_high"]].to_numpy() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_average_change_counts_cases(classes):
    frame = people(1, classes)
    fit, rows = summarize(frame, "y", FEATURES, positive=1, terms=["log(dose)"], count="n"), coded(expanded(frame))
    theirs = smf.mnlogit("y ~ age + town_b + town_c + np.log(dose)", rows).fit(disp=0)
    x, shown = theirs.model.exog, slice(1 if classes == 2 else 0, None)
    in_town_a = x * [1, 1, 0, 0, 1]
    for found, before, after in (
        (fit.average_change("age", 10), x, x + np.array([0, 10, 0, 0, 0])),
        (fit.average_change("dose"), x, x + np.array([0, 0, 0, 0, np.log(2)])),
        (fit.average_change("town").query("town == 'c'"), in_town_a, in_town_a + np.array([0, 0, 0, 1, 0])),
    ):

        def change(params, before=before, after=after):
            return (theirs.model.predict(params, after) - theirs.model.predict(params, before)).mean(axis=0)[shown]

        expected, margin = by_the_delta_method(theirs, change)
        assert found["change"].to_numpy() == pytest.approx(expected, abs=1e-6)
        assert (found["ci_high"] - found["change"]).to_numpy() == pytest.approx(margin, abs=1e-6)


def test_predictions_have_intervals_unless_they_are_flagged():
    frame = people(2)
    rows = frame[:4].assign(dose=[1.0, 0.0, 3.0, None])
    scored = summarize(frame, "y", FEATURES, positive=1, terms=["log(dose)"]).predict(rows)
    theirs = smf.logit("y ~ age + town + np.log(dose)", frame).fit(disp=0).get_prediction(rows.iloc[[0, 2]])
    assert scored[["ci_low(1)", "ci_high(1)"]].dropna().to_numpy() == pytest.approx(theirs.conf_int(), abs=1e-6)
    assert scored["flag"].tolist() == ["", "dose is at or below 0, so it has no log", "", "dose is missing"]


def test_students_at_a_balance_of_2000(real_data):
    fit = summarize(read_table(real_data / "Default.xlsx"), "default", ["balance", "student"])
    curves = fit.effect("balance", by="student", at=[2000])
    assert list(curves) == ["balance", "student", "probability", "ci_low", "ci_high"]
    expected = [[0.674083, 0.613591, 0.729284], [0.502959, 0.439030, 0.566791]]
    assert curves.iloc[:, 2:].to_numpy() == pytest.approx(np.array(expected), abs=1e-6)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_factor_is_tested_with_all_its_terms(classes):
    frame = people(3, classes)
    tests = summarize(frame, "y", FEATURES, terms=["age:town"]).tests
    whole = smf.mnlogit("y ~ age * town + dose", frame).fit(disp=0)
    without = {"age": "town + dose", "town": "age + dose", "dose": "age * town", "age:town": "age + town + dose"}
    for factor, rest in without.items():
        part = smf.mnlogit(f"y ~ {rest}", frame).fit(disp=0)
        expected = [2 * (whole.llf - part.llf), whole.df_model - part.df_model]
        assert tests.loc[factor].tolist()[:2] == pytest.approx(expected, abs=1e-6)


def test_a_column_that_another_can_replace_has_no_test():
    tests = summarize(people(0).assign(months=lambda rows: 12 * rows.age), "y", ["age", "months", "dose"]).tests
    assert tests["lr_degrees"].tolist() == [0, 0, 1]


def test_an_effect_along_a_date_and_what_is_refused():
    frame = people(4).assign(day=pd.date_range("2024-01-01", periods=500))
    fit = summarize(frame, "y", ["day", "town"])
    assert fit.effect("day")["day"].iloc[[0, -1]].tolist() == frame.day.iloc[[0, -1]].tolist()
    assert fit.effect("day", at=["2024-03-01"])["day"].item() == pd.Timestamp("2024-03-01")
    for arguments, cause in (["age"], "no feature called age"), (["town", None, ["z"]], "no level z"):
        with pytest.raises(DataError, match=cause):
            fit.effect(*arguments)


def test_observed_rates_count_cases():
    frame = people(5)
    design = summarize(frame, "y", FEATURES, positive=1, count="n").design
    found, rows = observed(design.values("age"), design.cases, 2, is_category=False), expanded(frame)
    bins = rows.groupby(pd.qcut(rows.age, 10), observed=True)
    assert found.centres == pytest.approx(bins.age.mean().to_numpy())
    low, high = proportion_confint(bins.y.sum(), bins.size(), method="wilson")
    assert np.array(found.interval())[:, :, 1] == pytest.approx(np.array([low, high]))


@pytest.mark.parametrize("classes", [2, 3])
def test_the_parts_of_a_score_add_up_to_the_log_odds(classes):
    frame = people(0, classes)
    model, row = summarize(frame, "y", FEATURES, terms=["curve(age)", "town:dose"]).predictor, frame.iloc[:1]
    p = model.predict(row).iloc[0, 1:-1].to_numpy(float)
    parts = score_parts(model, model.terms_of(row)[0], 1)
    assert list(parts.index) == ["age", "town", "dose", "town × dose", "an average row"]
    against = score_parts(model, model.terms_of(row)[0], 0).sum() if classes > 2 else 0
    assert parts.sum() - against == pytest.approx(np.log(p[1] / p[0]))


def test_compressed_scores_keep_their_side_of_the_boundary():
    X, weights = np.array([[-1e6], [0.5], [1e6]]), np.array([[-1.0, 2.0]])
    assert compressed_scores(X, weights) == pytest.approx([-np.log(4e6), 0, np.log(4e6)])


@pytest.mark.parametrize("reference", list("abc"))
def test_an_empty_cell_has_no_estimate(reference):
    frame = people(1).query("town != 'c' or sex != 'm'")
    fit = summarize(frame, "y", ["town"], positive=1, terms=["town:sex"], reference={"town": reference})
    cells, rates = fit.effect("town", by="sex").set_index(["town", "sex"]), frame.groupby(["town", "sex"]).y.mean()
    assert cells["probability"].dropna().to_dict() == pytest.approx(rates.to_dict())
    scored = fit.predict(pd.DataFrame({"town": ["c", "c"], "sex": ["f", "m"]}))
    assert scored["ci_low(1)"].isna().tolist() == (scored["flag"] != "").tolist() == [False, True]
    elsewhere = frame[frame.town != "c"].town.map(rates.unstack().diff(axis=1)["m"]).mean()
    assert fit.average_change("sex")["change"].item() == pytest.approx(elsewhere)


def test_a_coefficient_that_carries_a_redundant_term_is_known():
    frame = people(1).query("town != 'c' or sex != 'f'")
    fit = summarize(frame, "y", ["age", "town"], terms=["town:sex"])
    assert np.array(fit.design.terms.names)[fit.estimate.entangled].tolist() == ["town=c"]


def test_effects_do_not_depend_on_which_redundant_term_was_dropped(real_data):
    frame = read_table(real_data / "Telco-Customer-Churn.csv").frame
    one, other = summarize(frame, "Churn"), summarize(frame.iloc[:, ::-1], "Churn")
    for name in "InternetService", "MultipleLines", "tenure":
        assert one.effect(name).iloc[:, 1:].to_numpy() == pytest.approx(other.effect(name).iloc[:, 1:].to_numpy())
    changes = [fit.average_change("MultipleLines")["change"].tolist() for fit in (one, other)]
    assert np.isnan(changes[0][0]) and changes[0] == pytest.approx(changes[1], nan_ok=True)
