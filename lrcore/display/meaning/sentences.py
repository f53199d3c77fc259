"""What one coefficient says, in words."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lrcore.analysis import effects
from lrcore.analysis.estimates import Z_95
from lrcore.analysis.summary import Summary
from lrcore.data.encoding import Column
from lrcore.data.units import own_units
from lrcore.display import formats
from lrcore.display.coefficients import odds_of, outcome
from lrcore.display.meaning.conditions import Condition, condition_on
from lrcore.display.meaning.increments import Increment, increment
from lrcore.grammar import listed
from lrcore.model import Floats

SIGNIFICANT = 0.05
LARGEST_RATIO = 1e12  # past this, or its inverse, the digits tell nothing
LARGEST_LOG = math.log(LARGEST_RATIO)
ENTANGLED = "mixed with a redundant term"


class Interval(NamedTuple):
    """The ends are NaN for a fit without standard errors."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, error: float) -> "Interval":
        return cls(value, value - Z_95 * error, value + Z_95 * error)

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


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
    if abs(log_ratio) > LARGEST_LOG:
        return (
            f"over {formats.number(LARGEST_RATIO)}" if log_ratio > 0 else f"under {formats.number(1 / LARGEST_RATIO)}"
        )
    ratio = math.exp(log_ratio)
    if abs(log_ratio) < 0.01:
        return f"{ratio:.3f}"
    if 0.1 <= ratio < 10:
        return f"{ratio:.2f}"
    return formats.number(ratio, 2 if ratio < 1 else 3)


def ratio_and_ends(log_ratio: Interval) -> tuple[str, str]:
    """An odds ratio and its interval. Where one is past writing, the first is empty or the second says so."""
    value, low, high = log_ratio
    if abs(value) > LARGEST_LOG:
        return "", f"too {'large' if value > 0 else 'close to 0'} to estimate"
    if math.isnan(low):
        return ratio_text(value), ""
    if max(-low, high) > LARGEST_LOG:
        return ratio_text(value), "interval too wide to estimate"
    return ratio_text(value), f"{ratio_text(low)} to {ratio_text(high)}"


class Reader:
    """Reads the coefficients of one class. A term is known by its place in the design; `steps` are by column."""

    def __init__(self, fit: Summary, k: int = 1, steps: Mapping[str, float] | None = None) -> None:
        self.fit, self.k, self.steps, self.terms = fit, k, steps or {}, fit.design.terms
        self.odds = odds_of(fit, fit.design.classes.labels[k])
        self.subject = outcome(fit, fit.design.classes.labels[k])
        self._places = np.cumsum(fit.design.kept)
        self._conditions: dict[str, Condition] = {}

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

    def contrast(self, place: int) -> dict[int, float]:
        """The log of its odds ratio, as multiples of coefficients: its own, and those of its interactions."""
        held = {j: value for condition in self.conditions(place) for j, value in condition.terms.items()}
        multiples = {place: 1.0}
        if held:
            for product, pair in enumerate(self.terms.products, len(self.terms.factors)):
                if place in pair and (multiple := sum(held.get(j, 0) for j in pair)):
                    multiples[product] = multiple
        size = self.size(place)
        return {j: size * multiple for j, multiple in multiples.items()}

    def is_entangled(self, place: int) -> bool:
        """Then its odds ratio would depend on which redundant term was dropped."""
        return any(self.fit.estimate.entangled[j] or not self.fit.design.kept[j] for j in self.contrast(place))

    @cached_property
    def _own_units(self) -> sparse.csr_array:
        return own_units(self.terms)

    @property
    def knows_the_origin(self) -> bool:
        """Do the data determine the intercept? They do not if the references' cell is empty."""
        return bool(self.fit.design.determines(self._own_units[[0]].toarray())[0])

    def log_ratio(self, place: int) -> Interval:
        fitted, contrast = self.fit.estimate, self.contrast(place)
        if len(contrast) == 1:
            line = self.line(place)
            return Interval.around(contrast[place] * line["coef"], abs(contrast[place]) * line["std_err"])
        gradient = np.zeros_like(fitted.weights)
        gradient[self.k - 1] = np.array(list(contrast.values())) @ self._own_units[[1 + j for j in contrast]]
        return Interval.around(float(np.sum(gradient * fitted.weights)), float(fitted.error(gradient)))

    def conditions(self, place: int) -> list[Condition]:
        """For a column's own term: one for each column that it interacts with."""
        name, *others = self.terms.made_of[place]
        partners = [other for pair in self.terms.interactions if name in pair for other in pair if other != name]
        for partner in partners:
            if partner not in self._conditions:
                self._conditions[partner] = condition_on(self.fit.design, self.fit.design.column(partner))
        return [] if others else [self._conditions[partner] for partner in partners]

    def where(self, place: int) -> tuple[str, str]:
        """Where its odds ratio holds, and where its coefficient does. They are empty if that is everywhere."""
        conditions = self.conditions(place)
        if not conditions:
            return "", ""
        of_the_ratio, of_the_coefficient, _ = zip(*conditions, strict=True)
        return f"where {listed(of_the_ratio)}", f"where {listed(of_the_coefficient)}"

    def sentence(self, place: int) -> str:
        parts = self.parts(place)
        if not parts:
            return "This term changes only together with the others of its curve, so it has no odds ratio of its own."
        if self.is_entangled(place):
            return (
                "In these data this term cannot be told apart from a redundant one. Its coefficient carries the "
                "effects of both, so it has no odds ratio of its own."
            )
        factor = self.factor(place)
        if len(parts) == 2:
            first, second = sorted(parts, key=lambda part: not part.step)
            return _begun(second, f"multiplies the odds ratio for {first.cause} by {factor}.")
        of_the_ratio, of_the_coefficient = self.where(place)
        if not of_the_ratio:
            return _begun(parts[0], f"multiplies {self.odds} by {factor}.")
        sentence = _begun(parts[0], f"multiplies {self.odds} by {factor}, but only {of_the_ratio}.")
        if of_the_coefficient == of_the_ratio:
            return sentence
        return f"{sentence} The coefficient is for {of_the_coefficient} instead."

    def factor(self, place: int, with_ends: bool = True) -> str:
        """What the odds are multiplied by."""
        log_ratio = self.log_ratio(place)
        ratio, ends = ratio_and_ends(log_ratio)
        if not ratio:
            return f"a factor {ends}"
        if not (ends and with_ends):
            return ratio
        return f"{ratio} ({ends}{'' if log_ratio.excludes_zero else '; it may have no effect'})"


def label(parts: list[Part]) -> str:
    """Two steps, or levels that both columns have, are told apart by their columns."""
    if len(parts) == 2 and {parts[0].level, parts[0].reference} & {parts[1].level, parts[1].reference}:
        return "; ".join(f"{part.column.name}: {part.label}" for part in parts)
    return ", ".join(part.label for part in parts)


def _begun(subject: Part, rest: str) -> str:
    """A column's name keeps its own case."""
    if subject.step:
        return f"Each {subject.step.of(subject.column.name)} {rest}"
    return f"{subject.cause} {rest}"
