"""Features that give the target away, such as one that was filled in after the outcome was known."""

import numpy as np

from lrcore.data.prepare import Dataset
from lrcore.model import Floats, Ints

ROWS = 5000
FEWER_MISTAKES = 50  # a giveaway makes this many times fewer mistakes than always answering the majority class

# A rule with an answer for each value could learn the rows by heart, unless each value has several rows.
ROWS_PER_LEVEL = 3
ROWS_PER_NUMBER = 10
MOST_NUMBERS = 10


def giveaways(dataset: Dataset) -> list[str]:
    """Features that, alone, get all but a fiftieth of the training rows right that the majority class gets wrong."""
    y = dataset.train.y[:ROWS]
    allowed = (len(y) - np.bincount(y).max()) / FEWER_MISTAKES
    found, first = [], 0
    for column in dataset.terms.columns:
        width = len(column.names)
        encoded = dataset.train.X[:ROWS, first : first + width]
        first += width
        values = encoded @ np.sqrt(np.arange(2.0, 2 + width))  # folds a category's columns into a number for each level
        if _mistakes(values, y, unordered=bool(column.levels)) <= allowed:
            found.append(column.name)
    return found


def _mistakes(values: Floats, y: Ints, unordered: bool) -> float:
    """Of the best rule that reads only `values`: a class for each level, or a range for each class."""
    classes = y.max() + 1
    levels, groups = np.unique(values, return_inverse=True)
    if unordered:
        if len(levels) > len(y) / ROWS_PER_LEVEL:
            return np.inf
    elif len(levels) > max(2, min(MOST_NUMBERS, len(y) / ROWS_PER_NUMBER)):
        sizes = np.bincount(y)
        by_mean = np.argsort(np.bincount(y, values) / np.maximum(sizes, 1))
        cuts = np.sort(values)[np.cumsum(sizes[by_mean])[:-1] - 1]
        groups = cuts.searchsorted(values)
    counts = np.bincount(groups * classes + y, minlength=(groups.max() + 1) * classes).reshape(-1, classes)
    return len(y) - int(counts.max(axis=1).sum())
