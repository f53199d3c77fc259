"""The design of a coefficient table: its complete cases, with their terms as z-scores."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from lrcore import limits
from lrcore.data.cases import Cases
from lrcore.data.encoding import Column, all_constant, encode, is_missing, learn_columns
from lrcore.data.selection import counting_columns, select
from lrcore.data.target import present_classes
from lrcore.data.terms import Terms, interactions_among, unscaled_terms
from lrcore.errors import DataError
from lrcore.experiment import Preparation
from lrcore.grammar import listed
from lrcore.model import Floats
from lrcore.model.objective import Objective
from lrcore.model.outliers import bulk, has_far_rows
from lrcore.model.rank import independent_columns
from lrcore.model.rows import read_only
from lrcore.optim.second_order import MOST_DENSE
from lrcore.reading.levels import Levels
from lrcore.reading.schema import Schema
from lrcore.reading.table import Table


@dataclass(frozen=True, eq=False)
class Design:
    target: str
    classes: Levels  # of two, the second is the positive one
    cases: Cases
    terms: Terms
    X: Floats  # a column for every term
    kept: np.ndarray  # the terms that add something to those before them
    schema: Schema
    row_names: pd.Index  # of the whole table
    counted: bool
    constant: list[str]  # features that were left out
    incomplete: int  # rows that were left out

    @cached_property
    def raw(self) -> Floats:
        """The encoded columns in the data's own units."""
        return self.terms.raw(self.X)

    def column(self, name: str) -> Column:
        for column in self.terms.columns:
            if column.name == name:
                return column
        raise DataError(f"The model has no feature called {name}. It has {listed(self.terms.sources, most=8)}.")

    def objective(self, l2: float = 0.0) -> Objective:
        X = self.X if self.kept.all() else self.X[:, self.kept]
        return Objective(X, self.cases.y, np.ones(len(self.classes.labels)), l2, counts=self.cases.weights)

    def with_only(self, wanted: np.ndarray) -> "Design":
        """With just these terms. One that was redundant may then be needed, in place of one that has gone."""
        kept = wanted.copy()
        if wanted.any() and not self.kept.all():
            kept[wanted] = independent_columns(self.X[:, wanted] + (self.terms.centre / self.terms.spread)[wanted])
        return replace(self, kept=kept)


def design_of(table: Table, preparation: Preparation, within: Cases | None = None) -> Design:
    """`within` are cases of a dataset that was prepared in the same way, such as its training cases."""
    selected = select(table, preparation)
    features, classes, cases, incomplete = selected.features, selected.classes, selected.cases, selected.dropped
    if within is not None:
        cases, incomplete = within.take(within.ids >= 0), 0  # points added by hand are not in the table
    if within is not None or preparation.impute:
        has_gap = np.logical_or.reduce([is_missing(values)[cases.ids] for values in features.values()])
        incomplete += len(np.unique(cases.ids[has_gap]))
        offered, complete = classes._replace(codes=cases.y), np.flatnonzero(~has_gap)
        classes = present_classes(offered, complete, cases.counts[complete], selected.target, has_gap.any())
        cases = cases.take(complete)._replace(y=classes.codes)

    columns = learn_columns(features, cases, preparation, medians=False)
    if not columns:
        raise all_constant(selected.names)
    terms = unscaled_terms(columns, preparation.degree, len(cases.y), interactions_among(columns, preparation))
    coefficients = len(terms.centre) * (len(classes.labels) - 1)
    limits.require(coefficients, MOST_DENSE, "coefficients for a table", "Choose fewer features.")
    X, kept = _z_scores(terms, encode(columns, features, cases.ids), cases)
    constant = [name for name in features if name not in terms.sources]
    counted = any(counting_columns(table, preparation))
    return Design(
        selected.target,
        classes,
        cases,
        terms,
        X,
        kept,
        selected.schema,
        table.frame.index,
        counted,
        constant,
        incomplete,
    )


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
