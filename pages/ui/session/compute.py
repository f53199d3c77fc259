"""The pipeline's stages, each cached on the parts of the Experiment that it reads."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from lrcore import Experiment, limits
from lrcore.analysis.diagnosis import curved_data
from lrcore.analysis.findings import Finding
from lrcore.data import builtin
from lrcore.data.prepare import Dataset, prepare
from lrcore.data.selection import feature_names
from lrcore.experiment import UPLOAD
from lrcore.model.cost import work
from lrcore.optim.trace import Stop, Trace
from lrcore.optim.train import Optimum, find_optimum
from lrcore.reading.table import Table
from lrcore.run import Run, fit, objective_for
from pages.ui.server import scheduler
from pages.ui.server.cache import RESULTS, Cache, size_of
from pages.ui.server.uploads import Upload
from pages.ui.session import background, state
from pages.ui.session.state import abandon_if_stale

T = TypeVar("T")

ALWAYS_ADMITTED = limits.BUILT_IN_CELLS / 20  # cells; a busy server still serves small experiments
_datasets, _results = Cache(36 * 2**20), Cache(RESULTS)  # built-in data only


def table(experiment: Experiment) -> Table:
    if (upload := _upload(experiment)) and upload.table:
        return upload.table
    return _datasets.get(experiment.source, lambda: builtin.load(experiment.source))


def dataset(experiment: Experiment) -> Dataset:
    if upload := _upload(experiment):
        return upload.dataset(experiment.preparation)

    def make() -> Dataset:
        with scheduler.loading_built_in.turn():
            made = prepare(source, experiment.preparation, admit=_admit)
            scheduler.built_in_cells.count_in(made)  # runs in progress keep it alive beyond the cache
        return made

    source = table(experiment)
    return _datasets.get((experiment.source, experiment.preparation), make)


def text_columns(experiment: Experiment) -> list[str]:
    """The features that are read as words."""
    return feature_names(table(experiment), experiment.preparation)[1]


def has_only_words(experiment: Experiment) -> bool:
    names, text = feature_names(table(experiment), experiment.preparation)
    return names == text


def cached(experiment: Experiment, key: Hashable, make: Callable[[], T]) -> T:
    """A result of this experiment's dataset; `key` holds whatever else it depends on. It must not hold the dataset."""
    return _cache(experiment).get((experiment.source, experiment.preparation, key), make)


def within_time(
    experiment: Experiment, key: Hashable, make: Callable[[T | None], T], finished: Callable[[T], bool]
) -> T:
    """`cached` for work that may run out of time. Such a result is its visitor's alone, until their next attempt.

    `make` is given what their last attempt reached, if anything.
    """
    here, key = state.visit(), (experiment.source, experiment.preparation, key)
    attempt, so_far = here.unfinished.peek(key) or (None, None)
    if so_far is not None and attempt == here.attempt:
        return so_far
    value = _cache(experiment).get(key, lambda: make(so_far), finished)
    if not finished(value):
        here.unfinished.put(key, (here.attempt, value))
    return value


def of_run(run: Run, key: Hashable, make: Callable[[], T]) -> T:
    """A result of a run. One that was cut short is its visitor's alone, and is known by how far it got."""
    experiment, trace = run.experiment, run.trace
    return cached(experiment, (experiment.model, experiment.solver, trace.stop, trace.iterations, key), make)


def optimum(experiment: Experiment) -> Optimum:
    def find(so_far: Optimum | None) -> Optimum:
        objective = objective_for(dataset(experiment), experiment.model)
        with turn(work(objective) * 100):
            return find_optimum(objective, limits.SECONDS / 4, watcher=abandon_if_stale, so_far=so_far)

    return within_time(experiment, ("optimum", experiment.model), find, lambda found: found.settled)


def identity(found: Optimum) -> Hashable:
    """For the key of what is made from an optimum, since a search that ran out of time may be carried on."""
    return found.settled, found.loss


def curve(experiment: Experiment) -> Finding | None:
    return cached(experiment, "curve", lambda: curved_data(dataset(experiment)))


def run(experiment: Experiment, patience: float | None = None) -> Run:
    """After `patience` seconds a long run is returned as it stands, with the stop reason RUNNING, and goes on."""
    data, here = dataset(experiment), state.visit()
    objective = objective_for(data, experiment.model)
    key = experiment.source, experiment.preparation, ("trace", experiment.model, experiment.solver)
    if here.job and here.job.experiment != experiment:
        here.job.cancel()
        here.job = None
    if background.cost(objective, experiment.solver) < background.QUICK:
        return limited_run(experiment, limits.SECONDS)
    if not (trace := _cache(experiment).peek(key)):
        trace = background.watch(here, experiment, data, patience)
        if trace.stop not in (Stop.RUNNING, Stop.INTERRUPTED, Stop.TIME_LIMIT):
            _cache(experiment).put(key, trace)
    return Run(experiment, data, objective, trace)


def limited_run(experiment: Experiment, seconds: float) -> Run:
    """A run made inside the rerun: a quick one, or one of several that share the time limit."""
    data = dataset(experiment)
    objective = objective_for(data, experiment.model)

    def train(_: Trace | None) -> Trace:
        with turn(background.cost(objective, experiment.solver)):
            return fit(experiment, data, seconds, abandon_if_stale).trace

    key = "trace", experiment.model, experiment.solver
    trace = within_time(experiment, key, train, lambda trace: trace.stop != Stop.TIME_LIMIT)
    return Run(experiment, data, objective, trace)


def turn(cost: float) -> AbstractContextManager[None]:
    """Wait for a turn to compute, unless a newer rerun replaces this one first. Turns must not be nested."""
    return scheduler.lane_for(cost).turn(abandon_if_stale)


@contextmanager
def turn_with_a_copy(experiment: Experiment, passes: int) -> Iterator[None]:
    """A turn for work that prepares the table afresh, for which an upload must first find the memory."""
    data = dataset(experiment)
    with turn(work(objective_for(data, experiment.model)) * passes):
        if _upload(experiment):
            scheduler.upload_bytes.admit(2 * size_of([data.train.X, data.texts]))
        yield


def _admit(cells: int) -> None:
    limits.require(cells, limits.BUILT_IN_CELLS, "cells for built-in data", "Choose fewer features or a lower degree.")
    if cells > ALWAYS_ADMITTED:
        scheduler.built_in_cells.admit(cells)


def _upload(experiment: Experiment) -> Upload | None:
    return state.visit().files.upload if experiment.source.dataset == UPLOAD else None


def _cache(experiment: Experiment) -> Cache:
    upload = _upload(experiment)
    return upload.cache if upload else _results
