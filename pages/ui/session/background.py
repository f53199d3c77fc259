"""Which runs are too long for a rerun, and how their visitor watches them."""

import time
from concurrent.futures import wait

from lrcore import Experiment
from lrcore.data.prepare import Dataset
from lrcore.experiment import Solver
from lrcore.model.cost import work
from lrcore.model.objective import Objective
from lrcore.optim.trace import Trace
from pages.ui.server.jobs import Job
from pages.ui.session.state import abandon_if_stale
from pages.ui.session.visit import Visit

# In the units of `work`.
QUICK = 60_000_000  # about 25 ms
FIRST_ORDER_OVERHEAD = 20_000  # of one iteration, on any data
SECOND_ORDER_OVERHEAD = 300_000

STEPS_TO_CONVERGE = 50  # a second-order method seldom needs more


def cost(objective: Objective, solver: Solver) -> float:
    """A rough forecast for a whole run, in the units of `work`."""
    one_pass: float = work(objective)
    if solver.first_order:
        if solver.updates_per_pass(objective.rows) > 1:
            one_pass *= 3
        return solver.iterations * (one_pass + FIRST_ORDER_OVERHEAD)
    if solver.exact:
        one_pass *= objective.size / 10 + 1
    steps = solver.iterations
    if solver.tol:
        steps = min(steps, STEPS_TO_CONVERGE)
    return steps * (one_pass + SECOND_ORDER_OVERHEAD)


def watch(here: Visit, experiment: Experiment, data: Dataset, patience: float | None) -> Trace:
    """The trace of the visitor's job, which is started if need be: at its end, or after `patience` seconds."""
    if not here.job or here.job.gave_up:
        here.job = Job(experiment, data)
    job = here.job
    began = job.seen = time.monotonic()
    while not wait([job.result], timeout=0.05).done:
        job.seen = time.monotonic()
        abandon_if_stale()
        if patience and job.so_far and not job.stopped and job.seen - began >= patience:
            return job.so_far
    if job.gave_up:
        return watch(here, experiment, data, patience)
    return job.result.result()
