"""Nothing that a visitor does loses their experiment, or lets one dataset's settings reach another."""

import io
import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from lrcore import Experiment
from tests.browser import screen
from tests.browser.harness import choose, drop_connection, entries, settle, upload, visit
from tests.browser.test_walk import agrees

WINE = Experiment(dataset="wine", optimizer="sgd", learning_rate=0.05, iterations=50)
WINE_LINK = "/?dataset=wine&optimizer=sgd&learning_rate=0.05&iterations=50"


def shows(page, experiment):
    page.wait_for_url(lambda _: screen.name(page) != "lessons" and screen.linked(page) == experiment)
    settle(page)
    screen.check(page)


def workbook():
    rng, file = np.random.default_rng(0), io.BytesIO()
    with pd.ExcelWriter(file) as writer:
        for name, rows in ("first", 60), ("second", 90):
            x = rng.normal(size=rows)
            table = pd.DataFrame({"x": 500 * x, "noise": rng.normal(size=rows), "y": x + rng.normal(size=rows) > 0})
            table.to_excel(writer, sheet_name=name, index=False)
    return file.getvalue()


def test_every_page_shows_the_controls_of_the_experiment(open_page, address):
    page = open_page(address + WINE_LINK)
    for title in "Evaluate", "Step by step", "Playground", "Data", "Compare", "Evaluate":
        visit(page, title)
        shows(page, WINE)
        assert screen.displayed(page)["Dataset"] == "Wine"


def test_a_lesson_link_and_a_reload_on_it_leave_the_experiment_alone(open_page, forgetful_address):
    page = open_page(forgetful_address + WINE_LINK)
    page.goto(f"{forgetful_address}/lessons?lesson=softmax")
    settle(page)
    page.reload()
    settle(page)
    visit(page, "Playground")
    shows(page, WINE)


def test_the_experiment_outlasts_a_server_that_has_forgotten_it(open_page, forgetful_address):
    page = open_page(forgetful_address + WINE_LINK)
    visit(page, "Lessons")
    drop_connection(page, seconds=4)
    visit(page, "Evaluate")
    shows(page, WINE)


def test_a_worked_example_offers_the_way_back_and_leaks_nothing(open_page, address):
    page = open_page(address + WINE_LINK)
    visit(page, "Lessons")
    page.get_by_role("button", name="Worked examples").click()
    page.get_by_text("Two irises").click()
    expect(page.get_by_role("button", name="Scaling: None")).to_be_visible()
    visit(page, "Data")
    upload(page, workbook(), "book.xlsx")
    page.wait_for_url(re.compile("dataset=upload"))
    assert screen.linked(page) == Experiment(dataset="upload")
    page.get_by_role("button", name="Back to Wine with SGD at 0.05").click()
    shows(page, WINE)


def test_a_lesson_opened_in_the_playground_offers_the_way_back(open_page, address):
    page = open_page(address + WINE_LINK)
    visit(page, "Lessons")
    page.get_by_text("Just show me").click()
    page.get_by_role("button", name="Open in the Playground").click()
    page.get_by_role("button", name="Back to Wine").click()
    shows(page, WINE)


def test_back_and_forward_at_any_pace(open_page, address):
    page, names = open_page(address + WINE_LINK), {"Adam": "adam", "Newton": "newton", "Auto": "auto"}
    for title, name in names.items():
        choose(page, "Optimizer", title)
        expect(page).to_have_url(re.compile(f"optimizer={name}"))
    page.evaluate("history.back()")
    shows(page, WINE.replace(optimizer="newton"))
    history = entries(page)
    for move in "back", "back", "forward":
        page.evaluate(f"new Promise((done) => {{ onpopstate = () => done(); history.{move}() }})")
    shows(page, WINE.replace(optimizer="adam"))
    assert entries(page) == history and len(history) == 4


def test_each_dataset_keeps_its_own_settings_and_shows_them_as_chips(open_page, address):
    page = open_page(f"{address}/?dataset=spiral&degree=5&iterations=5")
    choose(page, "Dataset", "Digits")
    page.wait_for_url(re.compile("digits"))
    assert screen.linked(page).preparation.degree == 1
    settle(page)
    choose(page, "Dataset", "Spiral")
    page.get_by_role("button", name="Polynomial degree: 5").click()
    shows(page, Experiment(dataset="spiral", iterations=5))


def test_a_run_that_cannot_take_l1_stays_in_the_race(open_page, address):
    page = open_page(f"{address}/compare?dataset=blobs&l1=0.01&race=optimizer:gd;optimizer:sgd;optimizer:adam")
    expect(page.locator(".table tbody tr").last).to_contain_text("Cannot run with an L1 penalty")
    page.get_by_role("button", name="L1 penalty: 0.01").click()
    expect(page.locator(".lr-timelines figcaption")).to_contain_text("3. Adam")
    shows(page, Experiment(dataset="blobs"))


def test_a_reload_comes_back_to_the_same_picture_and_numbers(open_page, address):
    page = open_page(f"{address}/?dataset=breast_cancer")
    page.locator(".lr-menus select").select_option("Slice")
    page.get_by_label("Across").select_option(index=4)
    page.wait_for_url(re.compile("axes="))
    visit(page, "Evaluate")
    page.get_by_text("Threshold and costs").click()
    page.get_by_role("slider", name="above").press("Home")
    page.wait_for_url(re.compile("threshold=0.01"))
    settle(page)
    numbers = page.locator(".tiles").first.inner_text()
    page.get_by_role("radio", name="Download").click()
    page.wait_for_url(re.compile("evaluate=download"))

    other = open_page(page.url)
    screen.check(other)
    other.get_by_role("radio", name="Quality").click()
    expect(other.locator(".tiles").first).to_have_text(numbers, use_inner_text=True)
    visit(other, "Playground")
    assert other.get_by_label("Across").evaluate("menu => menu.selectedIndex") == 4


def test_the_sheet_is_in_the_link_and_the_file_outlasts_a_reload(open_page, address):
    page = open_page(f"{address}/data")
    upload(page, workbook(), "book.xlsx")
    expect(page.get_by_role("heading", name="book.xlsx")).to_be_visible()
    settle(page)
    wanted, rows = ("second", 90) if screen.displayed(page)["Sheet"] == "first" else ("first", 60)
    choose(page, "Sheet", wanted)
    page.wait_for_url(re.compile("sheet="))
    page.reload()
    expect(page.get_by_text(f"{rows} rows read")).to_be_visible()

    other = open_page(page.url)
    upload(other, workbook(), "book.xlsx")
    expect(other.get_by_text(f"{rows} rows read")).to_be_visible()


def test_each_file_and_sheet_keeps_its_settings(open_page, address):
    page, book = open_page(f"{address}/data"), workbook()
    upload(page, book, "book.xlsx")
    page.wait_for_url(re.compile("dataset=upload"))
    settle(page)
    page.get_by_text("Fill in missing values").click()
    page.wait_for_url(re.compile("impute=true"))
    for sheet, kept in ("second", False), ("first", True):
        settle(page)
        choose(page, "Sheet", sheet)
        page.wait_for_url(lambda url, kept=kept: ("impute" in url) == kept)
    upload(page, b"x,y\n" + b"".join(b"%d,%d\n" % (i * 7 % 50, i % 2) for i in range(50)))
    page.wait_for_url(lambda url: "impute" not in url)
    page.get_by_role("button", name="Back to book.xlsx").click()
    expect(page.get_by_text("60 rows read")).to_be_visible()
    page.wait_for_url(re.compile("impute=true"))


def test_links_that_were_only_looked_at_do_not_crowd_out_ones_own_work(open_page, address):
    page = open_page(f"{address}/?dataset=wine")
    choose(page, "Optimizer", "Newton")
    page.wait_for_url(re.compile("newton"))
    for degree in 2, 3, 4, 5:
        page.goto(f"{address}/?dataset=moons&degree={degree}")
        settle(page)
        expect(page.get_by_role("button", name="Back to Wine with Newton")).to_be_visible()


def test_a_slider_moved_just_before_back_shows_what_was_trained(open_page, address):
    page = open_page(f"{address}/?dataset=spiral&optimizer=sgd&iterations=50&more=true")
    for wait in 120, 200, 260, 120, 200, 260:
        page.get_by_text("Stratify the split", exact=True).click()
        page.wait_for_timeout(wait)
        page.locator("input[aria-label='Class balance']").press("ArrowLeft")
        page.evaluate("navigation.currentEntry.index > 0 && history.back()")
        agrees(page)
