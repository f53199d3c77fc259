"""The Data page's Columns table, the question about counts, and the dataset menu."""

import re

import numpy as np
import pandas as pd
import pytest

from lrcore import Experiment
from lrcore.data.builtin import ABOUT
from lrcore.experiment import QUESTIONS, SETTINGS
from pages.ui.session import own_data
from pages.ui.widgets import datasets
from tests.data.test_counting import DOSES, crossed
from tests.diagnoses import training_findings
from tests.pages.app import key, opened, visit, words
from tests.pages.test_words import card, give_role, uploaded


def press(app, part):
    return next(button for button in app.button if part in button.label).click().run()


def text(app):
    return words(app).replace("\\", "")


def test_counts_are_asked_about_and_the_role_can_be_taken_back():
    app = uploaded(crossed())
    assert not visit(app).upload
    press(app, "counts the cases")
    assert card(app)["Role"].tolist() == ["category", "category", "target", "count"]
    assert "They stand for 858 cases: 600 for training and 258" in text(app) and "no (583), yes (275)" in text(app)
    assert "f: Survived = yes 72.1%, of 298 cases" in text(app)
    assert card(give_role(app, "count", "left out")).loc["count", "Role"] == "left out"
    visit(app).change(features=())
    assert card(app.run()).loc["count", "Role"] == "number" and not app.warning
    assert "858 cases" in text(give_role(app, "count", "count"))
    assert "1,716 cases" in text(uploaded(crossed().assign(count=crossed()["count"] * 2), app=app))


def test_events_out_of_a_total_by_clicks_whatever_its_name():
    app = press(uploaded(DOSES), "out of")
    assert card(app)["Role"].tolist() == ["number", "target", "out of"] and "killed (160)" in text(app)
    app = uploaded(DOSES.rename(columns={"n": "beetles"}))
    app.selectbox(key(app, "refused-target")).set_value("killed").run()
    app.selectbox(key(app, "refused-total")).set_value("beetles").run()
    assert "400 cases" in text(app)


def test_a_link_that_fitted_the_count_as_a_feature_still_can():
    app = opened("data", dataset="upload", optimizer="sgd", l2="0.5", added="1:0:1")
    own_data.receive(visit(app), "table.csv", crossed().to_csv(index=False).encode())
    press(app.run(), "ordinary feature")
    wanted = Experiment(dataset="upload", optimizer="sgd", l2=0.5, added=[(1, 0, 1)], numeric=["count"])
    assert visit(app).experiment == wanted


def test_the_pictures_share_a_scale_and_few_whole_values_are_offered_as_a_category():
    rank, flat = np.repeat([1, 2, 3], 40), np.arange(120) % 2
    y = np.arange(120) % 40 < np.repeat([16, 8, 4], 40)
    app = uploaded(pd.DataFrame({"<b>rank": rank, "flat": flat, "y": y * 1}))
    heights = [float(height) for height in re.findall(r"height: ([\d.]+)%", words(app))]
    assert "0 to 50%" in words(app) and heights == pytest.approx([80, 40, 20, 46.7, 46.7])
    assert card(press(app, "Few whole values"))["Role"].to_dict() == {
        "&lt;b&gt;rank": "category",
        "flat": "number",
        "y": "target",
    }


def test_a_wide_table_shows_some_columns_at_a_time():
    app = opened("data", dataset="digits")
    assert len(card(app)) == 24
    assert card(app.selectbox(key(app, "go-to-column")).set_value("digit").run()).loc["digit", "Role"] == "target"


def test_the_menu_has_every_dataset_once():
    assert sorted(datasets.NAMES) == sorted(SETTINGS["dataset"].choices) and datasets.NAMES[-1] == "upload"


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_set_with_a_question_opens_with_a_healthy_run(name):
    about = ABOUT[name]
    opening = Experiment(dataset=name, features=about.showcase, learning_rate=about.rate, test_share=about.test_share)
    assert not training_findings(opening)
