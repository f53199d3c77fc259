"""A measure of work, by which it is shared between cores, budgeted and queued. Its unit is one multiplication."""

from typing import Protocol

EXP = 60  # what a row's exp, with all that goes with it, costs for each class


class Sized(Protocol):
    rows: int
    cells: int
    shape: tuple[int, int]


def work(objective: Sized) -> int:
    """One pass over the rows."""
    return objective.shape[0] * (objective.cells + objective.rows * (1 + EXP))
