"""What a simulated table was drawn from, in the terms of a model that is fitted to it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrcore.analysis.design import Design
from lrcore.data.simulated import SIMULATIONS, Simulation
from lrcore.model import Floats
from lrcore.notation import INTERACTION, parse
from lrcore.reading.table import Table


@dataclass(frozen=True, eq=False)
class Truth:
    simulation: Simulation
    design: Design
    frame: pd.DataFrame  # the whole table

    def coefficient(self, place: int) -> float | None:
        """Of the design's term at `place`, if it means what it does in the true model. Columns may be left out."""
        terms = self.design.terms
        if terms.powers or not all(map(self._means_the_same, terms.made_of[place])):
            return None
        known = {frozenset(name.split(":")): value for name, value in self.simulation.coefficients.items()}
        return self._sign * known.get(frozenset(terms.names[place].split(":")), 0.0)

    @property
    def left_out(self) -> list[str]:
        """The columns that truly matter and that the model lacks. With any, its curves are of another quantity."""
        terms = [name for name, value in self.simulation.coefficients.items() if value]
        lacking = [name for name in self.frame if name not in (self.design.target, *self.design.terms.sources)]
        return [name for name in lacking if any(name in term for term in terms)]

    def log_odds(self, given: dict[str, Floats]) -> Floats:
        """Of the positive class, at these numbers or places of levels. All other columns are held at their means."""
        cells = {}
        for name, values in given.items():
            levels = self.design.column(name).levels
            cells[name] = np.array(levels)[values.astype(int)] if levels else values
            if pd.api.types.is_numeric_dtype(self.frame[name]):  # though it may be read as a category
                cells[name] = cells[name].astype(float)
        return self._sign * self.simulation.log_odds_along(self.frame.iloc[self.design.cases.ids], pd.DataFrame(cells))

    @property
    def _sign(self) -> int:
        return 1 if self.design.classes.labels[1] == "yes" else -1

    def _means_the_same(self, name: str) -> bool:
        """It enters as it truly does, and so does each of its true interactions."""
        fitted = {frozenset(pair) for pair in self.design.terms.interactions}
        terms = (term for text in self.simulation.terms for term in parse(text))
        pairs = [term.columns for term in terms if term.kind == INTERACTION and name in term.columns]
        return self._has_its_true_form(name) and all(
            frozenset(pair) in fitted and all(map(self._has_its_true_form, pair)) for pair in pairs
        )

    def _has_its_true_form(self, name: str) -> bool:
        """A log, a curve or another reference level gives a column's terms other names."""
        terms = self.design.terms
        return all(terms.names[j] in self.simulation.coefficients for j in terms.places(name))


def truth_of(dataset: str, table: Table, design: Design) -> Truth | None:
    """If this built-in dataset is simulated, and the design asks the question that it was made for."""
    simulation = SIMULATIONS.get(dataset)
    if simulation is None or design.target != simulation.target or design.counted:
        return None
    return Truth(simulation, design, table.frame)
