"""Gradient descent along two axes: how many rows an update sees, and the rule that turns its gradient into a step."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lrcore.experiment import Solver
from lrcore.model import Floats, Ints, threads
from lrcore.model.cost import work
from lrcore.model.loops import scratch
from lrcore.model.objective import Objective
from lrcore.model.rows import for_kernels, read_only, take
from lrcore.optim import lazy, loops, rules, schedules
from lrcore.optim.table import PLAIN
from lrcore.optim.trace import Stretch

CELLS_AT_ONCE = 60_000  # shuffled rows are gathered in pieces that fit the processor's cache
WORK_AT_ONCE = 20_000_000  # between two looks at the stopping rules: a few milliseconds
ITERATIONS_AT_ONCE = 256
STRONG_L2 = 0.5  # the share of a weight that an update takes; from here on, it cannot be put off for long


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
    """A run in progress: its weights, its rule's state and its place in the shuffled rows."""

    def __init__(self, objective: Objective, solver: Solver, start: Floats) -> None:
        self.objective, self.solver = objective, solver
        self.weights, self.rule = start.copy(), solver.rule()
        self.state = np.zeros((len(self.rule.state._fields), *objective.shape))
        self.debt = rules.Debt(np.zeros(1), np.zeros(objective.shape))
        self._gradient = np.empty(objective.shape)
        self._scores, self._residuals, self._losses = scratch(objective.classes)
        self.done = 0
        self.batch, self.per_pass = solver.batch(objective.rows), solver.updates_per_pass(objective.rows)
        self.total = solver.iterations * self.per_pass
        self.constants = loops.Constants(float(solver.momentum), objective.l2, objective.l1, self.per_pass > 1)
        self.lazy = objective.sparse and self.rule == PLAIN and self.per_pass > 1
        self._met = np.empty(0)  # see `lazy.descend`

    def plan(self) -> Iterator[Batches]:
        """The run's batches, usually some whole passes at a time. Each pass visits the rows in a fresh order."""
        n, iterations = self.objective.rows, self.solver.iterations
        cost = work(self.objective) * (1 if self.per_pass == 1 else 16)
        at_once = max(1, min(iterations, ITERATIONS_AT_ONCE, WORK_AT_ONCE // cost, 1_000_000 // self.objective.size))
        edges = np.append(n * np.arange(at_once)[:, None] + np.arange(0, n, self.batch), at_once * n)
        shuffler = np.random.default_rng([self.solver.seed, 1])
        for first in range(0, iterations, at_once):
            passes = min(at_once, iterations - first)
            if self.per_pass == 1:
                yield Batches(None, np.zeros(passes, np.intp), np.full(passes, n))
            else:
                order = np.empty((passes, n), np.intp)
                loops.shuffle(order, shuffler.random((passes, n)))
                updates = passes * self.per_pass
                yield from self._in_time(Batches(order.ravel(), edges[:updates], edges[1 : updates + 1]))

    def advance(self, batches: Batches, marks: Ints | None = None) -> tuple[Floats, Floats]:
        """Make these updates. Returns the weights just before each update in `marks`, and a full batch's verdict."""
        marks = np.empty(0, np.intp) if marks is None else marks
        kept, verdicts = np.empty((len(marks), *self.objective.shape)), np.empty((len(marks), 2))
        if batches.rows is not None and self.lazy:
            self._lazily(batches, marks, kept)
        elif batches.rows is not None and self.batch == 1 and self.rule == PLAIN:
            self._row_by_row(batches.rows[: len(batches.starts)], marks, kept)
        elif batches.rows is not None:
            piece = max(1, CELLS_AT_ONCE // (self.batch * (1 + self.objective.cells // self.objective.rows)))
            for first in range(0, len(batches.starts), piece):
                mine = slice(*marks.searchsorted([first, first + piece]))
                self._batch_by_batch(
                    batches.part(first, first + piece), marks[mine] - first, kept[mine], verdicts[mine]
                )
        elif threads.parts(work(self.objective)) == 1:
            self._batch_by_batch(batches, marks, kept, verdicts)
        else:
            self._on_all_cores(len(batches.starts), marks, kept, verdicts)
        return kept, verdicts

    def stretches(self, frames: tuple[int, ...], every_loss: bool = True) -> Iterator[Stretch]:
        """The iterates after each whole pass, and those within a pass that are among `frames`.

        Without `every_loss`, a lazy run whose stopping rules read no loss spends no pass on one between its ends.
        """
        if self.lazy and not (every_loss or self.solver.tol or self.solver.min_change):
            yield from self._judged_in_passing(frames)
            return
        if self.per_pass > 1:
            yield from threads.pipelined(self._judged, self._noisy_iterates(frames))
            return
        for batches in self.plan():  # the batch is the whole table, so each update judges the weights before it
            updates = list(range(self.done, self.done + len(batches.starts)))
            weights, verdicts = self.advance(batches, np.arange(len(updates)))
            yield Stretch(updates, list(map(float, updates)), weights, verdicts.tolist())
        yield self._judged(([self.done], self.weights[None]))

    def rates(self, count: int) -> Floats:
        return schedules.rates(self.solver, self.done, count, self.total)

    def _in_time(self, batches: Batches) -> Iterator[Batches]:
        """Sparse rows are short, yet an update may touch every weight. Then even one pass can take too long."""
        objective = self.objective
        if not objective.sparse or (self.lazy and self.rates(1)[0] * objective.l2 < STRONG_L2):
            yield batches
            return
        piece = max(1, WORK_AT_ONCE // objective.size)
        for first in range(0, len(batches.starts), piece):
            yield batches.part(first, first + piece)

    def _noisy_iterates(self, frames: tuple[int, ...]) -> Iterator[tuple[list[int], Floats]]:
        for batches in self.plan():
            first, last = self.done, self.done + len(batches.starts)
            wanted = {
                *frames[bisect_left(frames, first) : bisect_left(frames, last)],
                *range(first + -first % self.per_pass, last, self.per_pass),
            }
            updates = sorted(wanted - {first} if first else wanted)
            weights, _ = self.advance(batches, np.array([*updates, last], np.intp) - first)
            weights[-1] = self.weights  # no update of these follows `last`, so its place is still empty
            yield [*updates, last], weights

    def _judged(self, iterates: tuple[list[int], Floats]) -> Stretch:
        updates, weights = iterates
        verdicts = [None if u % self.per_pass else self._verdict(weights[i]) for i, u in enumerate(updates)]
        return Stretch(updates, [update / self.per_pass for update in updates], weights, verdicts)

    def _judged_in_passing(self, frames: tuple[int, ...]) -> Iterator[Stretch]:
        """A pass is judged by the losses that its rows had when their turn came, and by the penalty at its end."""
        objective, met = self.objective, 0.0
        for updates, weights in self._noisy_iterates(frames):
            verdicts: list[tuple[float, float] | None] = [None] * len(updates)
            for i, update in enumerate(updates):
                met += self._met[i]
                if update in (0, self.total):
                    verdicts[i] = self._verdict(weights[i])
                elif update % self.per_pass == 0:
                    verdicts[i], met = (met / objective.rows + float(objective.penalty(weights[i])), np.inf), 0.0
            yield Stretch(updates, [update / self.per_pass for update in updates], weights, verdicts)

    def _verdict(self, weights: Floats) -> tuple[float, float]:
        """The loss and the slope. Under `tol` = 0 nothing reads the slope."""
        if self.solver.tol > 0 or not self.objective.sparse:
            return self.objective.evaluate(weights)[:2]
        return self.objective.loss(weights), np.inf

    def _row_by_row(self, rows: Ints, marks: Ints, kept: Floats) -> None:
        objective = self.objective
        loops.by_row(
            objective.X, objective.y, objective.relative_counts, objective.class_weight, rows, self.rates(len(rows)),
            self.constants, self.weights, self._scores, self._residuals, self.debt, marks, kept,
        )  # fmt: skip
        self.done += len(rows)

    def _lazily(self, batches: Batches, marks: Ints, kept: Floats) -> None:
        objective, (rows, starts, stops), count = self.objective, batches, len(batches.starts)
        assert rows is not None
        scores, residuals = np.empty((2, self.batch, objective.shape[0]))
        ledger = np.empty((count + 1 if objective.l1 and objective.l2 else 1, 2))
        self._met = np.empty(len(marks) + 1)
        lazy.descend(
            objective.kernel_X, objective.y, objective.relative_counts, objective.class_weight,
            rows, starts, stops, self.rates(count), self.constants,
            self.weights, scores, residuals, self._losses, self.debt, ledger, marks, kept, self._met,
        )  # fmt: skip
        self.done += count

    def _batch_by_batch(self, batches: Batches, marks: Ints, kept: Floats, verdicts: Floats) -> None:
        objective, (rows, starts, stops) = self.objective, batches
        X, y, N = objective.kernel_X, objective.y, objective.relative_counts
        if rows is not None:
            X, y, N = for_kernels(take(objective.X, rows)), y[rows], read_only(N[rows]) if len(N) else N
        loops.by_batch(self.rule)(
            X, y, N, objective.class_weight, objective.units,
            starts, stops, self.rates(len(starts)), self.done, self.constants,
            self.weights, self._gradient, self._scores, self._residuals, self._losses, self.state, self.debt,
            marks, kept, verdicts,
        )  # fmt: skip
        self.done += len(starts)

    def _on_all_cores(self, count: int, marks: Ints, kept: Floats, verdicts: Floats) -> None:
        """The pass over the rows is nearly all of the work, so the rule can run in NumPy, on all weights at once."""
        for u, rate in enumerate(self.rates(count)):
            loss, slope, gradient = self.objective.evaluate(self.weights)
            kept[marks == u], verdicts[marks == u] = self.weights, (loss, slope)
            direction, state = self.rule.apply(gradient, self.rule.state(*self.state), self.done, self.constants.beta)
            self.weights, self.state = rules.step(self.weights, rate, direction), np.reshape(state, self.state.shape)
            if self.constants.l1 > 0:
                loops.shrink_alone(self.weights, self.debt, self.constants, rate)
            self.done += 1
