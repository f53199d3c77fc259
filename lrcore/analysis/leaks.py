"""Features that give the target away, such as one that was filled in after the outcome was known."""

import numpy as np

from lrcore.data.prepare import Dataset
from lrcore.model import Floats, Ints

ROWS = 5000
FEWER_MISTAKES = 50  # a giveaway makes this many times fewer mistakes than always answering the majority class

# A rule with an answer for each value could learn the cases by heart, unless each value has several.
CASES_PER_LEVEL = 3
CASES_PER_NUMBER = 10
MOST_NUMBERS = 10


def giveaways(dataset: Dataset) -> list[str]:
    """Features that, alone, get all but a fiftieth of the training cases right that the majority class gets wrong."""
    y, counts = dataset.train.y[:ROWS], dataset.train.counts[:ROWS]
    allowed = (counts.sum() - np.bincount(y, counts).max()) / FEWER_MISTAKES
    found, first = [], 0
    for column in dataset.terms.columns:
        width = len(column.names)
        encoded = dataset.train.X[:ROWS, first : first + width]
        first += width
        values = encoded @ np.sqrt(np.arange(2.0, 2 + width))  # folds a category's columns into a number for each level
        if _mistakes(values, y, counts, unordered=bool(column.levels)) <= allowed:
            found.append(column.name)
    return found


def _mistakes(values: Floats, y: Ints, counts: Ints, unordered: bool) -> float:
    """Of the best rule that reads only `values`: a class for each level, or a range for each class."""
    classes, cases = y.max() + 1, counts.sum()
    levels, groups = np.unique(values, return_inverse=True)
    if unordered:
        if len(levels) > cases / CASES_PER_LEVEL:
            return np.inf
    elif len(levels) > max(2, min(MOST_NUMBERS, cases / CASES_PER_NUMBER)):
        sizes = np.bincount(y, counts)
        by_mean = np.argsort(np.bincount(y, counts * values) / np.maximum(sizes, 1))
        cuts = levels[np.bincount(groups, counts).cumsum().searchsorted(sizes[by_mean].cumsum()[:-1])]
        groups = cuts.searchsorted(values)
    cells = np.bincount(groups * classes + y, counts, (groups.max() + 1) * classes).reshape(-1, classes)
    return float(cases - cells.max(axis=1).sum())
