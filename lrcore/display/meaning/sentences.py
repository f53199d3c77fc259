"""What one coefficient says, in words."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lrcore.analysis import effects
from lrcore.analysis.summary import Summary
from lrcore.data.encoding import Column
from lrcore.display import formats
from lrcore.display.coefficients import odds_of
from lrcore.display.meaning.increments import Increment, increment
from lrcore.grammar import class_name, listed
from lrcore.model import Floats

SIGNIFICANT = 0.05
LARGEST_LOG = 700  # past this, exp overflows


class Interval(NamedTuple):
    """The ends are NaN for a fit without standard errors."""

    value: float
    low: float
    high: float


class Part(NamedTuple):
    """One column's part in a term: a level against the reference, or a step of a number."""

    column: Column
    level: str = ""
    reference: str = ""
    step: Increment | None = None

    @property
    def label(self) -> str:
        return self.step.per if self.step else f"{self.level} against {self.reference}"

    @property
    def cause(self) -> str:
        if self.step:
            return f"each {self.step.of(self.column.name)}"
        return f"{self.column.name}={self.level}, compared with {self.reference},"


def ratio_text(log_ratio: float) -> str:
    """Near 1 it has more digits, or a small effect would read as none."""
    ratio = math.exp(np.clip(log_ratio, -LARGEST_LOG, LARGEST_LOG))
    if abs(log_ratio) < 0.01:
        return f"{ratio:.3f}"
    if 0.1 <= ratio < 10:
        return f"{ratio:.2f}"
    return formats.number(ratio, 2 if ratio < 1 else 3)


class Reader:
    """Reads the coefficients of one class. A term is known by its place in the design; `steps` are by column."""

    def __init__(self, fit: Summary, k: int = 1, steps: Mapping[str, float] | None = None) -> None:
        self.fit, self.k, self.steps, self.terms = fit, k, steps or {}, fit.design.terms
        self.odds = odds_of(fit, fit.design.classes.labels[k])
        self.subject = class_name(fit.target, fit.design.classes.labels[k])
        self._places = np.cumsum(fit.design.kept)

    @cached_property
    def _lines(self) -> list[dict[str, float]]:
        width = 1 + int(self._places[-1])
        return self.fit.terms.iloc[(self.k - 1) * width : self.k * width].to_dict("records")

    @property
    def intercept(self) -> dict[str, float]:
        return self._lines[0]

    def line(self, place: int) -> dict[str, float]:
        """Of the fit's table. A redundant term has none."""
        return self._lines[self._places[place]]

    def is_curved(self, column: Column) -> bool:
        return bool(column.knots) or (not column.levels and self.terms.degree > 1)

    def step(self, column: Column) -> Increment:
        return increment(self.terms, self.fit.design.schema, column, self.steps.get(column.name))

    def parts(self, place: int) -> list[Part]:
        """Empty for a term of a curve or a polynomial, which cannot change while the others stay."""
        terms = self.terms
        places = (place,) if place < len(terms.factors) else terms.products[place - len(terms.factors)]
        if any(self.is_curved(terms.factors[j]) for j in places):
            return []
        return [self._part(j) for j in places]

    def _part(self, place: int) -> Part:
        column = self.terms.owners[place]
        if column.levels:
            return Part(column, column.levels[1 + place - self.terms.owners.index(column)], column.levels[0])
        step = self.step(column)
        return Part(column, "1", "0") if step.kind == "switch" else Part(column, step=step)

    def average_changes(self, column: Column) -> tuple[Floats, Floats]:
        """With their standard errors, each shaped (term, class)."""
        fitted, design = self.fit.estimate, self.fit.design
        if column.levels:
            return effects.average_change(fitted, column.name)
        step = self.step(column)
        if step.kind == "switch":  # every row goes from 0 to 1, and none to 2
            at_zero = design.features | {column.name: np.zeros(len(design.X))}
            fitted = replace(fitted, design=replace(design, features=at_zero))
        return effects.average_change(fitted, column.name, step.size)

    def size(self, place: int) -> float:
        """By how much the term changes in one step."""
        return math.prod(part.step.of_the_term for part in self.parts(place) if part.step)

    def log_ratio(self, place: int) -> Interval:
        line, size = self.line(place), self.size(place)
        return Interval(size * line["coef"], *sorted([size * line["ci_low"], size * line["ci_high"]]))

    def partners(self, name: str) -> list[Column]:
        """The columns that it interacts with."""
        pairs = (pair for pair in self.terms.interactions if name in pair)
        return [self.fit.design.column(other) for pair in pairs for other in pair if other != name]

    def condition(self, name: str) -> str:
        """Where a main effect holds, if that is not everywhere."""
        zeros = [self._zero(column) for column in self.partners(name)]
        return f"where {listed(zeros)}" if zeros else ""

    def _zero(self, column: Column) -> str:
        if column.levels:
            return f"{column.name} is {column.levels[0]}"
        if column.knots and column.knots[0] < 0:  # below its first knot a curve has no bends
            return f"the terms of curve({column.name}) are 0"
        if self.fit.design.schema[column.name].kind == "date":
            return f"{column.name} is 1970-01-01"
        return f"{column.name} is {1 if column.log else 0}"

    def sentence(self, place: int) -> str:
        parts = self.parts(place)
        if not parts:
            return "This term changes only together with the others of its curve, so it has no odds ratio of its own."
        factor = self._factor(place)
        if len(parts) == 2:
            first, second = sorted(parts, key=lambda part: not part.step)
            return _begun(second, f"multiplies the odds ratio for {first.cause} by {factor}.")
        if condition := self.condition(parts[0].column.name):
            return _begun(parts[0], f"multiplies {self.odds} by {factor}, but only {condition}.")
        return _begun(parts[0], f"multiplies {self.odds} by {factor}.")

    def _factor(self, place: int) -> str:
        value, low, high = self.log_ratio(place)
        if math.isnan(low):
            return ratio_text(value)
        doubt = "; it may have no effect" if self.line(place)["p_value"] >= SIGNIFICANT else ""
        return f"{ratio_text(value)} ({ratio_text(low)} to {ratio_text(high)}{doubt})"


def _begun(subject: Part, rest: str) -> str:
    """A column's name keeps its own case."""
    if subject.step:
        return f"Each {subject.step.of(subject.column.name)} {rest}"
    return f"{subject.cause} {rest}"
