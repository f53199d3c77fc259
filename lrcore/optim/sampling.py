"""An objective on part of its rows."""

import numpy as np

from lrcore.model import Floats, Ints
from lrcore.model.objective import Objective
from lrcore.model.rows import take


def sample(objective: Objective, rows: int) -> Objective:
    """On a fixed choice of rows, as good as a random one. With counts it is a choice of cases, so a row may recur."""
    if rows >= objective.rows:
        return objective
    # One row from each of `rows` equal stretches: sorted files are covered evenly, and memory is read in order.
    place = np.arange(rows)
    jitter = place * 40503 & 65535  # steps of the golden ratio, which no repeating pattern of labels follows
    if objective.counts is None:
        chosen = ((place << 16) + jitter) * objective.rows // (rows << 16)
    else:
        ends = objective.counts.cumsum()
        chosen = ends.searchsorted((place + jitter / 65536) / rows * ends[-1], side="right")
    return _part(objective, chosen, objective.class_weight, None)


def on_rows(objective: Objective, rows: Ints) -> Objective:
    """What an update on these rows descends. A count is set against the mean of all counts, not that of the batch."""
    if objective.counts is None:
        return _part(objective, rows, objective.class_weight, None)
    heft = objective.relative_counts[rows].mean()
    return _part(objective, rows, heft * objective.class_weight, objective.counts[rows] if heft else None)


def _part(objective: Objective, rows: Ints, class_weight: Floats, counts: Floats | None) -> Objective:
    part = Objective(take(objective.X, rows), objective.y[rows], class_weight, objective.l2, objective.l1, counts)
    part.moments, part.units = objective.moments, objective.units
    return part
