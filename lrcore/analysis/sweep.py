"""The same run at many learning rates, judged on the training rows."""

import math
from dataclasses import dataclass, replace

import numpy as np

from lrcore.analysis.diagnosis.rates import is_noisy, round_setting, safe_rate
from lrcore.analysis.diagnosis.symptoms import is_unstable
from lrcore.experiment import SETTINGS, Solver
from lrcore.model import Floats
from lrcore.model.cost import work
from lrcore.model.objective import Objective
from lrcore.optim.loop import Watcher, minimise
from lrcore.optim.sampling import sample

WORK = 150_000_000  # for each rate; a larger run is swept on a sample, then over fewer iterations
LEAST_ROWS = 500
LEAST_ITERATIONS, MOST_ITERATIONS = 5, 2000
RATES = 22
DECADES = 7  # that the rates span,
DECADES_ABOVE = 3  # and how many of them lie above the safe bound


@dataclass(frozen=True, eq=False)
class Sweep:
    rates: Floats
    losses: Floats
    unstable: np.ndarray
    bound: float  # 2 / L
    cases: int
    iterations: int

    @property
    def best(self) -> float:
        return float(self.rates[np.where(self.unstable, np.inf, self.losses).argmin()])


def sweep_rates(objective: Objective, solver: Solver, best_loss: float, watcher: Watcher | None = None) -> Sweep:
    """From far below the safe bound to far above it. The `inverse` schedule has no rate, so it is swept as constant."""
    bound = safe_rate(objective)
    part = sample(objective, max(LEAST_ROWS, objective.rows * WORK // (work(objective) * solver.iterations)))
    iterations = min(solver.iterations, max(LEAST_ITERATIONS, WORK // work(part)), MOST_ITERATIONS)
    rates = _rates(solver, bound)
    solver = replace(solver, iterations=iterations, schedule=solver.schedule.replace("inverse", "constant"))
    traces = [minimise(part, replace(solver, learning_rate=rate), watcher=watcher) for rate in rates]
    unstable = [is_unstable(trace, best_loss, is_noisy(solver, part)) for trace in traces]
    return Sweep(
        rates, np.array([trace.losses[-1] for trace in traces]), np.array(unstable), bound, int(part.cases), iterations
    )


def _rates(solver: Solver, bound: float) -> Floats:
    """Round numbers around the bound, moved as far as it takes to keep them all valid learning rates."""
    declared = SETTINGS["learning_rate"]
    lowest, highest = round(math.log10(declared.low)), round(math.log10(declared.high))
    top = highest  # the bound says nothing about a rule that sets its own step sizes
    if not solver.calm_rate:
        top = min(max(math.ceil(math.log10(bound)) + DECADES_ABOVE, lowest + DECADES), highest)
    return np.array([round_setting("learning_rate", rate) for rate in np.logspace(top - DECADES, top, RATES)])
