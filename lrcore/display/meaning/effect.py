"""An effect along one column and by another: which to open on, and what its chart holds."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from lrcore.analysis import effects
from lrcore.analysis.design import Design
from lrcore.analysis.observed import Rates, observed
from lrcore.analysis.summary import Summary
from lrcore.analysis.truth import Truth
from lrcore.data.builtin import Landmark
from lrcore.data.cases import quantiles
from lrcore.data.encoding import Column
from lrcore.display import formats
from lrcore.grammar import class_name, counted, listed
from lrcore.model import Floats

MOST_GROUPS = 10  # as many as the palette has colours
TELLING_GROUPS = 4
MOST_LEVELS = 20  # along the axis
TAIL = 0.01  # of the cases, which an end of the axis leaves out ...
LONG_TAIL = 1 / 3  # ... if they would take more than this share of it
CLASS_TAIL = 0.1  # but it leaves out no more than this of any class


class Curve(NamedTuple):
    name: str
    tint: int  # a place in the palette
    log_odds: Floats  # the value, and the low and the high end, at each place along the axis
    observed: Rates
    k: int  # its class
    truth: Floats | None


class Picture(NamedTuple):
    along: Column
    is_date: bool
    values: Floats  # a category's are places among its levels
    curves: list[Curve]
    subject: str  # whose probability it is
    by: str | None
    notes: list[str]
    seen: tuple[float, float]  # the least and the greatest value in the data
    landmark: Landmark | None


def can_group(column: Column) -> bool:
    return len(column.levels) <= MOST_GROUPS


def telling_column(fit: Summary, ranked: list[str]) -> str:
    """The strongest number, or if none has more than two values, the strongest column."""
    numbers = (name for name in ranked if not fit.design.column(name).levels)
    return next((name for name in numbers if len(np.unique(fit.design.values(name))) > 2), ranked[0])


def telling_group(fit: Summary, ranked: list[str], along: str) -> str | None:
    """A column that it interacts with, or else the strongest category of few levels."""
    design = fit.design
    others = [design.column(name) for name in ranked if name != along]
    partners = {name for pair in design.terms.interactions if along in pair for name in pair}
    choices = [column for column in others if column.name in partners and can_group(column)]
    if fit.positive is not None:  # with more classes, the colours are better spent on those
        choices += [column for column in others if 0 < len(column.levels) <= TELLING_GROUPS]
    return choices[0].name if choices else None


def picture(
    fit: Summary, along: str, by: str | None, k: int = 1, truth: Truth | None = None, landmark: Landmark | None = None
) -> Picture:
    """Of the class at place `k`; but with more than two classes and no groups, of each class."""
    design, column = fit.design, fit.design.column(along)
    labels = design.classes.labels
    if landmark and (landmark.column != along or column.levels):
        landmark = None
    at, is_date = _at(design, column, landmark), design.schema[along].kind == "date"
    found = effects.effect(fit.estimate, along, by, _as_cells(at, column, is_date))
    values, interval = found.values, found.log_odds.interval
    every_class = len(labels) > 2 and by is None
    x, member = design.values(along), np.zeros(len(design.X), int)
    if by is not None:
        member = ((found.groups[1:] + found.groups[:-1]) / 2).searchsorted(design.values(by))  # the nearest group
    is_drawn = np.isin(x, at) if column.levels else (at[0] <= x) & (x <= at[-1])
    curves = []
    for g, group in enumerate(found.groups):
        rows = np.flatnonzero((member == g) & is_drawn)
        rates = observed(x[rows], design.cases.take(rows), len(labels), bool(column.levels), follow_rare=True)
        given = {along: values} if by is None else {along: values, by: np.full(len(values), group)}
        true = truth.log_odds(given) if truth and not truth.left_out else None
        if every_class:
            curves += [Curve(label, c, interval[:, g, :, c], rates, c, None) for c, label in enumerate(labels)]
        else:
            name = "model" if by is None else _group_name(design, by, group)
            curves.append(Curve(name, g, interval[:, g, :, k], rates, k, true))
    subject = "each class" if every_class else class_name(fit.target, labels[k])
    notes = [
        *_on_the_landmark(landmark, values, curves[0]),
        *_on_the_marks(fit, column, by),
        *_on_the_truth(truth, column),
        *_on_what_is_missing(fit, column, found, int(design.cases.counts[~is_drawn].sum())),
    ]
    return Picture(column, is_date, values, curves, subject, by, notes, (x.min(), x.max()), landmark)


def _at(design: Design, column: Column, landmark: Landmark | None) -> Floats:
    values = design.values(column.name)
    if column.levels:
        counts = np.bincount(values.astype(int), design.cases.counts)
        return np.sort(np.argsort(-counts, kind="stable")[:MOST_LEVELS]).astype(np.float64)
    ends = [values.min(), values.max()] if column.log else _without_long_tails(values, design)
    marked = [landmark.value] if landmark else []
    steps = np.geomspace if column.log else np.linspace
    return np.union1d(steps(min(ends + marked), max(ends + marked), effects.POINTS), marked)


def _as_cells(at: Floats, column: Column, is_date: bool) -> list[object]:
    if column.levels:
        return [column.levels[int(place)] for place in at]
    return list(pd.to_datetime(at, unit="D") if is_date else at)


def _without_long_tails(values: Floats, design: Design) -> list[float]:
    cases, least, most = design.cases, values.min(), values.max()
    kept = [quantiles(values, np.array([TAIL, 1 - TAIL]), cases.weights)]
    for k in np.unique(cases.y):
        rows = np.flatnonzero(cases.y == k)
        kept.append(quantiles(values[rows], np.array([CLASS_TAIL, 1 - CLASS_TAIL]), cases.take(rows).weights))
    low, high, long = np.min(kept), np.max(kept), LONG_TAIL * (most - least)
    if low == high or cases.total * TAIL < 1:
        return [least, most]
    return [low if low - least > long else least, high if most - high > long else most]


def _group_name(design: Design, by: str, value: float) -> str:
    if levels := design.column(by).levels:
        return levels[int(value)]
    if design.schema[by].kind == "date":
        return str(pd.to_datetime(value, unit="D").date())
    return formats.number(value, 4)


def _on_the_landmark(landmark: Landmark | None, values: Floats, curve: Curve) -> Iterator[str]:
    if landmark:
        p, low, high = map(formats.percent, expit(curve.log_odds[:, values.searchsorted(landmark.value)]))
        yield (
            f"At {landmark.name}'s {landmark.value:g} the model gives {p} ({low} to {high}), if its curve holds so "
            "far beyond the data."
        )


def _on_the_marks(fit: Summary, along: Column, by: str | None) -> list[str]:
    design = fit.design
    model = "Filled dots are the model" if along.levels else "Lines are the model"
    if fit.method != "l2":
        model += ", with 95% intervals" if along.levels else ", with 95% bands"
    where = "" if along.levels else f" in bins of the fitted {fit.unit}s"
    notes = [f"{model}. Rings are the rates observed{where}."]
    if len(design.terms.columns) > (1 if by is None else 2):
        notes.append(
            "The model holds the other columns at their means, whereas the observed rates do not, so the two can "
            "differ even where the model is right."
        )
    if by is not None and not design.column(by).levels and len(np.unique(design.values(by))) > effects.FEW_VALUES:
        notes.append(f"{by} is held at its 10th, 50th and 90th percentile, and each row counts with the nearest.")
    if fit.positive is None:
        notes.append("The odds here are those of a class against all the others.")
    return notes


def _on_the_truth(truth: Truth | None, along: Column) -> Iterator[str]:
    if truth and truth.left_out:
        yield (
            f"The truth that the data were simulated from is not drawn: it holds {listed(truth.left_out)} fixed, "
            "which this model leaves out, so the two answer different questions."
        )
    elif truth:
        mark = "Diamonds are" if along.levels else "Dashed lines are"
        yield f"{mark} the truth that the data were simulated from, with the other columns held as in the model."


def _on_what_is_missing(fit: Summary, along: Column, found: effects.Effect, cases_left_out: int) -> Iterator[str]:
    if np.isnan(found.log_odds.value).any():
        yield f"The model is left out where the data cannot determine it: no {fit.unit}s have such a combination."
    if found.restricted:
        yield (
            f"Some values occur only with certain levels of other columns. For those, the means are of just the "
            f"{fit.unit}s that could have the value."
        )
    if len(found.values) < len(along.levels):
        yield f"These are the {len(found.values)} commonest of {len(along.levels):,} levels."
    elif cases_left_out:
        yield f"The axis leaves out the farthest {counted(cases_left_out, fit.unit)}, which the fit does include."
