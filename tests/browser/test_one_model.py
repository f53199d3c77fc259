"""From an upload to the downloads, every number is that of one model."""

import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser import screen
from tests.browser.harness import ROOT, settle, upload, visit


def tab(page, name):
    page.get_by_role("radio", name=name).click()
    settle(page)


def download(page, label, folder):
    with page.expect_download() as started:
        page.get_by_test_id("stDownloadButton").filter(has_text=label).get_by_role("button").click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def evaluating(open_page, address, path):
    page = open_page(f"{address}/data")
    upload(page, path.read_bytes(), path.name)
    expect(page.get_by_role("heading", name=path.name)).to_be_visible()
    visit(page, "Evaluate")
    return page


def test_an_upload_with_nothing_changed_is_at_its_optimum_on_every_tab(real_data, open_page, address):
    page = evaluating(open_page, address, real_data / "Default.xlsx")
    expect(page.locator(".tiles div").filter(has_text="Recall")).to_contain_text("35.0%")
    for name in "Coefficients", "Effects", "Predict", "Download", "Quality":
        tab(page, name)
        expect(page.locator(".st-key-model")).to_contain_text("Default.xlsx: trained on 7,000 rows")
        expect(page.get_by_test_id("stAlert")).to_have_count(0)


def test_a_step_moves_the_mark_and_stays_in_the_link(open_page, address):
    page = open_page(f"{address}/evaluate?dataset=credit&optimizer=auto")
    tab(page, "Coefficients")
    row = page.locator(".lr-coefficients details").filter(has_text="balance")
    before = row.locator(".coef-dot").bounding_box()["x"] - row.locator(".coef-plot-cell").bounding_box()["x"]
    page.get_by_role("button", name="Change the steps").click()
    page.get_by_role("spinbutton", name="balance").fill("300")
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile("per="))
    page.reload()
    row.locator("summary").click()
    expect(row.get_by_text("Each 300 more of balance")).to_be_visible()
    assert row.locator(".coef-dot").bounding_box()["x"] - row.locator(".coef-plot-cell").bounding_box()["x"] > before


def test_one_click_gives_the_textbook_fit(real_data, open_page, address):
    page = evaluating(open_page, address, real_data / "ex2data1.txt")
    tab(page, "Coefficients")
    page.get_by_role("button", name="Fit on all rows").click()
    expect(page.locator(".tiles")).to_contain_text("−20.35")
    tab(page, "Quality")
    expect(page.locator(".tiles")).to_contain_text("Cross-validated accuracy")
    visit(page, "Playground")
    expect(page.locator(".lr-tiles")).to_contain_text("Training accuracy")
    expect(page.locator(".lr-tiles")).to_contain_text("optimum 0.2035")


def test_one_click_makes_the_tabs_agree(open_page, address):
    page = open_page(f"{address}/evaluate?dataset=moons&l2=0.1&iterations=5&evaluate=predict")
    expect(page.get_by_test_id("stAlert")).to_contain_text("another fit, with no penalty")
    page.get_by_role("button", name="Make them agree").click()
    expect(page.get_by_test_id("stAlert")).to_have_count(0)
    settle(page)
    screen.check(page)


@pytest.mark.parametrize("all_rows", [False, True])
def test_the_downloads_of_a_pasted_table_give_the_pages_numbers(open_page, address, tmp_path, all_rows):
    rng = np.random.default_rng(0)
    x = rng.normal(size=90).round(2)
    cells = pd.DataFrame({"x": x, "y": np.where(x + rng.logistic(size=90) > 0, "yes", "no")})
    page = open_page(f"{address}/data")
    page.get_by_text("Or paste it").click()
    page.get_by_role("textbox").fill(cells.to_csv(index=False, sep="\t"))
    page.get_by_role("button", name="Use this table").click()
    expect(page.get_by_role("heading", name="pasted.txt")).to_be_visible()
    visit(page, "Evaluate")
    if all_rows:
        tab(page, "Coefficients")
        page.get_by_role("button", name="Fit on all rows").click()
        expect(page.locator(".st-key-model")).to_contain_text("cross-validation")
        tab(page, "Quality")
    page.get_by_role("button", name="Threshold and costs").click()
    page.get_by_role("slider", name="above").press("Home")
    expect(page.locator(".st-key-model")).to_contain_text("threshold of 0.01")
    settle(page)
    accuracy = page.locator(".tiles strong").first.inner_text()

    tab(page, "Download")
    command = [sys.executable, download(page, "Script", tmp_path)]
    printed = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(ROOT)}, text=True)
    assert f"accuracy: {accuracy}" in printed
    rows = pd.read_csv(download(page, "Predictions", tmp_path))
    if all_rows:
        right = rows["out-of-fold prediction"] == rows["y"]
    else:
        right = (rows["prediction"] == rows["y"])[rows["split"] == "test"]
    assert f"{right.mean():.1%}" == accuracy
    report = open_page(download(page, "Report", tmp_path).as_uri(), offline=True)
    expect(report.locator(".tiles strong").first).to_have_text(accuracy)
    expect(report.locator("body")).to_contain_text("the probability that y is yes rather than no, from x")
