"""What a fitted model says about probabilities, with 95% intervals by the delta method."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logsumexp, softmax

from lrcore.analysis.design import Design
from lrcore.analysis.estimates import Z_95, Estimate
from lrcore.data.cases import quantiles
from lrcore.data.encoding import Column, encode
from lrcore.data.terms import Terms, mean_row
from lrcore.errors import DataError
from lrcore.grammar import listed
from lrcore.model import Floats
from lrcore.model.scores import probabilities, with_intercept
from lrcore.reading.distinct import spelled
from lrcore.reading.levels import as_numbers

POINTS = 80  # along a number
FEW_VALUES = 5  # a number with no more has a curve at each
GROUP_SHARES = np.array([0.1, 0.5, 0.9])  # otherwise at these quantiles
SAMPLED_ROWS = 5000  # among which those are found that could be at a point
CELLS_AT_ONCE = 2_000_000


class LogOdds(NamedTuple):
    """Of each class against all the others, shaped (..., class)."""

    value: Floats
    error: Floats

    @property
    def interval(self) -> Floats:
        """The value, and the low and the high end."""
        return np.array([self.value, self.value - Z_95 * self.error, self.value + Z_95 * self.error])

    def probabilities(self) -> Floats:
        return expit(self.interval)


class Effect(NamedTuple):
    values: Floats  # of the column. A category's are places among its levels, and a date's are days since 1970
    groups: Floats  # the same for `by`; a single 0 without it
    log_odds: LogOdds  # shaped (group, value, class)
    restricted: bool  # for some points, the means are of only those rows that could be there


def log_odds(fitted: Estimate, X: Floats) -> LogOdds:
    """For rows of terms. NaN for one that the data does not determine, such as an empty cell of an interaction."""
    x, classes = with_intercept(X), len(fitted.weights) + 1
    z = _scores(fitted, x)
    value, error = np.empty(z.shape), np.empty(z.shape)
    piece = max(1, CELLS_AT_ONCE // (classes * fitted.root.shape[-1]))
    for first in range(0, len(x), piece):
        rows = slice(first, first + piece)
        roots = x[rows] @ fitted.root  # of the scores' covariance, [class, row, any]
        for k in range(classes):
            rivals = np.where(np.arange(classes) == k, -np.inf, z[rows])
            value[rows, k] = z[rows, k] - logsumexp(rivals, axis=1)
            slopes = np.eye(classes)[k] - softmax(rivals, axis=1)
            error[rows, k] = np.linalg.norm(np.einsum("ik,kim->im", slopes[:, 1:], roots), axis=1)
    unknown = ~fitted.design.determines(x)
    value[unknown] = error[unknown] = np.nan
    return LogOdds(value, error)


def effect(fitted: Estimate, name: str, by: str | None = None, at: Sequence[Any] | None = None) -> Effect:
    """Along one column, for each group of another. The other numbers and 0/1 columns stay at their means."""
    design = fitted.design
    if by == name:
        raise DataError(f"The effect is along {name}, so it must be by another column.")
    column = design.column(name)
    values = _span(design, column) if at is None else _given(column, at, design.schema[name].kind == "date")
    groups = np.zeros(1) if by is None else group_values(design, design.column(by))
    given = {column: np.tile(values, len(groups))}
    if by is not None:
        given[design.column(by)] = groups.repeat(len(values))
    raw = np.tile(mean_row(design.raw(), design.cases.weights), (len(groups) * len(values), 1))
    unknown = ~design.determines(_terms_with(design.terms, raw, given))
    if unknown.any():
        _hold_at_possible_means(design, raw, given, unknown)
    found = log_odds(fitted, _terms_with(design.terms, raw, given)[:, 1:])
    restricted = bool(np.isfinite(found.value[unknown]).any())
    shaped = LogOdds._make(part.reshape(len(groups), len(values), -1) for part in found)
    return Effect(values, groups, shaped, restricted)


def _hold_at_possible_means(design: Design, raw: Floats, given: dict[Column, Floats], unknown: np.ndarray) -> None:
    """Nobody without internet has online backup, so for them the other columns cannot be at everyone's means."""
    categories = [column for column in given if column.levels]
    every = max(1, len(design.X) // SAMPLED_ROWS)
    rows, counts = design.raw()[::every], design.cases.counts[::every]
    for levels in {tuple(given[column][point] for column in categories) for point in np.flatnonzero(unknown)}:
        moved = dict(zip(categories, levels, strict=True))
        possible = design.determines(_terms_with(design.terms, rows.copy(), moved))
        if possible.any():
            points = np.logical_and.reduce([unknown, *(given[column] == level for column, level in moved.items())])
            raw[points] = np.average(rows[possible], axis=0, weights=counts[possible])


def average_change(fitted: Estimate, name: str, step: float = 1.0) -> tuple[Floats, Floats]:
    """The mean change in each class's probability, with its standard error, each shaped (change, class).

    Every case moves from the reference to each other level, or gets `step` more of a number. With a log, `step` is
    a factor. Cases for which the data does not determine the change are left out, and with none left it is NaN.
    """
    design = fitted.design
    column, (terms, places) = design.column(name), design.terms.touching(name)
    raw = encode(terms.columns, design.features, np.arange(len(design.X)))
    x, now = with_intercept(design.X), design.values(name)

    def moved(values: Floats | float, counts: Floats) -> tuple[Floats, Floats, Floats]:
        """The counts of the cases that can be moved there, and their mean probabilities with the gradients."""
        x[:, 1 + places] = _terms_with(terms, raw, {column: values})[:, 1:]
        counts = counts * design.determines(x)
        share = counts / (counts.sum() or np.nan)
        p = probabilities(x @ fitted.weights.T if len(fitted.weights) == 1 else _scores(fitted, x))
        own = np.eye(p.shape[1])[:, 1:]
        return counts, share @ p, np.array([((own[k] - p[:, 1:]).T * share * p[:, k]) @ x for k in range(len(own))])

    start = 0 if column.levels else now
    goals = range(1, len(column.levels)) if column.levels else [now * step if column.log else now + step]
    at_start, changes, errors = moved(start, design.cases.counts.astype(np.float64)), [], []
    for goal in goals:
        possible, p, gradient = moved(goal, at_start[0])
        _, p_before, gradient_before = at_start if np.array_equal(possible, at_start[0]) else moved(start, possible)
        changes.append(p - p_before)
        errors.append(fitted.error(gradient - gradient_before))
    return np.array(changes), np.array(errors)


def group_values(design: Design, column: Column) -> Floats:
    if column.levels:
        return np.arange(len(column.levels), dtype=np.float64)
    values = design.values(column.name)
    distinct = np.unique(values)
    if len(distinct) <= FEW_VALUES:
        return distinct
    return np.unique(quantiles(values, GROUP_SHARES, design.cases.weights))


def _scores(fitted: Estimate, x: Floats) -> Floats:
    """With the reference class's 0 first."""
    return np.pad(x @ fitted.weights.T, ((0, 0), (1, 0)))


def _span(design: Design, column: Column) -> Floats:
    if column.levels:
        return group_values(design, column)
    values = design.values(column.name)
    return np.linspace(values.min(), values.max(), POINTS)


def _given(column: Column, at: Sequence[Any], is_date: bool) -> Floats:
    cells = pd.Series(at)
    if column.levels:
        if unknown := [cell for cell in cells if spelled(cell) not in column.levels]:
            raise DataError(f"{column.name} has no level {listed(unknown)}. It has {listed(column.levels, most=8)}.")
        return np.array([column.levels.index(spelled(cell)) for cell in cells], dtype=np.float64)
    if is_date:
        cells = pd.to_datetime(cells.astype(str), format="ISO8601", errors="coerce")
    values = as_numbers(cells).astype(np.float64)
    if not len(values) or np.isnan(values).any():
        raise DataError(f"`at` must hold values of {column.name}: numbers, or for a date, such as 2024-12-31.")
    if column.log and values.min() <= 0:
        raise DataError(f"The log of {column.name} needs values above 0, and `at` holds {values.min():g}.")
    return values


def _terms_with(terms: Terms, raw: Floats, given: Mapping[Column, Floats | float]) -> Floats:
    """Puts these values, or places of levels, into `raw`. Gives its terms, with a leading 1."""
    for column, values in given.items():
        first, cells = terms.owners.index(column), np.reshape(values, (-1, 1))
        encoded = cells == np.arange(1, len(column.levels)) if column.levels else cells
        raw[:, first : first + len(column.names)] = encoded
    return with_intercept(terms.apply(raw))
