"""Pinning models, and the tab that compares them."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from lrcore import limits, run
from lrcore.analysis.validation import held_out
from lrcore.data import builtin
from pages.ui.server.reading import digest
from pages.ui.session import own_data
from tests.display.test_comparison import debtors, row
from tests.pages.app import opened, visit
from tests.pages.test_evaluate import press, text


def models(**query):
    return opened("evaluate", evaluate="models", **query)


def with_file(frame, app=None, **settings):
    app = app or models()
    own_data.receive(visit(app), "table.csv", frame.to_csv(index=False).encode())
    return changed(app, **settings)


def changed(app, **settings):
    visit(app).change(**settings)
    return app.run()


def table(app):
    assert not app.exception and not app.error
    return next(element.proto.body for element in app.get("html") if '<div class="lr-models' in element.proto.body)


def test_student_flips_in_default(real_data):
    app = models()
    own_data.receive(visit(app), "Default.xlsx", (real_data / "Default.xlsx").read_bytes())
    student = row(table(press(app.run(), "Fit on all rows")), "student")
    assert student["Alone"].startswith("+0.4049") and student["Current"].startswith("-0.6468")


def test_models_share_the_current_training_rows_that_all_can_use():
    frame = debtors(400)
    frame.loc[::7, "noise"] = np.nan
    app = press(with_file(frame, target="y", features=["balance", "noise"]), "Pin this model")
    changed(app, features=["balance"])
    training = frame.iloc[run(visit(app).experiment, frame).dataset.train.ids]
    shared = training.dropna()
    assert f"same {len(shared)} training rows. That leaves out {len(training) - len(shared)} more" in text(app)
    for name, formula in ("Current", "y ~ balance"), ("Pin 1", "y ~ balance + noise"):
        assert row(table(app), "Log-likelihood")[name] == f"{smf.logit(formula, shared).fit(disp=0).llf:.2f}"

    press(app, "Pin 1\\: balance \\+ noise")
    assert visit(app).experiment.preparation.features == ("balance", "noise")
    assert not visit(press(app, "Remove Pin 1")).view.pins


def test_a_pin_holds_nothing_of_a_file_and_outlasts_renaming_and_a_new_visit():
    frame = debtors(300).replace({"b": "Bergen"})
    app = with_file(frame, target="y", features=["town"], terms=["balance:student"], reference={"town": "Bergen"})
    changed(press(app, "Pin this model"), features=["noise"])
    before = row(table(app), "AIC")
    own_data.answer(visit(app), visit(app).upload, {"columns": {"balance": {"name": "debt"}}})
    assert row(table(app.run()), "debt:student") and row(table(app), "AIC") == before

    query = visit(app).query()
    assert not any(word in str(query) for word in ("town", "balance", "debt", "student", "Bergen"))
    assert row(table(with_file(frame, opened("evaluate", **query))), "AIC") == before
    lacking = with_file(frame.drop(columns="student"), opened("evaluate", **query))
    assert "Pin 1 is left out. It names a column or a level that this file lacks" in text(lacking)


def test_a_pin_that_cannot_be_used_costs_nothing_else():
    app = models(
        dataset="credit", pins="features=student,features=&degree=x,features=gone,features=&terms=log(student)"
    )
    assert set(row(table(app), "AIC")) == {"Alone", "Current", "Pin 1"}
    causes = "link is damaged", "no column called gone", "only a number can have a log"
    assert all(cause in warning.value for cause, warning in zip(causes, app.warning, strict=True))
    assert len(visit(changed(app, positive="no")).view.pins) == 4
    assert not visit(changed(app, target="student")).view.pins


def test_a_pin_too_large_for_the_server_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "BUILT_IN_CELLS", 20_000)
    app = models(dataset="credit", pins="features=&degree=6,features=student")
    assert set(row(table(app), "AIC")) == {"Alone", "Current", "Pin 2"} and "Too many cells" in text(app)


def test_counts_are_compared_as_cases():
    app = models(dataset="berkeley", test_share="0")
    known = builtin.load(visit(app).experiment.source)
    cases = known.frame.loc[known.frame.index.repeat(known.frame[known.known_count])]
    expanded = smf.logit("y ~ sex + department", cases.assign(y=(cases.admitted == "yes").astype(int))).fit(disp=0)
    assert "same 4,526 cases" in text(app) and row(table(app), "AIC")["Current"] == f"{expanded.aic:,.1f}"


@pytest.mark.parametrize("dataset", ["o_rings", "berkeley"])
def test_without_test_rows_the_loss_is_that_of_quality(dataset):
    app = models(dataset=dataset, test_share="0", split_seed="3", optimizer="auto")
    quality = held_out(run(visit(app).experiment))
    assert row(table(app), "Cross-validated loss lower")["Current"] == f"{quality.log_loss:.4f}"


def test_the_tab_says_that_it_does_not_follow_firths_method():
    assert "A model here has the ordinary fit" in text(models(dataset="o_rings", test_share="0", firth="true"))


def test_words_cannot_be_pinned():
    notes = pd.DataFrame({"note": [f"win a prize {k} today" for k in range(40)], "y": [0, 1] * 20})
    app = with_file(notes, target="y", text=["note"])
    assert "cannot be pinned" in text(app) and not any(button.label.startswith("Pin") for button in app.button)


def test_the_tab_gives_odds_ratios_for_the_chosen_step():
    app = with_file(debtors(300), target="y", features=["balance"], test_share=0.0)
    visit(app).look(per=(f"{digest('balance')}:250",))
    slope = smf.logit("y ~ balance", debtors(300)).fit(disp=0).params["balance"]
    cells = row(table(app.run()), "balance per 250").values()
    assert [f"odds × {np.exp(250 * slope):.2f}" in cell for cell in cells] == [True, True]
