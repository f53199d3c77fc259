"""Table -> Dataset: choose the rows, split them, and learn the encoding and scaling from the training rows alone."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.model_selection import train_test_split

from lrcore.data.encoding import (
    UNSEEN,
    Column,
    Values,
    all_constant,
    chosen_features,
    encode,
    is_missing,
    learn_columns,
    read_features,
    require_columns,
)
from lrcore.data.notes import ConstantFeatures, NoWords, RowsDropped, RowsFilledIn, TargetMissing, UnseenLevels
from lrcore.data.target import ask_about_a_lone_row, positive_last, present_classes, read_classes
from lrcore.data.terms import Terms, unscaled_terms
from lrcore.data.words import as_messages, learn_vocabulary, with_words
from lrcore.errors import DataError
from lrcore.experiment import Preparation
from lrcore.grammar import class_name, listed
from lrcore.model import Floats, Ints
from lrcore.reading.levels import Levels
from lrcore.reading.notes import Note
from lrcore.reading.roles import FREE_TEXT
from lrcore.reading.schema import Field, Schema
from lrcore.reading.table import Table

AXIS_ROWS, AXIS_CELLS = 2000, 1_000_000  # the most that are looked at to choose the plane
COSTLY_SHARE = 0.25  # of the gaps in the column that has most
TINY = 1e-300  # keeps a division by zero away


class Rows(NamedTuple):
    X: Floats | sparse.csr_array  # sparse if any term is a word
    y: Ints
    ids: Ints  # each row's place in the table; -1, -2, ... for the points added by hand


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

    def __repr__(self) -> str:
        features = listed(self.terms.sources)
        return (
            f"<Dataset: {self.target} ({listed(self.classes)}) from {features}; "
            f"{len(self.train.y):,} training and {len(self.test.y):,} test rows>"
        )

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
    split: tuple[Ints, Ints] | None = None,
    admit: Callable[[int], None] | None = None,
) -> Dataset:
    """`split`, training and test places in the table, replaces the random split: cross-validation gives its folds.

    `admit` is told how many cells are about to be allocated, and may refuse by raising.
    """
    frame, schema = table.with_numbers(preparation.numeric)
    target = preparation.target or table.target
    all_classes = read_classes(frame, target)
    names, text = feature_names(table, preparation)
    texts = {name: as_messages(frame[name]) for name in text}
    others = [name for name in names if name not in texts]
    features = read_features(frame, others, preparation.categorical, preparation.numeric)
    usable, notes = _usable_rows(all_classes, features, target, preparation.impute)
    ask_about_a_lone_row(table, target, all_classes, usable)
    classes = present_classes(all_classes, usable, target)
    # Split before the classes are ordered, so that another positive class does not move any row.
    train, test = split or _split(usable, classes, preparation)
    if preparation.removed:
        train, test = (rows[~np.isin(rows, preparation.removed)] for rows in (train, test))
    classes = positive_last(classes, preparation.positive or None)
    y = np.full(len(frame), -1)
    y[usable] = classes.codes
    training_counts = np.bincount(y[train], minlength=len(classes.labels))
    if absent := [classes.labels[k] for k in np.flatnonzero(training_counts == 0)]:
        if not preparation.test_share:
            raise DataError(f"Class {listed(absent)} has no training row left.")
        raise DataError(
            f"Class {listed(absent)} is too rare: the split leaves it no training row. Lower the test share."
        )
    if preparation.test_share and not len(test):
        raise DataError("No test row is left.")

    columns = learn_columns(features, train)
    learned = [found for name in texts if (found := learn_vocabulary(name, texts[name][train]))]
    vocabularies = tuple(vocabulary for vocabulary, _ in learned)
    terms = replace(unscaled_terms(columns, preparation.degree, len(usable)), vocabularies=vocabularies)
    if not terms.sources and not others:
        raise DataError(f"There is no usable feature: {listed(text)} holds no word in the training rows.")
    if not terms.sources:
        raise all_constant(names)
    if admit:
        admit(len(usable) * len(terms.centre))
    spare, inputs = len(terms.products), len(terms.inputs)
    X_train, X_test = encode(columns, features, train, spare), encode(columns, features, test, spare)
    typical = X_train[:, :inputs].mean(axis=0)
    axes = () if vocabularies else _axes(terms, X_train[:, :inputs], y[train], preparation.axes)
    with np.errstate(over="ignore", invalid="ignore"):  # `fill` refuses what overflows
        X_train, X_test = terms.fill(X_train, learn=preparation.scaling), terms.fill(X_test)
    test_words = [vocabulary.present_in(texts[vocabulary.name][test]) for vocabulary in vocabularies]
    training = Rows(with_words(X_train, [present for _, present in learned]), y[train], train)
    testing = Rows(with_words(X_test, test_words), y[test], test)
    if preparation.added:
        extra = _added_rows(np.array(preparation.added), len(classes.labels), terms, typical, axes)
        training = Rows._make(np.concatenate(pair) for pair in zip(training, extra, strict=True))

    varying = set(terms.sources)
    constant = tuple(name for name in names if name not in varying)
    if unchanging := tuple(name for name in constant if name not in texts):
        notes.append(ConstantFeatures(unchanging))
    if wordless := tuple(name for name in constant if name in texts):
        notes.append(NoWords(wordless))
    notes += _unseen(columns, features, test)
    dropped = len(frame) - len(usable)
    return Dataset(
        training,
        testing,
        target,
        tuple(classes.labels),
        terms,
        axes,
        typical,
        constant,
        dropped,
        tuple(notes),
        {name: _as_words(schema[name]) if name in texts else schema[name] for name in terms.sources},
        {vocabulary.name: texts[vocabulary.name] for vocabulary in vocabularies},
    )


def feature_names(table: Table, preparation: Preparation) -> tuple[list[str], list[str]]:
    """The columns that are features, and those of them that are text. Free text is used unasked if nothing else is."""
    require_columns(table.frame, [*preparation.features, *preparation.text])
    target, text = preparation.target or table.target, [*preparation.text, *table.known_text]
    reasons = {name: role.left_out for name, role in table.roles.items() if name != target}
    if not preparation.features and not text and all(reasons.values()):
        text = [name for name, reason in reasons.items() if reason == FREE_TEXT]
    names = chosen_features(table.frame, table.roles, target, preparation.features, text)
    otherwise = {*preparation.categorical, *preparation.numeric}
    return names, [name for name in names if name in text and name not in otherwise]


def _as_words(field: Field) -> Field:
    """Without its merged spellings, which are whole messages and would be saved with the model."""
    return replace(field, merge={}) if field.kind == "text" else field


def _added_rows(added: Floats, classes: int, terms: Terms, typical: Floats, axes: tuple[int, ...]) -> Rows:
    if not axes:
        raise DataError("A model of words has no plane, so no point can be added by hand.")
    if added[:, 0].max() >= classes:
        raise DataError("A point added by hand belongs to a class that this data does not have.")
    labels, positions = added[:, 0].astype(np.intp), added[:, 1:]
    return Rows(_on_plane(terms, typical, axes, positions), labels, ids=-1 - np.arange(len(added)))


def _usable_rows(classes: Levels, features: dict[str, Values], target: str, impute: bool) -> tuple[Ints, list[Note]]:
    notes: list[Note] = []
    usable = classes.codes >= 0
    if not usable.all():
        notes.append(TargetMissing(target, rows=int(np.count_nonzero(~usable))))
    gaps = {name: gap for name, values in features.items() if (gap := is_missing(values) & usable).any()}
    if gaps:
        incomplete = np.logical_or.reduce(list(gaps.values()))
        rows = int(np.count_nonzero(incomplete))
        if impute:
            notes.append(RowsFilledIn(tuple(gaps), rows))
        else:
            notes.append(RowsDropped(tuple(gaps), rows, _costly(gaps)))
            usable &= ~incomplete
    return np.flatnonzero(usable), notes


def _costly(gaps: dict[str, np.ndarray]) -> tuple[str, ...]:
    counts = {name: np.count_nonzero(gap) for name, gap in gaps.items()}
    most = max(counts.values())
    return tuple(name for name, count in counts.items() if count >= COSTLY_SHARE * most)


def _split(rows: Ints, classes: Levels, preparation: Preparation) -> tuple[Ints, Ints]:
    if not preparation.test_share:  # shuffled all the same: samples are taken from the top of the training rows
        return np.random.RandomState(preparation.split_seed).permutation(rows), rows[:0]
    wanted = math.ceil(preparation.test_share * len(rows))
    least = len(classes.labels) if preparation.stratify else 1
    most = len(rows) - len(classes.labels)  # leaves room to train on each class
    tested = min(max(wanted, least), most)
    stratify = classes.codes if preparation.stratify else None
    return tuple(train_test_split(rows, test_size=tested, random_state=preparation.split_seed, stratify=stratify))


def _axes(terms: Terms, raw: Floats, y: Ints, wanted: tuple[str, ...]) -> tuple[int, ...]:
    """The columns asked for; otherwise the two numbers that, between them, best tell the classes apart."""
    chosen = [terms.inputs.index(name) for name in wanted if name in terms.inputs]
    if len(terms.inputs) <= 2:
        return tuple(dict.fromkeys([*chosen, *range(len(terms.inputs))]))
    few = min(AXIS_ROWS, AXIS_CELLS // len(terms.inputs))
    raw, y = raw[:few], y[:few]
    left = raw - raw.mean(axis=0)
    variance = (left * left).sum(axis=0) + TINY
    members = np.equal.outer(np.unique(y), y)  # [class, row]
    is_level = np.array([bool(column.levels) for column in terms.owners])
    for place in range(2):
        if len(chosen) == place:
            between_classes = ((members @ left) ** 2 / members.sum(axis=1, keepdims=True)).sum(axis=0)
            telling = between_classes / variance  # from 0 to 1
            telling[is_level] -= 1  # any number makes a better axis than a 0/1 column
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
