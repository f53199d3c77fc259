"""Every page without test rows, and the one model behind Evaluate's tabs."""

import pandas as pd
import pytest

from lrcore import run, summarize
from lrcore.display.settings import CONTROLS
from pages.ui.lessons.catalogue import LESSONS
from pages.ui.sections.evaluate import intervals
from tests.pages.app import key, opened, scenes, visit, words
from tests.pages.test_walk import check

TABS = ["quality", "coefficients", "effects", "predict", "download"]
VIEWS = [
    *((page, {}) for page in ("playground", "steps", "data")),
    ("playground", {"picture": "scores", "class_weight": "balanced"}),
    *(("compare", {"compare": tab}) for tab in ("race", "landscape", "rate", "penalty")),
    *(("evaluate", {"evaluate": tab}) for tab in TABS),
]


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def text(app):
    return words(app).replace("\\", "").replace("\u2060", "")


@pytest.mark.parametrize("dataset", ["xor", "iris"])
@pytest.mark.parametrize(("page", "view"), VIEWS, ids=str)
def test_no_page_speaks_of_test_rows_that_do_not_exist(dataset, page, view):
    app = opened(page, dataset=dataset, test_share="0", **view)
    check(app, view)
    assert not app.error and visit(app).experiment.preparation.test_share == 0
    shown = f"{text(app)} {scenes(app)}".lower()
    assert not any(claim in shown for claim in ("test row", "test accuracy", "'name': 'test'"))


def test_a_lesson_keeps_its_test_rows():
    assert not any("test_share" in lesson.controls for lesson in LESSONS.values())


@pytest.mark.parametrize("tab", TABS)
def test_every_tab_names_the_model_and_mends_a_disagreement(tab):
    app = opened("evaluate", dataset="moons", degree="3", l2="0.1", threshold="0.3", evaluate=tab)
    assert all(part in text(app) for part in ("Moons: trained on 210 rows", "90 test rows"))
    assert ("threshold of 0.3" in text(app)) == (tab not in ("coefficients", "effects", "models"))
    assert "another fit, with no penalty." in text(app)
    press(app, "Make them agree")
    assert not app.info and visit(app).experiment.settings() == {"dataset": "moons", "degree": 3, "optimizer": "auto"}


def test_coefficients_use_the_training_rows_unless_a_link_asks_for_all():
    link = {"dataset": "moons", "optimizer": "auto", "evaluate": "coefficients"}
    assert "on 210 training rows" in text(opened("evaluate", **link, fit_rows="training"))
    app = opened("evaluate", **link)
    assert "on 210 training rows" in text(app) and not app.info
    assert "on 300 training rows" in text(press(app, "Fit on all rows")) and not app.info

    app = opened("evaluate", **link, fit_rows="all")
    assert "on all 300 complete rows" in text(app) and "with the test rows included" in text(app)
    assert "on 300 training rows" in text(press(app, "Make them agree")) and not app.info


@pytest.mark.parametrize(("dataset", "difference"), [("iris_binary", "Firth"), ("iris", "small penalty")])
def test_a_remedy_for_separation_is_another_fit(dataset, difference):
    app = opened("evaluate", dataset=dataset, optimizer="auto", remedy="true")
    assert difference in app.info[0].value
    assert not press(app, "Make them agree").info


def test_a_tab_offers_only_controls_that_act_on_it():
    def offered(**link):
        app = opened("evaluate", dataset="wine", more="true", **link)
        kinds = "selectbox", "select_slider", "slider"
        labels = {widget.label for kind in kinds for widget in app.get(kind)}
        return {name for name, control in CONTROLS.items() if control.label in labels}

    assert offered(evaluate="coefficients") == {"dataset", "degree", "test_share"}
    assert "learning_rate" in offered() - offered(optimizer="auto")


def test_cross_validation_uses_the_threshold():
    app = opened("evaluate", dataset="moons", folds="true", threshold="0.1")
    accuracy = text(app).partition("Accuracy **")[2].partition("**")[0]
    assert f"**{accuracy}** at a threshold of 0.1" in text(app)
    assert accuracy not in text(opened("evaluate", dataset="moons", folds="true")).partition("Accuracy **")[2][:6]


def test_failed_training_is_named_on_every_tab_even_without_an_optimum():
    app = opened("evaluate", dataset="iris_binary", learning_rate="0.0001", evaluate="download")
    assert "too low" in app.warning[0].value


def test_berkeley_gets_a_first_race_that_both_runs_can_finish():
    app = opened("compare", dataset="moons")
    usual = visit(app).view.race
    app.selectbox(key(app, "dataset")).set_value("berkeley").run()
    for solver in visit(app).view.race:
        assert run(visit(app).experiment.replace(**vars(solver))).trace.losses[-1] == pytest.approx(0.573, abs=0.002)
    app.selectbox(key(app, "dataset")).set_value("moons").run()
    assert visit(app).view.race == usual


def test_a_combination_that_no_row_has_gets_a_flag_and_no_interval():
    cells = pd.DataFrame([("a", "x"), ("a", "z"), ("b", "x"), ("b", "z")], columns=["g", "h"])
    fit = summarize(pd.concat([cells[:3].assign(y=y) for y in (0, 0, 1)], ignore_index=True), "y", terms=["g:h"])
    scored = intervals.added(fit.predictor.predict(cells), cells, fit)
    assert list(scored["flag"] != "") == list(scored["ci_low(1)"].isna()) == [False, False, False, True]
    ends, doubt = intervals.in_words(fit, cells[3:])
    assert ends == ["no interval"] * 2 and doubt and not intervals.in_words(fit, cells[:1])[1]
