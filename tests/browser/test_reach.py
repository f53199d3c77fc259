"""On a phone, by keyboard, and for weak eyes."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.harness import settle

# Each piece of text whose contrast with what lies behind it is below WCAG AA's 4.5.
FAINT = """() => {
    const pen = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
    const paint = (colour, alpha = 1) => {
        Object.assign(pen, { fillStyle: colour, globalAlpha: alpha });
        pen.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    return [...document.querySelectorAll('[data-testid=stApp] *')]
        .filter((node) => [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim()))
        .filter((node) => node.checkVisibility({ opacityProperty: true, visibilityProperty: true }))
        .filter((node) => !node.closest('svg, [disabled], [data-disabled], [aria-hidden=true], option, .lr-key i'))
        .flatMap((node) => {
            const styles = [];
            let behind = paint('white');
            for (let at = node; at; at = at.parentElement) styles.unshift(getComputedStyle(at));
            // A slider's value is a child of its thumb, but stands above it.
            const layers = node.closest('[data-testid=stSliderThumbValue]') ? styles.slice(0, -5) : styles;
            for (const style of layers) behind = paint(style.backgroundColor);
            const ink = paint(styles.at(-1).color, styles.reduce((alpha, style) => alpha * style.opacity, 1));
            const ratio = Math.max(ink / behind, behind / ink);
            return ratio < 4.5 ? [`${node.textContent}: ${ratio.toFixed(2)}`] : [];
        });
}"""
CUT_OFF = """(selector) => [...document.querySelectorAll(selector)]
    .filter((node) => node.scrollWidth > node.clientWidth + 1 || node.getBoundingClientRect().right > innerWidth)
    .map((node) => node.textContent)"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_enough_contrast(open_page, address, scheme):
    for link in "/?dataset=wine&features=hue,ash&scaling=none&more=true", "/compare?dataset=moons", "/evaluate":
        assert open_page(address + link, color_scheme=scheme).evaluate(FAINT) == []


def test_a_phone_shows_the_whole_race_table_and_closes_the_drawer(open_page, address):
    page = open_page(f"{address}/?dataset=moons", 390, 800)
    page.get_by_test_id("stExpandSidebarButton").click()
    page.get_by_test_id("stSidebar").get_by_role("link", name="Compare").click()
    expect(page.locator(".table")).to_contain_text("Batch GD")
    expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
    assert page.evaluate(CUT_OFF, ".table, .table td") == []


def test_the_3d_landscape_is_no_taller_than_a_phone_is_wide(open_page, address):
    page = open_page(f"{address}/compare?dataset=moons&compare=landscape&landscape=3d", 390, 800)
    box = page.locator(".lr-frame").bounding_box()
    assert box["height"] <= box["width"]


@pytest.mark.parametrize("width", [1280, 1440])
def test_features_shows_both_its_choices_beside_the_open_settings(open_page, address, width):
    page = open_page(f"{address}/?more=true", width)
    for tag in page.locator("[data-tag]").all():
        expect(tag).to_be_in_viewport(ratio=1)
    assert page.locator("[data-tag]").count() == 2 and page.evaluate(CUT_OFF, "[data-tag] *") == []


def test_a_menu_of_the_player_keeps_the_keyboards_focus(open_page, address):
    page = open_page(f"{address}/?dataset=wine&picture=slice")
    page.get_by_label("Up", exact=False).and_(page.locator("select")).focus()
    for _ in range(2):
        before = page.url
        page.keyboard.press("ArrowDown")
        expect(page).not_to_have_url(before)
        settle(page)
    assert re.match("Up", page.evaluate("document.activeElement.parentElement.textContent"))
