"""The digits as pictures: what the browser shows is what Python computes."""

import numpy as np
import pytest
from playwright.sync_api import expect

from lrcore import Experiment, run
from lrcore.analysis.history import history
from lrcore.data import builtin
from lrcore.display.figures.sample import most_frames
from lrcore.display.player import digits, offline
from lrcore.model.scores import probabilities, scores
from tests.browser import handwriting
from tests.browser.harness import choose, settle

USUAL = Experiment(dataset="digits")
COLUMNS = list(builtin.load(USUAL.source).frame.columns)
SOME_PIXELS = USUAL.replace(features=tuple(COLUMNS[45:17:-7]), degree=2, scaling="range", test_share=0, iterations=20)
SOME_PIXELS = SOME_PIXELS.replace(terms=[f"curve({COLUMNS[45]}):{COLUMNS[38]}"])


def placed(page, strokes, size=0.8, corner=0.1):
    page.locator(".lr-paper").scroll_into_view_if_needed()
    box = page.locator(".lr-paper").bounding_box()
    return [(stroke * size / 100 + corner) * box["width"] + [box["x"], box["y"]] for stroke in strokes]


def draw(page, strokes):
    for stroke in placed(page, strokes):
        page.mouse.move(*stroke[0])
        page.mouse.down()
        for point in stroke[1:]:
            page.mouse.move(*point)
        page.mouse.up()


def seen(page):
    return page.locator(".lr-seen canvas").get_attribute("data-pixels")


def chances_of(result, pixels, weights):
    terms = result.dataset.terms
    raw = np.array([[pixels[COLUMNS.index(name)] for name in terms.inputs]], float)
    return probabilities(scores(terms.apply(raw), weights))[0]


def check_at_several_frames(page, result):
    frames = history(result, most_frames(result.dataset)).frames
    rows, part = (result.dataset.test, "test") if result.has_test_rows else (result.dataset.train, "training")
    pixels, pictures = seen(page).split(","), set()
    for frame in 0, 3, len(frames) - 1:
        page.get_by_label("Playhead").fill(str(frame))
        weights = result.trace.weights[frames[frame]]
        shown = page.locator(".lr-chances progress").evaluate_all("bars => bars.map((bar) => bar.value)")
        assert shown == pytest.approx(chances_of(result, pixels, weights), abs=1e-8)

        guesses = scores(rows.X, weights).argmax(axis=1)
        wrong = [f"{true} as {guess}" for true, guess in zip(rows.y, guesses, strict=True) if true != guess]
        assert page.inner_text(".lr-misread strong") == f"Misread: {len(wrong):,} of {len(rows.y):,} {part} images"
        assert page.get_attribute(".lr-misread canvas", "aria-label").endswith(": " + ", ".join(wrong[:20]))
        pictures.add(page.locator(".lr-weights canvas").evaluate("canvas => canvas.toDataURL()"))
    assert len(pictures) == 3


def test_some_pixels_and_their_products_are_read_without_a_server(open_page, tmp_path):
    result, path = run(SOME_PIXELS), tmp_path / "digits.html"
    path.write_text(offline.page(result), encoding="utf-8")
    page = open_page(path.as_uri(), reduced_motion="reduce")
    draw(page, handwriting.strokes("20 0, 80 0 | 80 0, 40 100"))
    check_at_several_frames(page, result)


def test_a_finger_draws_and_handwriting_is_read_at_any_size_and_slant(open_page, address):
    page = open_page(f"{address}/?dataset=digits", 390, 844, has_touch=True, reduced_motion="reduce")
    page.get_by_role("button", name="Draw a digit").tap()
    expect(page.locator(".lr-paper")).to_be_in_viewport(ratio=1)
    screen = page.context.new_cdp_session(page)
    for stroke in placed(page, handwriting.strokes("58 0, 14 66 | 14 66, 86 66; 62 20, 60 100"), 0.4, 0.55):
        for place, (x, y) in enumerate(stroke):
            kind = "touchMove" if place else "touchStart"
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.locator(".lr-pad")).to_contain_text("the model reads 4")
    result = run(USUAL)
    check_at_several_frames(page, result)

    # The other shapes skip the finger, which takes a frame for each point.
    drawings = [
        (digit, [(size * (stroke - slant * stroke[:, 1:] * [1, 0])).tolist() for stroke in handwriting.strokes(shape)])
        for digit, shape in handwriting.SHAPES
        for size, slant in [(1, 0), (0.002, 0.2)]
    ]
    images = page.evaluate(
        """async (drawings) => {
            const neighbour = document.querySelector("[href$='digits.css']").href;
            const { pixelsOf } = await import(new URL("bitmap.js", neighbour));
            return drawings.map(([, strokes]) => pixelsOf(strokes));
        }""",
        drawings,
    )
    read = [chances_of(result, image, result.weights).argmax() for image in images]
    assert np.mean(np.equal(read, [digit for digit, _ in drawings])) >= 0.9

    drawn = seen(page)
    page.get_by_role("slider", name="Iterations").press("ArrowLeft")
    expect(page.locator(".lr-tiles")).not_to_contain_text("After 200 iterations")
    assert seen(page) == drawn
    page.get_by_role("button", name="Clear", exact=True).tap()
    assert seen(page) == ""

    choose(page, "Dataset", "Iris")
    expect(page.locator(".lr-gallery, .lr-pad, .lr-to-pad")).to_have_count(0)
    settle(page)
    expect(page.locator(".lr-timelines .js-plotly-plot")).to_have_count(3)


def test_a_pixel_read_as_a_category_has_no_picture():
    assert digits.pictures(run(USUAL.replace(iterations=1, categorical=("pixel_4_4",)))) is None
