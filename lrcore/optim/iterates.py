"""Which optimizer a Solver names, and where it starts."""

import math
from collections.abc import Iterator
from itertools import chain

import numpy as np

from lrcore.errors import SettingError
from lrcore.experiment import Solver
from lrcore.model import Floats
from lrcore.model.objective import Objective
from lrcore.optim.centring import centred, shifted
from lrcore.optim.first_order import Descent
from lrcore.optim.second_look import SecondLook, way_onward
from lrcore.optim.second_order import Iterate, Move, Way
from lrcore.optim.table import SecondOrder
from lrcore.optim.trace import Stretch


def starting_weights(objective: Objective, solver: Solver) -> Floats:
    if solver.start_weights:
        return _given_weights(solver.start_weights, *objective.shape)
    if solver.start == "random":
        return np.random.default_rng([solver.seed, 0]).standard_normal(objective.shape)
    return np.zeros(objective.shape)


def _given_weights(given: tuple[float, ...], scores: int, width: int) -> Floats:
    """Terms past those given, such as the products of a higher degree, start at 0."""
    if len(given) % scores or len(given) > scores * width:
        raise SettingError(f"The starting weights are {len(given):,} numbers, but this model has {scores * width:,}.")
    weights = np.zeros((scores, width))
    weights[:, : len(given) // scores] = np.reshape(given, (scores, -1))
    return weights


def stretches(
    objective: Objective, solver: Solver, start: Floats, frames: tuple[int, ...], every_loss: bool
) -> Iterator[Stretch]:
    if solver.first_order:
        yield from Descent(objective, solver, start).stretches(frames, every_loss)
        return
    for update, here in enumerate(second_order_iterates(objective, solver, start)):
        yield Stretch([update], [here.passes], here.weights[None], [[here.at.loss, here.slope]])


def second_order_iterates(objective: Objective, solver: Solver, start: Floats) -> Iterator[Iterate]:
    """They end when no step lowers the loss, unless `tol` = 0 asks for every iteration."""
    for here in _checked(objective.present, solver, start):
        yield here
    while solver.tol == 0:
        yield here._replace(move=Move(Way.NOWHERE, np.zeros(objective.shape)))


def _checked(objective: Objective, solver: Solver, start: Floats) -> Iterator[Iterate]:
    """The method's own iterates and, where it comes to rest short of the optimum, those of the careful method."""
    iterates, look = _unchecked(objective, solver, start, 0.0), SecondLook(objective, solver)
    while True:
        for here in iterates:
            if onward := look.after(here):
                yield here._replace(promise=math.inf)
                break
            yield here
        else:  # no step lowers the loss
            if not (onward := way_onward(objective, here.weights, solver.tol, here.passes)):
                return
        if not objective.l1:
            yield from onward
            return
        # The careful method makes no exact zeros, so under L1 it only finds a better start.
        *_, last = onward
        move = Move(Way.ESTIMATE, last.weights - here.weights)
        iterates = _unchecked(objective, solver, last.weights, last.passes)
        iterates = chain([next(iterates)._replace(move=move)], iterates)


def _unchecked(objective: Objective, solver: Solver, start: Floats, passes: float) -> Iterator[Iterate]:
    assert isinstance(solver.declared, SecondOrder)
    objective, offset = centred(objective)
    moved = offset.any()
    for here in solver.declared.method(objective, shifted(start, offset)):
        if moved:
            move = here.move._replace(direction=shifted(here.move.direction, -offset))
            here = here._replace(weights=shifted(here.weights, -offset), move=move)
        yield here._replace(passes=passes + here.passes) if passes else here
