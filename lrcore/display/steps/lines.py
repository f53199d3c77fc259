"""What a line of the page holds, and what all lines are made from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from lrcore.display.steps.arithmetic import Number, Term, total
from lrcore.model import Floats
from lrcore.model.row import Row
from lrcore.optim.replay import Update
from lrcore.run import Run

SHORT = 5  # a longer list shows its first entries, until it is opened
Sums = list[tuple[str, str]]  # what each is about, and its arithmetic


@dataclass(frozen=True, eq=False)
class Line:
    name: str  # by which it is opened
    title: str
    formula: str  # in LaTeX
    meaning: str  # Markdown, so it holds no names from the data
    source: tuple[Callable[..., Any], ...]
    sums: Sums = field(default_factory=list)
    table: pd.DataFrame | None = None
    shortened: bool = False


@dataclass(frozen=True, eq=False)
class Walk:
    """One row's way through one update."""

    run: Run
    update: Update
    row: Row
    k: int  # the row of the weights to follow: under softmax, one class's
    opened: str = ""  # the line that is shown in full

    @property
    def softmax(self) -> bool:
        return len(self.row.z) > 1

    @property
    def sub(self) -> str:
        """The subscript for what belongs to one class."""
        return "_k" if self.softmax else ""

    @property
    def names(self) -> list[str]:
        return ["intercept", *self.run.dataset.terms.names]

    def first(self, line: str, count: int) -> range:
        """Which of a line's entries are shown."""
        return range(count if count <= SHORT or self.opened == line else SHORT - 1)

    def each_weight(self, name: str, *words: Any, sum_of: Callable[[int], str]) -> Line:
        """A line with a sum for each weight. `words` are its title, formula, meaning and source."""
        names = self.names
        sums = [(names[j], sum_of(j)) for j in self.first(name, len(names))]
        return Line(name, *words, sums=sums, shortened=len(names) > SHORT)  # type: ignore[misc]

    def added_up(self, line: str, values: Floats, term: Callable[[int], Term], start: int = 0) -> Term:
        """The sum of term(0), term(1) ..., from `start` on and round. `values` stand in for those not shown."""
        order, shown = np.roll(range(len(values)), -start), len(self.first(line, len(values)))
        terms = [term(place) for place in order[:shown]]
        if shown < len(values):
            terms.append(Number(values[order[shown:]].sum(), f"{len(values) - shown:,} more terms"))
        return total(terms)
