"""How good predictions are. A metric that is undefined is NaN, never 0.

`counts` are the cases that each row stands for. Without them, each row is one case.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn import metrics

from lrcore.data.prepare import Dataset, Rows
from lrcore.model import Floats, Ints
from lrcore.predictor import decide

FINE_BINS, COARSE_BINS = 10, 5  # of a calibration curve
CASES_FOR_FINE_BINS = 500
THRESHOLDS = np.arange(1, 100) / 100
SAME_COST = 1e-12  # costs that differ by less than this share differ only by rounding


@dataclass(frozen=True, eq=False)
class Confusion:
    counts: Ints  # [true class, predicted class]

    @property
    def correct(self) -> int:
        return int(self.counts.trace())

    @property
    def rows(self) -> int:
        """Each as many times as its count says."""
        return int(self.counts.sum())

    @property
    def accuracy(self) -> float:
        return self.correct / self.rows

    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy, which stays inside [0, 1] even for a perfect score."""
        low, high = binomtest(self.correct, self.rows).proportion_ci(method="wilson")
        return float(low), float(high)

    def per_class(self) -> pd.DataFrame:
        # Each cell of the matrix stands in for all the rows that it counts, so the time does not grow with the data.
        actual, predicted = np.indices(self.counts.shape)
        precision, recall, f1, _ = metrics.precision_recall_fscore_support(
            actual.ravel(), predicted.ravel(), sample_weight=self.counts.ravel(), zero_division=np.nan
        )
        return pd.DataFrame({"precision": precision, "recall": recall, "f1": f1, "rows": self.counts.sum(axis=1)})


class Ranking(NamedTuple):
    """How well one class's probability ranks its rows above the others."""

    false_rate: Floats
    true_rate: Floats
    auc: float
    recall: Floats
    precision: Floats
    average_precision: float


def confusion(y: Ints, p: Floats, threshold: float = 0.5, counts: np.ndarray | None = None) -> Confusion:
    classes = p.shape[1]
    cells = y * classes + decide(p, threshold)  # each row's place in the matrix, read line by line
    return Confusion(np.bincount(cells, counts, classes**2).astype(np.int64).reshape(classes, classes))


def judged_rows(dataset: Dataset) -> Rows:
    """The test rows, or the training rows if there are no others."""
    return dataset.test if len(dataset.test.y) else dataset.train


def commonest_class(dataset: Dataset) -> int:
    return int(dataset.train.cases.by_class(len(dataset.classes)).argmax())


def baseline(dataset: Dataset) -> float:
    """The accuracy, on the judged rows, of always answering with the training rows' commonest class."""
    rows = judged_rows(dataset)
    return float(np.average(rows.y == commonest_class(dataset), weights=rows.counts))


def ranking(member: np.ndarray, p: Floats, counts: np.ndarray | None = None) -> Ranking | None:
    if member.all() or not member.any():
        return None
    false_rate, true_rate, _ = metrics.roc_curve(member, p, sample_weight=counts)
    precision, recall, _ = metrics.precision_recall_curve(member, p, sample_weight=counts, drop_intermediate=True)
    auc = float(np.trapezoid(true_rate, false_rate))
    average_precision = float(-np.diff(recall) @ precision[:-1])  # from the curve, which saves sorting the rows again
    return Ranking(false_rate, true_rate, auc, recall, precision, average_precision)


def calibration(member: np.ndarray, p: Floats, counts: np.ndarray | None = None) -> tuple[Floats, Floats, Ints]:
    """For each bin of probability that holds cases: the mean prediction, the share that came true, and the count."""
    counts = np.ones(len(p)) if counts is None else counts
    bins = FINE_BINS if counts.sum() >= CASES_FOR_FINE_BINS else COARSE_BINS
    places = np.linspace(0, 1, bins + 1)[1:-1].searchsorted(p)  # a probability on an edge is in the lower bin
    cases, predicted, came_true = (np.bincount(places, counts * values) for values in (1, p, member))
    held = cases > 0
    return predicted[held] / cases[held], came_true[held] / cases[held], cases[held].astype(np.int64)


def cheapest_threshold(y: Ints, p: Floats, false_alarm: float, miss: float, counts: np.ndarray | None = None) -> float:
    """The threshold with the lowest total cost on these cases; among equals, the nearest to the theoretical one."""
    cells = 2 * THRESHOLDS.searchsorted(p) + y  # by the first threshold that calls the case negative, and its class
    negatives, positives = np.bincount(cells, counts, 2 * len(THRESHOLDS) + 2).reshape(-1, 2).T
    alarms, misses = negatives.sum() - negatives.cumsum()[:-1], positives.cumsum()[:-1]
    cost = false_alarm * alarms + miss * misses
    best = THRESHOLDS[cost <= cost.min() * (1 + SAME_COST)]
    theoretical = false_alarm / (false_alarm + miss)
    return float(best[abs(best - theoretical).argmin()])
