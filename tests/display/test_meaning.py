"""The coefficient table, the highlights and the effect charts, against statsmodels and arithmetic by hand."""

import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit

from lrcore import Experiment, run, summarize
from lrcore.analysis.importance import wald_test
from lrcore.analysis.truth import truth_of
from lrcore.data.simulated import SIMULATIONS
from lrcore.display.figures.effect import effect_chart
from lrcore.display.meaning import effect, highlights, rows
from lrcore.display.meaning.scale import Scale


@pytest.fixture(scope="module")
def frame():
    rng, n = np.random.default_rng(0), 600
    x, g, on = rng.normal(1000, 400, n), rng.choice(list("abc"), n), rng.integers(0, 2, n)
    score = (x - 1000) / 300 + (g == "c") - on + rng.logistic(size=n)
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 200, n), unit="D")
    three = np.digitize(score, [-1, 1])
    return pd.DataFrame(
        {"x": x, "g": g, "on": on, "size": rng.lognormal(size=n), "day": day, "y": score > 0, "k": three}
    )


def groups(fit, **options):
    return {group.name: group for own in rows.sheet(fit, **options).groups.values() for group in own}


def text(fit):
    return unescape(re.sub("<style>.*?</style>|<[^>]*>", " ", fit._repr_html_(), flags=re.DOTALL))


def logit(formula, frame):
    return smf.logit(formula, frame.assign(y=frame.y.astype(int))).fit(disp=0)


def test_each_row_is_for_its_step(frame):
    fit = summarize(frame, "y", ["x", "g", "on"], terms=["log(size)"])
    theirs, found = logit("y ~ x + g + on + np.log(size)", frame), groups(fit)
    for name, term, label, step in [
        ("x", "x", "per 100", 100),
        ("log(size)", "np.log(size)", "per doubling", np.log(2)),
        ("on", "on", "1 against 0", 1),
    ]:
        (row,) = found[name].rows
        assert row.label == label
        assert row.log_ratio == pytest.approx(step * np.array([theirs.params[term], *theirs.conf_int().loc[term]]))
    switched = theirs.predict(frame.assign(on=1)) - theirs.predict(frame.assign(on=0))
    assert found["on"].rows[0].change.value == pytest.approx(switched.mean())
    moved = theirs.predict(frame.assign(x=frame.x + 250)) - theirs.predict(frame)
    assert groups(fit, steps={"x": 250})["x"].rows[0].change.value == pytest.approx(moved.mean())
    assert found["g"].test[:2] == pytest.approx((2 * (theirs.llf - logit("y ~ x + on + np.log(size)", frame).llf), 2))
    assert wald_test(fit.estimate, ("g",))[0] == pytest.approx(
        theirs.wald_test("g[T.b], g[T.c]", scalar=True).statistic
    )
    assert groups(summarize(frame, "y", ["day"]))["day"].rows[0].label == "per 30 days"


def test_a_row_claims_no_more_than_its_term_means(frame):
    fit = summarize(frame, "y", ["x", "g"], terms=["x:g", "curve(size)"], reference={"g": "b"})
    found = groups(fit)
    assert found["x"].remark == "coefficient and odds ratio only where g is b; average change and test over all rows"
    assert all(row.log_ratio is None and row.change is None for row in found["size"].rows) and found["size"].test
    assert found["x × g"].rows[1].log_ratio.value == pytest.approx(100 * fit.terms.coef["x:g=c"])
    assert not any(row.log_ratio for row in groups(summarize(frame, "y", ["x"], degree=2))["x"].rows)
    for options in {"firth": True}, {"l2": 0.1}:
        assert groups(summarize(frame, "y", ["x"], **options))["x"].test is None
        assert not re.search(r"\bnan\b|undefined", text(summarize(frame, "y", ["x", "g"], **options)))


@pytest.mark.parametrize(
    ("term", "centred", "where"),
    [
        ("size:g", "I(size - 0.9)", "size is 0.9"),
        ("log(x):g", "np.log(x / 1000)", "x is 1,000"),
        ("curve(x):g", "", "x is 1,000"),
        ("day:g", "days", "day is 2020-03-01"),
    ],
)
def test_a_ratio_is_for_a_typical_value_where_the_partner_is_never_0(frame, term, centred, where):
    frame = frame[frame.x > 1].assign(days=(frame.day - pd.Timestamp("2020-03-01")).dt.days)
    fit = summarize(frame, "y", ["g"], terms=[term])
    found = groups(fit)["g"]
    assert f"odds ratio where {where};" in found.remark and found.rows[1].coefficient == fit.terms.coef["g=c"]
    if centred:
        theirs = logit(f"y ~ g * {centred}", frame)
        assert found.rows[1].log_ratio == pytest.approx([theirs.params["g[T.c]"], *theirs.conf_int().loc["g[T.c]"]])
    else:
        a, _, c = np.log(1 / fit.effect("x", by="g", at=[1000])["probability"] - 1)
        assert found.rows[1].log_ratio.value == pytest.approx(a - c)


def test_what_the_data_cannot_give_is_not_given(frame):
    fit = summarize(frame.query("g != 'c' or on == 1"), "y", ["g"], ["on"], terms=["g:on"])
    b, c = groups(fit)["g"].rows
    assert b.log_ratio and not c.log_ratio and "over all the rows" not in text(fit)
    twins = summarize(frame.assign(twice=2 * frame.x), "y", ["x", "twice"])
    assert "not estimable" in text(twins) and "cannot be told apart" in highlights.of_fit(twins).lines[0][1]


def test_a_hopeless_ratio_is_not_written_and_does_not_set_the_scale(frame):
    found = groups(summarize(frame, "y", ["x", "size", "on"]), steps={"x": 1e9, "size": 400})
    x, size, on = (found[name].rows[0] for name in ("x", "size", "on"))
    assert "too large to estimate" in x.sentences[0] and "too wide to estimate" in size.sentences[0]
    assert Scale.of([x, size, on]) == Scale.of([on])


def test_each_class_has_its_own_rows_and_a_redundant_term_shifts_none(frame):
    fit = summarize(frame.assign(twice=2 * frame.x), "k", ["x", "twice", "on"])
    theirs = smf.mnlogit("k ~ x + on", frame).fit(disp=0).params
    for k in 1, 2:
        found = groups(fit, classes=[k])
        assert found["twice"].rows[0].coefficient is None
        assert found["on"].rows[0].coefficient == pytest.approx(theirs[k - 1]["on"])


def test_a_large_fit_says_what_it_leaves_out(frame, monkeypatch):
    for name, most in ("MOST_ROWS", 2), ("MOST_FOR_REFITS", 0), ("MOST_FOR_AVERAGES", 0):
        monkeypatch.setattr(rows, name, most)
    fit = summarize(frame, "y", ["x", "g", "on"])
    assert all(said in text(fit) for said in ("1 more term;", "Wald's test", "too large for average", "large to check"))
    assert not {"tests", "checks"} & vars(fit).keys()


def test_names_stay_text(frame):
    named = frame.rename(columns={"x": "<b>x", "y": "<u>y"}).assign(g="<s>" + frame.g)
    html = summarize(named, "<u>y", ["<b>x", "g"], terms=["<b>x:g"])._repr_html_()
    assert not re.search("<[bus]>", html) and "&lt;b&gt;x" in html


@pytest.mark.parametrize(
    ("dataset", "options", "true"),
    [
        ("credit", {"features": ["student"]}, [-0.8]),
        ("credit", {"features": ["student"], "positive": "no"}, [0.8]),
        ("credit", {"features": ["student"], "reference": {"student": "yes"}}, [None]),
        ("churn", {"features": ["tenure (months)", "contract", "support calls"]}, [None, None, 0.35]),
        ("churn", {"features": ["contract"], "terms": ["contract:tenure (months)"]}, [-2.2, -0.06, 0.055]),
        ("clicks", {"features": ["time on page (s)", "device"]}, [None, 0.3]),
    ],
)
def test_the_truth_is_given_only_for_a_term_that_means_the_same(dataset, options, true):
    table = SIMULATIONS[dataset].table()
    truth = truth_of(dataset, table, summarize(table, table.target, **options).design)
    assert [truth.coefficient(place) for place in range(len(true))] == true


def test_the_chart_holds_the_model_and_the_observed_rates(frame):
    picture = effect.picture(summarize(frame, "y", ["g", "on"]), "g", "on")
    grid, theirs = pd.DataFrame({"g": list("abc"), "on": 1}), logit("y ~ g + on", frame)
    model, seen = effect_chart(picture, "probability")["data"][2:4]
    assert model["y"] == pytest.approx(theirs.predict(grid).to_numpy())
    assert seen["y"] == pytest.approx(frame[frame.on == 1].groupby("g").y.mean().to_numpy())
    assert expit(effect_chart(picture, "log-odds")["data"][2]["y"]) == pytest.approx(model["y"])
    assert effect_chart(picture, "odds")["data"][2]["y"] == pytest.approx(model["y"] / (1 - model["y"]))


def test_highlights_leave_out_noise_and_need_no_estimate(frame):
    lines = highlights.of_fit(summarize(frame, "y", ["size", "g", "x"])).lines
    assert [name for name, _ in lines] == ["x", "g"] and lines[1][1].startswith("“c”, compared with “a”")
    assert highlights.of_fit(summarize(frame, "y", ["size", "x"])).basis.endswith(
        "No clear effect in this model: size."
    )
    separated = run(
        Experiment(target="y", features=["size", "x"]), frame.assign(y=np.where(frame.x > 900, "big", "low"))
    )
    assert highlights.of_weights(separated.dataset, separated.weights, "it").lines[0] == (
        "x",
        "higher values point to big, and lower ones to low.",
    )
