"""Pictures, the player as a file, and the player in a notebook."""

import json
from xml.etree import ElementTree

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from PIL import Image
from playwright.sync_api import expect

from lrcore import Experiment, run
from lrcore.display.figures.style import INK, PALETTE
from tests.browser.harness import ROOT

SCRIPT, COMMENT, TARGET = "</script><img src=x onerror=a()>", "<!-- & \x01../$1", '</title><b>"it\'s"</b>'
DARK = (0x11, 0x16, 0x1D)
# Layers in the stage's margin, in colours that nothing else has: one over Plotly, one under it, and one hidden.
ADD_LAYERS = """(frame) => {
    for (const [colour, css] of [
        ['#f0f', 'z-index: 2; width: 8px'], ['#0ff', 'width: 16px; opacity: 0.5'], ['#f00', 'display: none'],
    ]) {
        const canvas = frame.appendChild(document.createElement('canvas'));
        canvas.style.cssText = `position: absolute; left: 0; top: 0; height: 50px; ${css}`;
        Object.assign(canvas.getContext('2d'), { fillStyle: colour }).fillRect(0, 0, 300, 150);
    }
}"""


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    x = np.random.default_rng(0).normal(size=(90, 3))
    frame = pd.DataFrame({SCRIPT: x[:, 0], COMMENT: x[:, 1], TARGET: np.where(x.sum(axis=1) > 0, "<i>yes", INK)})
    path = tmp_path_factory.mktemp("away") / "player.html"
    run(Experiment(target=TARGET, optimizer="gd", iterations=20), frame).to_html(path)
    return path.as_uri()


def ready(place):
    expect(place.locator(".lr-player")).to_have_attribute("data-settled", "true")
    return place


def save(chart, kind):
    """By keyboard."""
    chart.get_by_label("Save this picture").press("Enter")
    with chart.page.expect_download() as download:
        chart.get_by_role("button", name=f"Save as {kind}").press("Enter")
    return download.value


def pixels(download):
    image = np.asarray(Image.open(download.path()).convert("RGBA")).astype(int)
    assert image.shape[1] >= 1600 and image[..., 3].min() == 255
    return image[..., :3]


def where(image, colour):
    return abs(image - list(bytes.fromhex(colour[1:]))).max(axis=-1) <= 2


def test_the_file_plays_offline_keeps_users_text_and_follows_theme_and_type_size(open_page, file):
    page = ready(open_page(file, offline=True, color_scheme="dark"))
    expect(page.locator(".lr-player")).to_have_attribute("data-frame", "20")
    page.get_by_role("button", name="Step back").click()
    expect(page.locator(".lr-player")).to_have_attribute("data-frame", "19")
    assert page.title() == page.locator("h1").inner_text() == f"Logistic regression for {TARGET}"
    for text in SCRIPT, COMMENT, "<i>yes", INK:
        expect(page.locator(".lr-stage")).to_contain_text(text)
    assert page.locator("img, b").count() == 0

    svg = ElementTree.parse(save(page.locator(".lr-chart", has_text="Weights"), "SVG").path())
    texts = ["".join(node.itertext()) for node in svg.iterfind(".//{*}text")]
    assert {"Weights", "intercept", SCRIPT, "iterations"} <= set(texts)
    assert svg.find(".//{*}img") is None and svg.find(".//{*}script") is None

    page.emulate_media(color_scheme="light")
    expect(page.locator(".lr-stage .xtitle")).to_have_css("fill", "rgb(28, 36, 48)")

    page.evaluate("document.documentElement.style.fontSize = '24px'")
    loss = page.locator(".lr-chart", has_text="Loss").first
    expect(loss.locator(".xtick text").first).to_have_css("font-size", "21px")
    expect(loss.locator(".lr-window")).to_have_css("left", "72px")
    assert loss.locator(".lr-plot").evaluate("(plot) => plot.layout.margin.l") == 72


def test_a_png_holds_the_canvases_and_the_legend(open_page, file):
    page = ready(open_page(file, offline=True, color_scheme="dark", reduced_motion="reduce"))
    stage = page.locator(".lr-stage")
    image = pixels(save(stage, "PNG"))
    assert tuple(image[0, 0]) == DARK
    assert (abs(image - DARK).max(axis=-1) > 10).mean() > 0.3  # the probabilities
    assert stage.locator("button", has_text="SVG").count() == 0

    stage.locator(".lr-frame").evaluate(ADD_LAYERS)
    image = pixels(save(stage, "PNG"))
    over, under = where(image, "#ff00ff"), where(image, "#088a8e")  # half cyan, half background
    assert under.sum() == pytest.approx(over.sum(), rel=0.2) and over.any() and not where(image, "#ff0000").any()
    caption = image[: over.any(axis=1).argmax()]
    assert all(where(caption, colour).any() for colour in PALETTE[:2])

    loss = page.locator(".lr-chart", has_text="Loss").first
    whole = where(pixels(save(loss, "PNG")), "#d55e00").sum()
    page.get_by_label("Playhead").fill("5")
    assert where(pixels(save(loss, "PNG")), "#d55e00").sum() < 0.6 * whole

    page.evaluate("""async () => {
        const { Panel } = await import('player/panel.js');
        const fill = () => panel.pen.fillRect(0, 0, 1e4, 1e4);
        const panel = new Panel(document.querySelector('.lr-timelines'), 'black', fill);
        panel.caption('../Ten <b>digits.exe', '', '');
    }""")
    download = save(page.locator(".black"), "PNG")
    assert download.suggested_filename == "ten-b-digits-exe.png"
    assert where(pixels(download), "#000000").mean() > 0.5


def test_the_page_gives_the_file_and_an_svg_with_its_font(open_page, address):
    page = open_page(f"{address}/evaluate?dataset=moons")
    svg = ElementTree.parse(save(page.locator(".lr-chart").first, "SVG").path())
    assert "base64" in svg.find("{*}style").text
    page.get_by_role("radio", name="Download").click()
    with page.expect_download() as download:
        page.get_by_test_id("stDownloadButton").filter(has_text="Player").get_by_role("button").click()
    assert "<h1>Logistic regression for" in download.value.path().read_text(encoding="utf-8")


def test_a_notebook_shows_players_and_a_table(open_page, tmp_path):
    cells = [
        "from lrcore import Experiment, read_table, run, summarize\nrun(Experiment(iterations=6))",
        "run(Experiment(dataset='moons', iterations=4))",
        r"summarize(read_table(b'<b>hours,passed\n1,no\n2,no\n3,yes\n4,no\n5,yes\n6,yes'), 'passed')",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": ROOT}}).execute()
    assert len(json.dumps(notebook)) < 5_000_000
    outputs = "".join(cell.outputs[-1].data["text/html"] for cell in notebook.cells)
    (tmp_path / "notebook.html").write_text(f'<!doctype html><meta charset="utf-8">{outputs}', encoding="utf-8")

    page = open_page((tmp_path / "notebook.html").as_uri(), 1000, 1600, offline=True)
    for frame, last in zip(page.main_frame.child_frames, "64", strict=True):
        expect(ready(frame).locator(".lr-player")).to_have_attribute("data-frame", last)
        assert frame.evaluate("Math.abs(document.body.offsetHeight - innerHeight)") <= 2
    expect(page.locator(".lr-coefficients summary").filter(has_text="<b>hours")).to_be_visible()
