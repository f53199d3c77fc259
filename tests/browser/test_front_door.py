"""The first screen, and the forms in which a link can show it."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.browser import screen
from tests.browser.harness import settle, visit
from tests.browser.test_share import share


def bottom(locator):
    box = locator.bounding_box()
    return box["y"] + box["height"]


@pytest.fixture
def course(tmp_path):
    """The address of another origin, which serves `tmp_path`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_first_screen_leads_to_lesson_1_and_presenter_mode_follows(open_page, address):
    page = open_page(address)
    expect(page.get_by_role("heading", level=1)).to_have_text("Logistic regression lab")
    assert bottom(page.locator(".lr-player")) <= 768
    page.get_by_role("button", name="Present").click()
    page.wait_for_url(re.compile("show=presenter"))
    settle(page)
    screen.check(page)
    assert bottom(page.locator(".lr-body")) <= 768

    page.get_by_role("button", name="Start with lesson 1").click()
    page.wait_for_url(re.compile("lessons.*show=presenter"))
    page.reload()
    settle(page)
    expect(page.locator("html")).to_have_attribute("data-show", "presenter")
    assert screen.displayed(page)["Lesson"].startswith("1.") and screen.root_font_size(page) >= 20
    assert "show=" not in share(page).input_value()  # the room's phones get the ordinary page
    page.keyboard.press("Escape")
    visit(page, "Data")
    page.get_by_role("button", name="Stop presenting").click()
    expect(page).not_to_have_url(re.compile("show="))
    screen.check(page)


def test_a_phone_shows_the_whole_picture_above_the_controls(open_page, address):
    page = open_page(address, 360, 640)
    for part in page.locator(".lr-stage"), page.locator(".st-key-first-lesson"), page.locator(".st-key-row-main"):
        expect(part).to_be_in_viewport(ratio=1)
    assert bottom(page.locator(".lr-stage")) <= page.locator(".st-key-bar").bounding_box()["y"]
    menu = page.get_by_test_id("stExpandSidebarButton")
    assert "Menu" in menu.evaluate("button => getComputedStyle(button, '::after').content")

    page.get_by_text("More", exact=True).click()
    expect(page.get_by_role("combobox", name="Features")).to_be_visible()
    seed = page.get_by_role("spinbutton", name="Split seed")
    expect(page.get_by_text("Advanced")).to_be_visible()
    expect(seed).to_be_hidden()
    page.get_by_text("Advanced").click()
    seed.press("ArrowUp")
    expect(page.locator(".st-key-chips")).to_contain_text("Split seed: 1")
    expect(seed).to_be_visible()


def test_the_copied_html_shows_only_the_player_on_another_site(open_page, address, course, tmp_path):
    page = open_page(f"{address}/?dataset=moons&iterations=50")
    share(page)
    page.get_by_text("Only the player").click()
    page.get_by_role("button", name="Copy the HTML").click()
    pasted = page.get_by_label("Address of this server", exact=True)
    pasted.press("Control+V")
    (tmp_path / "index.html").write_text(f'<link rel="icon" href="data:,">{pasted.input_value()}')

    page.goto(course)
    frame = page.frame_locator("iframe")
    expect(frame.locator(".lr-player")).to_contain_text("After 50 iterations")
    expect(frame.locator(".lr-player")).to_be_in_viewport(ratio=1)
    ways_out = frame.locator("h1, a, button, input, select").filter(visible=True)
    expect(ways_out.and_(frame.locator(":not(.lr-player *)"))).to_have_count(0)
    expect(frame.get_by_text(re.compile("Explain this step|Click to")).filter(visible=True)).to_have_count(0)
