"""Training that never calls a run converged when there is no optimum to converge to."""

from dataclasses import dataclass, replace

from lrcore.experiment import AUTO, Solver
from lrcore.model import Floats
from lrcore.model.cost import work
from lrcore.model.objective import Objective
from lrcore.model.rank import has_few_different_rows
from lrcore.optim.loop import Watcher, minimise
from lrcore.optim.separation import Separation, by_single_columns, find_separation
from lrcore.optim.trace import MOST_WEIGHTS, Stop, Trace

CHASE_WORK, LEAST_CHASE = 1_000_000_000, 30  # about a second, but so many iterations


@dataclass(frozen=True, eq=False)
class Optimum:
    """The best possible fit. Under separation there is none, and `loss` is the limit that training approaches."""

    weights: Floats
    loss: float
    separation: Separation | None
    reached: bool  # False if the search ran out of time

    @property
    def exists(self) -> bool:
        return self.reached and self.separation is None

    @property
    def ruled_out(self) -> bool:
        """Proved not to exist. One that neither exists nor is ruled out is unknown."""
        return self.separation is not None and self.separation.proven

    @property
    def settled(self) -> bool:
        """A longer search would tell nothing more."""
        return self.reached or self.ruled_out

    def excess(self, loss: float) -> float:
        """How far a loss is above this one, as a share of it."""
        return max(0.0, loss / max(self.loss, 1e-300) - 1)


def train(
    objective: Objective, solver: Solver, time_limit: float | None = None, watcher: Watcher | None = None
) -> Trace:
    trace = minimise(objective, solver, time_limit, watcher)
    if trace.stop == Stop.CONVERGED:
        return confirmed(trace, find_separation(objective, trace.weights[-1]))
    return trace


def fit(objective: Objective, solver: Solver, time_limit: float | None = None) -> tuple[Trace, Separation | None]:
    """For those who want the last weights, and to know of a separation however training ended."""
    most_weights, found = MOST_WEIGHTS, None
    free_auto = solver.optimizer == AUTO and not objective.penalised
    if objective.wide:
        most_weights = min(MOST_WEIGHTS, objective.cells // 8)  # the trace must not outgrow the table
        if free_auto and solver.tol > 0:
            found = by_single_columns(objective)
    elif free_auto and has_few_different_rows(objective.present.X):
        # Many weights fit equally well. Among them a singular Hessian would choose by rounding, and so by row order.
        solver = replace(solver, optimizer="lbfgs")
    # Words are nearly always separated, and chasing their weights towards infinity can take minutes.
    chase = max(LEAST_CHASE, CHASE_WORK // work(objective))
    if found and chase < solver.iterations:
        trace = minimise(objective, replace(solver, iterations=chase), time_limit, most_weights=most_weights)
        trace = replace(trace, stop=Stop.SEPARATED) if trace.stop == Stop.ITERATIONS else trace
    else:
        trace = minimise(objective, solver, time_limit, most_weights=most_weights, every_loss=False)
    separation = found or find_separation(objective, trace.weights[-1])
    return confirmed(trace, separation), separation


def confirmed(trace: Trace, separation: Separation | None) -> Trace:
    return replace(trace, stop=Stop.SEPARATED) if separation and trace.stop == Stop.CONVERGED else trace


def find_optimum(
    objective: Objective, time_limit: float | None = None, watcher: Watcher | None = None, so_far: Optimum | None = None
) -> Optimum:
    """`so_far`, the result of a search that ran out of time, is carried on from."""
    solver = Solver(optimizer="auto", iterations=1000, tol=1e-7)
    trace = minimise(objective, solver, time_limit, watcher, so_far.weights if so_far else None)
    weights, reached = trace.weights[-1], trace.stop in (Stop.CONVERGED, Stop.STALLED)
    return Optimum(weights, float(trace.losses[-1]), find_separation(objective, weights), reached)
