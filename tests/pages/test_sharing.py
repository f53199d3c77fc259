"""What visitors share, and what they must not."""

import gc
import threading
import time
import tomllib
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from lrcore import DataError, Experiment, limits, read_table, run
from lrcore.experiment import Solver
from pages.ui.server import scheduler, uploads
from pages.ui.server.cache import Cache
from pages.ui.server.jobs import Job
from pages.ui.server.reading import Reading
from pages.ui.session import link as links
from pages.ui.session.view import CHOICES
from tests.browser.harness import ROOT


def test_a_race_round_trips_and_stored_races_keep_their_meaning():
    racers = (Solver(), Solver(optimizer="momentum", nesterov=True, learning_rate=1e-05))
    text = "optimizer:gd;optimizer:momentum,learning_rate:1e-05,nesterov:true"
    assert CHOICES["race"].to_text(racers) == text
    assert CHOICES["race"].from_text("race", text) == racers


def test_an_uploads_link_holds_no_name_from_the_file():
    table = read_table(b"salary,town,fired\n1,a,maybe\n2,b,never\n3,a,maybe\n4,b,never\n")
    experiment = Experiment(
        dataset="upload", target="fired", positive="maybe", features=["town", "salary"], categorical=["salary"], l2=0.1
    )
    query = links.masked(experiment).to_query()
    assert not any(word in str(query) for word in ("salary", "town", "fired", "maybe"))
    assert query["target"] == "84448fd2"  # stored links depend on this digest
    assert links.unmasked(Experiment().with_query(query)[0], table, Reading()) == experiment


def test_the_cache_is_bounded_in_bytes_and_makes_a_value_once():
    cache, made = Cache(1_000_000), []

    def make():
        made.append(threading.get_ident())
        time.sleep(0.05)
        return np.zeros(50_000)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: cache.get("same", make), range(8)))
    assert len(made) == 1
    for key in range(5):
        cache.get(key, make)
    assert cache.used <= 1_000_000 and cache.peek("same") is None


def test_a_value_that_is_not_kept_is_its_makers_alone():
    cache = Cache(1_000_000)

    def ask(name):
        def make():
            time.sleep(0.02)
            return name

        return cache.get("same", make, keep=lambda value: False)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, "abcd")) == list("abcd")
    assert cache.peek("same") is None and cache.used == 0


def test_a_maker_that_is_interrupted_holds_up_nobody():
    class Rerun(BaseException):
        pass

    cache, begun, interrupt = Cache(1_000_000), threading.Event(), threading.Event()

    def interrupted():
        begun.set()
        interrupt.wait(10)
        raise Rerun

    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(cache.get, "same", interrupted)
        assert begun.wait(10)
        second = pool.submit(cache.get, "same", lambda: "made")
        assert cache.get("other", lambda: "at once") == "at once"
        time.sleep(0.05)
        assert not second.done()
        interrupt.set()
        assert second.result(timeout=10) == "made"
        assert isinstance(first.exception(), Rerun)


def test_a_dropped_cache_frees_its_values_without_the_collector():
    cache = Cache(1_000_000)
    kept = weakref.ref(cache.get("kept", lambda: np.zeros(3)))
    refused = weakref.ref(cache.get("refused", lambda: np.zeros(3), keep=lambda value: False))
    assert kept() is not None and refused() is None
    del cache
    assert kept() is None


def test_uploads_share_a_memory_budget_that_frees_itself(monkeypatch):
    monkeypatch.setattr(scheduler.upload_bytes, "limit", 4 * 2**20)
    data, held = b"a,b\n" + b"1.5,2.5\n" * 40_000, []
    with pytest.raises(DataError, match="no room"):
        for _ in range(10):
            held.append(uploads.Upload("file", data))
            held[-1].read()
    held.clear()
    gc.collect()
    assert len(uploads.Upload("file", data).read().frame) == 40_000


def test_the_server_enforces_the_same_file_limit():
    assert tomllib.loads((ROOT / ".streamlit/config.toml").read_text())["server"]["maxUploadSize"] == limits.FILE_MB


def test_concurrent_jobs_get_the_numbers_of_a_lone_run():
    experiments = [
        Experiment(dataset="wine", optimizer=name, iterations=300, l2=0.01)
        for name in ("sgd", "adam", "auto", "minibatch") * 3
    ]
    alone = [run(experiment) for experiment in experiments]
    jobs = [Job(result.experiment, result.dataset) for result in alone]
    assert all(
        (job.result.result().weights == result.trace.weights).all() for job, result in zip(jobs, alone, strict=True)
    )


def test_a_cancelled_job_stops():
    experiment = Experiment(dataset="digits", optimizer="sgd", iterations=100_000, tol=0)
    job = Job(experiment, run(experiment.replace(iterations=1)).dataset)
    while not (job.so_far or job.result.done()):
        time.sleep(0.01)
    job.cancel()
    assert job.result.result().stop == "interrupted"
