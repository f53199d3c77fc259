"""One solver's part in a race between several on the same objective."""

from dataclasses import dataclass, replace

import numpy as np

from lrcore.analysis.history import affordable_frames, objective_at
from lrcore.model import Floats, Ints
from lrcore.optim.loop import Watcher, minimise
from lrcore.optim.trace import Trace
from lrcore.optim.train import Optimum
from lrcore.run import Run

SEEDS = 5
WORK = 500_000_000  # a longer run is not repeated over seeds


@dataclass(frozen=True, eq=False)
class Racer:
    trace: Trace
    frames: Ints
    loss: Floats  # (seeds, frames); the first row is `trace` itself
    distance: Floats  # (seeds, frames) from the optimum's weights
    passes_needed: float | None  # to come within 1% of the optimum's loss


def racer(
    run: Run, optimum: Optimum, most_frames: int, time_limit: float | None = None, watcher: Watcher | None = None
) -> Racer:
    objective, solver, trace = run.objective, run.experiment.solver, run.trace
    frames = affordable_frames(len(trace.updates), objective, most_frames)
    paths = [trace.weights[frames]]
    if solver.updates_per_pass(objective.rows) > 1 and 0 < trace.iterations * objective.work < WORK:
        for seed in range(solver.seed + 1, solver.seed + SEEDS):
            other = minimise(objective, replace(solver, seed=seed), time_limit and time_limit / SEEDS, watcher)
            places = other.updates.searchsorted(trace.updates[frames])
            paths.append(other.weights[np.minimum(places, len(other.updates) - 1)])
    offset = np.array(paths) - optimum.weights
    if objective.shape[0] > 1:
        offset -= offset.mean(axis=2, keepdims=True)  # a shift common to all classes is no distance
    close = np.flatnonzero((trace.losses <= 1.01 * optimum.loss) & optimum.exists)
    loss = np.array([objective_at(objective, path) for path in paths])
    return Racer(
        trace,
        frames,
        loss,
        np.sqrt((offset**2).sum(axis=(2, 3))),
        float(trace.loss_passes[close[0]]) if len(close) else None,
    )
