"""A measure of work, by which it is shared between cores, budgeted and queued. Its unit is one multiplication."""

from typing import Protocol

EXP = 60  # what a row's exp, with all that goes with it, costs for each class


class Sized(Protocol):
    rows: int
    cells: int
    shape: tuple[int, int]


def work(objective: Sized, as_if_dense: bool = False) -> int:
    """One pass over the rows."""
    cells = objective.rows * (objective.shape[1] - 1) if as_if_dense else objective.cells
    return objective.shape[0] * (cells + objective.rows * (1 + EXP))
