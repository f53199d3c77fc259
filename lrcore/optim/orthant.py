"""L-BFGS under an L1 penalty, which needs no Hessian (the orthant-wise method of Andrew and Gao).

While no weight changes its sign, the penalty is as smooth as the loss. So a step keeps the signs, and a weight that
would cross 0 stops there.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np

from lrcore.model import Floats
from lrcore.model.objective import Objective
from lrcore.optim import curvature
from lrcore.optim.second_order import Iterate, Memory, Way, dot, line_search, pairs_for


def orthant_lbfgs(objective: Objective, here: Iterate) -> Iterator[Iterate]:
    diagonal = curvature.diagonal(objective)
    memory = Memory(diagonal, pairs_for(objective))
    for iteration in count():
        if curvature.is_stale(iteration):
            diagonal, here = curvature.diagonal_at(objective, here.weights), here._replace(passes=here.passes + 1)
        signs = _signs(objective, here)
        free = abs(signs)
        free[:, 0] = 1.0
        slope = (here.at.gradient + objective.l1 * signs) * free
        memory.confine(free)
        memory.start_from(diagonal.confined(free))
        step = -memory(slope)
        here = here._replace(promise=-dot(slope, step))
        yield here
        after = line_search(objective, here, step, 0, signs=signs) if here.promise > 0 else None
        if not after:
            guess = curvature.diagonal(objective).confined(free)
            memory, step = Memory(guess, pairs_for(objective)), -guess(slope)
            here = here._replace(promise=-dot(slope, step))
            if not (after := line_search(objective, here, step, 0, Way.DIAGONAL, signs)):
                return
        memory.learn(here, after)
        here = after


def _signs(objective: Objective, here: Iterate) -> Floats:
    """Each weight's sign. One at 0 gets the sign that it is pulled to, if the pull is stronger than the penalty."""
    gradient = here.at.gradient
    signs = np.sign(here.weights) - (here.weights == 0) * (abs(gradient) > objective.l1) * np.sign(gradient)
    signs[:, 0] = 0.0  # the intercept has no corner to stop at
    return signs
