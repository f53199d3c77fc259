"""Which optimizer a Solver names, and where it starts."""

from collections.abc import Iterator

import numpy as np

from lrcore.experiment import Solver
from lrcore.model import Floats
from lrcore.model.objective import Objective
from lrcore.optim.centring import centred, shifted
from lrcore.optim.first_order import Descent
from lrcore.optim.second_order import Iterate, Move, Way
from lrcore.optim.table import SecondOrder
from lrcore.optim.trace import Stretch


def starting_weights(objective: Objective, solver: Solver) -> Floats:
    if solver.start == "random":
        return np.random.default_rng([solver.seed, 0]).standard_normal(objective.shape)
    return np.zeros(objective.shape)


def stretches(objective: Objective, solver: Solver, start: Floats, frames: tuple[int, ...]) -> Iterator[Stretch]:
    if solver.first_order:
        yield from Descent(objective, solver, start).stretches(frames)
        return
    for update, here in enumerate(second_order_iterates(objective, solver, start)):
        yield Stretch([update], [here.passes], here.weights[None], [[here.at.loss, here.slope]])


def second_order_iterates(objective: Objective, solver: Solver, start: Floats) -> Iterator[Iterate]:
    """They end when no step lowers the loss, unless `tol` = 0 asks for every iteration."""
    assert isinstance(solver.declared, SecondOrder)
    objective, offset = centred(objective)
    for here in solver.declared.method(objective, shifted(start, offset)):
        if offset.any():
            move = here.move._replace(direction=shifted(here.move.direction, -offset))
            here = here._replace(weights=shifted(here.weights, -offset), move=move)
        yield here
    while solver.tol == 0:
        yield here._replace(move=Move(Way.NOWHERE, np.zeros(objective.shape)))
