"""Table -> Dataset: choose the rows, split them, and learn the encoding and scaling from the training rows alone."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import train_test_split

from lrcore.data.encoding import UNSEEN, Column, Values, encode, is_missing, learn_columns, read_features
from lrcore.data.target import positive_last, present_classes, read_classes
from lrcore.data.terms import Terms, unscaled_terms
from lrcore.errors import DataError
from lrcore.experiment import Preparation
from lrcore.grammar import class_name, counted, listed
from lrcore.model import Floats, Ints
from lrcore.reading.levels import Levels
from lrcore.reading.table import Table


class Rows(NamedTuple):
    X: Floats
    y: Ints
    ids: Ints  # each row's place in the table; -1, -2, ... for the points added by hand


@dataclass(frozen=True, eq=False)
class Dataset:
    train: Rows
    test: Rows
    target: str
    classes: tuple[str, ...]  # of two, the second is the positive one
    terms: Terms
    axes: tuple[int, ...]  # the one or two encoded columns that span the plane
    typical: Floats  # the mean training row, encoded: where a slice holds the other columns
    constant: tuple[str, ...]  # features left out because they never change in the training rows
    dropped: int  # rows with a missing value
    notes: tuple[str, ...]

    @property
    def class_names(self) -> tuple[str, ...]:
        return (
            tuple(class_name(self.target, label) for label in self.classes) if len(self.classes) == 2 else self.classes
        )

    def on_plane(self, positions: Floats) -> Floats:
        """The terms of points on the plane."""
        return _on_plane(self.terms, self.typical, self.axes, positions)


def prepare(
    table: Table,
    preparation: Preparation,
    split: tuple[Ints, Ints] | None = None,
    admit: Callable[[int], None] | None = None,
) -> Dataset:
    """`split`, training and test places in the table, replaces the random split: cross-validation gives its folds.

    `admit` is told how many cells are about to be allocated, and may refuse by raising.
    """
    frame, target = table.frame, preparation.target or table.target
    all_classes = read_classes(frame, target)
    features = read_features(
        frame, table.roles, target, preparation.features, preparation.categorical, preparation.numeric
    )
    usable, notes = _usable_rows(all_classes, features, target, preparation.impute)
    classes = present_classes(all_classes, usable, target)
    train, test = split or _split(
        usable, classes, preparation
    )  # before the classes are ordered, which must not move it
    if preparation.removed:
        train, test = (rows[~np.isin(rows, preparation.removed)] for rows in (train, test))
    classes = positive_last(classes, preparation.positive or None)
    y = np.full(len(frame), -1)
    y[usable] = classes.codes
    if absent := [classes.labels[k] for k in np.flatnonzero(np.bincount(y[train], minlength=len(classes.labels)) == 0)]:
        raise DataError(
            f"Class {listed(absent)} is too rare: the split leaves it no training row. Lower the test share."
        )
    if not len(test):
        raise DataError("No test row is left.")

    columns = learn_columns(features, train)
    terms = unscaled_terms(columns, preparation.degree, len(usable))
    if admit:
        admit(len(usable) * len(terms.centre))
    spare, inputs = len(terms.products), len(terms.inputs)
    X_train, X_test = encode(columns, features, train, spare), encode(columns, features, test, spare)
    typical = X_train[:, :inputs].mean(axis=0)
    few = min(2000, 1_000_000 // inputs)
    axes = _axes(terms, X_train[:few, :inputs], y[train[:few]], preparation.axes)
    with np.errstate(over="ignore", invalid="ignore"):  # `fill` refuses what overflows
        training = Rows(terms.fill(X_train, learn=preparation.scaling), y[train], train)
        testing = Rows(terms.fill(X_test), y[test], test)
    if preparation.added:
        added = np.array(preparation.added)
        if added[:, 0].max() >= len(classes.labels):
            raise DataError("A point added by hand belongs to a class that this data does not have.")
        extra = _on_plane(terms, typical, axes, added[:, 1:]), added[:, 0].astype(np.intp), -1 - np.arange(len(added))
        training = Rows(*(np.concatenate(pair) for pair in zip(training, extra, strict=True)))

    constant = tuple(sorted(features.keys() - {column.name for column in columns}, key=list(features).index))
    notes += [f"{listed(constant)}: constant in the training rows, so left out."] * bool(constant)
    notes += _unseen(columns, features, test)
    dropped = len(frame) - len(usable)
    return Dataset(
        training, testing, target, tuple(classes.labels), terms, axes, typical, constant, dropped, tuple(notes)
    )


def _usable_rows(classes: Levels, features: dict[str, Values], target: str, impute: bool) -> tuple[Ints, list[str]]:
    usable = classes.codes >= 0
    notes = [f"{counted(np.count_nonzero(~usable), 'row')} dropped: {target} is missing."] * (not usable.all())
    gaps = {name: gap for name, values in features.items() if (gap := is_missing(values) & usable).any()}
    if gaps:
        incomplete = np.logical_or.reduce(list(gaps.values()))
        done = "filled in from the training rows" if impute else "dropped"
        notes.append(
            f"{counted(np.count_nonzero(incomplete), 'row')} {done}: a value is missing in {listed(list(gaps))}."
        )
        usable &= impute | ~incomplete
    return np.flatnonzero(usable), notes


def _split(rows: Ints, classes: Levels, preparation: Preparation) -> tuple[Ints, Ints]:
    tested, least = math.ceil(preparation.test_share * len(rows)), len(classes.labels) if preparation.stratify else 1
    tested = min(max(tested, least), len(rows) - len(classes.labels))
    stratify = classes.codes if preparation.stratify else None
    return tuple(train_test_split(rows, test_size=tested, random_state=preparation.split_seed, stratify=stratify))


def _axes(terms: Terms, raw: Floats, y: Ints, wanted: tuple[str, ...]) -> tuple[int, ...]:
    """The columns asked for; otherwise the two numbers that, between them, best tell the classes apart."""
    chosen = [terms.inputs.index(name) for name in wanted if name in terms.inputs]
    if len(terms.inputs) <= 2:
        return tuple(dict.fromkeys([*chosen, *range(len(terms.inputs))]))
    left = raw - raw.mean(axis=0)
    variance, members = (left * left).sum(axis=0) + 1e-300, np.equal.outer(np.unique(y), y)
    is_level = np.array([bool(column.levels) for column in terms.owners])
    for place in range(2):
        if len(chosen) == place:
            telling = ((members @ left) ** 2 / members.sum(axis=1, keepdims=True)).sum(axis=0) / variance - is_level
            telling[chosen] = -np.inf
            chosen.append(int(telling.argmax()))
        first = left[:, chosen[0]]
        left = left - np.outer(first, first @ left) / variance[chosen[0]]  # the second axis should add something new
    return tuple(chosen)


def _on_plane(terms: Terms, typical: Floats, axes: tuple[int, ...], positions: Floats) -> Floats:
    raw = np.tile(typical, (len(positions), 1))
    raw[:, axes] = positions[:, : len(axes)]
    return terms.apply(raw)


def _unseen(columns: tuple[Column, ...], features: dict[str, Values], test: Ints) -> list[str]:
    return [
        f"{column.name}: {counted(count, 'test row')} with a level that no training row has, read as the commonest."
        for column in columns
        if isinstance(values := features[column.name], Levels)
        and (count := np.count_nonzero(column.places(values)[test] == UNSEEN))
    ]
