"""The pages in headless Chromium, which draws in software on the same cores as the server."""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.common import heading, report
from tests.browser.harness import choose, chromium, server, settle, upload, visit

# From the input event to the first animation frame in which `probe` has a new value.
_WATCH = """(probe) => {
    const read = new Function(`return ${probe}`), before = read();
    let began;
    for (const type of ['pointerup', 'keydown', 'change'])
        addEventListener(type, (e) => { began ??= e.timeStamp }, { capture: true, once: true });
    window.waited = (async () => {
        const deadline = performance.now() + 20_000;
        while (!began || !read() || read() === before) {
            if (performance.now() > deadline) throw new Error(`nothing changed in ${probe}`);
            await new Promise(requestAnimationFrame);
        }
        return performance.now() - began;
    })();
}"""
_RUN = "document.querySelector('.lr-player')?.dataset.run"


def _showing(words: str) -> str:
    titles = "document.querySelectorAll('figcaption, h3, th, .coef-head')"
    return f"[...{titles}].some((title) => title.textContent.includes('{words}'))"


def _milliseconds(page: Page, probe: str, action: Callable[[], object]) -> float:
    page.evaluate(_WATCH, probe)
    action()
    waited = page.evaluate("window.waited")
    settle(page)
    return waited


def _opened(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.goto(url)
    settle(page)
    return page


def _pick(page: Page, label: str, option: str) -> float:
    page.get_by_role("combobox", name=label).click()
    page.wait_for_timeout(300)
    return _milliseconds(page, _RUN, page.get_by_role("option", name=option, exact=True).click)


def _slide(page: Page, share: float) -> float:
    box = page.get_by_test_id("stSlider").first.bounding_box()
    assert box
    return _milliseconds(
        page, _RUN, lambda: page.mouse.click(box["x"] + share * box["width"], box["y"] + 0.7 * box["height"])
    )


def _start(browser: Browser) -> None:
    with tempfile.TemporaryDirectory() as cache:
        for name, target in ("an empty", 6), ("a filled", 3.5):
            page, began = browser.new_page(), time.perf_counter()
            with server(env=os.environ | {"NUMBA_CACHE_DIR": cache}) as (address, _):
                page.goto(address)
                page.wait_for_selector(".lr-stage .main-svg")
                waited = time.perf_counter() - began
                report(
                    f"Server start to first chart, {name} Numba cache",
                    f"{waited:.1f} s",
                    f"{target} s",
                    waited <= target,
                )
                if target == 6:
                    page.wait_for_timeout(1000)
                    slowest = max(_pick(page, "Optimizer", option) for option in ("SGD", "Adam", "Auto"))
                    report("The slowest of the next three clicks", f"{slowest:,.0f} ms", "1,000 ms", slowest <= 1000)
                    page.wait_for_timeout(3000)
            page.close()


def _controls(browser: Browser, address: str) -> None:
    page = _opened(browser, address)
    for what, times in {
        # Far apart, since a click on the thumb itself moves nothing.
        "Learning rate": lambda: [_slide(page, stop / 18) for stop in (3, 13, 5, 14, 6, 15, 7, 16, 8, 2, 9)],
        "Optimizer": lambda: [
            _pick(page, "Optimizer", name)
            for name in ("SGD", "Mini-batch", "Momentum", "Adam", "Newton", "L-BFGS", "Batch GD")
        ],
        "Dataset": lambda: [
            _pick(page, "Dataset", name)
            for name in ("Iris", "Wine", "Breast cancer", "Digits", "Blobs", "Moons", "Circles")
        ],
    }.items():
        median, slowest = np.percentile(times(), [50, 100])
        report(
            f"{what} to first new frame",
            f"median {median:.0f} ms, slowest {slowest:.0f} ms",
            "median 150 ms",
            median <= 150,
        )
    page.close()


def _pages(browser: Browser, address: str, rng: np.random.Generator) -> None:
    """Each round has a new split, so nothing comes from a cache."""
    times: dict[str, list[float]] = {}
    for _ in range(3):
        page = _opened(browser, f"{address}/?split_seed={rng.integers(10**6)}")
        for role, name, words in [
            ("link", "Compare", "Training loss"),
            ("radio", "Landscape", "Loss landscape"),
            ("radio", "Learning rate", "Final loss"),
            ("radio", "Penalty", "Loss: click"),
            ("link", "Step by step", "before"),
            ("link", "Data", "The first rows"),
            ("link", "Evaluate", "Confusion matrix"),
            ("radio", "Coefficients", "Odds ratio (95%)"),
            ("radio", "Predict", "What moves"),
            ("link", "Playground", "mistake"),
        ]:
            times.setdefault(name, []).append(
                _milliseconds(page, _showing(words), page.get_by_role(role, name=name).first.click)
            )
        visit(page, "Lessons")
        for lesson, words in ("2. Why log-loss", "Squared error"), ("5. Batch descent against SGD", "Training loss"):
            choose(page, "Lesson", lesson)
            settle(page)
            times.setdefault("A lesson", []).append(
                _milliseconds(page, _showing(words), partial(page.get_by_text("Just show me").click))
            )
        page.close()
    for name, taken in times.items():
        report(f"{name} appears", f"{np.median(taken):.0f} ms", "400 ms", np.median(taken) <= 400)


def _messages(browser: Browser, address: str) -> None:
    """UCI's SMS Spam Collection, if LRCORE_REAL_DATA has it, for a visitor who came by the first screen."""
    path = Path(os.environ.get("LRCORE_REAL_DATA", "")) / "harder" / "SMSSpamCollection"
    if not path.exists():
        return
    read, trained = [], []
    for _ in range(5):
        page = _opened(browser, address)
        visit(page, "Data")
        page.evaluate(_WATCH, "document.querySelector('h2')?.textContent")
        upload(page, path.read_bytes(), path.name)
        read.append(page.evaluate("window.waited"))
        settle(page)
        trained.append(_milliseconds(page, _RUN, page.get_by_role("button", name="Train on it").click))
        page.close()
    for what, times in ("upload to the Data page", read), ("Train on it to the first frame", trained):
        report(f"5,574 messages, {what}", f"{np.median(times):.0f} ms", "1,000 ms", np.median(times) <= 1000)


def _churn(browser: Browser, address: str) -> None:
    """Telco's 19 features, if LRCORE_REAL_DATA has the file. Each round uploads it anew, so nothing is cached."""
    path = Path(os.environ.get("LRCORE_REAL_DATA", "")) / "Telco-Customer-Churn.csv"
    if not path.exists():
        return
    times: dict[str, list[float]] = {}
    for _ in range(5):
        page = _opened(browser, address)
        visit(page, "Data")
        upload(page, path.read_bytes(), path.name)
        settle(page)
        for role, name, words in [
            ("link", "Evaluate", "Confusion matrix"),
            ("radio", "Coefficients", "Odds ratio (95%)"),
            ("radio", "Effects", "Probability of"),
            ("radio", "Models", "Alone"),
            ("radio", "Predict", "What moves"),
        ]:
            click = page.get_by_role(role, name=name).first.click
            times.setdefault(name, []).append(_milliseconds(page, _showing(words), click))
        page.close()
    for name, taken in times.items():
        report(f"Telco, {name} appears", f"{np.median(taken):.0f} ms", "300 ms", np.median(taken) <= 300)


def main(rng: np.random.Generator) -> None:
    heading("On the screen")
    with chromium() as browser:
        _start(browser)
        with server() as (address, _):
            _controls(browser, address)
            _pages(browser, address, rng)
            _messages(browser, address)
            _churn(browser, address)
