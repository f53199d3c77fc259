"""Which optimizer a Solver names, and where it starts."""

from collections.abc import Callable, Iterator

import numpy as np

from lrcore import limits
from lrcore.experiment import FIRST_ORDER, Solver
from lrcore.model import Floats
from lrcore.model.objective import Objective, shifted
from lrcore.optim.auto import auto
from lrcore.optim.first_order import Descent
from lrcore.optim.second_order import MOST_DENSE, Iterate, lbfgs, newton
from lrcore.optim.trace import Stretch

SECOND_ORDER: dict[str, Callable[[Objective, Floats], Iterator[Iterate]]] = {
    "newton": newton,
    "lbfgs": lbfgs,
    "auto": auto,
}


def starting_weights(objective: Objective, solver: Solver) -> Floats:
    if solver.start == "random":
        return np.random.default_rng([solver.seed, 0]).standard_normal(objective.shape)
    return np.zeros(objective.shape)


def stretches(objective: Objective, solver: Solver, start: Floats, frames: tuple[int, ...]) -> Iterator[Stretch]:
    if solver.optimizer in FIRST_ORDER:
        yield from Descent(objective, solver, start).stretches(frames)
        return
    for update, here in enumerate(second_order_iterates(objective, solver, start)):
        yield Stretch([update], [here.passes], here.weights[None], [[here.at.loss, here.slope]])


def second_order_iterates(objective: Objective, solver: Solver, start: Floats) -> Iterator[Iterate]:
    """They end when no step lowers the loss, unless `tol` = 0 asks for every iteration."""
    if solver.optimizer == "newton":
        limits.require(objective.size, MOST_DENSE, "weights for Newton's method", "Use L-BFGS or Auto.")
    objective, offset = objective.centred()
    for here in SECOND_ORDER[solver.optimizer](objective, shifted(start, offset)):
        yield (last := here._replace(weights=shifted(here.weights, -offset)))
    while solver.tol == 0:
        yield last
