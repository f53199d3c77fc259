"""A failure here means that Streamlit has changed something that pages/ui/server/internals.py relies on."""

import http.client
import os
import statistics
import sys
import time
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.harness import ROOT, server, settle, upload


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    return tmp_path_factory.mktemp("notes")


@pytest.fixture(scope="module")
def probe(browser, notes):
    env = os.environ | {"NOTES": str(notes), "PYTHONPATH": str(ROOT), "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}
    with server([sys.executable, "-m", "streamlit", "run", "tests/browser/internals_app.py"], env=env) as (address, _):
        yield address


def appears(path):
    deadline = time.monotonic() + 20
    while not path.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    return path.exists()


def test_empty_on_departure_frees_a_session_on_a_quiet_server(open_page, probe, notes):
    page = open_page(f"{probe}/?name=leaver")
    page.wait_for_timeout(1500)
    assert not (notes / "freed-leaver").exists(), "a visitor who is still there was emptied"
    page.close()
    assert appears(notes / "freed-leaver")


def test_runtime_is_the_same_for_every_visitor(open_page, probe):
    for _ in range(2):
        expect(open_page(probe).get_by_text("same runtime: True")).to_be_visible()


def test_session_value_reads_widgets_and_is_not_interrupted(open_page, probe, notes):
    page = open_page(probe)
    page.get_by_role("button", name="Hold", exact=True).click()
    assert appears(notes / "holding")
    page.get_by_label("Type").fill("words")
    page.keyboard.press("Enter")  # asks for a newer rerun while the callback waits
    page.wait_for_timeout(500)
    (notes / "let-go").touch()
    assert appears(notes / "finished")
    expect(page.get_by_text("typed: words, absent: default")).to_be_visible()


def test_forget_file_and_keep_uploads_off_the_disk_leave_no_copy(open_page, probe, notes):
    page = open_page(probe)
    upload(page, b"1,2\n" * 2**20)
    expect(page.get_by_text("copies: 1 then 0")).to_be_visible()
    assert not (notes / "on-disk").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="its event loop lists no sockets")
def test_send_without_delay_reaches_every_socket(open_page, probe):
    page = open_page(probe)
    page.get_by_role("button", name="Sockets").click()
    expect(page.get_by_text("listener and connection: True, delayed: 0")).to_be_visible()


def answer_time(address):
    """An answer's head and body are written apart, so with Nagle's algorithm the body waits for an acknowledgement."""
    connection, seconds = http.client.HTTPConnection(urlsplit(address).netloc), []
    for _ in range(21):
        began = time.perf_counter()
        connection.request("GET", "/_stcore/health")
        connection.getresponse().read()
        seconds.append(time.perf_counter() - began)
    connection.close()
    return statistics.median(seconds)


def test_the_app_answers_without_delay_and_uses_nothing_deprecated(browser, capfd):
    env = os.environ | {"PYTHONWARNINGS": "always::DeprecationWarning:pages.ui.server.component"}
    with server(env=env) as (address, _):
        page = browser.new_page()
        page.goto(address)
        page.wait_for_selector(".main-svg", timeout=120_000)
        settle(page)
        page.close()
        assert min(answer_time(address) for _ in range(5)) < 0.03
    assert "deprecat" not in capfd.readouterr().err.lower()


def test_forget_old_widgets_keeps_those_of_the_last_run_alone(open_page, probe):
    page = open_page(probe)
    for run in range(2, 6):
        page.get_by_role("button", name="Once more").click()
        expect(page.get_by_text(f"run {run} knows 10")).to_be_visible()
        settle(page)
