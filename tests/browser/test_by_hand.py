import re

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.metrics import log_loss

from lrcore import run
from lrcore.display.figures.plane import Plane
from lrcore.display.figures.sample import Sample
from tests.browser import screen, stage
from tests.browser.harness import settle


def loss(page):
    return float(page.locator(".lr-bench .lr-tile strong").first.inner_text())


def centre(page, name):
    box = page.get_by_role("button", name=name, exact=True).bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def loss_of_the_equation(page, result):
    """By scikit-learn, from the numbers on the screen."""
    intercept, terms = stage.equation(page)
    dataset, model = result.dataset, result.experiment.model
    slopes, y = np.array([terms[name] for name in dataset.terms.inputs]), dataset.train.y
    p = 1 / (1 + np.exp(-intercept - dataset.terms.raw(dataset.train.X) @ slopes))
    weights = slopes * dataset.terms.spread[: len(slopes)]
    return log_loss(y, p, sample_weight=result.objective.class_weight[y]) + model.l2 / 2 * weights @ weights


def go_on(page):
    shown = loss(page)
    page.get_by_role("button", name="Let gradient descent go on from here").click()
    expect(page).to_have_url(re.compile("start_weights"))
    settle(page)
    losses = run(screen.linked(page)).trace.losses
    assert shown == pytest.approx(losses[0], abs=5.1e-5) and losses[-1] < losses[0]
    screen.check(page)


def test_the_loss_follows_the_mouse_and_descent_goes_on_from_there(open_page, address):
    """With more rows than are drawn, swapped axes, a penalty, class weights and terms that the hand leaves at 0."""
    link = "dataset=moons&size=2000&balance=0.3&class_weight=balanced&l2=0.02&degree=2&axes=x2,x1&optimizer=newton"
    page = open_page(f"{address}/?{link}")
    result = run(screen.linked(page))
    page.get_by_role("button", name="Be the optimizer").click()
    seen = set()
    for name, move in ("Turn", (70, 30)), ("Move", (-25, 30)), ("Steepness", (-20, 45)):
        start = centre(page, name)
        page.mouse.move(*start)
        page.mouse.down()
        for share in 0.5, 1:
            page.mouse.move(*(start + share * np.array(move)))
            assert loss(page) == pytest.approx(loss_of_the_equation(page, result), rel=0.01)
            seen.add(loss(page))
        page.mouse.up()
    assert len(seen) == 6
    before = loss(page)
    settle(page)
    page.reload()
    settle(page)
    assert loss(page) == before
    go_on(page)
    assert screen.linked(page).solver.optimizer == "gd"

    page.get_by_role("button", name="Be the optimizer").press("Enter")
    expect(page.get_by_role("button", name="Move", exact=True)).to_be_focused()
    assert loss(page) == before


# Where each arrow's tip is, from the canvas's own transform: [x, y, across, down].
ARROWS = """(canvas) => {
    const pen = canvas.getContext('2d'), { stroke, clearRect } = CanvasRenderingContext2D.prototype;
    pen.clearRect = (...all) => { canvas.arrows = []; clearRect.apply(pen, all) };
    pen.stroke = (...all) => {
        const { a, b, e, f } = pen.getTransform();
        if (e || f) canvas.arrows.push([e, f, a, b]);
        stroke.apply(pen, all);
    };
}"""


def test_the_keyboard_lowers_the_loss_along_each_arrow(open_page, address):
    page = open_page(f"{address}/?dataset=breast_cancer&features=mean radius,mean texture&picture=hand")
    stage.canvas(page).evaluate(ARROWS)
    page.get_by_role("button", name="Turn").press("Shift+ArrowLeft")
    for name in "Move", "Turn", "Steepness":
        arrows = stage.canvas(page).evaluate("canvas => canvas.arrows")
        own = min(arrows, key=lambda arrow: np.linalg.norm(stage.on_page(page, arrow) - centre(page, name)))
        before = loss(page)
        page.get_by_role("button", name=name, exact=True).press("ArrowRight" if own[2] > 0 else "ArrowLeft")
        assert loss(page) < before


def swipe(page, start, end):
    page.wait_for_timeout(200)  # what may scroll reaches the compositor a frame later
    touch = page.context.new_cdp_session(page)
    for kind, points in ("Start", [start]), ("Move", [(start + end) / 2]), ("Move", [end]), ("End", []):
        touched = [{"x": x, "y": y} for x, y in points]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touched})
    page.wait_for_timeout(100)


def test_a_finger_drags_the_curve_and_a_point(open_page, address):
    page = open_page(
        f"{address}/?dataset=iris_binary&features=sepal length (cm)&picture=hand", 390, 800, has_touch=True
    )
    result, before = run(screen.linked(page)), loss(page)
    swipe(page, centre(page, "Steepness"), centre(page, "Steepness") - [35, 0])
    assert before != loss(page) == pytest.approx(loss_of_the_equation(page, result), rel=0.01)

    line, rows = stage.equation(page), Sample(result.dataset).rows
    row = rows.X[: len(result.dataset.train.y), 0].argmax()
    plane, size = Plane(Sample(result.dataset)), stage.canvas(page).bounding_box()
    across, up = (plane.positions[row] - plane.box[0]) / (plane.box[1] - plane.box[0])
    pixel = np.array([across * size["width"], (1 - up) * size["height"]])
    page.get_by_label("Click to").select_option("move a point")
    swipe(page, np.array(stage.on_page(page, pixel)), np.array(stage.on_page(page, pixel - [200, 0])))
    expect(page).to_have_url(re.compile("removed"))
    settle(page)
    preparation = screen.linked(page).preparation
    assert preparation.removed == (rows.ids[row],) and preparation.added[0].label == rows.y[row]
    assert preparation.added[0].x < result.dataset.typical[0]
    assert stage.equation(page) == line
    go_on(page)
