import re
from urllib.parse import parse_qsl, urlencode, urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from lrcore import Experiment, run
from lrcore.display.figures.style import PALETTE
from tests.browser.harness import choose, server, settle, visit


def linked(page):
    return Experiment().with_query(dict(parse_qsl(urlsplit(page.url).query)))[0]


def loss_curve(page):
    settle(page)
    return page.locator(".lr-timelines .js-plotly-plot").first.evaluate("plot => plot.data[0].y")


def frame(page):
    return int(page.locator(".lr-player").get_attribute("data-frame"))


def to_the_end(page):
    page.get_by_label("Playhead").press("End")


def test_the_first_screen_is_training_and_fits(open_page, address):
    page = open_page(address)
    first = frame(page)
    page.wait_for_function(f"document.querySelector('.lr-player').dataset.frame > {first}")
    for part in ".lr-play", ".lr-stage", ".lr-timelines > :nth-child(1)", ".lr-timelines > :nth-child(2)":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_each_main_control_changes_the_charts_and_the_link(open_page, address):
    page = open_page(address)
    for change in (
        lambda: choose(page, "Dataset", "Wine"),
        lambda: (choose(page, "Features", "hue"), page.keyboard.press("Escape")),
        lambda: choose(page, "Optimizer", "Adam"),
        lambda: page.get_by_role("slider", name="Learning rate").press("ArrowLeft"),
        lambda: page.get_by_role("slider", name="Iterations").press("ArrowLeft"),
    ):
        before, shown = loss_curve(page), page.locator(".lr-player").get_attribute("data-run")
        change()
        expect(page.locator(".lr-player")).not_to_have_attribute("data-run", shown)
        assert before != loss_curve(page) == pytest.approx(run(linked(page)).trace.losses, rel=1e-5)


@pytest.mark.parametrize("settings", [{"dataset": "moons", "degree": 4}, {"dataset": "wine", "degree": 2, "l2": 0.1}])
def test_the_painted_field_agrees_with_the_models_probabilities(open_page, address, settings):
    experiment = Experiment(**settings)
    page, result = open_page(f"{address}/?{urlencode(experiment.to_query())}&picture=slice"), run(experiment)
    to_the_end(page)
    width, pixels = page.locator(".lr-field").evaluate(
        "c => [c.width, [...c.getContext('2d').getImageData(0, 0, c.width, c.height).data]]"
    )
    image = np.reshape(pixels, (-1, width, 4))
    x, y = page.locator(".lr-stage .js-plotly-plot").evaluate(
        "plot => [plot.layout.xaxis.range, plot.layout.yaxis.range]"
    )
    dataset, grid = result.dataset, np.meshgrid(np.linspace(*x, width), np.linspace(*y[::-1], len(image)))
    rows = pd.DataFrame(np.tile(dataset.typical, (grid[0].size, 1)), columns=dataset.terms.inputs)
    rows.iloc[:, list(dataset.axes)] = np.column_stack([values.ravel() for values in grid])
    p, image = result.predictor().predict(rows).iloc[:, 1:-1].to_numpy(), image.reshape(-1, 4)
    classes, colours = p.shape[1], np.array([list(bytes.fromhex(colour[1:])) for colour in PALETTE])
    assert np.allclose(image[:, 3] / 255, (p.max(axis=1) * classes - 1) / (classes - 1), atol=0.005)
    strong = image[:, 3] > 80  # a canvas rounds the colour of faint pixels
    assert np.allclose(image[strong, :3], (p @ colours[:classes])[strong], atol=3)


def test_the_playhead_by_keyboard_and_on_to_the_steps(open_page, address):
    page = open_page(f"{address}/?dataset=moons&optimizer=sgd")
    for key in "Home", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft":
        page.keyboard.press(key)
    expect(page.locator(".lr-readout")).to_contain_text("update 2")
    page.get_by_role("button", name="Explain this step").click()
    expect(page.get_by_role("spinbutton", name="Update")).to_have_value("2")
    expect(page.get_by_text("the row that was drawn")).to_be_visible()
    settle(page)
    page.locator(".lr-marks").click(position={"x": 200, "y": 150})
    expect(page.get_by_text("not in this update's batch")).to_be_visible()


def test_a_chosen_row_stays_under_batch_descent_and_the_chart_stays_in_view(open_page, address):
    page = open_page(f"{address}/steps?dataset=wine&optimizer=adam")
    page.locator(".lr-marks").click(position={"x": 110, "y": 240})
    page.wait_for_url(re.compile("row="))
    settle(page)
    row = page.get_by_text(re.compile(r"^Row \d+$")).inner_text()
    page.get_by_role("spinbutton", name="Update").press("ArrowUp")
    page.wait_for_url(re.compile("update=4"))
    expect(page.get_by_text("so here")).to_contain_text("t=3")
    expect(page.get_by_text(row, exact=True)).to_be_visible()

    last = page.locator(".st-key-line-step")
    last.get_by_role("button", name="Show all").click()
    expect(last.locator("dd")).to_have_count(14)
    last.get_by_text("Source").click()
    expect(last.get_by_text("return w - rate * direction")).to_be_in_viewport()
    expect(page.locator(".lr-stage")).to_be_in_viewport(ratio=1)


def test_points_are_added_and_removed_by_touch(open_page, address):
    page = open_page(f"{address}/?dataset=moons", 390, 900, has_touch=True)
    before = loss_curve(page)
    page.get_by_label("Click to").select_option("add class = 1")
    page.locator(".lr-marks").tap(position={"x": 15, "y": 15})
    expect(page).to_have_url(re.compile("added=1"))
    expect(page.get_by_role("button", name="Restore the points")).to_be_visible()
    assert before != loss_curve(page) == pytest.approx(run(linked(page)).trace.losses, rel=1e-5)
    page.locator(".lr-marks").tap(position={"x": 19, "y": 17})  # beside an added point, a click still adds
    expect(page).to_have_url(re.compile("added=1[^&]*%2C1"))
    page.get_by_label("Click to").select_option("remove a point")
    for remaining in 1, 0:
        settle(page)
        page.locator(".lr-marks").tap(position={"x": 15, "y": 15})
        page.wait_for_url(lambda _, count=remaining: len(linked(page).preparation.added) == count)


def test_a_finding_is_fixed_in_a_click(open_page, address):
    page = open_page(f"{address}/?dataset=blobs&l2=10&learning_rate=0.3")
    expect(page.locator(".lr-tiles")).to_contain_text("Diverged")
    page.get_by_role("button", name="Set learning rate to").click()
    expect(page.locator(".lr-tiles")).to_contain_text("Converged")


def test_a_long_run_grows_and_can_be_stopped(open_page, address):
    page = open_page(f"{address}/?dataset=digits&optimizer=sgd&iterations=100000&tol=0")
    tile = page.locator(".lr-tile").last
    expect(tile).to_contain_text("Training…")
    expect(tile).not_to_have_text(tile.text_content())
    page.get_by_role("button", name="Stop training").click()
    expect(tile).to_contain_text("Stopped")


def test_data_that_changes_while_plotly_loads_is_still_drawn(browser, address):
    page, held = browser.new_page(), []
    page.route("**/plotly.min.js", lambda route: held.append(route))
    page.goto(address)
    choose(page, "Optimizer", "Newton")
    expect(page).to_have_url(re.compile("newton"))
    page.wait_for_timeout(1000)
    held[0].continue_()
    settle(page)
    expect(page.locator(".lr-tiles")).to_contain_text("Converged")
    page.close()


def test_a_quick_drag_ends_on_the_last_value(open_page, address):
    page = open_page(f"{address}/?dataset=digits&iterations=500")
    for key in ["ArrowRight"] * 7 + ["ArrowLeft"] * 9:
        page.get_by_role("slider", name="Iterations").press(key)
        page.wait_for_timeout(220)
    expect(page.locator(".lr-tile").last).to_contain_text("After 100 iterations")
    assert loss_curve(page)[-1] == pytest.approx(run(linked(page)).trace.losses[-1], rel=1e-5)


def test_the_experiment_survives_other_pages_and_the_back_button(open_page, address):
    page = open_page(f"{address}/?dataset=xor&degree=2")
    for title in "Compare", "Lessons", "Evaluate", "Playground":
        visit(page, title)
    assert linked(page) == Experiment(dataset="xor", degree=2)
    choose(page, "Optimizer", "Newton")
    expect(page).to_have_url(re.compile("newton"))
    page.go_back()
    expect(page.locator(".lr-readout")).to_contain_text("of 200")


def test_the_race_is_in_the_link_and_the_sweep_sets_the_rate(open_page, address):
    page = open_page(f"{address}/compare?dataset=blobs")
    page.get_by_role("button", name="Add a run").click()
    expect(page).to_have_url(re.compile("minibatch"))
    expect(open_page(page.url).locator(".lr-timelines figcaption")).to_contain_text("3. Mini-batch")
    page.get_by_role("radio", name="Landscape").click()
    page.get_by_role("radio", name="3D").click()
    expect(page.get_by_text("drag to turn it")).to_be_visible()
    page.get_by_role("radio", name="Learning rate").click()
    expect(page.get_by_text("click a point")).to_be_visible()
    page.locator(".point").nth(3).click(force=True)
    expect(page).to_have_url(re.compile("learning_rate=0.001"))
    expect(page.get_by_text("run 1 of the race")).to_be_visible()
    page.get_by_role("radio", name="Race").click()
    expect(page.locator(".table")).to_contain_text("1. Batch GD 0.001")


def test_a_deep_link_on_a_cold_server_under_a_base_path(open_page):
    with server(base="lab") as (address, _):
        page = open_page(f"{address}/evaluate?dataset=breast_cancer&learning_rate=39.8&iterations=100&stratify=false")
        expect(page.locator(".tiles")).to_contain_text("161 of 171")
        visit(page, "Playground")
        assert loss_curve(page)[1] == pytest.approx(2.7387412713)
        page.close()
