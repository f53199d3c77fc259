"""Newton's method under an L1 penalty: each step minimises the loss's quadratic model plus the exact penalty."""

from collections.abc import Iterator

import numpy as np

from lrcore.model import Floats, Ints
from lrcore.model.compiling import kernel
from lrcore.model.formulas import shrink
from lrcore.model.objective import Objective
from lrcore.optim.curvature import Cholesky
from lrcore.optim.sampling import sample
from lrcore.optim.second_order import Iterate, line_search

MOST_AT_ONCE = 1200  # weights in one step's Hessian


def proximal_newton(objective: Objective, here: Iterate) -> Iterator[Iterate]:
    penalty = np.full(objective.shape, objective.l1)
    penalty[:, 0] = 0.0
    share, promised, known = 1 / 8, 0.0, np.empty(0, np.intp)
    while True:
        entries = _working_set(objective, here, penalty)
        slow = here.move.length < 1 or here.promise > (0.02 if here.promise > 1e-4 else 0.1) * promised
        if slow or not np.isin(entries, known, kind="table").all():
            rows = min(objective.rows, max(1000, 30 * len(entries), int(share * objective.rows)))
            H, known = sample(objective, rows).hessian(here.weights, entries), entries
            if rows < objective.rows and (here.move.length < 1 or not H.diagonal().all()):  # the sample misleads
                H, share = objective.hessian(here.weights, entries), 1.0
            if here.promise < 1e-4:
                share *= 2
        w, gradient, l1 = (values.ravel()[known] for values in (here.weights, here.at.gradient, penalty))
        target = _minimise_model(H, gradient, w, l1)
        step = np.zeros(objective.shape)
        step.flat[known] = target - w
        gain = -float(gradient @ (target - w) + l1 @ (abs(target) - abs(w)))
        if objective.shape[0] > 1:
            aim = here.weights + step
            cheapest = _cheapest_shift(objective, aim)
            step, gain = cheapest - here.weights, gain + float(objective.penalty(aim) - objective.penalty(cheapest))
        promised = here.promise if np.isfinite(here.promise) else 0.0
        here = here._replace(promise=gain)
        yield here
        if not (after := line_search(objective, here, step, passes=rows / objective.rows)):
            return
        here = after._replace(promise=here.promise)


def _cheapest_shift(objective: Objective, weights: Floats) -> Floats:
    """Adding one number to a column's weight in every class changes no probability, so Newton's step cannot see it.

    The shift with the least penalty is the weights' median under L1 and their mean under L2; under both, it is the
    median of the weights and of points spaced around their mean.
    """
    K, mean = len(weights), weights.mean(axis=0)
    spaced = mean + np.arange(-K, K + 1, 2)[:, None] * objective.l1 / max(K * objective.l2, 1e-200)
    if not objective.l2 and K % 2 == 0:
        spaced[K // 2] = 0.0  # any shift between the middle two is as cheap, and none keeps their zeros
    shift = np.median(np.vstack([weights, spaced]), axis=0)
    shift[0] = mean[0]
    return weights - shift


def _working_set(objective: Objective, here: Iterate, penalty: Floats) -> Ints:
    """The weights that are free to move: those in use, and the zeros that most want to leave 0."""
    w, gradient = here.weights, here.at.gradient
    used = (w != 0) | (penalty == 0)
    urge = np.where(used, abs(gradient + penalty * np.sign(w)), abs(gradient) - penalty)
    urge[:, 1:] /= objective.units[1]
    candidates = np.flatnonzero(used | (urge > 0))
    room = max(150, 2 * int(used.sum()))
    if room <= MOST_AT_ONCE:
        urge[used] = np.inf
    return np.sort(candidates[np.argsort(-urge.ravel()[candidates])[: min(room, MOST_AT_ONCE)]])


def _minimise_model(H: Floats, gradient: Floats, start: Floats, l1: Floats) -> Floats:
    """Coordinate descent finds which weights are 0; a linear solve finishes the others, however correlated."""
    w, slope = start.copy(), gradient.copy()
    for _ in range(30):
        before = w.copy()
        _coordinate_descent(H, slope, w, l1, 10)
        last_sweep = w.copy()
        _coordinate_descent(H, slope, w, l1, 1)
        if (w - last_sweep) ** 2 @ H.diagonal() <= 1e-9 * ((w - start) @ (slope - gradient)) or (w == before).all():
            break
        free = np.flatnonzero((w != 0) | (l1 == 0))
        step = -Cholesky(H[np.ix_(free, free)], flat=1e-11)(slope[free] + l1[free] * np.sign(w[free]))
        crossing = np.flatnonzero((l1[free] > 0) & (w[free] * (w[free] + step) < 0))
        if len(crossing):  # stop where the first weight reaches 0
            reach = -w[free][crossing] / step[crossing]
            step *= reach.min()
            step[crossing[reach.argmin()]] = -w[free][crossing[reach.argmin()]]
        w[free] += step
        slope += step @ H[free]
    return w


@kernel
def _coordinate_descent(H: Floats, slope: Floats, w: Floats, l1: Floats, sweeps: int) -> None:
    """Lower a quadratic plus sum(l1 * |w|), one weight at a time. H is its curvature and `slope` its gradient at w."""
    for _ in range(sweeps):
        for a in range(len(w)):
            if H[a, a] > 0:
                new = shrink(w[a] - slope[a] / H[a, a], l1[a] / H[a, a])
                change, w[a] = new - w[a], new
                if change != 0:
                    for b in range(len(w)):
                        slope[b] += change * H[a, b]
