"""Statements on the pages that were easy to get wrong."""

import re

import pytest

from lrcore import Experiment, limits, run
from lrcore.display.settings import CONTROLS
from lrcore.experiment import SETTINGS
from lrcore.optim.train import find_optimum
from pages.ui.sections.share import server_address
from pages.ui.session import own_data
from pages.ui.session.view import CHOICES
from tests.pages.app import opened, scenes, visit, words


def test_a_search_that_ran_out_of_time_is_unknown_and_is_not_kept_for_others(monkeypatch):
    link = {"dataset": "blobs", "data_seed": "4321", "degree": "3"}
    with monkeypatch.context() as hurried:
        hurried.setattr(limits, "SECONDS", 1e-9)
        app = opened("compare", **link)
        assert "ran out of time" in words(app) and "No finite optimum" not in words(app)
        assert "no optimum" not in words(app)
    assert "ran out of time" not in words(opened("compare", **link))
    next(button for button in app.button if button.label == "Search on").click().run()
    assert "ran out of time" not in words(app)


def test_a_run_that_used_all_its_iterations_says_how_far_from_the_optimum_it_is():
    result = run(Experiment(dataset="blobs", iterations=20))
    excess = result.trace.losses[-1] / find_optimum(result.objective).loss - 1
    tile = scenes(opened(dataset="blobs", iterations="20"))[0]["tiles"][-1]
    assert excess > 0.1 and tile["note"] == [f"loss {excess:.0%} above the optimum"]


def test_the_sweep_takes_a_point_that_is_far_away():
    app = opened("compare", dataset="moons", degree="6", added="0:1e14:0", compare="rate")
    assert not app.exception and len(scenes(app)) == 1


@pytest.mark.parametrize("name", [name for name in [*SETTINGS, *CHOICES] if re.search(r"_|l\d", name)])
def test_no_message_gives_a_setting_its_code_name(name):
    warning = opened(**{"dataset": "moons", name: "junk," * 3000}).warning[0].value.replace("\\", "")
    assert warning.startswith("There is no column" if name == "out_of" else "In this link")
    assert name not in warning and len(warning) < 500


@pytest.mark.parametrize("page", ["playground", "compare", "steps", "data", "evaluate"])
def test_a_link_with_one_control_offers_no_other_setting_on_any_page(page):
    app = opened(page, dataset="moons", degree="3", controls="learning_rate")
    labels = {widget.label for kind in ("selectbox", "select_slider", "slider", "checkbox") for widget in app.get(kind)}
    assert labels & {*(control.label for control in CONTROLS.values()), "Target"} == {"Learning rate"}
    assert not {button.label for button in app.button} & {"Remove", "Add a run"} and not app.get("file_uploader")
    assert "Polynomial degree: 3" in words(app)


def test_a_rate_from_the_sweep_overwrites_no_other_setting_of_the_race():
    app = opened("compare", dataset="moons", compare="rate", race="optimizer:gd,iterations:1000")
    next(button for button in app.button if button.label.startswith("Use the best")).click().run()
    assert [solver.iterations for solver in visit(app).view.race] == [1000, 200]


@pytest.mark.parametrize("typed", ["8501", "lab.example.edu:99999", "10.0.0.2.8501", "my laptop", "ftp://lab", "a@b"])
def test_what_is_no_web_address_makes_no_link(typed):
    assert server_address(typed) is None


def test_what_if_shows_a_date_as_a_date_and_rounds_its_defaults():
    app = opened("evaluate", evaluate="predict")
    rows = "".join(f"2024-03-{i % 9 + 10},{i * 0.123457:.6f},{i % 2}\n" for i in range(40))
    own_data.receive(visit(app), "table.csv", f"day,x,y\n{rows}".encode())
    visit(app).change(features=("day", "x"))
    app.run()
    assert app.date_input[0].value.strftime("%Y-%m") == "2024-03"
    assert (x := next(field for field in app.number_input if field.label == "x").value) == round(x, 2)
