"""A small picture of the outcome's rate along a column, as HTML."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import numpy as np
import pandas as pd

from lrcore.analysis.observed import CASES_IN_A_BIN, Rates, observed
from lrcore.data.cases import Cases
from lrcore.data.prepare import Dataset
from lrcore.display.figures.style import colour
from lrcore.display.formats import number, percent
from lrcore.grammar import counted
from lrcore.reading.levels import as_levels, as_numbers

MOST_BARS = 12  # of a category: its commonest levels
MOST_LABELLED = 3  # with more bars, only the two ends are
MOST_ROWS = 50_000
TOPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.25, 0.5, 0.75, 1.0)  # of the scale


class Bars(NamedTuple):
    labels: list[str]
    beneath: list[str]  # a label for each bar, or for the two ends
    rates: Rates
    is_category: bool

    @property
    def is_noisy(self) -> np.ndarray:
        """A bar of few cases, beside others that have many."""
        sizes = self.rates.counts.sum(axis=1)
        return sizes < min(CASES_IN_A_BIN, sizes.max() / 4)


def sample(dataset: Dataset) -> Cases:
    """The table's cases that are in use, or an even share of very many."""
    cases = Cases.joined([dataset.train.cases, dataset.test.cases])
    cases = cases.take(cases.ids >= 0)
    return cases.take(np.arange(0, len(cases.ids), -(-len(cases.ids) // MOST_ROWS)))


def bars(column: pd.Series, is_category: bool, cases: Cases, classes: int) -> Bars | None:
    """None if the column has nothing to compare."""
    cells = column.iloc[cases.ids]
    if is_category:
        levels = as_levels(cells)
        sizes = np.bincount(levels.codes + 1, cases.counts)[1:]
        commonest = np.argsort(-sizes, kind="stable")[:MOST_BARS]
        values = np.where(np.isin(levels.codes, commonest), levels.codes, np.nan)
    else:
        values = as_numbers(cells).astype(np.float64)
    known = ~np.isnan(values)
    if not known.any():
        return None
    rates = observed(values[known], cases.take(known), classes, is_category)
    if len(rates.centres) < 2:
        return None
    if is_category:
        labels = [levels.labels[round(place)] for place in rates.centres]
        return Bars(labels, labels if len(labels) <= MOST_LABELLED else [labels[0], labels[-1]], rates, True)
    ends = [_written(end, column) for end in (np.nanmin(values), np.nanmax(values))]
    about = "" if np.isin(rates.centres, values).all() else "about "
    return Bars([about + _written(centre, column) for centre in rates.centres], ends, rates, False)


def _written(value: float, column: pd.Series) -> str:
    return str(np.datetime64(round(value), "D")) if column.dtype.kind == "M" else number(value)


def top_of(pictures: Sequence[Bars], classes: int) -> float:
    """One scale for all, so that a flat column looks flat."""
    if classes > 2:
        return 1.0
    highest = max((bars.rates.rates[~bars.is_noisy, 1].max() for bars in pictures), default=1.0)
    return next(top for top in TOPS if top >= highest)


def legend(pictures: Sequence[Bars], dataset: Dataset, top: float) -> str:
    names = dataset.class_names
    if len(names) == 2:
        words = f"The bars show the rate of {escape(names[1])} along each column, all from 0 to {top:.0%}."
    else:
        keys = (f'<span><i style="background: {colour(k)}"></i>{escape(name)}</span>' for k, name in enumerate(names))
        words = f"The bars show each class's share along each column: {' '.join(keys)}"
    faint = f"<br>A faint bar has few {dataset.unit}s." if any(bars.is_noisy.any() for bars in pictures) else ""
    return f'<p class="rates-legend">{words}{faint}</p>'


def picture(bars: Bars, dataset: Dataset, top: float) -> str:
    names, rates = dataset.class_names, bars.rates.rates
    drawn = [1] if len(names) == 2 else range(len(names))
    stacks, titles = [], []
    for label, shares, counts, is_noisy in zip(bars.labels, rates, bars.rates.counts, bars.is_noisy, strict=True):
        present = [k for k in drawn if shares[k] or len(drawn) == 1]
        told = ", ".join(f"{names[k]} {percent(shares[k])}" for k in present)
        titles.append(escape(f"{label}: {told}, of {counted(counts.sum(), dataset.unit)}"))
        parts = (f'<i style="height: {min(1, shares[k] / top):.1%}; background: {colour(k)}"></i>' for k in present)
        stacks.append(f'<span class="{"faint" if is_noisy else "firm"}" title="{titles[-1]}">{"".join(parts)}</span>')
    beneath = "".join(f"<span>{escape(label)}</span>" for label in bars.beneath)
    kind, places = "levels" if bars.is_category else "bins", "each" if bars.beneath == bars.labels else "ends"
    return (
        f'<div class="rates" role="img" aria-label="{"; ".join(titles)}">'
        f'<div class="{kind}">{"".join(stacks)}</div><div class="{places}">{beneath}</div></div>'
    )
