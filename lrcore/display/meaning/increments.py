"""The step of a number that its odds ratio is for: per 100, per doubling, per 30 days."""

import math
from typing import NamedTuple

from lrcore.data.encoding import Column
from lrcore.data.terms import Terms
from lrcore.reading.schema import Schema

DAYS = (1, 7, 30, 365)
ROUND_UP = 0.15  # on the scale of log10: a spread of 0.71 or more gets a step of 1


class Increment(NamedTuple):
    size: float  # for a log, a factor
    kind: str  # "number", "log", "date", or "switch" for a number that is only ever 0 or 1

    @property
    def of_the_term(self) -> float:
        return math.log(self.size) if self.kind == "log" else self.size

    @property
    def per(self) -> str:
        if self.kind == "switch":
            return "1 against 0"
        if self.kind == "log":
            return "per doubling" if self.size == 2 else f"per {self._amount}-fold"
        return f"per {self._amount}"

    @property
    def alone(self) -> str:
        """After "each", where the column has been named already."""
        if self.kind == "log":
            return "doubling" if self.size == 2 else f"{self._amount}-fold change"
        return f"{self._amount} later" if self.kind == "date" else f"increase of {self._amount}"

    def of(self, name: str) -> str:
        """As the subject of a sentence, after "each"."""
        if self.kind == "log":
            return f"{self.alone} of {name}"
        return f"{self.alone} in {name}" if self.kind == "date" else f"{self._amount} more of {name}"

    @property
    def _amount(self) -> str:
        amount = f"{self.size:,.10g}"
        if self.kind == "date":
            return "day" if self.size == 1 else f"{amount} days"
        return amount


def increment(terms: Terms, schema: Schema, column: Column, chosen: float | None = None) -> Increment:
    """Unless one is chosen, a round step near the column's spread. The terms must be z-scores."""
    if column.log:
        return Increment(chosen or 2.0, "log")
    place = terms.owners.index(column)
    mean, spread = terms.centre[place], terms.spread[place]
    if schema[column.name].kind == "date":
        return Increment(chosen or float(max(days for days in DAYS if days <= max(spread * 10**ROUND_UP, 1))), "date")
    if math.isclose(spread**2, mean * (1 - mean), rel_tol=1e-5):  # the variance of 0s and 1s
        return Increment(1.0, "switch")
    return Increment(chosen or 10.0 ** math.floor(math.log10(spread) + ROUND_UP), "number")
