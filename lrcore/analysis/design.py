"""The design of a coefficient table: its complete cases, with their terms as z-scores."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
import pandas as pd

from lrcore import limits
from lrcore.data.cases import Cases
from lrcore.data.encoding import Column, Values, all_constant, encode, is_missing, learn_columns, taken
from lrcore.data.selection import counting_columns, select
from lrcore.data.target import once_dropped, present_classes
from lrcore.data.terms import Terms, interactions_among, unscaled_terms
from lrcore.errors import DataError
from lrcore.experiment import Preparation
from lrcore.grammar import listed
from lrcore.model import Floats, Ints
from lrcore.model.objective import Objective
from lrcore.model.outliers import bulk, has_far_rows
from lrcore.model.rank import independent_columns
from lrcore.model.rows import read_only
from lrcore.model.scores import with_intercept
from lrcore.optim.second_order import MOST_DENSE
from lrcore.reading.levels import Levels
from lrcore.reading.schema import Schema
from lrcore.reading.table import Table

ROUNDING = 1e-5  # of a term's spread


@dataclass(frozen=True, eq=False)
class Material:
    """Complete cases of a table, with their features' values."""

    target: str
    classes: Levels  # of two, the second is the positive one
    cases: Cases
    features: dict[str, Values]  # with a value for each of `cases`
    schema: Schema
    row_names: pd.Index  # of the whole table
    counted: bool
    incomplete: int  # rows that were left out

    def take(self, places: Ints, once: str = "") -> "Material":
        cases = self.cases.take(places)
        classes = present_classes(self.classes, places, cases.counts, self.target, once)
        features = {name: taken(values, places) for name, values in self.features.items()}
        return replace(self, classes=classes, cases=cases._replace(y=classes.codes), features=features)


@dataclass(frozen=True, eq=False)
class Design(Material):
    preparation: Preparation
    terms: Terms
    X: Floats  # a column for every term
    kept: np.ndarray  # the terms that add something to those before them

    @property
    def constant(self) -> list[str]:
        return [name for name in self.features if name not in self.terms.sources]

    @cached_property
    def idle(self) -> Floats:
        """For each redundant term, a column of weights that adds 0 to every row's score. The intercept's is first."""
        kept = np.append(True, self.kept)
        idle = np.eye(len(kept))[:, ~kept]
        if not kept.all():
            x = with_intercept(self.X)
            idle[kept] = -np.linalg.lstsq(x[:, kept], x[:, ~kept])[0]
        return idle

    def determines(self, x: Floats) -> np.ndarray:
        """Would these rows of terms, with their leading 1, score the same whichever redundant terms were dropped?"""
        return abs(x @ self.idle) @ (1 / (1 + abs(self.idle).sum(axis=0))) <= ROUNDING

    def raw(self) -> Floats:
        """The encoded columns in the data's own units."""
        return encode(self.terms.columns, self.features, np.arange(len(self.X)))

    def column(self, name: str) -> Column:
        for column in self.terms.columns:
            if column.name == name:
                return column
        raise DataError(f"The model has no feature called {name}. It has {listed(self.terms.sources, most=8)}.")

    def values(self, name: str) -> Floats:
        """In each row: the number, or the place of the level."""
        values = self.features[name]
        return (self.column(name).places(values) if isinstance(values, Levels) else values).astype(np.float64)

    def objective(self, l2: float = 0.0) -> Objective:
        X = self.X if self.kept.all() else self.X[:, self.kept]
        return Objective(X, self.cases.y, np.ones(len(self.classes.labels)), l2, counts=self.cases.weights)

    def with_only(self, wanted: np.ndarray) -> "Design":
        """With just these terms. One that was redundant may then be needed, in place of one that has gone."""
        kept = wanted.copy()
        if wanted.any() and not self.kept.all():
            kept[wanted] = independent_columns(self.X[:, wanted] + (self.terms.centre / self.terms.spread)[wanted])
        return replace(self, kept=kept)

    def on_rows(self, places: Ints) -> "Design":
        """The same model on some of its rows, from which levels and knots are learned again."""
        return _designed(self.take(places), self.preparation)


def design_of(table: Table, preparation: Preparation, within: Cases | None = None) -> Design:
    """`within` are cases of a dataset that was prepared in the same way, such as its training cases."""
    selected = select(table, preparation)
    cases, incomplete = selected.cases, selected.dropped
    if within is not None:
        cases, incomplete = within.take(within.ids >= 0), 0  # points added by hand are not in the table
    features = {name: taken(values, cases.ids) for name, values in selected.features.items()}
    classes, counted = selected.classes._replace(codes=cases.y), any(counting_columns(table, preparation))
    material = Material(
        selected.target, classes, cases, features, selected.schema, table.frame.index, counted, incomplete
    )
    if within is not None or preparation.impute:
        has_gap = np.logical_or.reduce([is_missing(values) for values in features.values()])
        incomplete += len(np.unique(cases.ids[has_gap]))
        once = once_dropped([name for name, values in features.items() if is_missing(values).any()])
        material = replace(material.take(np.flatnonzero(~has_gap), once), incomplete=incomplete)
    return _designed(material, preparation)


def _designed(material: Material, preparation: Preparation) -> Design:
    features, rows = material.features, np.arange(len(material.cases.y))
    columns = learn_columns(features, material.cases._replace(ids=rows), preparation, medians=False)
    if not columns:
        raise all_constant(list(features))
    terms = unscaled_terms(columns, preparation.degree, len(rows), interactions_among(columns, preparation))
    coefficients = len(terms.centre) * (len(material.classes.labels) - 1)
    limits.require(coefficients, MOST_DENSE, "coefficients for a table", "Choose fewer features.")
    X, kept = _z_scores(terms, encode(columns, features, rows), material.cases)
    known = {field.name: getattr(material, field.name) for field in fields(Material)}
    return Design(**known, preparation=preparation, terms=terms, X=X, kept=kept)


def _z_scores(terms: Terms, raw: Floats, cases: Cases) -> tuple[Floats, np.ndarray]:
    """With the terms that are not redundant. Those are judged unscaled, while values still show their rounding."""
    with np.errstate(over="ignore", invalid="ignore"):  # `apply` refuses what overflows
        X = terms.apply(raw, "zscore", cases.weights)
    inputs, unscaled = len(terms.inputs), raw
    if terms.spare or terms.logged:
        unscaled = np.hstack([raw, X[:, inputs:]])
        terms.shape(unscaled)
    if has_far_rows(read_only(unscaled[:, :inputs]), terms.spread[:inputs] ** 2):
        terms.centre[:inputs] = bulk(unscaled[:, :inputs]).centre  # a huge mean would cost the other rows their digits
        X = terms.apply(raw)
    return X, independent_columns(unscaled)
