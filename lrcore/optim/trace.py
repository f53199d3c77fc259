"""What an optimizer yields, and the bounded record that is kept of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lrcore.grammar import counted
from lrcore.model import Floats, Ints

MOST_FRAMES = 240
MOST_WEIGHTS = 1_000_000  # over all frames


class Stop(StrEnum):
    ITERATIONS = "iterations"
    CONVERGED = "converged"  # the gradient is below `tol`, at an optimum that exists
    SEPARATED = "separated"  # the gradient is below `tol` only because the weights are on their way to infinity
    STALLED = "stalled"  # the loss has stopped changing, which is not proof of an optimum
    DIVERGED = "diverged"
    TIME_LIMIT = "time_limit"
    RUNNING = "running"
    INTERRUPTED = "interrupted"


class Stretch(NamedTuple):
    """Consecutive iterates. Fast optimizers yield many at once, so that Python's overhead is paid rarely."""

    updates: list[int]
    passes: list[float]
    weights: Floats  # (len(updates), K, d + 1)
    verdicts: Sequence[Sequence[float] | None]  # objective and slope after a whole iteration; None within a pass


@dataclass(frozen=True, eq=False)
class Trace:
    """A run's loss after every iteration, and its weights at a bounded number of frames."""

    losses: Floats  # (iterations + 1,) the objective, from the starting weights on
    loss_passes: Floats  # (iterations + 1,) passes over the data that each took
    weights: Floats  # (frames, K, d + 1) always with the first and the last finite ones
    updates: Ints  # (frames,)
    passes: Floats  # (frames,)
    seconds: Floats  # (frames,)
    stop: Stop

    def __repr__(self) -> str:
        return (
            f"<Trace: loss {self.losses[0]:.4g} to {self.losses[-1]:.4g} in {counted(self.iterations, 'iteration')}, "
            f"{counted(len(self.weights), 'frame')}, stop={self.stop.value!r}>"
        )

    @property
    def iterations(self) -> int:
        return len(self.losses) - 1


@lru_cache(256)
def frame_marks(updates: int, size: int, most_weights: int = MOST_WEIGHTS) -> tuple[int, ...]:
    """After which updates to keep the weights: all of them early on, when things move, then ever fewer."""
    frames = max(8, min(MOST_FRAMES, most_weights // size))
    marks = [0, 1]
    while marks[-1] < updates:
        growth = (updates / marks[-1]) ** (1 / max(1, frames - len(marks)))
        marks.append(min(updates, max(marks[-1] + 1, round(marks[-1] * growth))))
    return tuple(marks)


class Recorder:
    """Builds a Trace, one iterate at a time."""

    def __init__(self, marks: tuple[int, ...]) -> None:
        self._marks = frozenset(marks)
        self._frames: list[tuple[Floats, int, float, float]] = []
        self._whole = 0  # frames up to the last whole iteration; later ones may turn out to have diverged
        self._latest: list[tuple[Floats, int, float, float]] = []
        self.losses: list[float] = []
        self._passes: list[float] = []

    def add(self, weights: Floats, update: int, passes: float, seconds: float, loss: float | None) -> None:
        marked = update in self._marks
        if marked:
            self._frames.append((weights.copy(), update, passes, seconds))
        if loss is not None:
            self.losses.append(loss)
            self._passes.append(passes)
            self._whole = len(self._frames)
            self._latest = [] if marked else [(weights, update, passes, seconds)]

    def trace(self, stop: Stop) -> Trace:
        weights, updates, passes, seconds = map(np.array, zip(*self._frames[: self._whole], *self._latest, strict=True))
        return Trace(np.array(self.losses), np.array(self._passes), weights, updates, passes, seconds, stop)
