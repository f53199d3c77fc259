"""How good predictions are. A metric that is undefined is NaN, never 0."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn import metrics

from lrcore.data.prepare import Dataset
from lrcore.model import Floats, Ints
from lrcore.predictor import decide

Z_95 = 1.959963984540054


@dataclass(frozen=True, eq=False)
class Confusion:
    counts: Ints  # [true class, predicted class]

    @property
    def correct(self) -> int:
        return int(self.counts.trace())

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    @property
    def accuracy(self) -> float:
        return self.correct / self.rows

    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy, which stays inside [0, 1] even for a perfect score."""
        n, p = self.rows, self.accuracy
        middle, half = p + Z_95**2 / (2 * n), Z_95 * np.sqrt(p * (1 - p) / n + Z_95**2 / (4 * n * n))
        return (middle - half) / (1 + Z_95**2 / n), (middle + half) / (1 + Z_95**2 / n)

    def per_class(self) -> pd.DataFrame:
        hits, actual, predicted = self.counts.diagonal(), self.counts.sum(axis=1), self.counts.sum(axis=0)
        with np.errstate(invalid="ignore"):
            shares = {"precision": hits / predicted, "recall": hits / actual, "f1": 2 * hits / (actual + predicted)}
        return pd.DataFrame(shares | {"rows": actual})


class Ranking(NamedTuple):
    """How well one class's probability ranks its rows above the others."""

    false_rate: Floats
    true_rate: Floats
    auc: float
    recall: Floats
    precision: Floats
    average_precision: float


def confusion(y: Ints, p: Floats, threshold: float = 0.5) -> Confusion:
    classes = p.shape[1]
    return Confusion(np.bincount(y * classes + decide(p, threshold), minlength=classes**2).reshape(classes, classes))


def baseline(dataset: Dataset) -> float:
    """The test accuracy of always answering with the training rows' commonest class."""
    return float(np.mean(dataset.test.y == np.bincount(dataset.train.y).argmax()))


def ranking(member: np.ndarray, p: Floats) -> Ranking | None:
    if member.all() or not member.any():
        return None
    false_rate, true_rate, _ = metrics.roc_curve(member, p)
    precision, recall, _ = metrics.precision_recall_curve(member, p, drop_intermediate=True)
    areas = float(np.trapezoid(true_rate, false_rate)), float(-np.diff(recall) @ precision[:-1])
    return Ranking(false_rate, true_rate, areas[0], recall, precision, areas[1])


def calibration(member: np.ndarray, p: Floats) -> tuple[Floats, Floats, Ints]:
    """For each bin of probability that holds rows: the mean prediction, the share that came true, and the count."""
    count = 10 if len(p) >= 500 else 5
    bins = np.minimum(p * count, count - 1).astype(np.intp)
    rows = np.bincount(bins)
    used = rows > 0
    return np.bincount(bins, p)[used] / rows[used], np.bincount(bins, member)[used] / rows[used], rows[used]


def cheapest_threshold(y: Ints, p: Floats, false_alarm: float, miss: float) -> float:
    """The threshold with the lowest total cost on these rows; among equals, the nearest to the theoretical one."""
    thresholds = np.arange(1, 100) / 100
    negative, positive = np.sort(p[y == 0]), np.sort(p[y == 1])
    alarms, misses = (
        len(negative) - negative.searchsorted(thresholds, "right"),
        positive.searchsorted(thresholds, "right"),
    )
    cost = false_alarm * alarms + miss * misses
    best = thresholds[cost <= cost.min() * (1 + 1e-12)]
    return float(best[abs(best - false_alarm / (false_alarm + miss)).argmin()])
