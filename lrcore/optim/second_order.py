"""Newton's method and L-BFGS: step along -H^-1 g, as far as a line search allows."""

import math
from collections import deque
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from lrcore import limits
from lrcore.model import Floats
from lrcore.model.objective import Evaluation, Objective
from lrcore.optim import curvature
from lrcore.optim.curvature import Inverse

MOST_DENSE = 2048  # weights; past this a Hessian takes too long and too much memory
PAIRS, FEW_PAIRS = 15, 6  # that L-BFGS remembers
LONG = 10_000  # entries, from which BLAS shares a product between threads


class Way(Enum):
    """Where a direction came from."""

    HESSIAN = auto()
    ESTIMATE = auto()  # of the Hessian, from earlier steps or from a sample
    DIAGONAL = auto()  # each column's own curvature, after the better direction failed
    CAREFUL = auto()  # the Hessian of untangled columns, after the usual steps stopped short
    SAMPLE = auto()  # straight to the optimum of a sample
    NOWHERE = auto()  # no step lowers the loss


class Move(NamedTuple):
    way: Way
    direction: Floats
    length: float = 1.0  # the share of the direction that was taken


class Iterate(NamedTuple):
    weights: Floats
    at: Evaluation
    passes: float  # over the data, so far; a Hessian counts as one
    move: Move  # that led here
    promise: float = math.inf  # twice the fall in loss that the next step is expected to bring

    @property
    def slope(self) -> float:
        """What `tol` bounds. In a long flat valley the gradient is small while much is still to gain."""
        return max(self.at.slope, math.sqrt(abs(self.promise)) / 10)


def begin(objective: Objective, weights: Floats) -> Iterate:
    return Iterate(weights, objective.evaluate(weights), 0.0, Move(Way.NOWHERE, np.zeros(weights.shape)))


def line_search(
    objective: Objective,
    here: Iterate,
    step: Floats,
    passes: float,
    way: Way = Way.ESTIMATE,
    signs: Floats | None = None,
) -> Iterate | None:
    """Shorten the step until the loss falls by a share of what was promised (Armijo's rule).

    With `signs`, a weight that would get the opposite sign stops at 0.
    """
    length, rounding = 1.0, 1e-15 * here.at.loss
    for tries in range(1, 31):
        weights = here.weights + length * step
        if signs is not None:
            weights[weights * signs < 0] = 0.0
        at = objective.evaluate(weights)
        rise = at.loss - here.at.loss
        if rise <= -1e-4 * length * here.promise or (rise <= 8 * rounding and at.slope < here.at.slope):
            taken = step if signs is None else (weights - here.weights) / length
            return Iterate(weights, at, here.passes + passes + tries, Move(way, taken, length))
        if not length * here.promise > rounding:
            break
        parabola = length * here.promise / (2 * (rise + length * here.promise))
        length *= min(0.5, parabola) if parabola > 0.1 else 0.1
    return None


def dot(a: Floats, b: Floats) -> float:
    """BLAS's threads stay busy after a long product, and would take the cores from the next pass over the rows."""
    return float(np.vdot(a, b) if a.size < LONG else np.einsum("kj,kj", a, b))


def pairs_for(objective: Objective) -> int:
    """Beside a wide sparse table, many pairs would take more memory and time than its rows do."""
    return min(PAIRS, max(FEW_PAIRS, objective.cells // (8 * objective.size))) if objective.wide else PAIRS


class Memory:
    """L-BFGS: the last steps and their changes in gradient correct a first guess at H^-1."""

    def __init__(self, guess: Inverse, pairs: int = PAIRS) -> None:
        self._guess, self._scale = guess, 1.0
        self._pairs: deque[tuple[Floats, Floats, float]] = deque(maxlen=pairs)

    def learn(self, before: Iterate, after: Iterate) -> None:
        moved, change = after.weights - before.weights, after.at.gradient - before.at.gradient
        curving, guessed = dot(moved, change), dot(change, self._guess(change))
        if curving > 1e-300 and guessed > 1e-300:
            self._pairs.append((moved, change, curving))
            self._scale = curving / guessed

    def confine(self, free: Floats) -> None:
        """Forget all about the weights for which `free` is 0."""
        known = list(self._pairs)
        self._pairs.clear()
        for moved, change, _ in known:
            moved *= free
            change *= free
            if (curving := dot(moved, change)) > 1e-300:
                self._pairs.append((moved, change, curving))

    def start_from(self, guess: Inverse) -> None:
        """Another first guess, for the same pairs to correct."""
        self._guess = guess
        if self._pairs:
            _, change, curving = self._pairs[-1]
            self._scale = curving / max(dot(change, guess(change)), 1e-300)

    def __call__(self, gradient: Floats) -> Floats:
        shares = []
        for moved, change, curving in reversed(self._pairs):
            shares.append(dot(moved, gradient) / curving)
            gradient = gradient - shares[-1] * change
        step = self._scale * self._guess(gradient)
        for moved, change, curving in self._pairs:
            step += (shares.pop() - dot(change, step) / curving) * moved
        return step


def propose(here: Iterate, inverse: Inverse) -> tuple[Iterate, Floats]:
    step = -inverse(here.at.gradient)
    return here._replace(promise=-dot(here.at.gradient, step)), step


def newton(objective: Objective, weights: Floats) -> Iterator[Iterate]:
    limits.require(objective.size, MOST_DENSE, "weights for Newton's method", "Use L-BFGS or Auto.")
    here: Iterate | None = begin(objective, weights)
    while here:
        here, step = propose(here, curvature.exact(objective, here.weights))
        yield here
        # Far from the data every probability is 0 or 1 and the Hessian is flat; the gradient still points downhill.
        after = line_search(objective, here, step, 1, Way.HESSIAN) if here.promise > 0 else None
        here = after or line_search(objective, *propose(here, curvature.diagonal(objective)), 1, Way.DIAGONAL)


def lbfgs(objective: Objective, weights: Floats, guess: Inverse | None = None) -> Iterator[Iterate]:
    here, memory = begin(objective, weights), Memory(guess or curvature.diagonal(objective))
    while True:
        here, step = propose(here, memory)
        yield here
        if not (after := line_search(objective, here, step, passes=0)):
            return
        memory.learn(here, after)
        here = after
