"""The careful method under L1, for the columns with far values.

The usual steps leave their weights next to 0, which is the penalty's corner, and Newton's step cannot turn a corner.
So it is rounded off, and each step takes the penalty for the parabola that touches it from above.
"""

from collections.abc import Iterator

import numpy as np

from lrcore.model import Floats
from lrcore.model.objective import Objective
from lrcore.model.rank import Mask
from lrcore.optim.careful import Careful
from lrcore.optim.far_hessian import far_columns
from lrcore.optim.second_order import Iterate

RADIUS = 1e-6  # of the rounded corner, for a column whose bulk has a spread of 1


class Rounded(Careful):
    def __init__(self, objective: Objective) -> None:
        super().__init__(objective, implicit=True)
        self._radius = RADIUS * self.basis.back.diagonal()[1:]

    def iterates(self, weights: Floats, passes: float = 0.0) -> Iterator[Iterate]:
        """With their true losses."""
        for here in super().iterates(weights, passes):
            yield here._replace(at=here.at._replace(loss=self.objective.loss(here.weights)))

    def _movable(self) -> Mask:
        free = np.zeros(self.objective.shape, bool)
        free[:, far_columns(self.basis)] = True
        free[1 - self.objective.classes :, 0] = True  # under softmax, one intercept can stay
        return free

    def _penalty(self, weights: Floats) -> float:
        sizes = weights.copy()
        sizes[:, 1:] = np.hypot(weights[:, 1:], self._radius)
        return super()._penalty(sizes)

    def _pull(self, w: Floats) -> Floats:
        return self._stiffness(w) * w

    def _stiffness(self, w: Floats) -> Floats:
        return self.objective.l2 + self.objective.l1 / np.hypot(w, self._radius)
