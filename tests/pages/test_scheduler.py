"""What the scheduler promises to a room of visitors."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest

from lrcore import DataError, Experiment, limits
from pages.ui.server import scheduler, uploads
from pages.ui.server.scheduler import Budget, Lane
from pages.ui.session import compute

FILE = b"x,y\n" + b"1,a\n2,b\n3,a\n4,b\n" * 5


class Stale(BaseException):
    """Like Streamlit's rerun exceptions."""


def go_stale():
    raise Stale


@pytest.fixture(autouse=True)
def quick_checks(monkeypatch):
    monkeypatch.setattr(scheduler, "CHECK_EVERY", 0.01)


@contextmanager
def full(lane):
    """Takes every place, and fails if one is not free."""
    with ExitStack() as turns:
        for _ in range(lane.width):
            turns.enter_context(lane.turn(go_stale))
        yield


def test_a_lane_serves_its_width_at_once_and_no_more():
    lane, pair, inside, crowds = Lane(2), threading.Barrier(2, timeout=10), [], []

    def work(name):
        with lane.turn():
            inside.append(name)
            pair.wait()
            time.sleep(0.01)
            crowds.append(len(inside))
            inside.remove(name)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    assert max(crowds) == 2


def test_only_heavy_work_waits_for_heavy_work(monkeypatch):
    monkeypatch.setattr(compute, "abandon_if_stale", go_stale)
    with full(scheduler.heavy_work), full(scheduler.loading_uploads):
        with compute.turn(scheduler.HEAVY - 1):
            assert compute.dataset(Experiment(dataset="moons", size=77))
        with pytest.raises(Stale), compute.turn(scheduler.HEAVY):
            pass


def test_neither_a_failure_nor_leaving_the_queue_changes_a_lanes_width():
    lane = Lane(1)
    with pytest.raises(Stale), lane.turn():
        go_stale()
    for _ in range(2):
        with full(lane), pytest.raises(Stale), lane.turn(go_stale):
            pass


def test_long_jobs_leave_a_core_free():
    assert scheduler.long_jobs.width == max(1, os.cpu_count() - 1)


def test_a_short_job_does_not_wait_for_the_end_of_a_long_one(monkeypatch):
    monkeypatch.setattr(scheduler, "long_jobs", Lane(1))
    begun, enough = threading.Event(), threading.Event()

    def endless():
        begun.set()
        while not enough.is_set():
            scheduler.long_jobs.give_way()

    long = scheduler.start_job(endless)
    try:
        assert begun.wait(10)
        assert scheduler.start_job(lambda: "done").result(timeout=10) == "done"
        assert not long.done()
    finally:
        enough.set()


@pytest.mark.parametrize("already_read", [False, True])
def test_uploads_are_read_and_prepared_one_at_a_time(already_read):
    upload = uploads.Upload("file", FILE)
    if already_read:
        upload.read()
    with ThreadPoolExecutor(1) as pool:
        with full(scheduler.loading_uploads):
            dataset = pool.submit(upload.dataset, Experiment().preparation)
            time.sleep(0.2)
            assert not dataset.done() and (upload.table is not None) == already_read
        assert dataset.result(timeout=30).classes == ("a", "b")


def test_a_budget_counts_only_the_living_even_in_a_cycle():
    class Holder:
        size = 60

    budget, holder = Budget(100, lambda held: held.size, "No room."), Holder()
    holder.itself = holder
    budget.count_in(holder)
    budget.admit(40)
    with pytest.raises(DataError, match="No room"):
        budget.admit(41)
    del holder
    budget.admit(100)


def test_a_busy_server_refuses_only_large_built_in_experiments(monkeypatch):
    monkeypatch.setattr(scheduler.built_in_cells, "limit", 0)
    small = compute.dataset(Experiment(dataset="moons", size=78))
    assert small in scheduler.built_in_cells.holders()
    with pytest.raises(DataError, match="busy"):
        compute.dataset(Experiment(dataset="moons", size=limits.SYNTHETIC_ROWS, degree=6))
