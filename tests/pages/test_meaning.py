"""Steps, checks, effects and intervals on Evaluate."""

import numpy as np
import pytest
import statsmodels.api as sm

from lrcore import summarize
from lrcore.data.simulated import SIMULATIONS
from pages.ui.sections.evaluate import intervals
from pages.ui.server.reading import digest
from tests.pages.app import key, opened, scenes, visit
from tests.pages.test_evaluate import press, text


def evaluate(tab, **link):
    return opened("evaluate", evaluate=tab, **{"dataset": "credit", "optimizer": "auto"} | link)


def test_a_link_holds_the_steps():
    shown = text(evaluate("coefficients", per=f"{digest('balance ($)')}:250,{digest('income ($)')}:0,x"))
    assert "Each 250 more of balance" in shown and "Each 10,000 more of income" in shown


def test_a_factor_of_1_is_no_step():
    assert "per doubling" in text(
        evaluate("coefficients", terms="log(income ($))", per=f"{digest('log(income ($))')}:1")
    )


def test_rows_that_were_left_out_are_named_and_can_be_brought_back():
    for page in "evaluate", "data", "playground":
        app = opened(page, dataset="moons", removed="10")
        assert page == "playground" or "Row 11 was left out" in text(app)
        assert not visit(press(app, "Row 11 left out")).experiment.preparation.removed


def test_few_events_offer_firths_method_and_the_remedy_for_separation_does_not():
    app = evaluate("coefficients", dataset="moons", size="30", noise="1", remedy="true", degree="2")
    assert "An unpenalised" in text(app) and "Few events" in text(app)
    assert "A fit by Firth's method" in text(press(app, "Use Firth's method"))
    assert "An unpenalised" in text(app.toggle(key(app, "remedy")).set_value(False).run())


def test_a_checks_button_applies_its_fix():
    app = evaluate("coefficients", dataset="circles", noise="0.4", features="x1")
    assert visit(app.button("fix-bend").click().run()).experiment.preparation.terms == ("curve(x1)",)
    assert "misses a bend" not in text(app)


def test_effects_open_on_a_telling_choice():
    app = evaluate("effects")
    figure = scenes(app)[-1]["figure"]
    assert figure["layout"]["xaxis"]["title"]["text"] == "balance ($)"
    assert [trace["name"] for trace in figure["data"] if trace["name"]] == ["no", "yes", "observed", "truth"]
    app.selectbox(key(app, "effect")).select("student").run()
    assert not app.exception and "student" not in str(visit(app).query())


def test_intervals_are_those_of_the_model_that_predicts():
    assert "95% interval " in text(evaluate("predict", terms="log(income ($))"))
    penalised = text(evaluate("predict", l2="0.1"))
    assert "95% interval " not in penalised and "For 95% intervals" in penalised


def test_scored_rows_get_their_own_intervals():
    frame = SIMULATIONS["credit"].table().frame
    fit, cells = (
        summarize(frame, "default", ["balance ($)"]),
        frame.iloc[:4].assign(**{"balance ($)": [9, None, 1, 2e3]}),
    )
    theirs = sm.GLM(frame["default"] == "yes", sm.add_constant(frame["balance ($)"]), sm.families.Binomial()).fit()
    ends = intervals.added(fit.predictor.predict(cells), cells, fit)[["ci_low(yes)", "ci_high(yes)"]].to_numpy()
    assert ends[3] == pytest.approx(theirs.get_prediction([1, 2e3]).conf_int()[0], rel=1e-4) and np.isnan(ends[1]).all()
