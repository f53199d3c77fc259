"""The quickest way to the optimum: L-BFGS that buys a better Hessian once slow steps have cost as much as one.

Small problems can afford a Hessian at almost every step, which makes this Newton's method. Tall ones start from the
optimum of a sample, and take their Hessian from a sample. Wide ones may never pay for a Hessian at all, and wide
sparse ones keep its diagonal fresh instead.
"""

import math
from collections.abc import Iterator
from itertools import count, islice

from lrcore.model import Floats, threads
from lrcore.model.cost import work
from lrcore.model.objective import Objective
from lrcore.optim import curvature
from lrcore.optim.orthant import orthant_lbfgs
from lrcore.optim.proximal import proximal_newton
from lrcore.optim.sampling import sample
from lrcore.optim.second_order import MOST_DENSE, Iterate, Memory, Move, Way, begin, line_search, pairs_for, propose

OVERHEAD = 300_000  # one step's Python, in the units of `work`


def adaptive(objective: Objective, weights: Floats) -> Iterator[Iterate]:
    under_l1 = orthant_lbfgs if objective.wide else proximal_newton
    method = under_l1 if objective.l1 > 0 else _with_hessians
    here = begin(objective, weights)
    rows = objective.rows // 8
    if rows >= max(400, 8 * objective.size) and _pass_price(objective) > 2 * OVERHEAD:
        yield here
        for rough in islice(adaptive(sample(objective, rows), weights), 25):
            if rough.promise < 0.03 * objective.size / rows:  # finer than the sample's own error
                break
        # A sample can be separated when the whole is not, and then its weights are worse than none.
        warm = begin(objective, rough.weights)
        best = warm if warm.at.loss < here.at.loss else here
        here = best._replace(passes=1 + rough.passes / 8, move=Move(Way.SAMPLE, best.weights - here.weights))
    yield from method(objective, here)


def _with_hessians(objective: Objective, here: Iterate) -> Iterator[Iterate]:
    width = objective.shape[1]
    rows = min(objective.rows, max(1000, 10 * objective.size, objective.rows // 12))
    # Without a penalty, only a matrix can see the nearly flat directions that correlated columns leave.
    if width <= 128 or (not objective.penalised and width <= MOST_DENSE and not objective.wide):
        inverse = curvature.shared(sample(objective, rows), here.weights)
        memory = Memory(
            curvature.shared(objective, here.weights) if inverse.singular and rows < objective.rows else inverse
        )
    else:
        memory = Memory(curvature.diagonal(objective), pairs_for(objective))

    pass_price = _pass_price(objective)
    spent, promised, step_price = 0.0, 0.0, pass_price / min(2, threads.parts(pass_price)) + OVERHEAD
    refreshing = objective.wide  # its diagonal, until it buys a Hessian
    for iteration in count():
        if refreshing and curvature.is_stale(iteration):
            memory.start_from(curvature.diagonal_at(objective, here.weights))
            here = here._replace(passes=here.passes + 1)
        here, step = propose(here, memory)
        price = _hessian_price(objective, rows)
        if objective.size <= MOST_DENSE and spent >= price and _steps_saved(here, promised) * step_price > price:
            inverse = curvature.exact(sample(objective, rows), here.weights)
            if inverse.singular and rows < objective.rows:  # perhaps a rare category that the sample missed
                rows, inverse = objective.rows, curvature.exact(objective, here.weights)
            memory, spent, refreshing = Memory(inverse), 0.0, False
            here, step = propose(here._replace(passes=here.passes + rows / objective.rows), memory)
            rows = min(objective.rows, 2 * rows)
        yield here
        after = line_search(objective, here, step, passes=0) if here.promise > 0 else None
        if not after:
            memory = Memory(curvature.diagonal(objective), pairs_for(objective))
            if not (after := line_search(objective, *propose(here, memory), 0, Way.DIAGONAL)):
                return
        memory.learn(here, after)
        spent += (after.passes - here.passes) * step_price
        here, promised = after, here.promise


def _steps_saved(here: Iterate, promised: float) -> float:
    """By a fresh Hessian, with which each step leaves about a hundredth of the gain that was promised."""
    if here.move.length < 1 or not 0 < here.promise < 0.8 * promised:
        return math.inf
    digits = max(0.0, math.log10(here.promise) + 11)
    return digits / math.log10(promised / here.promise) - digits / 2


def _pass_price(objective: Objective) -> int:
    """A narrow table is priced alike in both layouts, so that it takes the same steps in both."""
    return work(objective, as_if_dense=not objective.wide)


def _hessian_price(objective: Objective, rows: int) -> float:
    """In the units of `work`. Matrix products run about six times as fast as the passes."""
    return OVERHEAD + rows * objective.size * (objective.size / 6 + 20) + objective.size**3 / 12
