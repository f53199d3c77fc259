"""The Data page asks what a file leaves open, and lets every part of its reading be corrected."""

import re

import numpy as np
from playwright.sync_api import expect

from tests.browser import screen
from tests.browser.harness import choose, settle, upload, visit


def messy(rows=80):
    rng = np.random.default_rng(0)
    lines = ["income;age;town;joined;bought"]
    for row in range(rows):
        income = rng.choice(["933", "870", "1.250", "3.262"])
        age = 9999 if row == 5 else rng.integers(20, 70)
        town = "Lond" if row < 3 else rng.choice(["London", "Leeds"])
        lines.append(f"{income};{age};{town};2024-01-{row % 28 + 1:02};{rng.choice(['yes', 'no'])}")
    return "\n".join([*lines, "", "Source: a survey of ours"]).encode()


def press(page, name):
    page.get_by_role("button", name=re.compile(re.escape(name).replace("\\ ", ".*"))).click()
    settle(page)


def answered(open_page, address):
    page = open_page(f"{address}/data")
    upload(page, messy())
    expect(page.get_by_text("can be read in two ways")).to_be_visible()
    assert screen.linked(page).source.dataset == "penguins"
    page.get_by_role("button", name=re.compile(r"is \d{4}$")).click()
    expect(page.get_by_text("80 rows read, 0 dropped")).to_be_visible()
    settle(page)
    return page


def test_answers_and_corrections_are_applied_and_a_link_repeats_them(open_page, address):
    page = answered(open_page, address)
    press(page, "Read 9999 as missing")
    expect(page.get_by_text("80 rows read, 1 dropped")).to_be_visible()
    page.get_by_text("Correct how a column is read").click()
    settle(page)
    choose(page, "Column", "town")
    settle(page)
    choose(page, "Merge the spelling", "Lond")
    settle(page)
    choose(page, "Into", "London")
    expect(page.get_by_text("Lond is read as London")).to_be_visible()
    settle(page)
    page.get_by_label("Name", exact=True).fill("city")
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile("name"))
    settle(page)
    choose(page, "AA and aa are", "Different")
    page.wait_for_url(re.compile("match_case"))
    assert screen.displayed(page)["Column"] == "city"
    visit(page, "Evaluate")
    page.get_by_role("radio", name="Coefficients").click()
    sentence = page.get_by_text("city=London, compared with Leeds")
    expect(sentence).to_be_attached()
    page.wait_for_url(re.compile("evaluate=coefficients"))
    assert not re.search("Lond|city|9999", page.url)

    other = open_page(page.url)
    upload(other, messy())
    expect(other.get_by_text(sentence.text_content().replace("city", "town"))).to_be_attached()


def test_a_line_that_was_set_aside_is_listed_and_can_be_put_back(open_page, address):
    page = answered(open_page, address)
    expect(page.get_by_text("Line 83")).to_be_visible()
    press(page, "Put it back")
    expect(page.get_by_text("81 rows read")).to_be_visible()
    press(page, "Undo putting")
    expect(page.get_by_text("80 rows read")).to_be_visible()


def test_many_dropped_rows_are_announced_with_both_remedies(open_page, address):
    page = open_page(f"{address}/data")
    upload(
        page, b"a,b,y\n" + b"".join(b"%d,%s,%d\n" % (i % 9, b"%d" % (i % 7) * (i % 3 > 0), i % 2) for i in range(90))
    )
    warning = page.get_by_text("30 of the 90 rows (33%) out of training, mostly in b")
    expect(warning).to_be_visible()
    press(page, "Fill them in")
    expect(page.get_by_text("90 rows read, 0 dropped")).to_be_visible()
    page.go_back()
    visit(page, "Playground")
    press(page, "Leave out b")
    expect(warning).to_have_count(0)


def test_a_corrected_copy_keeps_the_target_and_nothing_lingers(open_page, address):
    def table(rows):
        return b"a,b,group,y\n" + b"".join(b"%d,%d,%d,%d\n" % (i % 9, i % 7, i % 2, i % 3 == 0) for i in range(rows))

    page = open_page(f"{address}/data")
    upload(page, table(60))
    page.wait_for_url(re.compile("dataset=upload"))
    settle(page)
    choose(page, "Target", "group")
    visit(page, "Evaluate")
    page.get_by_role("radio", name="Predict").click()
    settle(page)
    upload(page, table(7), "new.csv")
    expect(page.get_by_text("new.csv: 7 rows")).to_be_visible()
    visit(page, "Data")
    upload(page, table(70))
    expect(page.get_by_text("70 rows read")).to_be_visible()
    assert screen.displayed(page)["Target"] == "group"
    visit(page, "Evaluate")
    expect(page.get_by_text("Score a file")).to_be_visible()
    expect(page.get_by_text("new.csv")).to_have_count(0)
