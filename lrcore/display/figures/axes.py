"""An axis of the plane: where it puts a value, how it is labelled, and what a score can do along it.

A number lies at its value, and a logged one at its log, so that its axis never reaches 0. A category's 0/1 column has
a band for each of the two, and the model is the same all across a band.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import orth

from lrcore.data.encoding import Column
from lrcore.data.prepare import Dataset
from lrcore.display.figures.style import GREY, axis, plain
from lrcore.grammar import told_apart
from lrcore.model import Floats

LEVEL_LENGTH = 20
FEWEST_TICKS, MOST_TICKS = 3, 9
LINK_DIGITS = 3  # beyond those that the whole axis shares: finer than a pixel, yet short in a link
ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class Axis:
    dataset: Dataset
    j: int  # the encoded column

    @property
    def column(self) -> Column:
        return self.dataset.terms.owners[self.j]

    def positions(self, values: Floats) -> Floats:
        if self.column.levels:
            return values.clip(0, 1).round()
        return np.log(values) if self.column.log else values

    def values(self, positions: Floats) -> Floats:
        if self.column.levels:
            return (positions > 0.5).astype(float)
        return np.exp(positions) if self.column.log else positions

    def short_value(self, position: float, low: float, high: float) -> float:
        """The value at a position, or at the nearer end of the axis, with few digits."""
        value = float(self.values(np.clip(position, low, high)))
        span = value * min(1.0, high - low) if self.column.log else high - low
        return round(value, LINK_DIGITS - math.floor(math.log10(span)))

    def factors(self, positions: Floats) -> Floats:
        """Shaped (positions, factors). Along this axis, every score is a weighted sum of them."""
        terms = self.dataset.terms
        raw = np.tile(self.dataset.typical, (len(positions), 1))
        raw[:, self.j] = self.values(positions)
        is_own = [names == (self.column.name,) for names in terms.made_of]
        own = terms.apply(raw)[:, is_own]
        changes = (own - own[0])[:, np.ptp(own, axis=0) > 0]
        # At right angles to each other, they need no huge weights that nearly cancel.
        return orth(np.column_stack([np.ones(len(own)), changes / abs(changes).max(axis=0)]), ROUNDING)

    def layout(self, ends: Floats, upright: bool) -> dict[str, Any]:
        low, high = ends
        name, turned = self.column.name, {"tickangle": -90 if upright else 0}
        if self.column.levels:
            divider = {"tickvals": [0.5], "showgrid": True, "gridcolor": GREY}
            return axis(name, showgrid=False, tickvals=[0, 1], ticktext=self._levels, minor=divider, **turned)
        title = f"{name}, log scale" if self.column.log else name
        if self.dataset.schema[name].kind == "date":
            days = np.unique(self.values(np.linspace(low, high, 7)[1::2]).round())
            dates = days.astype("int64").astype("datetime64[D]").astype(str).tolist()
            return axis(title, showgrid=False, tickvals=self.positions(days), ticktext=dates, **turned)
        if not self.column.log:
            return axis(title, showgrid=False)
        ticks = _log_ticks(low, high)
        texts = [_in_short(tick) for tick in ticks]
        return axis(title, showgrid=False, tickvals=np.log(ticks), ticktext=texts)

    @property
    def _levels(self) -> list[str]:
        """What 0 and 1 mean."""
        levels = told_apart(self.column.levels, LEVEL_LENGTH)
        own = levels[1 + self.j - self.dataset.terms.owners.index(self.column)]
        return [plain(levels[0] if len(levels) == 2 else f"not {own}"), plain(own)]


def _log_ticks(low: float, high: float) -> Floats:
    """Round values between e^low and e^high."""
    least, most = np.exp([low, high])
    decades = 10.0 ** np.arange(math.floor(math.log10(least)), math.ceil(math.log10(most)) + 1)
    ticks = np.outer(decades, [1, 2, 5]).ravel()
    ticks = ticks[(least <= ticks) & (ticks <= most)]
    if len(ticks) > MOST_TICKS:
        decades = decades[(least <= decades) & (decades <= most)]
        return decades[:: math.ceil(len(decades) / MOST_TICKS)]
    if len(ticks) >= FEWEST_TICKS:
        return ticks
    return np.linspace(least, most, 7)[1::2].round(-math.floor(math.log10((most - least) / 6)))


def _in_short(value: float) -> str:
    """As Plotly writes the ticks of the other axes."""
    for size, letter in (1e9, "G"), (1e6, "M"), (1e3, "k"):
        if max(size, 1e4) <= value < 1e12:
            return f"{value / size:.8g}{letter}"
    return f"{value:.8g}"
