"""The same run at many learning rates, judged on the training rows."""

from dataclasses import dataclass, replace

import numpy as np

from lrcore.analysis.diagnosis import is_unstable
from lrcore.experiment import Solver
from lrcore.model import Floats
from lrcore.model.objective import Objective
from lrcore.optim.loop import Watcher, minimise

WORK = 150_000_000  # for each rate; a larger run is swept on a sample, then over fewer iterations


@dataclass(frozen=True, eq=False)
class Sweep:
    rates: Floats
    losses: Floats
    unstable: np.ndarray
    bound: float  # 2 / L
    rows: int
    iterations: int

    @property
    def best(self) -> float:
        return float(self.rates[np.where(self.unstable, np.inf, self.losses).argmin()])


def sweep_rates(objective: Objective, solver: Solver, best_loss: float, watcher: Watcher | None = None) -> Sweep:
    """From far below the safe bound to far above it. The `inverse` schedule has no rate, so it is swept as constant."""
    bound = 2 / objective.smoothness()
    sample = objective.sample(max(500, objective.rows * WORK // (objective.work * solver.iterations)))
    iterations = min(solver.iterations, max(5, WORK // sample.work), 2000)
    top = 3 if solver.optimizer == "adam" else int(np.clip(np.ceil(np.log10(bound)) + 3, -5, 3))
    rates = np.array([float(f"{value:.1g}") for value in np.logspace(top - 7, top, 22)])
    solver = replace(solver, iterations=iterations, schedule=solver.schedule.replace("inverse", "constant"))
    traces = [minimise(sample, replace(solver, learning_rate=rate), watcher=watcher) for rate in rates]
    unstable = [is_unstable(trace, best_loss, solver.updates_per_pass(sample.rows) > 1) for trace in traces]
    return Sweep(
        rates, np.array([trace.losses[-1] for trace in traces]), np.array(unstable), bound, sample.rows, iterations
    )
