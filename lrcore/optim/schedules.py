"""The learning rate of each update."""

import numpy as np

from lrcore.experiment import Solver
from lrcore.model import Floats


def rates(solver: Solver, first: int, count: int, total: int) -> Floats:
    """Rates for the updates t = first, first + 1, ... out of `total`; t counts from 0."""
    if solver.schedule == "constant":
        return np.full(count, float(solver.learning_rate))
    t = np.arange(first, first + count)
    if solver.schedule == "inverse":
        return solver.t0 / (t + solver.t1)
    return solver.learning_rate * (1 + np.cos(np.pi * t / total)) / 2
