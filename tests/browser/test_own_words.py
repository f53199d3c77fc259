"""An uploaded table of messages whose words, names and labels look like markup."""

from urllib.parse import unquote_plus

import pandas as pd
from playwright.sync_api import expect

from tests.browser.harness import entries, settle, upload, visit

COLUMN, TARGET = "**secretnote** <kbd>x</kbd>", "<a href=z>secretkind</a>"
GOOD, BAD = "_secretgood_", "<kbd>secretbad</kbd>"
MARKUP = "<img src=http://example.invalid/y> ![x](http://example.invalid/y) **secretword** :smile:"
TABS = {"Playground": [], "Compare": ["Penalty"], "Step by step": [], "Evaluate": ["Coefficients", "Predict"]}


def message_table():
    """Every seventh label is wrong, so that there are mistakes to show."""
    notes = [f"{('secrethello', 'secretprize')[row % 2]} {MARKUP} secret{row}" for row in range(60)]
    labels = [(GOOD, BAD)[(row + (row % 7 == 0)) % 2] for row in range(60)]
    return pd.DataFrame({COLUMN: notes, TARGET: labels}).to_csv(index=False).encode()


def test_words_stay_text_and_out_of_the_link(open_page, address):
    page = open_page(f"{address}/data")
    main, seen = page.get_by_test_id("stMain"), {}

    def literal_text():
        assert main.locator("a, img, em, kbd").count() == 0
        return main.inner_text().replace("\u2060", "")

    upload(page, message_table())
    expect(page.get_by_role("button", name="L2 penalty: 0.02")).to_be_visible()
    settle(page)
    assert COLUMN in literal_text() and "l2=0.02" in page.url
    for title, tabs in TABS.items():
        visit(page, title)
        if title == "Evaluate":
            page.get_by_role("button", name="Mistakes").click()
            expect(main).to_contain_text("The most confident mistakes")
            settle(page)
        seen[title] = literal_text()
        for tab in tabs:
            page.get_by_role("radio", name=tab).click()
            settle(page)
            seen[tab] = literal_text()
    assert all(MARKUP in seen[view] for view in ("Playground", "Evaluate", "Coefficients"))
    assert all(name in seen["Predict"] for name in (COLUMN, BAD))

    page.get_by_role("textbox").fill(f"secrettyped secretprize {MARKUP}")
    page.get_by_role("textbox").blur()
    expect(page.get_by_text("not counted: “secrettyped”")).to_be_visible()
    settle(page)
    assert "“secretprize”" in literal_text()
    assert "secret" not in unquote_plus(str([entries(page), page.evaluate("JSON.stringify(sessionStorage)")]))
