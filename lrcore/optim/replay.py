"""Stop a run just before any one update and look inside it. The trainer's own code makes the update."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from lrcore.experiment import FIRST_ORDER, Solver
from lrcore.model import Floats, Ints
from lrcore.model.objective import Objective
from lrcore.optim.first_order import Descent
from lrcore.optim.iterates import second_order_iterates, starting_weights
from lrcore.optim.trace import Trace


@dataclass(frozen=True, eq=False)
class Update:
    before: Floats
    rows: Ints  # the training rows that it learned from
    gradient: Floats
    rate: float  # the learning rate, or the length that the line search chose
    after: Floats
    memory_before: Floats | None = None  # momentum's velocity, or Adam's two averages
    memory_after: Floats | None = None


def replay(objective: Objective, solver: Solver, done: int, pulse: Callable[[], None] = lambda: None) -> Update:
    """The update that follows `done` earlier ones. `pulse` is called every few milliseconds, and may raise."""
    start, every_row = starting_weights(objective, solver), np.arange(objective.rows)
    if solver.optimizer not in FIRST_ORDER:
        iterates = second_order_iterates(objective, solver, start)
        for _ in islice(iterates, done):
            pulse()
        before, after = islice(iterates, 2)
        return Update(
            before.weights, every_row, objective.evaluate(before.weights).gradient, after.length, after.weights
        )

    descent = Descent(objective, solver, start)
    for batches in descent.plan():
        pulse()
        skipped = min(done - descent.done, len(batches.starts))
        descent.advance(batches.part(0, skipped))
        if skipped < len(batches.starts):
            weights, memory, rate = descent.weights.copy(), descent.memory.copy(), float(descent.rates(1)[0])
            descent.advance(batch := batches.part(skipped, skipped + 1))
            rows = every_row if batch.rows is None else batch.rows
            gradient = objective.on_rows(rows).evaluate(weights).gradient
            return Update(weights, rows, gradient, rate, descent.weights, memory, descent.memory)
    raise IndexError(f"The run has no update after number {done}")


def with_frame(
    trace: Trace, objective: Objective, solver: Solver, done: int, pulse: Callable[[], None] = lambda: None
) -> Trace:
    """The trace with a frame after exactly `done` updates, if the run got that far."""
    if done in trace.updates or not 0 < done < trace.updates[-1]:
        return trace
    place = int(trace.updates.searchsorted(done))

    def with_time(times: Floats) -> Floats:
        return np.insert(times, place, np.interp(done, trace.updates, times))

    return replace(
        trace,
        weights=np.insert(trace.weights, place, replay(objective, solver, done, pulse).before, axis=0),
        updates=np.insert(trace.updates, place, done),
        passes=with_time(trace.passes),
        seconds=with_time(trace.seconds),
    )
