"""Cases: the rows of a table that are used, each with its class and the number of cases that it stands for.

A row of "events out of n" appears twice, once for its events and once for the rest.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold, train_test_split

from lrcore import limits
from lrcore.data.target import read_classes
from lrcore.errors import DataError
from lrcore.experiment import Preparation
from lrcore.model import Floats, Ints
from lrcore.reading.distinct import spelled
from lrcore.reading.levels import Levels, as_numbers
from lrcore.reading.table import require_columns


class Cases(NamedTuple):
    ids: Ints  # places in the table
    y: Ints
    counts: Ints

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    @property
    def weights(self) -> Floats | None:
        """The counts, or None if every row is one case."""
        return None if (self.counts == 1).all() else self.counts.astype(np.float64)

    def by_class(self, classes: int) -> Ints:
        return np.bincount(self.y, self.counts, classes).astype(np.int64)

    @classmethod
    def joined(cls, parts: Sequence["Cases"]) -> "Cases":
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    def take(self, places: np.ndarray) -> "Cases":
        return Cases(self.ids[places], self.y[places], self.counts[places])

    def recounted(self, counts: Ints) -> "Cases":
        """Without the rows that then have no case."""
        return self._replace(counts=counts).take(counts > 0)


def read_cases(frame: pd.DataFrame, target: str, count: str, out_of: str) -> tuple[Levels, Ints, Floats]:
    """Each entry's class, its row and its count. The count is NaN where it is missing."""
    if count and out_of:
        raise DataError(f"{count} is the count and {out_of} says out of how many. A table can have only one of these.")
    if target in (count, out_of):
        raise DataError(f"{target} is the target, so it cannot count the cases too.")
    rows = np.arange(len(frame))
    if not out_of:
        return read_classes(frame, target), rows, _whole_numbers(frame, count) if count else np.ones(len(frame))
    events, trials = _whole_numbers(frame, target), _whole_numbers(frame, out_of)
    if len(over := np.flatnonzero(events > trials)):
        row = over[0]
        raise DataError(f"Row {row + 1:,} has more {target} than {out_of}: {events[row]:g} out of {trials[row]:g}.")
    codes = np.where(np.isnan(events)[:, None], -1, [0, 1]).ravel()
    labels = event_labels(target)
    counts = np.column_stack([trials - events, np.where(np.isnan(trials), np.nan, events)]).ravel()
    return Levels(codes, labels, labels), rows.repeat(2), counts


def event_labels(target: str) -> list[str]:
    return [f"not {target}", target]


def _whole_numbers(frame: pd.DataFrame, name: str) -> Floats:
    require_columns(frame, [name])
    column = frame[name]
    values = as_numbers(column).astype(np.float64)
    is_whole = (values >= 0) & (values % 1 == 0) & (column.dtype.kind != "M")
    if len(wrong := np.flatnonzero(~is_whole & column.notna().to_numpy())):
        cell = spelled(column.iloc[wrong[0]])
        raise DataError(f"{name} counts cases, so it must hold 0, 1, 2 and so on. Row {wrong[0] + 1:,} has {cell}.")
    limits.require(float(np.nansum(values)), limits.CASES, f"cases in {name}")
    return values


def split(cases: Cases, classes: int, preparation: Preparation) -> tuple[Cases, Cases]:
    """Training and test cases. Both are shuffled, since samples are taken from their top."""
    seed, places = preparation.split_seed, np.arange(len(cases.y))
    if not preparation.test_share:
        return cases.take(np.random.RandomState(seed).permutation(places)), cases.take(places[:0])
    wanted = math.ceil(preparation.test_share * cases.total)
    least = classes if preparation.stratify else 1
    most = cases.total - classes  # leaves room to train on each class
    tested = min(max(wanted, least), most)
    if cases.weights is None:
        stratify = cases.y if preparation.stratify else None
        train, test = train_test_split(places, test_size=tested, random_state=seed, stratify=stratify)
        return cases.take(train), cases.take(test)
    random = np.random.default_rng(seed)
    cases = cases.take(random.permutation(places))
    drawn = draw(cases, tested, preparation.stratify, random)
    return cases.recounted(cases.counts - drawn), cases.recounted(drawn)


def folds(cases: Cases, count: int, seed: int) -> Iterator[tuple[Cases, Cases]]:
    """Training and test cases, stratified, such that each case is tested once. A rare class allows fewer folds."""
    count = min(count, int(cases.by_class(2).min()))
    if count < 2:
        raise DataError("A class has too few rows to hold any of them out.")
    if cases.weights is None:
        for train, test in StratifiedKFold(count, shuffle=True, random_state=seed).split(cases.ids, cases.y):
            yield cases.take(train), cases.take(test)
        return
    random, untested = np.random.default_rng(seed), cases
    for left in range(count, 0, -1):
        drawn = draw(untested, untested.total // left, True, random)
        untested = untested._replace(counts=untested.counts - drawn)
        yield cases.recounted(cases.counts - drawn), cases.recounted(drawn)


def draw(cases: Cases, size: int, stratify: bool, random: np.random.Generator) -> Ints:
    """How many cases of each row are among `size` drawn without replacement."""
    groups = cases.y if stratify else np.zeros_like(cases.y)
    totals = np.bincount(groups, cases.counts)
    sizes = np.diff(np.round(totals.cumsum() * size / cases.total), prepend=0)  # in proportion, and they sum to `size`
    drawn = np.zeros_like(cases.counts)
    for group in np.flatnonzero(totals):
        own = groups == group
        drawn[own] = random.multivariate_hypergeometric(cases.counts[own], int(sizes[group]))
    return drawn


def quantiles(values: Floats, shares: Floats, counts: Floats | None) -> Floats:
    """As NumPy gives them when each value is repeated by its count."""
    if counts is None:
        return np.quantile(values, shares)
    order = np.argsort(values)
    ends = counts[order].cumsum()
    place = shares * (ends[-1] - 1)
    below, above = (values[order][ends.searchsorted(whole, "right")] for whole in (np.floor(place), np.ceil(place)))
    return below + place % 1 * (above - below)
