"""Did training fall short? Judged by the course of the loss, and by the predictions that it ends with."""

import math
from typing import NamedTuple

import numpy as np

from lrcore.analysis.diagnosis.rates import is_noisy
from lrcore.analysis.findings import LostRecall, Shortfall
from lrcore.data.prepare import Dataset
from lrcore.model import Floats, Ints
from lrcore.model.scores import outcome, scores
from lrcore.optim.trace import Stop, Trace
from lrcore.optim.train import Optimum
from lrcore.run import Run

NEAR_GAP = 0.02  # a loss is near the best if it is within this much,
NEAR_SHARE = 0.05  # or within this share of it
FALL_LEFT = 0.12  # a run is behind if more than this share of the possible fall in loss is left

SHORTEST_TAIL = 4  # fewer losses than this show no pattern
ROUNDING = 1e-9  # a smaller rise is no rise
RISING_SHARE = 0.2  # an oscillating loss rises in more than this share of its steps,
SWING = 0.001  # and swings by more than this share of itself
JITTER = 0.002  # the mean rise per pass at which noise matters

# A rare class adds little to the loss, so a run can be near the best loss and still miss most of that class.
LEAST_EXCESS = 0.02  # this close to the best loss, predictions differ only where they are toss-ups
RECALL_KEPT = 0.75  # a class is lost if the run has less than this share of the better fit's recall,
RECALL_GAP = 0.1  # if the two recalls are this far apart,
LEAST_CASES = 5  # and if that makes at least this many cases


class Symptoms(NamedTuple):
    shortfall: Shortfall
    unstable: bool
    jittery: bool


def symptoms(run: Run, optimum: Optimum) -> Symptoms | None:
    """None for a healthy run."""
    trace, solver = run.trace, run.experiment.solver
    if trace.stop in (Stop.CONVERGED, Stop.SEPARATED):
        return None
    loss = float(trace.losses[-1])
    best = min(optimum.loss, float(trace.losses.min()))  # a search that ran out of time may trail the run
    start = min(trace.losses[0], math.log(run.objective.classes))  # a bad random start earns no credit
    behind = loss - best > max(NEAR_GAP, FALL_LEFT * (start - best))
    noisy = is_noisy(solver, run.objective)
    unstable = is_unstable(trace, best, noisy)
    jittery = noisy and solver.schedule == "constant" and _jitters(trace, best)
    lost = _lost_recall(run, optimum)
    if not (behind or unstable or jittery or lost):
        return None
    shortfall = Shortfall(loss=loss, reachable=best, diverged=trace.stop == Stop.DIVERGED, lost=lost)
    return Symptoms(shortfall, unstable, jittery)


def is_unstable(trace: Trace, best: float, noisy: bool) -> bool:
    """Far from the best loss at the end, and not on the way there. A rise that recovers is not instability."""
    if trace.stop == Stop.DIVERGED:
        return True
    late = tail(trace)
    end = max(late[-1], late.mean()) if noisy else late[-1]
    if end > max(trace.losses[0], _near(best)):
        return True
    if noisy or len(late) < SHORTEST_TAIL:
        return False
    oscillates = np.mean(np.diff(late) > ROUNDING) > RISING_SHARE and np.ptp(late) > SWING * late.mean()
    return bool(oscillates and late.mean() > _near(best))


def tail(trace: Trace) -> Floats:
    """The losses of the run's last quarter."""
    return trace.losses[-max(2, len(trace.losses) // 4) :]


def _near(best: float) -> float:
    return best + max(NEAR_GAP, NEAR_SHARE * best)


def _jitters(trace: Trace, best: float) -> bool:
    late = tail(trace)
    if len(late) < SHORTEST_TAIL:
        return False
    return bool(np.maximum(np.diff(late), 0).mean() > JITTER and late.mean() > _near(best))


def _lost_recall(run: Run, optimum: Optimum) -> LostRecall | None:
    """The class that loses most by the run's stopping where it did, if any loses much."""
    if optimum.excess(float(run.trace.losses[-1])) < LEAST_EXCESS:
        return None
    cases = run.dataset.train.cases.by_class(len(run.dataset.classes))
    found, findable = _hits(run.dataset, run.weights), _hits(run.dataset, optimum.weights)
    missed = findable - found
    lost = (found < RECALL_KEPT * findable) & (missed >= RECALL_GAP * cases) & (missed >= LEAST_CASES)
    if not lost.any():
        return None
    k = max(np.flatnonzero(lost), key=lambda k: missed[k] / cases[k])
    return LostRecall(
        label=run.dataset.class_names[k], recall=float(found[k] / cases[k]), reachable=float(findable[k] / cases[k])
    )


def _hits(dataset: Dataset, weights: Floats) -> Ints:
    """How many training cases of each class these weights get right."""
    train = dataset.train
    with np.errstate(over="ignore", invalid="ignore"):  # a diverged run's scores may overflow
        guesses = outcome(scores(train.X, weights)).guesses
    return train.cases.take(guesses == train.y).by_class(len(dataset.classes))
