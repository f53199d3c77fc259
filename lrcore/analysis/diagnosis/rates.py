"""Which learning rates suit an objective."""

import math
import sys

import numpy as np

from lrcore.analysis.findings import Changes
from lrcore.experiment import SETTINGS, Solver
from lrcore.model import Floats
from lrcore.model.objective import Objective

HUGE = 1e100  # the search for an eigenvalue squares a column, which overflows not far above this size
NOISY_SHARE = 0.1  # of a rate that suits any data, once the steps are noisy
NOISE_PER_ROW = 0.1  # how far one row of a batch may move its own score


def is_noisy(solver: Solver, objective: Objective) -> bool:
    return solver.updates_per_pass(objective.rows) > 1


def column_sizes(objective: Objective) -> Floats:
    """Each column's root mean square."""
    mean, variance = objective.moments
    largest = math.sqrt(sys.float_info.max)  # of a column whose squares have overflowed, only this much is known
    return np.fmin(np.hypot(mean, np.sqrt(variance)), largest)


def safe_rate(objective: Objective) -> float:
    """2 / L, below which batch descent cannot overshoot. It is above 0 whatever the data."""
    sizes = column_sizes(objective)
    if sizes.max() < HUGE:
        return 2 / objective.smoothness()
    # L is at most half the sum of the squared sizes, with each row at the heaviest class's weight.
    length = math.hypot(*sizes)
    return max(4 / float(objective.class_weight.max()) / length / length, sys.float_info.min)


def calm_rate(solver: Solver, objective: Objective, bound: float) -> float:
    """A rate that makes good progress without overshooting. `bound` is the `safe_rate`."""
    noisy = is_noisy(solver, objective)
    if solver.calm_rate:
        return NOISY_SHARE * solver.calm_rate if noisy else solver.calm_rate
    rate = bound / 2
    if "momentum" in solver.declared.settings:
        rate *= math.sqrt(1 - solver.momentum)
    if noisy:  # noise grows with the rate, with the length of a row, and with how uneven the counts are
        length = math.hypot(1, *column_sizes(objective))
        uneven = 1.0 if objective.counts is None else float(np.mean(objective.relative_counts**2))
        rate = min(rate, NOISE_PER_ROW * solver.batch(objective.rows) / uneven / length / length)
    return rate


def first_rate(solver: Solver) -> float:
    return solver.t0 / solver.t1 if solver.schedule == "inverse" else solver.learning_rate


def starting_at(rate: float, solver: Solver) -> Changes:
    """The change that makes the solver's own schedule start at about this rate."""
    if solver.schedule == "inverse":
        return {"t0": round_setting("t0", rate * solver.t1)}
    return {"learning_rate": round_setting("learning_rate", rate)}


def round_setting(name: str, value: float) -> float:
    """To one digit, and within the setting's bounds."""
    declared = SETTINGS[name]
    return float(min(max(float(f"{value:.1g}"), declared.low), declared.high))
