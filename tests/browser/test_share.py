import re

import pytest
from playwright.sync_api import expect

from lrcore import Experiment, run
from tests.browser import screen
from tests.browser.harness import choose, settle


def share(page):
    page.get_by_role("button", name=re.compile(r"Share$")).click()
    expect(page.get_by_label("Link", exact=True)).to_be_visible()
    settle(page)
    return page.get_by_label("Link", exact=True)


def type_into(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")
    settle(page)


def test_a_link_opens_at_exactly_its_update_with_its_controls(open_page, address):
    page = open_page(f"{address}/?dataset=circles&optimizer=sgd")
    link = share(page)
    type_into(page, "Open paused at update", "1000")
    choose(page, "Show only these controls", "Noise")
    expect(link).to_have_value(re.compile("step=1000&controls=noise"))
    page.get_by_text("Address of this server").click(force=True)  # closes the list
    page.get_by_role("button", name="Close", exact=True).click()
    settle(page)
    expect(share(page)).to_have_value(re.compile("step=1000&controls=noise"))

    shared = open_page(link.input_value())
    assert 1000 not in run(Experiment(dataset="circles", optimizer="sgd")).trace.updates
    expect(shared.locator(".lr-readout")).to_contain_text("update 1,000")
    assert list(screen.displayed(shared)) == ["Noise"]


def test_the_dialog_starts_from_the_paused_playhead(open_page, address):
    page = open_page(address)
    for key in "Home", *["ArrowRight"] * 3:
        page.keyboard.press(key)
    expect(share(page)).to_have_value(re.compile("step=3"))


def test_the_code_is_whole_and_the_link_is_copied_without_the_clipboard_api(open_page, address):
    page = open_page(address, 1280, 800)
    page.evaluate("delete Navigator.prototype.clipboard")  # as on a plain-http address
    link, code = share(page).input_value(), page.get_by_alt_text("QR code of the link")
    expect(code).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Copy the link").click()
    page.get_by_role("button", name="Show the code full screen").click()
    page.wait_for_function("document.fullscreenElement")
    assert code.bounding_box()["height"] > 0.8 * page.evaluate("innerHeight")
    code.click()
    page.wait_for_function("!document.fullscreenElement")
    field = page.get_by_label("Address of this server", exact=True)
    field.press("Control+V")
    expect(field).to_have_value(link)


def test_any_address_gives_a_whole_link_or_a_message(open_page, address):
    page = open_page(address)
    link = share(page)
    for typed, start in ("192.168.1.20:8501", "http://192.168.1.20:8501/?"), ("", f"{address}/?"):
        type_into(page, "Address of this server", typed)
        expect(link).to_have_value(re.compile(f"^{re.escape(start)}"))
    type_into(page, "Address of this server", "my laptop")
    expect(page.get_by_text("That is not a web address")).to_be_visible()


@pytest.mark.parametrize(("controls", "buttons"), [("iterations", 0), ("learning_rate,iterations", 1)])
def test_only_the_shown_controls_can_be_changed(open_page, address, controls, buttons):
    page = open_page(f"{address}/?dataset=blobs&learning_rate=100&controls={controls}")
    expect(page.get_by_text("The learning rate is too high")).to_be_visible()
    expect(page.locator("[class*=st-key-fix-]")).to_have_count(buttons)
    expect(page.get_by_label("Click to")).to_have_count(0)
