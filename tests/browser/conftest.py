import os
import re

import pytest
from playwright.sync_api import expect

from tests.browser import harness

expect.set_options(timeout=20_000)
DROPPED = re.compile("DISCONNECTED|Client Error|disconnected|not responding")  # some tests drop the connection


@pytest.fixture(scope="session")
def browser():
    if not harness.CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with harness.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def address(browser):
    with harness.server() as (address, _):
        yield address


@pytest.fixture(scope="session")
def forgetful_address(browser):
    """A server that forgets a visitor who has been gone for two seconds."""
    with harness.server(env=os.environ | {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "2"}) as (address, _):
        yield address


@pytest.fixture
def open_page(browser):
    """Opens pages, and fails the test on a console error, an exception on the page or a request to another host."""
    contexts, problems = [], []

    def console(message):
        # On a deep link, Streamlit looks for its own endpoints below the page's path before it looks above.
        expected = "/_stcore/" in message.location["url"] or DROPPED.search(message.text)
        if message.type == "error" and not expected:
            problems.append(message.text)

    def opener(url, width=1366, height=768, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        page = contexts[-1].new_page()
        page.add_init_script(harness.KEEP_SOCKET)
        page.on("console", console)
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on(
            "request",
            lambda r: r.url.startswith(("http://127.0.0.1", "blob:", "data:", "file:")) or problems.append(r.url),
        )
        page.goto(url)
        if url.startswith("http") and "iterations=100000" not in url:
            harness.settle(page)
        return page

    yield opener
    for context in contexts:
        problems += [text for page in context.pages for text in page.get_by_test_id("stException").all_inner_texts()]
        context.close()
    assert problems == []
