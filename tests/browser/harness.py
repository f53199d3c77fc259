"""A real server and a real Chromium, for the browser tests and the benchmarks."""

import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
# The headless shell is the same engine without a window's own parts, which take a fifth of a short test.
_BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
CHROMIUM = next(filter(None, map(shutil.which, _BROWSERS)), None)


@contextmanager
def server(command=(sys.executable, "-m", "streamlit", "run", "app.py"), cwd=ROOT, env=None, base=""):
    """Yields the address and the process of a server that nobody has visited yet."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    flags = [
        f"--server.port={port}",
        "--server.address=127.0.0.1",
        "--server.headless=true",
        f"--server.baseUrlPath={base}",
    ]
    address = f"http://127.0.0.1:{port}/{base}".rstrip("/")
    process = subprocess.Popen([*command, *flags], cwd=cwd, env=env, stdout=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + 90
        while not _answers(f"{address}/_stcore/health"):
            assert process.poll() is None and time.monotonic() < deadline, "the server did not start"
            time.sleep(0.03)
        yield address, process
    finally:
        process.kill()
        process.wait()


def _answers(url):
    try:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=2).close()
    except OSError:
        return False
    return True


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


def settle(page):
    """Wait until the script has finished and every chart is drawn."""
    page.wait_for_timeout(150)
    page.wait_for_function(
        """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
            && document.querySelector('[data-testid=stMain] [data-testid=stElementContainer]')
            && !document.querySelector('[data-stale=true], [data-testid=stSkeleton], [data-settled=false]')
            && [...document.querySelectorAll('[data-testid^=stBidiComponent]')]
                .every((c) => c.querySelector('.main-svg, .share') || c.closest('[class*=st-key-tab-]'))""",
        timeout=60_000,
    )


def choose(page, label, option):
    box, wanted = page.get_by_role("combobox", name=label).first, page.get_by_role("option", name=option, exact=True)
    box.click()
    page.wait_for_timeout(300)
    if not wanted.count():  # the scroll that brings the box into view also closes its list
        box.press("ArrowDown")
    wanted.click()


def visit(page, title):
    page.get_by_role("link", name=title).first.click()
    settle(page)


def upload(page, data, name="table.csv", place=0):
    page.locator("input[type=file]").nth(place).set_input_files({"name": name, "mimeType": "text/csv", "buffer": data})


def entries(page):
    """The tab's history."""
    return page.evaluate("navigation.entries().map((entry) => entry.url)")


# Run before a page's own scripts, so that `drop_connection` can reach the socket.
KEEP_SOCKET = "WebSocket = class extends WebSocket { constructor(...all) { super(...all); window.socket = this } }"


def drop_connection(page, seconds):
    page.context.set_offline(True)
    page.evaluate("socket.close()")
    page.wait_for_timeout(1000 * seconds)
    page.context.set_offline(False)
    page.wait_for_selector("[data-test-connection-state=CONNECTED]", timeout=60_000)
    settle(page)
