"""The one training loop. It records what an optimizer yields, and owns every reason to stop."""

import math
from collections.abc import Callable

import numpy as np

from lrcore.experiment import Solver, check_pairing
from lrcore.model import Floats, clock
from lrcore.model.objective import Objective
from lrcore.optim.iterates import starting_weights, stretches
from lrcore.optim.second_look import way_onward
from lrcore.optim.trace import MOST_WEIGHTS, Recorder, Stop, Trace, frame_marks

# A loss that rises is not yet divergence: a large first step often recovers. One that has grown this much does not.
DIVERGED = 1e8

Watcher = Callable[[Recorder], bool | None]  # called every few milliseconds; returns True to interrupt


def minimise(
    objective: Objective,
    solver: Solver,
    time_limit: float | None = None,
    watcher: Watcher | None = None,
    start: Floats | None = None,
    most_weights: int = MOST_WEIGHTS,
    every_loss: bool = True,
) -> Trace:
    """Here "converged" says only that the loss can fall no further; `train` also checks that an optimum exists."""
    check_pairing(solver.optimizer, objective.l1)
    start = starting_weights(objective, solver) if start is None else start
    marks = frame_marks(solver.iterations * solver.updates_per_pass(objective.rows), objective.size, most_weights)
    recorder, began, seconds, done = Recorder(marks), clock.now(), 0.0, 0
    with np.errstate(over="ignore", invalid="ignore"):  # divergence is a result, which the loop reports
        for stretch in stretches(objective, solver, start, marks, every_loss):
            now = clock.now() - began
            pace = (now - seconds) / max(1, stretch.updates[-1] - done)
            for update, passes, weights, verdict in zip(*stretch, strict=True):
                loss, slope = verdict or (None, math.inf)
                if loss is not None and recorder.losses and not loss <= DIVERGED * max(1.0, recorder.losses[0]):
                    return recorder.trace(Stop.DIVERGED)
                recorder.add(weights, update, passes, seconds + pace * (update - done), loss)
                if verdict and (stop := _reason(solver, recorder.losses, slope)):
                    # Second-order methods have had their second look, and have gone on from it.
                    if stop == Stop.CONVERGED and solver.first_order and way_onward(objective, weights, solver.tol):
                        stop = Stop.STALLED
                    return recorder.trace(stop)
            seconds, done = now, stretch.updates[-1]
            if time_limit is not None and now > time_limit:
                return recorder.trace(Stop.TIME_LIMIT)
            if watcher and watcher(recorder):
                return recorder.trace(Stop.INTERRUPTED)
    return recorder.trace(Stop.STALLED)


def _reason(solver: Solver, losses: list[float], slope: float) -> Stop | None:
    if slope < solver.tol:
        return Stop.CONVERGED
    if len(losses) > 1 and abs(losses[-2] - losses[-1]) < solver.min_change:
        return Stop.STALLED
    return Stop.ITERATIONS if len(losses) > solver.iterations else None
