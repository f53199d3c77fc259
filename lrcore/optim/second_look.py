"""Before a run on a delicate table is called converged, the careful method tries to do better."""

import math
from collections.abc import Iterator
from itertools import chain

from lrcore.experiment import AUTO, Solver
from lrcore.model import Floats
from lrcore.model.objective import Objective
from lrcore.model.outliers import has_far_rows
from lrcore.optim.careful import LEAST_GAIN, Careful, is_delicate, too_wide
from lrcore.optim.rounded import Rounded
from lrcore.optim.second_order import Iterate

PATIENCE, CREEP = 25, 1e-5  # a run creeps when so many iterations lower the loss by less than this
HOPELESS = 100  # times what those iterations gained


class SecondLook:
    """Watches a second-order run, and steps in when it is about to stop."""

    def __init__(self, objective: Objective, solver: Solver) -> None:
        self._objective, self._tol = objective, solver.tol
        # The other methods are shown as they are. This one promises the quickest way, so it is not left to creep.
        self._impatient = solver.optimizer == AUTO and solver.tol > 0
        self._seen, self._earlier_loss = 0, math.inf

    def after(self, here: Iterate) -> Iterator[Iterate] | None:
        """The iterates to go on with, in place of the method's own."""
        if here.slope < self._tol:
            return way_onward(self._objective, here.weights, self._tol, here.passes)
        self._seen += 1
        if self._impatient and self._seen % PATIENCE == 0:
            fall, self._earlier_loss = self._earlier_loss - here.at.loss, here.at.loss
            if fall < CREEP:
                return way_onward(self._objective, here.weights, max(self._tol, HOPELESS * fall), here.passes)
        return None


def way_onward(objective: Objective, weights: Floats, tol: float, passes: float = 0.0) -> Iterator[Iterate] | None:
    """The iterates that follow `weights`, unless those are shown to be within `tol` of the least loss."""
    objective = objective.present
    if not is_delicate(objective):
        return None
    onward = None
    if not (objective.l1 and too_wide(objective)):  # there most weights sit at a corner, where every step would stop
        onward = _if_better(objective, Careful(objective).iterates(weights, passes), tol)
    if not onward and objective.l1 and has_far_rows(objective.X, objective.moments[1]):
        onward = _if_better(objective, Rounded(objective).iterates(weights, passes), tol)
    return onward


def _if_better(objective: Objective, iterates: Iterator[Iterate], tol: float) -> Iterator[Iterate] | None:
    here, seen = next(iterates), []
    loss, tol = here.at.loss, max(tol, LEAST_GAIN)
    if not objective.penalised and loss * objective.cases < math.log(2) * objective.row_weight.min():
        return None  # every row is right, so there is no optimum to fall short of
    for here in iterates:
        seen.append(here)
        if here.at.loss < loss - tol:
            return chain(seen, iterates)
    # Under L1 the careful method stops at the penalty's corners, so what it still promises means nothing.
    if not objective.l1 and not here.promise < tol:
        return iter(seen)
    return None
