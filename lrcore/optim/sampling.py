"""An objective on part of its rows."""

import numpy as np

from lrcore.model import Ints
from lrcore.model.objective import Objective
from lrcore.model.rows import take


def sample(objective: Objective, rows: int) -> Objective:
    """On a fixed choice of rows, as good as a random one."""
    if rows >= objective.rows:
        return objective
    # One row from each of `rows` equal stretches: sorted files are covered evenly, and memory is read in order.
    place = np.arange(rows)
    jitter = place * 40503 & 65535  # steps of the golden ratio, which no repeating pattern of labels follows
    return on_rows(objective, ((place << 16) + jitter) * objective.rows // (rows << 16))


def on_rows(objective: Objective, rows: Ints) -> Objective:
    X, y = take(objective.X, rows), objective.y[rows]
    part = Objective(X, y, objective.class_weight, objective.l2, objective.l1)
    part.moments, part.units = objective.moments, objective.units
    return part
