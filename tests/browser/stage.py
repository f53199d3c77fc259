"""Reads the stage as it was drawn, not as the player meant it."""

import numpy as np

# The centre of each marker that is stamped on the stage from now on. A frame begins by clearing the canvas.
_RECORD = """(canvas) => {
    const pen = canvas.getContext('2d'), { clearRect, drawImage } = CanvasRenderingContext2D.prototype;
    pen.clearRect = (...all) => { canvas.stamps = []; clearRect.apply(pen, all) };
    pen.drawImage = (marker, x, y, width, height) => {
        canvas.stamps.push([x + width / 2, y + height / 2]);
        drawImage.call(pen, marker, x, y, width, height);
    };
}"""


def canvas(page):
    return page.locator(".lr-stage .lr-marks")


def record(page):
    canvas(page).evaluate(_RECORD)


def stamps(page):
    """The rows in the order of the Sample, but with those of a rare class last, and then the rings."""
    return np.array(canvas(page).evaluate("canvas => canvas.stamps"))


def on_axes(page, pixels):
    x, y = page.locator(".lr-stage .js-plotly-plot").evaluate("p => [p.layout.xaxis.range, p.layout.yaxis.range]")
    box = canvas(page).bounding_box()
    return np.array([x[0], y[1]]) + pixels / [box["width"], box["height"]] * [x[1] - x[0], y[0] - y[1]]


def on_page(page, pixel):
    box = canvas(page).bounding_box()
    return box["x"] + pixel[0], box["y"] + pixel[1]


def go_to(page, frame):
    page.get_by_label("Playhead").fill(str(frame))


def number(text):
    return float(text.replace("−", "-").replace(",", "").replace(" ", ""))


def equation(page):
    """The intercept, and each term's coefficient by its name."""
    first, *terms = page.locator(".lr-sum > span").all_inner_texts()
    pairs = (term.split(" × ", 1) for term in terms)
    return number(first.removeprefix("z = ")), {name: number(coefficient) for coefficient, name in pairs}
