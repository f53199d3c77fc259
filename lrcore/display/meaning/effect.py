"""An effect along one column and by another: which to open on, and what its chart holds."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lrcore.analysis import effects
from lrcore.analysis.design import Design
from lrcore.analysis.observed import Rates, observed
from lrcore.analysis.summary import Summary
from lrcore.analysis.truth import Truth
from lrcore.data.encoding import Column
from lrcore.display import formats
from lrcore.grammar import class_name
from lrcore.model import Floats

MOST_GROUPS = 10  # as many as the palette has colours
TELLING_GROUPS = 4
MOST_LEVELS = 20  # along the axis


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


def picture(fit: Summary, along: str, by: str | None, k: int = 1, truth: Truth | None = None) -> Picture:
    """Of the class at place `k`; but with more than two classes and no groups, of each class."""
    design, column = fit.design, fit.design.column(along)
    labels = design.classes.labels
    values, groups, log_odds, _ = effects.effect(fit.estimate, along, by, _at(design, column))
    every_class = len(labels) > 2 and by is None
    x, member = design.values(along), np.zeros(len(design.X), int)
    if by is not None:
        member = ((groups[1:] + groups[:-1]) / 2).searchsorted(design.values(by))  # the nearest group
    is_drawn = np.isin(x, values) if column.levels else True
    curves = []
    for g, group in enumerate(groups):
        rows = np.flatnonzero((member == g) & is_drawn)
        rates = observed(x[rows], design.cases.take(rows), len(labels), bool(column.levels))
        given = {along: values} if by is None else {along: values, by: np.full(len(values), group)}
        true = truth.log_odds(given) if truth else None
        if every_class:
            curves += [Curve(label, c, log_odds.interval[:, g, :, c], rates, c, None) for c, label in enumerate(labels)]
        else:
            name = "model" if by is None else _group_name(design, by, group)
            curves.append(Curve(name, g, log_odds.interval[:, g, :, k], rates, k, true))
    subject = "each class" if every_class else class_name(fit.target, labels[k])
    notes = _notes(fit, column, by, len(values), truth is not None)
    return Picture(column, design.schema[along].kind == "date", values, curves, subject, by, notes)


def _at(design: Design, column: Column) -> list[str] | list[float] | None:
    """Where even steps would not do: along a log, and along very many levels."""
    values = design.values(column.name)
    if column.log:
        return np.geomspace(values.min(), values.max(), effects.POINTS).tolist()
    if len(column.levels) > MOST_LEVELS:
        counts = np.bincount(values.astype(int), design.cases.counts)
        return [column.levels[place] for place in np.sort(np.argsort(-counts, kind="stable")[:MOST_LEVELS])]
    return None


def _group_name(design: Design, by: str, value: float) -> str:
    if levels := design.column(by).levels:
        return levels[int(value)]
    if design.schema[by].kind == "date":
        return str(pd.to_datetime(value, unit="D").date())
    return formats.number(value, 4)


def _notes(fit: Summary, along: Column, by: str | None, drawn: int, has_truth: bool) -> list[str]:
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
    if has_truth:
        mark = "Diamonds are" if along.levels else "Dashed lines are"
        notes.append(f"{mark} the truth that the data were simulated from, with all its other columns at their means.")
    if drawn < len(along.levels):
        notes.append(f"These are the {drawn} commonest of {len(along.levels):,} levels.")
    return notes
