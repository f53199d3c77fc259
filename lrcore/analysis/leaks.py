"""Features that give the target away, such as one that was filled in after the outcome was known."""

import numpy as np

from lrcore.data.prepare import Dataset
from lrcore.model import Floats, Ints

ROWS = 5000


def giveaways(dataset: Dataset) -> list[str]:
    """Features that, alone, get all but a fiftieth of the training rows right that the majority class gets wrong."""
    y, first, found = dataset.train.y[:ROWS], 0, []
    allowed = (len(y) - np.bincount(y).max()) / 50
    for column in dataset.terms.columns:
        values = dataset.train.X[:ROWS, first : (first := first + len(column.names))]
        if _mistakes(values @ np.sqrt(np.arange(2.0, 2 + values.shape[1])), y, bool(column.levels)) <= allowed:
            found.append(column.name)
    return found


def _mistakes(values: Floats, y: Ints, unordered: bool) -> float:
    """Of the best rule that reads only `values`: a class for each level, or a range for each class."""
    classes = y.max() + 1
    levels, groups = np.unique(values, return_inverse=True)
    if len(levels) > (len(y) / 3 if unordered else max(2, min(10, len(y) / 10))):
        if unordered:
            return np.inf
        sizes = np.bincount(y)
        by_mean = np.argsort(np.bincount(y, values) / np.maximum(sizes, 1))
        cuts = np.sort(values)[np.cumsum(sizes[by_mean])[:-1] - 1]
        groups = cuts.searchsorted(values)
    counts = np.bincount(groups * classes + y, minlength=(groups.max() + 1) * classes).reshape(-1, classes)
    return len(y) - int(counts.max(axis=1).sum())
