"""Frames a second in every view of the player, in headless Chromium, which draws in software."""

import numpy as np
import pandas as pd
from playwright.sync_api import Browser

from benchmarks.common import heading, problem, report
from tests.browser.harness import choose, chromium, server, settle, upload, visit

TARGET = 55
SIX = ";".join(
    f"optimizer:{name},learning_rate:0.1" for name in ("gd", "sgd", "minibatch", "momentum", "adam", "lbfgs")
)
PLAYBACK = {
    "the first screen": "/?",
    "a boundary of degree 6, 800 rows": "/?dataset=spiral&size=800&degree=6&optimizer=adam&learning_rate=0.1",
    "one feature, 800 rows": "/?dataset=blobs&size=800&features=x1",
    "the sigmoid, 800 rows": "/?dataset=moons&size=800&picture=scores",
    "ten lanes and the digits' pictures, 800 rows": "/?dataset=digits",
    "a slice of ten classes, 800 rows": "/?dataset=digits&picture=slice",
    "a model of 2,700 words, 800 rows": "/?dataset=messages&l2=0.001",
    "six racing runs": f"/compare?dataset=blobs&degree=3&race={SIX}",
}
DRAGGING = {
    "a boundary, 800 rows": "/?dataset=moons&size=800&picture=hand",
    "a curve, 800 rows": "/?dataset=moons&size=800&features=x1&picture=hand",
    "a boundary, 10,000 rows": "/?dataset=moons&size=10000&picture=hand",
}
_PLAY = "document.querySelector('.lr-play').click(); return () => {}"
# The mouse is held down on the handle, and is moved once in every frame.
_DRAG = """const handle = document.querySelector('.lr-handle'), { x, y } = handle.getBoundingClientRect();
    return (now) => handle.dispatchEvent(
        new PointerEvent('pointermove', { clientX: x + 120 * Math.sin(now / 300), clientY: y }))"""
_FRAMES = """async (start) => {
    const inEachFrame = new Function(start)(), times = [];
    while (times.length < 2 || times.at(-1) - times[0] < 2000) {
        times.push(await new Promise(requestAnimationFrame));
        inEachFrame(times.at(-1));
    }
    return 1000 * (times.length - 1) / (times.at(-1) - times[0]);
}"""


# From each input event to the frame after it.
_TYPING = """async () => {
    const box = document.querySelector('.lr-typing textarea'), times = [];
    box.value = '';
    for (const letter of 'You have won a free holiday, reply now to claim it before midnight. '.repeat(3)) {
        const began = performance.now();
        box.value += letter;
        box.dispatchEvent(new Event('input'));
        await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
        times.push(performance.now() - began);
    }
    return Math.max(...times);
}"""


def _exact_views(browser: Browser, address: str, rng: np.random.Generator) -> None:
    """No built-in set of two or three classes has 800 rows and many features, so these are uploads."""
    for classes in 2, 3:
        X, y = problem(rng, 800, 20, classes)
        table = pd.DataFrame(X[:800]).add_prefix("x").assign(label=y[:800])
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(f"{address}/data")
        settle(page)
        upload(page, table.to_csv(index=False).encode())
        page.get_by_text("800 rows read").wait_for()
        visit(page, "Playground")
        choose(page, "Optimizer", "Batch GD")
        page.get_by_role("slider", name="Learning rate").press("Home")  # so slow that all 200 frames differ
        page.locator(".lr-readout", has_text="of 200").wait_for()
        page.wait_for_timeout(1000)
        page.get_by_label("Playhead").press("Home")
        rate = page.evaluate(_FRAMES, _PLAY)
        report(
            f"Playback, all features of {classes} classes, 800 rows",
            f"{rate:.0f} frames/s",
            str(TARGET),
            rate >= TARGET,
        )
        page.close()


def main(rng: np.random.Generator) -> None:
    heading("Frames a second")
    with chromium() as browser, server() as (address, _):
        _exact_views(browser, address, rng)
        for what, links in ("Playback", PLAYBACK), ("Dragging", DRAGGING):
            for name, link in links.items():
                page = browser.new_page(viewport={"width": 1366, "height": 768})
                page.goto(f"{address}{link}&split_seed={rng.integers(10**6)}")
                settle(page)
                page.wait_for_timeout(1000)
                if links is PLAYBACK:
                    page.get_by_label("Playhead").press("Home")
                else:
                    page.get_by_role("button", name="Move", exact=True).hover()
                    page.mouse.down()
                rate = page.evaluate(_FRAMES, _PLAY if links is PLAYBACK else _DRAG)
                report(f"{what}, {name}", f"{rate:.0f} frames/s", str(TARGET), rate >= TARGET)
                page.close()
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(f"{address}/?dataset=messages&l2=0.001")
        settle(page)
        slowest = page.evaluate(_TYPING)
        report("A typed letter to recoloured words, the slowest of 200", f"{slowest:.0f} ms", "100 ms", slowest <= 100)
