"""The parts of the controls that rest on Streamlit's markup."""

import random

from lrcore.data.builtin import ABOUT
from tests.browser import screen
from tests.browser.harness import settle
from tests.browser.test_walk import add_a_term, check_terms


def test_a_term_is_added_by_clicks_and_a_dataset_has_its_question(open_page, address):
    page = open_page(f"{address}/data?dataset=churn")
    add_a_term(page, random.Random(1))
    page.wait_for_url("**terms=**")
    settle(page)
    check_terms(page)
    assert screen.linked(page).preparation.terms and not page.get_by_test_id("stPopoverBody").count()

    page.get_by_role("combobox", name="Dataset").click()
    choice = page.get_by_role("option", name="Credit default", exact=True)
    assert "Simulated" in choice.evaluate("choice => getComputedStyle(choice, '::before').content")
    assert ABOUT["credit"].question in choice.evaluate(
        "choice => getComputedStyle(choice.firstChild, '::after').content"
    )
