"""Terms as chips, and the control that adds them."""

import numpy as np
import pandas as pd

from pages.ui.session import own_data
from tests.pages.app import key, opened, visit, words
from tests.pages.test_words import uploaded

TERMS = {"dataset": "credit", "terms": "balance ($):student,log(income ($))", "reference": "student,yes"}
CHIPS = ["Interaction of balance ($) and student", "Log of income ($)", "Reference level of student: yes"]


def chips(app):
    return {button.label.replace("\\", ""): button for button in app.button if "chip-term" in (button.key or "")}


def lists(app, kind):
    next(radio for radio in app.radio if radio.label == "Kind of term").set_value(kind).run()
    return [box for box in app.selectbox if box.key.startswith("term-")]


def add(app, kind, *choices):
    for place, choice in enumerate(choices):
        lists(app, kind)[place].set_value(choice).run()
    return app


def people(least=1):
    rng = np.random.default_rng(0)
    columns = {"*pay*": rng.integers(least, 9, 90), "age": rng.normal(40, 9, 90), "rank": rng.integers(1, 4, 90)}
    return pd.DataFrame(columns | {"y": rng.integers(0, 2, 90)})


def test_a_term_brings_its_column_into_features_and_goes_with_it():
    app = opened("evaluate", dataset="credit", features="student", optimizer="auto")
    assert lists(app, "curve")[0].options == ["balance ($)", "income ($)"]
    add(app, "interaction", "balance ($)", "student")
    assert list(chips(app)) == CHIPS[:1] and app.multiselect[0].value == ["student", "balance ($)"]
    add(app, "interaction", "student")
    assert lists(app, "interaction")[1].options == ["income ($)"]
    app.multiselect[0].set_value(["student"]).run()
    assert not chips(app) and not visit(app).experiment.preparation.terms


def test_a_removed_chip_leaves_its_column_as_it_was():
    app = uploaded(people())
    visit(app).change(features=("rank",), terms=("log(*pay*)",), reference={"rank": "3"})
    assert chips(app.run())["Log of *pay*"].click().label == r"Log of \*pay\*"
    chips(app.run())["Reference level of rank: 3"].click().run()
    preparation = visit(app).experiment.preparation
    assert (preparation.features, preparation.categorical, chips(app)) == (("rank", "*pay*"), ("rank",), {})


def test_a_log_of_zero_is_refused_and_loses_nothing():
    app = add(opened("data", **TERMS), "log", "balance ($)")
    assert "needs values above 0" in app.warning[0].value and list(chips(app)) == CHIPS
    app = opened("data", **TERMS | {"terms": "log(balance ($))," + TERMS["terms"]})
    assert "needs values above 0" in app.warning[0].value and list(chips(app)) == CHIPS


def test_a_link_offers_or_fixes_the_terms():
    app = opened("data", **TERMS, controls="scaling")
    assert not chips(app) and not app.radio and "; ".join(CHIPS) in words(app).replace("\\", "")
    app = opened("data", **TERMS, features="student", controls="terms")
    assert list(chips(add(app, "curve", "income ($)")))[1] == "Smooth curve along income ($)"


def test_under_more_the_terms_are_reset_with_the_rest():
    app = opened("compare", **TERMS, race="optimizer:newton")
    assert list(chips(app)) == CHIPS and not app.radio
    app.toggle(key(app, "more")).set_value(True).run()
    assert lists(app, "reference")[1].options == ["no"]
    next(button for button in app.button if button.label == "Reset these settings").click().run()
    assert not chips(app)


def test_a_corrected_copy_keeps_the_terms_that_suit_it():
    app = add(add(uploaded(people()), "log", "*pay*"), "interaction", "age", "rank")
    own_data.receive(visit(app), "copy.csv", people(least=0).to_csv(index=False).encode())
    assert list(chips(app.run())) == ["Interaction of age and rank"] and "above 0" in app.warning[0].value
