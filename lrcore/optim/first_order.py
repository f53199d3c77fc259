"""Gradient descent along two axes: how many rows an update sees, and the rule that turns its gradient into a step."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lrcore.experiment import Solver
from lrcore.model import Floats, Ints, kernels, threads
from lrcore.model.objective import Objective, read_only
from lrcore.optim import schedules
from lrcore.optim.trace import Stretch

CELLS_AT_ONCE = 60_000  # shuffled rows are gathered in pieces that fit the processor's cache
WORK_AT_ONCE = 20_000_000  # between two looks at the stopping rules: a few milliseconds
ITERATIONS_AT_ONCE = 256


class Batches(NamedTuple):
    """Update u learns from rows[starts[u] : stops[u]]. No `rows` means all of them, in their own order."""

    rows: Ints | None
    starts: Ints
    stops: Ints

    def part(self, first: int, last: int) -> "Batches":
        starts, stops = self.starts[first:last], self.stops[first:last]
        if self.rows is None or not len(starts):
            return Batches(self.rows, starts, stops)
        return Batches(self.rows[starts[0] : stops[-1]], starts - starts[0], stops - starts[0])


class Descent:
    """A run in progress: its weights, its rule's memory and its place in the shuffled rows."""

    def __init__(self, objective: Objective, solver: Solver, start: Floats) -> None:
        self.objective, self.solver = objective, solver
        self.weights, self.gradient = start.copy(), np.zeros(objective.shape)
        self.memory = np.zeros((2, *objective.shape))
        self.done = 0
        self.batch, self.per_pass = solver.batch(objective.rows), solver.updates_per_pass(objective.rows)
        self.total = solver.iterations * self.per_pass
        kinds = {"adam": kernels.ADAM, "momentum": kernels.NESTEROV if solver.nesterov else kernels.MOMENTUM}
        kind = kinds.get(solver.optimizer, kernels.PLAIN)
        self.rule = kernels.Rule(kind, float(solver.momentum), objective.l2, objective.l1, self.per_pass > 1)

    def plan(self) -> Iterator[Batches]:
        """The run's batches, some whole passes at a time. Each pass visits the rows in a fresh order."""
        n, iterations = self.objective.rows, self.solver.iterations
        at_once = max(1, min(ITERATIONS_AT_ONCE, WORK_AT_ONCE // self.objective.work, 1_000_000 // self.objective.size))
        shuffler = np.random.default_rng([self.solver.seed, 1])
        for first in range(0, iterations, at_once):
            passes = min(at_once, iterations - first)
            if self.per_pass == 1:
                yield Batches(None, np.zeros(passes, np.intp), np.full(passes, n))
            else:
                order = np.tile(np.arange(n), (passes, 1))
                shuffler.permuted(order, axis=1, out=order)
                edges = np.append(n * np.arange(passes)[:, None] + np.arange(0, n, self.batch), passes * n)
                yield Batches(order.ravel(), edges[:-1], edges[1:])

    def advance(self, batches: Batches, marks: Ints | None = None) -> tuple[Floats, Floats]:
        """Make these updates. Returns the weights just before each update in `marks`, and its batch's verdict."""
        marks = np.empty(0, np.intp) if marks is None else marks
        kept, verdicts = np.empty((len(marks), *self.objective.shape)), np.empty((len(marks), 2))
        count = len(batches.starts)
        if batches.rows is None and threads.parts(self.objective.work) > 1:
            self._advance_on_all_cores(count, marks, kept, verdicts)
            return kept, verdicts
        piece = count if batches.rows is None else CELLS_AT_ONCE // (self.batch * self.objective.shape[1])
        for first in range(0, count, max(1, piece)):
            last = first + max(1, piece)
            mine = slice(*marks.searchsorted([first, last]))
            self._descend(batches.part(first, last), marks[mine] - first, kept[mine], verdicts[mine])
        return kept, verdicts

    def stretches(self, frames: tuple[int, ...]) -> Iterator[Stretch]:
        """The iterates after each whole pass, and those within a pass that are among `frames`."""
        for batches in self.plan():
            first, count = self.done, len(batches.starts)
            if self.per_pass == 1:  # the batch is the whole table, so each update has judged the weights before it
                updates = list(range(first, first + count))
                weights, verdicts = self.advance(batches, np.arange(count))
                yield Stretch(updates, list(map(float, updates)), weights, verdicts.tolist())
                continue
            if first == 0:
                yield self._judged([0], self.weights[None].copy())
            inside = frames[bisect_left(frames, first + 1) : bisect_left(frames, first + count)]
            updates = sorted({*inside, *range(first + self.per_pass, first + count, self.per_pass)})
            weights, _ = self.advance(batches, np.array(updates, np.intp) - first)
            yield self._judged([*updates, self.done], np.concatenate([weights, self.weights[None]]))
        if self.per_pass == 1:
            yield self._judged([self.done], self.weights[None])

    def rates(self, count: int) -> Floats:
        return schedules.rates(self.solver, self.done, count, self.total)

    def _judged(self, updates: list[int], weights: Floats) -> Stretch:
        verdicts = [
            None if update % self.per_pass else list(self.objective.evaluate(w)[:2])
            for update, w in zip(updates, weights, strict=True)
        ]
        return Stretch(updates, [update / self.per_pass for update in updates], weights, verdicts)  # type: ignore[arg-type]

    def _descend(self, batches: Batches, marks: Ints, kept: Floats, verdicts: Floats) -> None:
        objective, (rows, starts, stops) = self.objective, batches
        X, y = objective.X, objective.y
        if rows is not None:
            X, y = read_only(X.take(rows, axis=0)), y[rows]
        scratch = np.empty((kernels.BLOCK, objective.shape[0]))
        kernels.descend(
            X, y, objective.class_weight, objective.units,
            starts, stops, self.rates(len(starts)), self.done, self.rule,
            self.weights, self.gradient, scratch, self.memory,
            marks, kept, verdicts,
        )  # fmt: skip
        self.done += len(starts)

    def _advance_on_all_cores(self, count: int, marks: Ints, kept: Floats, verdicts: Floats) -> None:
        for u, rate in enumerate(self.rates(count)):
            loss, slope, self.gradient = self.objective.evaluate(self.weights)
            kept[marks == u], verdicts[marks == u] = self.weights, (loss, slope)
            self.done += 1
            kernels.step(self.weights, self.gradient, self.memory, self.rule, rate, self.done)
