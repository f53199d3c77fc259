"""A seeded walk in Chromium. After every step the controls, the URL and the numbers must agree with `run()`.

A step is one action, or a burst of them with no wait between. To cover a new control, add an action to ACTIONS and
what it must show to screen.py.
"""

import os
import random
import re
import time
from contextlib import suppress

import pytest
from playwright.sync_api import Error

from lrcore.display.settings import term_in_words
from tests.browser import screen
from tests.browser.harness import drop_connection, entries, settle

START = "/?dataset=wine&optimizer=sgd&learning_rate=0.05&iterations=50"
PAGES = ["Playground", "Playground", "Compare", "Step by step", "Data", "Evaluate", "Lessons"]
MAIN = "[data-testid=stMain]"
BUTTONS = (
    "Set |Scale |Use the |Back to |Add a run|Remove$|Reset|Next|Open in|Explain this step|Train on it|Show all"
    "|Make them agree|Train to the optimum|Fit on all rows|Start with lesson|Present|Stop presenting"
)


def one_of(rng, found):
    return found.nth(rng.randrange(found.count() or 1))


def turn_page(page, rng):
    page.get_by_role("link", name=rng.choice(PAGES)).first.click()


def pick_from_a_list(page, rng):
    boxes = page.locator(f"{MAIN} :is([data-testid=stSelectbox], [data-testid=stMultiSelect]) input:enabled")
    one_of(rng, boxes.and_(page.locator(":not([aria-label=Target], [aria-label^=Role])"))).press("ArrowDown")
    options = page.get_by_role("option").filter(has_not_text="Digits").and_(page.locator(":not(option)"))
    try:
        options.first.wait_for()
        one_of(rng, options).click()
    finally:
        page.keyboard.press("Escape")


def move_a_slider(page, rng):
    slider = one_of(rng, page.locator("[data-testid=stSlider] input:enabled"))
    slow = slider.get_attribute("aria-label") in ("Iterations", "Rows", "Polynomial degree")
    key = "ArrowLeft" if slow and rng.random() < 0.7 else rng.choice(["ArrowLeft", "ArrowRight"])
    for _ in range(1 if slow else rng.randint(1, 3)):
        slider.press(key)


def flip_a_switch(page, rng):
    switches = "[role=radio], [data-testid=stCheckbox] p, [data-testid=stRadio] p, .st-key-unfolded button"
    one_of(rng, page.locator(f"{MAIN} :is({switches})")).click()


def press_a_button(page, rng):
    named = page.locator(f"{MAIN} button:enabled").filter(has=page.locator(f"text=/^({BUTTONS})/"))
    one_of(rng, named.or_(page.locator(".st-key-chips button, .st-key-folded summary, .lr-action"))).click()


def use_the_stage(page, rng):
    buttons = page.get_by_role("button", name=re.compile("Be the optimizer|Let gradient descent|Back to the run"))
    if buttons.count():
        one_of(rng, buttons).click()
    else:
        page.locator(".lr-menus select").first.select_option(index=rng.randrange(2))


def add_a_term(page, rng):
    page.get_by_role("button", name="Add a term").click()
    try:
        one_of(rng, page.get_by_test_id("stPopoverBody").get_by_role("radio").locator("xpath=ancestor::label")).click()
        for which in "first", "last":
            settle(page)
            if (box := page.locator(f"[class*=st-key-term-{which}] input")).count():
                box.press("ArrowDown")
                page.get_by_role("option").and_(page.locator(":not(option)")).first.click()
    finally:
        page.keyboard.press("Escape")


def back(page, rng):
    page.evaluate("navigation.currentEntry.index > 0 && history.back()")


def forward(page, rng):
    page.evaluate("history.forward()")


def reload(page, rng):
    page.reload()


def lose_the_connection(page, rng):
    drop_connection(page, seconds=rng.choice([0.2, 3]))


ACTIONS = {
    turn_page: 5,
    pick_from_a_list: 4,
    add_a_term: 2,
    move_a_slider: 4,
    flip_a_switch: 3,
    press_a_button: 3,
    use_the_stage: 2,
    back: 3,
    forward: 1,
}
BREAKS = [reload, lose_the_connection]


def check_terms(page):
    if screen.name(page) != "lessons" and page.locator(".st-key-chips").count():
        chips = page.locator("[class*=st-key-chip-term] button p").all_inner_texts()
        terms = screen.linked(page).preparation.parsed_terms
        assert [chip for chip in chips if not chip.startswith(("Reference", "Row"))] == list(map(term_in_words, terms))


def agrees(page):
    """A slider holds its value back for a moment, so the screen has a little time to come to rest."""
    deadline = time.monotonic() + 8
    page.wait_for_timeout(250)
    while True:
        settle(page)
        try:
            screen.check(page)
            return check_terms(page)
        except (AssertionError, Error, KeyError, ValueError):
            if time.monotonic() > deadline:
                raise


def walk(page, seed, steps):
    rng, story = random.Random(seed), []
    page.set_default_timeout(1500)
    for _ in range(steps):
        before, history = page.url, entries(page)
        burst = rng.choices(list(ACTIONS), list(ACTIONS.values()), k=rng.choice([1, 1, 2, 3, 5]))
        if rng.random() < 0.12:
            burst = [rng.choice(BREAKS)]
        elif rng.random() < 0.1:
            burst = rng.choices([back, back, forward], k=4)
        story.append(f"{before}: {[action.__name__ for action in burst]}")
        for action in burst:
            with suppress(Error):  # this page has no such control, or it went as we reached for it
                action(page, rng)
            page.wait_for_timeout(rng.choice([0, 0, 30, 120]))
        try:
            agrees(page)
            assert page.url == before or burst[0] not in BREAKS
            assert entries(page) == history or not set(burst) <= {back, forward, *BREAKS}
        except (AssertionError, Error) as error:
            error.add_note("\n".join([*story[-4:], page.url]))
            raise


@pytest.mark.parametrize("seed", range(int(os.environ.get("BROWSER_WALKS", 1))))
def test_the_screen_agrees_with_its_link_after_every_step(open_page, forgetful_address, seed):
    walk(open_page(forgetful_address + START), seed, steps=25)


def test_the_screen_agrees_with_its_link_without_test_rows(open_page, forgetful_address):
    walk(open_page(f"{forgetful_address}/evaluate?dataset=moons&test_share=0"), seed=7, steps=15)
