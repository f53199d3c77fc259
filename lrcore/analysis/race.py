"""One solver's part in a race between several on the same objective."""

from dataclasses import dataclass, replace

import numpy as np

from lrcore.analysis.history import affordable_frames, objective_at
from lrcore.model import Floats, Ints
from lrcore.model.cost import work
from lrcore.optim.loop import Watcher, minimise
from lrcore.optim.trace import Stop, Trace
from lrcore.optim.train import Optimum
from lrcore.run import Run

SEEDS = 5
CLOSE = 1.01  # a run has arrived once its loss stays below this multiple of the optimum's
WORK = 500_000_000  # a longer run is not repeated over seeds


@dataclass(frozen=True, eq=False)
class Racer:
    trace: Trace
    frames: Ints
    loss: Floats  # (seeds, frames); the first row is `trace` itself
    distance: Floats  # (seeds, frames) from the optimum's weights
    passes_needed: float | None  # after which the drawn curve stays within 1% of the optimum's loss


def racer(
    run: Run, optimum: Optimum, most_frames: int, time_limit: float | None = None, watcher: Watcher | None = None
) -> Racer:
    objective, solver, trace = run.objective, run.experiment.solver, run.trace
    frames = affordable_frames(len(trace.updates), objective, most_frames)
    paths = [trace.weights[frames]]
    if solver.updates_per_pass(objective.rows) > 1 and 0 < trace.iterations * work(objective) < WORK:
        for seed in range(solver.seed + 1, solver.seed + SEEDS):
            other = minimise(objective, replace(solver, seed=seed), time_limit and time_limit / SEEDS, watcher)
            places = other.updates.searchsorted(trace.updates[frames])
            paths.append(other.weights[np.minimum(places, len(other.updates) - 1)])
    offset = np.array(paths) - optimum.weights
    if objective.shape[0] > 1:
        offset -= offset.mean(axis=2, keepdims=True)  # a shift common to all classes is no distance
    loss = np.array([objective_at(objective, path) for path in paths])
    arrived = optimum.exists and trace.stop != Stop.DIVERGED
    needed = _passes_to_stay(loss[0], trace.passes[frames], CLOSE * optimum.loss) if arrived else None
    return Racer(trace, frames, loss, np.sqrt((offset**2).sum(axis=(2, 3))), needed)


def _passes_to_stay(loss: Floats, passes: Floats, bound: float) -> float | None:
    """A run that swings through the bound and out again has not got there."""
    outside = np.flatnonzero(~(loss <= bound))
    first_for_good = outside[-1] + 1 if len(outside) else 0
    return float(passes[first_for_good]) if first_for_good < len(loss) else None
