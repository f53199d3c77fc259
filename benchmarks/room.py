"""A room full of visitors on one server, over loopback. The visitors share the machine's cores with the server."""

import asyncio
import os
from collections.abc import Iterable

import numpy as np
import psutil

from benchmarks.common import heading, mixed_table, report
from benchmarks.visitor import Visitor
from tests.browser.harness import server

RATES = ["0.001", "0.002", "0.005", "0.01", "0.02", "0.05", "0.1", "0.2", "1", "2", "5", "10", "20"]
PAGES = ["", "compare", "steps", "data", "evaluate", "lessons"]
# These visitors have no cookies; and one who leaves is forgotten at once, not after Streamlit's two minutes.
SETTINGS = {"STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION": "false", "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}


async def _room(address: str, numbers: range) -> list[Visitor]:
    """Everybody is on the first screen, but with an iteration count of their own, so that no two runs are the same."""
    return [await Visitor(address).arrive("", f"iterations={200 + number}") for number in numbers]


async def _all_at_once(visitors: list[Visitor], rates: Iterable[str]) -> float:
    """The median, over one round for each learning rate, of the 95th percentile."""
    slowest = []
    for rate in rates:
        times = await asyncio.gather(*(visitor.choose("learning_rate", rate) for visitor in visitors))
        slowest.append(np.percentile(times, 95))
        await asyncio.sleep(0.2)
    return float(np.median(slowest))


async def _bursts(address: str, rng: np.random.Generator) -> None:
    visitors = await _room(address, range(-15, 15))
    rates = rng.permutation(RATES)
    await asyncio.sleep(4)
    calm = await _all_at_once(visitors, rates[:5])
    report("30 change a control at once, p95", f"{calm * 1e3:.0f} ms", "400 ms", calm <= 0.4)

    analyst = await Visitor(address).arrive("data")
    await analyst.upload(mixed_table(rng, 200_000))
    training = asyncio.create_task(analyst.open("", "dataset=upload&optimizer=sgd&iterations=100000&tol=0"))
    await asyncio.sleep(1)
    busy = await _all_at_once(visitors, rates[5:10])
    assert not training.done(), "the long run ended too soon"
    report(
        "The same while one trains on 200,000 rows", f"{busy * 1e3:.0f} ms, {busy / calm:.1f}x", "2x", busy <= 2 * calm
    )
    training.cancel()
    await analyst.leave()
    await asyncio.sleep(6)

    full = await _all_at_once(visitors + await _room(address, range(15, 85)), rates[10:])
    report("100 change a control at once, p95", f"{full * 1e3:,.0f} ms", "1,500 ms", full <= 1.5)


async def _memory(address: str, process: psutil.Process, rng: np.random.Generator) -> None:
    def megabytes() -> float:
        return process.memory_info().rss / 2**20

    visitors = [await Visitor(address).arrive() for _ in range(30)]
    for page in PAGES:
        await asyncio.gather(*(v.open(page, f"dataset=blobs&data_seed={i}") for i, v in enumerate(visitors)))
    report("Memory, 30 visitors on every page", f"{megabytes():.0f} MB", "550 MB", megabytes() < 550)

    sizes, cpu = [], sum(process.cpu_times()[:2])
    for _ in range(5):
        for _ in range(34):
            links = [f"dataset=moons&data_seed={rng.integers(10**6)}" for _ in visitors]
            await asyncio.gather(
                *(
                    v.open(rng.choice(["", "", "steps", "evaluate"]), link)
                    for v, link in zip(visitors, links, strict=True)
                )
            )
        sizes.append(megabytes())
    cost = (sum(process.cpu_times()[:2]) - cpu) / (5 * 34 * 30)
    report("After each fifth of 5,100 reruns", _series(sizes), "flat", sizes[-1] < 1.03 * sizes[1] and sizes[-1] < 550)
    report("Processor time for a rerun on new data", f"{cost * 1e3:.0f} ms")

    sizes = []
    for _ in range(5):
        for _ in range(40):
            guest = await Visitor(address).arrive("data")
            await guest.upload(mixed_table(rng, 5000))
            await guest.open("")
            await guest.leave()
        sizes.append(megabytes())
    report("After each fifth of 200 uploads", _series(sizes), "flat", sizes[-1] < 1.03 * sizes[1])


async def _large_uploads(address: str, process: psutil.Process, rng: np.random.Generator) -> None:
    data, peak = mixed_table(rng, 600_000), 0.0
    guests = [await Visitor(address).arrive("data") for _ in range(6)]
    uploading = asyncio.gather(*(guest.upload(data) for guest in guests))
    while not uploading.done():
        peak = max(peak, process.memory_info().rss / 2**20)
        await asyncio.sleep(0.01)
    await uploading
    refused = sum(any("no room" in alert for alert in guest.alerts) for guest in guests)
    report(
        f"Six uploads of {len(data) / 2**20:.0f} MB at once",
        f"{refused} refused; peak {peak:,.0f} MB",
        "1,024 MB",
        peak < 1024,
    )


def _series(sizes: list[float]) -> str:
    return ", ".join(f"{size:.0f}" for size in sizes) + " MB"


def main(rng: np.random.Generator) -> None:
    heading("A room")
    with server(env=os.environ | SETTINGS) as (address, _):
        asyncio.run(_bursts(address, rng))
    for part in _memory, _large_uploads:
        with server(env=os.environ | SETTINGS) as (address, process):
            asyncio.run(part(address, psutil.Process(process.pid), rng))
