"""Terms, references and counts in `summarize`, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from lrcore import DataError, Experiment, compare, read_table, run, summarize

TERMS = ["log(dose)", "curve(age)", "age:town", "dose:sex", "town:sex", "age:dose"]


def people(seed, classes=2, rows=500):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": rng.normal(40, 9, rows), "town": rng.choice(list("abc"), rows)})
    frame = frame.assign(dose=rng.gamma(2, 3, rows), sex=rng.choice(["f", "m"], rows), n=rng.integers(0, 4, rows))
    z = 0.06 * frame.age + (frame.town == "b") - 0.1 * frame.dose + 1.5 * rng.logistic(size=rows)
    return frame.assign(y=pd.qcut(z, classes, labels=False))


def expanded(frame):
    return frame.loc[frame.index.repeat(frame.n)].drop(columns="n").reset_index(drop=True)


def formula(frame, terms, reference):
    """The same model in patsy's words. Its natural spline has another basis."""
    names = {"age": "age", "dose": "dose", "sex": "sex", "town": f"C(town, Treatment('{reference}'))"}
    if "log(dose)" in terms:
        names["dose"] = "np.log(dose)"
    if "curve(age)" in terms:
        names["age"] = f"cr(age, knots={frame.age.quantile([1 / 3, 2 / 3]).tolist()}, constraints='center')"
    pairs = [":".join(names[name] for name in term.split(":")) for term in terms if ":" in term]
    return "y ~ " + " + ".join([*names.values(), *pairs])


def as_a_set(name):
    for theirs, ours in ("np.", ""), ("[T.", "="), ("]", ""), ("Intercept", "intercept"):
        name = name.replace(theirs, ours)
    return frozenset("town=" + part[-1] if part.startswith("C(") else part for part in name.split(":"))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("seed", range(8))
def test_random_mixes_agree_with_statsmodels(seed, classes):
    rng, frame = np.random.default_rng(seed), people(seed, classes)
    terms, reference = [term for term in TERMS if rng.random() < 0.45], rng.choice(list("abc"))
    rows, count = (expanded(frame), "n") if seed % 2 else (frame, None)
    features = ["age", "town", "dose", "sex"]
    fit = summarize(frame, "y", features, positive=1, terms=terms, reference={"town": reference}, count=count)
    theirs = smf.mnlogit(formula(rows, terms, reference), rows).fit(disp=0, tol=1e-12)

    assert (fit.n_rows, fit.log_likelihood, fit.aic) == pytest.approx((len(rows), theirs.llf, theirs.aic), abs=1e-6)
    assert fit.predict(rows).filter(regex=r"^p\(").to_numpy() == pytest.approx(theirs.predict(), abs=1e-6)
    if "curve(age)" not in terms:
        for ours, expected in (fit.terms.coef, theirs.params), (fit.terms.std_err, theirs.bse):
            by_class = ours.unstack(0) if classes > 2 else ours.to_frame()
            for k in range(classes - 1):
                found = by_class.iloc[:, k].rename(as_a_set).to_dict()
                assert found == pytest.approx(expected[k].rename(as_a_set).to_dict(), rel=1e-6, abs=1e-8)


def test_a_polynomial_is_multiplied_out():
    frame = people(0)
    fit = summarize(frame, "y", ["age", "dose"], degree=2, terms=["dose:age"])
    theirs = smf.logit("y ~ age + dose + I(age**2) + I(age*dose) + I(dose**2)", frame).fit(disp=0)
    assert list(fit.terms.index[3:]) == ["age²", "age × dose", "dose²"]
    assert fit.terms[["coef", "std_err"]].T.to_numpy() == pytest.approx(np.array([theirs.params, theirs.bse]))


def test_an_interaction_of_a_redundant_column_and_one_with_an_empty_cell():
    frame = people(1).assign(months=lambda rows: 12 * rows.age + 5)
    fit = summarize(frame, "y", ["age", "months", "dose"], terms=["months:dose"])
    theirs = smf.logit("y ~ age + dose + I(months * dose)", frame).fit(disp=0)
    assert fit.terms[["coef", "std_err"]].T.to_numpy() == pytest.approx(np.array([theirs.params, theirs.bse]))

    frame = frame[(frame.town != "c") | (frame.sex != "m")]
    fit = summarize(frame, "y", ["town"], terms=["town:sex"])
    theirs = smf.logit("y ~ town + sex + I(1.0 * (town == 'b') * (sex == 'm'))", frame).fit(disp=0)
    assert fit.terms.coef.to_numpy() == pytest.approx(theirs.params.to_numpy())


@pytest.mark.parametrize("options", [{}, {"firth": True}, {"l2": 0.1}])
@pytest.mark.parametrize("far", [False, True])
def test_counts_give_the_fit_of_the_expanded_rows(options, far):
    frame = people(2, rows=150)
    if far:
        frame.loc[0, ["dose", "n", "y"]] = 1e10, 2, 0
    counted = summarize(frame, "y", terms=["curve(age)"], count="n", **options)
    whole = summarize(expanded(frame), "y", terms=["curve(age)"], **options)
    assert counted.terms.to_numpy() == pytest.approx(whole.terms.to_numpy(), rel=1e-6, nan_ok=True)
    assert (counted.n_rows, counted.log_likelihood) == pytest.approx((whole.n_rows, whole.log_likelihood))


def test_a_run_has_the_coefficient_tables_probabilities():
    frame, settings = people(3), {"terms": TERMS, "reference": {"town": "c"}, "count": "n"}
    result = run(Experiment(target="y", test_share=0, tol=1e-10, **settings), frame)
    p = summarize(frame, "y", **settings).predict(frame)["p(1)"]
    assert result.predictor().predict(frame)["p(1)"].to_numpy() == pytest.approx(p.to_numpy(), abs=1e-7)


def test_events_out_of_trials():
    frame = pd.DataFrame({"x": [1, 2, 3, 4, 5], "killed": [10, 25, 45, 80, 3], "n": [100, 100, 100, 100, None]})
    fit = summarize(frame, "killed", out_of="n")
    theirs = sm.GLM(
        np.column_stack([frame.killed, 100 - frame.killed])[:4], sm.add_constant(frame.x[:4]), sm.families.Binomial()
    )
    assert (fit.n_rows, fit.positive, round(fit.terms.coef["x"], 4)) == (400, "killed", 1.1736)
    assert fit.terms.std_err.to_numpy() == pytest.approx(theirs.fit().bse.to_numpy())


def test_the_death_penalty_table(real_data):
    table = read_table(real_data / "harder" / "DeathPenalty.dat")
    fit = summarize(table, "P", count="count")
    assert (fit.n_rows, fit.log_likelihood) == pytest.approx((674, -209.478263))
    found = fit.terms.coef["D=white"], fit.terms.std_err["D=white"], fit.terms.coef["V=white"]
    assert found == pytest.approx((-0.867797, 0.367074, 2.404443), abs=1e-6)
    (separated,) = summarize(table, "P", count="count", terms=["D:V"]).findings
    assert separated.cause == "Among the 16 cases with D = white and V = black, none is P = yes."
    assert summarize(table, "P", ["D"], count="count").terms.coef["D=white"] == pytest.approx(0.368940, abs=1e-6)


def test_churn_with_an_interaction_and_a_log(real_data):
    table, features = read_table(real_data / "Telco-Customer-Churn.csv"), ["MonthlyCharges", "tenure", "Contract"]
    plain, crossed, logged = (
        summarize(table, "Churn", features, terms=terms) for terms in ([], ["tenure:Contract"], ["log(MonthlyCharges)"])
    )
    likelihoods = [fit.log_likelihood for fit in (plain, crossed, logged)]
    assert likelihoods == pytest.approx([-3072.938829, -3049.548590, -3091.192712], abs=1e-6)
    one_year = crossed.terms.loc["tenure:Contract=One year", ["coef", "std_err"]].tolist()
    assert [*one_year, logged.terms.coef["log(MonthlyCharges)"]] == pytest.approx(
        [0.029714, 0.005111, 1.417548], abs=1e-6
    )
    both = compare(plain, crossed)
    assert (both.lr_statistic, both.lr_degrees) == pytest.approx((46.7805, 2), abs=1e-4)
    assert np.isnan(compare(logged, crossed).lr_p_value)


def test_rank_4_as_the_reference(real_data):
    fit = summarize(read_table(real_data / "binary.csv"), "admit", reference={"rank": 4})
    assert fit.terms.coef["rank=1"] == pytest.approx(1.551464, abs=1e-6)
    assert fit.tests.loc["rank"].tolist()[:2] == pytest.approx([21.8265, 3], abs=1e-4)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"terms": ["log(n)"]}, r"log of n needs values above 0, but \d+ rows are at or below it \(row \d+ has 0\)"),
        ({"terms": ["log(town)"]}, "town is a category"),
        ({"terms": ["age:y"]}, "y is the target"),
        ({"terms": ["__import__('os').system('x')" + ":age"]}, "There is no column called __import__"),
        ({"reference": {"town": "z"}}, "town has no level z"),
        ({"reference": {"city": "a"}}, "no column called city"),
        ({"reference": {"y": 1}}, "y is the target"),
        ({"count": "dose"}, "must hold 0, 1, 2 and so on. Row 1 has"),
        ({"count": "town"}, "must hold 0, 1, 2"),
        ({"count": "n", "features": ["n", "age"]}, "n counts the cases"),
        ({"out_of": "n"}, "has more y than n: 1 out of 0"),
    ],
)
def test_refusals_name_the_cause(options, cause):
    with pytest.raises(DataError, match=cause):
        summarize(people(0), "y", **options)
