import pytest
from playwright.sync_api import expect

from pages.ui.lessons.catalogue import LESSONS
from tests.browser.harness import server, settle

CLIPPED = """() => [...document.querySelectorAll('.katex-html .base, .katex-error')]
    .filter((part) => part.matches('.katex-error')
        || part.getBoundingClientRect().right
            > part.closest('[data-testid=stMarkdown]').getBoundingClientRect().right + 1)
    .map((part) => part.textContent)"""
SIDEWAYS = (
    "() => [...document.querySelectorAll('[data-testid=stMain]')].some((main) => main.scrollWidth > main.clientWidth)"
)
widths = pytest.mark.parametrize("width", [1366, 390])


def test_every_lesson_opens_from_its_link_on_a_cold_server(open_page):
    with server() as (address, _):
        for slug, lesson in LESSONS.items():
            page = open_page(f"{address}/lessons?lesson={slug}")
            page.get_by_text(lesson.guesses[lesson.right], exact=True).click()
            expect(page.get_by_text("Right:")).to_be_visible()
            settle(page)
            expect(page.get_by_text("Challenge:")).to_be_visible()
            for width in 1366, 390:
                page.set_viewport_size({"width": width, "height": 768})
                page.wait_for_timeout(300)
                assert page.locator(".js-plotly-plot").count()
                assert page.evaluate(CLIPPED) == [] and not page.evaluate(SIDEWAYS)
            page.close()


@widths
@pytest.mark.parametrize(
    "query",
    [
        "dataset=wine&optimizer=adam&l2=0.01&step=5&schedule=cosine&degree=2",
        "dataset=breast_cancer&optimizer=sgd&scaling=none&l1=0.01&step=700&schedule=inverse",
        "dataset=iris&optimizer=newton&l2=0.1&class_weight=balanced",
        "dataset=iris&optimizer=auto&l1=0.01&scaling=range&step=3",
    ],
)
def test_no_formula_of_a_step_is_clipped(open_page, address, width, query):
    page = open_page(f"{address}/steps?{query}", width)
    for title in "sigmoid's gradient", "softmax's gradient":
        page.get_by_text(title).click()
        settle(page)
    expect(page.get_by_text("The Jacobian")).to_be_visible()
    assert page.locator(".katex").count() > 30 and page.evaluate(CLIPPED) == [] and not page.evaluate(SIDEWAYS)


def test_a_worked_example_is_one_click_away(open_page, address):
    page = open_page(f"{address}/lessons")
    page.get_by_role("button", name="Worked examples").click()
    page.get_by_text("Iris, softmax").click()
    expect(page.locator(".lr-tiles")).to_contain_text("0.0443")
