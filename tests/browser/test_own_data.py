import csv
import io
import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.harness import choose, settle, upload, visit

AWKWARD = ["**a**", "![x](http://example.invalid/y)", "<a href=z>b</a>", "$x$ :smile: -> www.a.bc"]


def awkward_table():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.normal(size=80).round(3) for name in AWKWARD[:3]})
    frame[AWKWARD[3]] = rng.choice(["<b>x</b>", "=1+1"], 80)
    return (
        frame.assign(y=np.where(frame["**a**"] + rng.normal(size=80) > 0, "<i>up</i>", "_down_"))
        .to_csv(index=False)
        .encode()
    )


def with_table(open_page, address):
    page = open_page(f"{address}/data")
    upload(page, awkward_table())
    expect(page.get_by_text("80 rows read")).to_be_visible()
    return page


def test_every_real_file_goes_from_upload_to_a_trained_model(real_data, open_page, address):
    page = open_page(f"{address}/data")
    for source in csv.DictReader((real_data / "SOURCES.tsv").read_text(encoding="utf-8").splitlines(), delimiter="\t"):
        upload(page, (real_data / source["file"]).read_bytes(), source["file"])
        expect(page.get_by_role("heading", name=source["file"])).to_be_visible()
        expect(page.get_by_text(f"{int(source['rows']):,} rows read")).to_be_visible()
        page.get_by_role("button", name="Train on it").click()
        expect(page.locator(".lr-tiles")).to_contain_text("Test accuracy")
        visit(page, "Data")


def test_names_stay_literal_on_every_page(open_page, address):
    page, seen = with_table(open_page, address), ""
    for title, view in [
        ("Data", None),
        ("Playground", None),
        ("Compare", "Penalty"),
        ("Step by step", None),
        ("Evaluate", "Quality"),
        ("Evaluate", "Coefficients"),
        ("Evaluate", "Predict"),
    ]:
        visit(page, title)
        if view:
            page.get_by_role("radio", name=view).click()
            settle(page)
        main = page.get_by_test_id("stMain")
        seen += main.inner_text().replace("\u2060", "")
        assert main.locator("a, img, em, b").count() == 0
    assert all(name in seen for name in [*AWKWARD, "<i>up</i>", "_down_"])


def test_a_bad_file_changes_nothing_and_a_link_asks_for_the_file(open_page, address):
    page = with_table(open_page, address)
    choose(page, "Positive class", "_down_")
    settle(page)
    upload(page, b"a,b\n" + b"".join(b"%f,%f\n" % (i / 7, i / 3) for i in range(99)))
    expect(page.get_by_role("alert")).to_contain_text("looks continuous")
    expect(page.get_by_text("80 rows read")).to_be_visible()
    assert "down" not in page.url

    stranger = open_page(page.url)
    expect(stranger.get_by_text("add the file to go on")).to_be_visible()
    assert "**a**" not in stranger.content()
    upload(stranger, awkward_table())
    expect(stranger.get_by_text(re.compile(r"Classes: <i>up</i> \(\d+\), _down_"))).to_be_visible()


def test_pasted_cells_and_a_role_changed_by_hand(open_page, address):
    page = open_page(f"{address}/data")
    page.get_by_text("Or paste it").click()
    page.get_by_role("textbox").fill(
        "rank\tgre\tadmit\n" + "".join(f"{i % 3 + 1}\t{i * 37 % 101}\t{i % 2}\n" for i in range(30))
    )
    page.get_by_role("button", name="Use this table").click()
    expect(page.get_by_text("30 rows read")).to_be_visible()
    settle(page)
    choose(page, "Role of rank", "category")
    expect(page).to_have_url(re.compile("categorical="))
    settle(page)
    choose(page, "Encoding", "cp1252")  # reading it again keeps the role
    expect(page.get_by_text("cp1252 encoding")).to_be_visible()
    visit(page, "Evaluate")
    page.get_by_role("radio", name="Coefficients").click()
    expect(page.get_by_text("rank=3, compared with 1")).to_be_attached()


def test_downloads_load_again_and_the_report_opens_offline(open_page, address, tmp_path):
    page = with_table(open_page, address)
    visit(page, "Evaluate")
    before = page.locator(".heatmap-label").all_text_contents()
    page.get_by_role("button", name="Threshold and costs").click()
    page.get_by_role("slider", name="above").press("Home")
    expect(page.locator(".heatmap-label")).not_to_have_text(before)
    page.get_by_role("radio", name="Download").click()
    for label in "Report", "Predictions", "Coefficients", "Model", "Scoring function", "Script":
        with page.expect_download() as download:
            page.get_by_test_id("stDownloadButton").filter(has_text=label).get_by_role("button").click()
        download.value.save_as(tmp_path / download.value.suggested_filename)

    report = open_page((tmp_path / "report.html").as_uri(), offline=True)
    expect(report.locator(".js-plotly-plot")).to_have_count(5)
    assert all(name in report.inner_text("body") for name in AWKWARD)

    other = open_page(f"{address}/evaluate")
    other.get_by_role("radio", name="Predict").click()
    settle(other)
    upload(other, (tmp_path / "model.json").read_bytes(), "model.json", 1)
    expect(other.get_by_text("Using the saved model")).to_be_visible()
    settle(other)
    upload(other, awkward_table())
    with other.expect_download() as download:
        other.get_by_role("button", name="Download all the scored rows").click()
    scored, first = (
        pd.read_csv(io.BytesIO(path.read_bytes())) for path in (download.value.path(), tmp_path / "predictions.csv")
    )
    pd.testing.assert_frame_equal(scored, first.drop(columns="split"), atol=1e-12, rtol=0)
