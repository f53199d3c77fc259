"""Stop a run just before any one update, and give every value on the way through it.

The weights before and after come from the trainer. All between is worked forwards from the gradient, so the two meet
only if the trainer follows the rule. What is only rounding noise is given as 0.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from lrcore.experiment import Solver
from lrcore.model import Floats, Ints, formulas
from lrcore.model.loops import count_of
from lrcore.model.objective import Objective
from lrcore.model.row import Row, one_row, without_noise
from lrcore.model.rows import dense
from lrcore.optim import curvature, rules
from lrcore.optim.first_order import Batches, Descent
from lrcore.optim.iterates import second_order_iterates, starting_weights
from lrcore.optim.sampling import on_rows
from lrcore.optim.second_order import Move, Way
from lrcore.optim.trace import Trace

GRADIENT_NOISE = 1e-14  # for a feature of size 1
SCORE_NOISE = 1e-13
HESSIAN_NOISE = 1e-12  # relative to the diagonal

Pulse = Callable[[], None]  # called every few milliseconds; it may raise


@dataclass(frozen=True, eq=False)
class RuleStep:
    """A first-order update. The states are the rule's own NamedTuple, with an array in each field."""

    rate: float
    old: Any
    new: Any
    direction: Floats
    stepped: Floats  # the weights before any L1 penalty
    debt: rules.Debt  # from earlier updates
    owed: float  # with this one


@dataclass(frozen=True, eq=False)
class SearchStep:
    """A second-order update. Only Newton's method has a Hessian to show."""

    move: Move
    hessian: Floats | None = None
    solved: Floats | None = None  # the matrix that stands in for it; the same one, unless under softmax
    held: tuple[int, ...] = ()  # weights left where they are, because it is singular


@dataclass(frozen=True, eq=False)
class Update:
    done: int  # updates before this one
    before: Floats
    rows: Ints  # the training rows that it learned from
    total: Floats  # the sum of their gradients
    gradient: Floats
    step: RuleStep | SearchStep
    after: Floats


def replay(objective: Objective, solver: Solver, done: int, pulse: Pulse = lambda: None) -> Update:
    """The update that follows `done` earlier ones."""
    if solver.first_order:
        return _first_order(objective, solver, done, pulse)
    iterates = second_order_iterates(objective, solver, starting_weights(objective, solver))
    for _ in islice(iterates, done):
        pulse()
    here, there = islice(iterates, 2)
    noise = SCORE_NOISE / _sizes(objective)
    move = there.move._replace(direction=without_noise(there.move.direction, noise))
    step = _newton_step(objective, here.weights, move) if solver.exact else SearchStep(move)
    before, after = without_noise(here.weights, noise), without_noise(there.weights, noise)
    return Update(done, before, np.arange(objective.rows), *_gradients(objective, here.weights), step, after)


def _first_order(objective: Objective, solver: Solver, done: int, pulse: Pulse) -> Update:
    descent, batch = _paused(objective, solver, done, pulse)
    before, state = descent.weights.copy(), descent.state.copy()
    debt = rules.Debt(float(descent.debt.owed[0]), descent.debt.taken.copy())
    rate, (apply, State) = float(descent.rates(1)[0]), descent.rule
    descent.advance(batch)

    rows = np.arange(objective.rows) if batch.rows is None else batch.rows
    total, gradient = _gradients(objective if batch.rows is None else on_rows(objective, rows), before)
    # Noise in an earlier gradient has left this much in the state and in the weights.
    # A weight that only the penalty pulls at, such as a rare word's, can really be as small.
    noise = np.where((total == 0) & (gradient != 0), 0.0, GRADIENT_NOISE)
    drift, residue = apply(noise, State(*np.zeros(len(state))), 0, solver.momentum)
    old = State(*map(without_noise, state, residue))
    before, after = without_noise(before, rate * drift), without_noise(descent.weights, rate * drift)

    direction, new = apply(gradient, old, done, solver.momentum)
    stepped = rules.step(before, rate, direction)
    owed = rules.owing(debt.owed, rate, objective.l1)
    return Update(done, before, rows, total, gradient, RuleStep(rate, old, new, direction, stepped, debt, owed), after)


def _paused(objective: Objective, solver: Solver, done: int, pulse: Pulse) -> tuple[Descent, Batches]:
    """The run after `done` updates, and its next batch."""
    descent = Descent(objective, solver, starting_weights(objective, solver))
    for batches in descent.plan():
        pulse()
        skipped = min(done - descent.done, len(batches.starts))
        descent.advance(batches.part(0, skipped))
        if skipped < len(batches.starts):
            return descent, batches.part(skipped, skipped + 1)
    raise IndexError(f"The run has no update after number {done}")


def _gradients(batch: Objective, weights: Floats) -> tuple[Floats, Floats]:
    """The sum over the batch's rows, and the gradient that is made of it."""
    pull = formulas.penalty_slope(weights, batch.l2)
    pull[:, 0] = 0.0
    if batch.rows == 1:  # no sum, so nothing cancels
        total = row_of(batch, 0, weights).gradient
        return total, total + pull
    noise = GRADIENT_NOISE * _sizes(batch)
    mean = without_noise(replace(batch, l2=0.0).evaluate(weights).gradient, noise)
    return batch.rows * mean, without_noise(mean + pull, noise)


def _sizes(objective: Objective) -> Floats:
    """Each term's root mean square, and 1 for the intercept and for a column of zeros."""
    X = objective.present.X
    squares = X.power(2).sum(axis=0) if objective.sparse else np.einsum("ij,ij->j", X, X)
    sizes = np.sqrt(squares / X.shape[0])
    return np.append(1.0, np.where(sizes > 0, sizes, 1.0))


def _newton_step(objective: Objective, weights: Floats, move: Move) -> SearchStep:
    hessian = objective.hessian(weights)
    scale = np.sqrt(hessian.diagonal())
    hessian = without_noise(hessian, HESSIAN_NOISE * np.outer(scale, scale))
    if move.way != Way.HESSIAN:
        return SearchStep(move, hessian)
    solved = curvature.pinned(hessian.copy(), objective.shape[0])
    held = np.flatnonzero(move.direction.ravel() == 0).tolist() if curvature.Cholesky(solved).singular else []
    return SearchStep(move, hessian, solved, tuple(held))


def row_of(objective: Objective, row: int, weights: Floats) -> Row:
    label = int(objective.y[row])
    weight = count_of(objective.relative_counts, row) * objective.class_weight[label]
    return one_row(dense(objective.X[row : row + 1])[0], label, float(weight), weights)


def with_frame(trace: Trace, objective: Objective, solver: Solver, done: int, pulse: Pulse = lambda: None) -> Trace:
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
