"""Table -> Dataset: split the cases, and learn the encoding and scaling from the training rows alone."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lrcore.data.cases import Cases, split
from lrcore.data.encoding import (
    UNSEEN,
    Column,
    Values,
    all_constant,
    encode,
    learn_columns,
)
from lrcore.data.notes import ConstantFeatures, NoWords, UnseenLevels
from lrcore.data.selection import Selection, counting_columns, select
from lrcore.data.terms import Terms, interactions_among, mean_row, unscaled_terms
from lrcore.data.words import learn_vocabulary, with_words
from lrcore.errors import DataError
from lrcore.experiment import Preparation
from lrcore.grammar import class_name, listed
from lrcore.model import Floats, Ints
from lrcore.reading.levels import Levels
from lrcore.reading.notes import Note
from lrcore.reading.schema import Field, Schema
from lrcore.reading.table import Table

AXIS_ROWS, AXIS_CELLS = 2000, 1_000_000  # the most that are looked at to choose the plane
TINY = 1e-300  # keeps a division by zero away


class Rows(NamedTuple):
    X: Floats | sparse.csr_array  # sparse if any term is a word
    y: Ints
    ids: Ints  # each row's place in the table; -1, -2, ... for the points added by hand
    counts: Ints  # the cases that each row stands for

    @property
    def cases(self) -> Cases:
        return Cases(self.ids, self.y, self.counts)


@dataclass(frozen=True, eq=False)
class Dataset:
    train: Rows
    test: Rows
    target: str
    classes: tuple[str, ...]  # of two, the second is the positive one
    terms: Terms
    axes: tuple[int, ...]  # the one or two encoded columns that span the plane; with words there is none
    typical: Floats  # the mean training row, encoded: where a slice holds the other columns
    constant: tuple[str, ...]  # features left out because they never change in the training rows
    dropped: int  # rows with a missing value
    typed_notes: tuple[Note, ...]
    schema: Schema  # of the features
    texts: dict[str, np.ndarray]  # the messages of each text column, by their place in the table
    counted: bool  # a column says how many cases each row stands for

    def __repr__(self) -> str:
        features = listed(self.terms.sources)
        return (
            f"<Dataset: {self.target} ({listed(self.classes)}) from {features}; "
            f"{self.train.cases.total:,} training and {self.test.cases.total:,} test {self.unit}s>"
        )

    @property
    def unit(self) -> str:
        """What is counted."""
        return "case" if self.counted else "row"

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(note.sentence() for note in self.typed_notes)

    @property
    def class_names(self) -> tuple[str, ...]:
        if len(self.classes) != 2:
            return self.classes
        return tuple(class_name(self.target, label) for label in self.classes)

    def on_plane(self, positions: Floats) -> Floats:
        """The terms of points on the plane."""
        return _on_plane(self.terms, self.typical, self.axes, positions)


def prepare(
    table: Table,
    preparation: Preparation,
    parts: tuple[Cases, Cases] | None = None,
    admit: Callable[[int], None] | None = None,
) -> Dataset:
    """`parts`, the training and the test cases, replace the random split: cross-validation gives its folds.

    `admit` is told how many cells are about to be allocated, and may refuse by raising.
    """
    selected = select(table, preparation)
    classes, names, features, texts = selected.classes, selected.names, selected.features, selected.texts
    train, test = parts or _split(selected, preparation)
    if preparation.removed:
        train, test = (cases.take(~np.isin(cases.ids, preparation.removed)) for cases in (train, test))
    if absent := [classes.labels[k] for k in np.flatnonzero(train.by_class(len(classes.labels)) == 0)]:
        if not preparation.test_share:
            raise DataError(f"Class {listed(absent)} has no training row left.")
        raise DataError(
            f"Class {listed(absent)} is too rare: the split leaves it no training row. Lower the test share."
        )
    if preparation.test_share and not test.total:
        raise DataError("No test row is left.")

    columns, rows = learn_columns(features, train, preparation), max(len(selected.cases.y), len(train.y) + len(test.y))
    learned = [found for name in texts if (found := learn_vocabulary(name, texts[name][train.ids]))]
    vocabularies = tuple(vocabulary for vocabulary, _ in learned)
    terms = unscaled_terms(columns, preparation.degree, rows, interactions_among(columns, preparation))
    terms = replace(terms, vocabularies=vocabularies)
    if not terms.sources and not features:
        raise DataError(f"There is no usable feature: {listed(names)} holds no word in the training rows.")
    if not terms.sources:
        raise all_constant(names)
    if admit:
        admit(rows * len(terms.centre))
    inputs, weights = len(terms.inputs), train.weights
    X_train, X_test = (encode(columns, features, cases.ids, terms.spare) for cases in (train, test))
    typical = mean_row(X_train[:, :inputs], weights)
    axes = () if vocabularies else _axes(terms, X_train[:, :inputs], train, preparation)
    with np.errstate(over="ignore", invalid="ignore"):  # `fill` refuses what overflows
        X_train, X_test = terms.fill(X_train, preparation.scaling, weights), terms.fill(X_test)
    test_words = [vocabulary.present_in(texts[vocabulary.name][test.ids]) for vocabulary in vocabularies]
    training = Rows(with_words(X_train, [present for _, present in learned]), train.y, train.ids, train.counts)
    testing = Rows(with_words(X_test, test_words), test.y, test.ids, test.counts)
    if preparation.added:
        extra = _added_rows(np.array(preparation.added), len(classes.labels), terms, typical, axes)
        training = Rows._make(np.concatenate(pair) for pair in zip(training, extra, strict=True))

    notes, schema = list(selected.notes), selected.schema
    varying = set(terms.sources)
    constant = tuple(name for name in names if name not in varying)
    if unchanging := tuple(name for name in constant if name not in texts):
        notes.append(ConstantFeatures(unchanging))
    if wordless := tuple(name for name in constant if name in texts):
        notes.append(NoWords(wordless))
    notes += _unseen(columns, features, test.ids)
    return Dataset(
        training,
        testing,
        selected.target,
        tuple(classes.labels),
        terms,
        axes,
        typical,
        constant,
        selected.dropped,
        tuple(notes),
        {name: _as_words(schema[name]) if name in texts else schema[name] for name in terms.sources},
        {vocabulary.name: texts[vocabulary.name] for vocabulary in vocabularies},
        counted=any(counting_columns(table, preparation)),
    )


def _as_words(field: Field) -> Field:
    """Without its merged spellings, which are whole messages and would be saved with the model."""
    return replace(field, merge={}) if field.kind == "text" else field


def _added_rows(added: Floats, classes: int, terms: Terms, typical: Floats, axes: tuple[int, ...]) -> Rows:
    if not axes:
        raise DataError("A model of words has no plane, so no point can be added by hand.")
    if added[:, 0].max() >= classes:
        raise DataError("A point added by hand belongs to a class that this data does not have.")
    labels, positions = added[:, 0].astype(np.intp), added[:, 1:]
    for place, j in enumerate(axes):
        if terms.owners[j].log and positions[:, place].min() <= 0:
            raise DataError(f"A point added by hand has {terms.inputs[j]} at or below 0, where it has no log.")
    X = _on_plane(terms, typical, axes, positions)
    return Rows(X, labels, ids=-1 - np.arange(len(added)), counts=np.ones(len(added), np.int64))


def _split(selected: Selection, preparation: Preparation) -> tuple[Cases, Cases]:
    """By the classes in their own order, so that another positive class does not move any row."""
    cases, classes = selected.cases, len(selected.classes.labels)
    if not selected.swapped:
        return split(cases, classes, preparation)
    train, test = split(cases._replace(y=1 - cases.y), classes, preparation)
    return train._replace(y=1 - train.y), test._replace(y=1 - test.y)


def _axes(terms: Terms, raw: Floats, cases: Cases, preparation: Preparation) -> tuple[int, ...]:
    """The columns asked for; otherwise the two numbers that, between them, best tell the classes apart."""
    chosen = [terms.inputs.index(name) for name in preparation.axes if name in terms.inputs]
    if len(terms.inputs) <= 2:
        return tuple(dict.fromkeys([*chosen, *range(len(terms.inputs))]))
    few = min(AXIS_ROWS, AXIS_CELLS // len(terms.inputs))
    raw, y, counts = raw[:few], cases.y[:few], cases.counts[:few]
    left = (raw - np.average(raw, axis=0, weights=counts)) * np.sqrt(counts)[:, None]
    variance = (left * left).sum(axis=0) + TINY
    members = np.equal.outer(np.unique(y), y) * np.sqrt(counts)  # [class, row]
    is_level = np.array([bool(column.levels) for column in terms.owners])
    for place in range(2):
        if len(chosen) == place:
            between_classes = ((members @ left) ** 2 / (members**2).sum(axis=1, keepdims=True)).sum(axis=0)
            telling = between_classes / variance  # from 0 to 1
            telling[is_level] -= 1  # any number makes a better axis than a 0/1 column
            if chosen and not preparation.added:  # a link's points must stay on the plane that they were put on
                telling[[owner is terms.owners[chosen[0]] for owner in terms.owners]] -= 2  # no row has two levels
            telling[chosen] = -np.inf
            chosen.append(int(telling.argmax()))
        first = left[:, chosen[0]]
        left = left - np.outer(first, first @ left) / variance[chosen[0]]  # the second axis should add something new
    return tuple(chosen)


def _on_plane(terms: Terms, typical: Floats, axes: tuple[int, ...], positions: Floats) -> Floats:
    raw = np.tile(typical, (len(positions), 1))
    raw[:, axes] = positions[:, : len(axes)]
    return terms.apply(raw)


def _unseen(columns: tuple[Column, ...], features: dict[str, Values], test: Ints) -> list[Note]:
    notes: list[Note] = []
    for column in columns:
        values = features[column.name]
        if isinstance(values, Levels):
            rows = int(np.count_nonzero(column.places(values)[test] == UNSEEN))
            if rows:
                notes.append(UnseenLevels(column.name, rows))
    return notes
