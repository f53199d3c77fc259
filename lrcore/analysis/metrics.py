"""How good predictions are. A metric that is undefined is NaN, never 0."""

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
ROWS_FOR_FINE_BINS = 500
SAME_COST = 1e-12  # costs that differ by less than this share differ only by rounding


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


def confusion(y: Ints, p: Floats, threshold: float = 0.5) -> Confusion:
    classes = p.shape[1]
    cells = y * classes + decide(p, threshold)  # each row's place in the matrix, read line by line
    return Confusion(np.bincount(cells, minlength=classes**2).reshape(classes, classes))


def judged_rows(dataset: Dataset) -> Rows:
    """The test rows, or the training rows if there are no others."""
    return dataset.test if len(dataset.test.y) else dataset.train


def commonest_class(dataset: Dataset) -> int:
    return int(np.bincount(dataset.train.y).argmax())


def baseline(dataset: Dataset) -> float:
    """The accuracy, on the judged rows, of always answering with the training rows' commonest class."""
    return float(np.mean(judged_rows(dataset).y == commonest_class(dataset)))


def ranking(member: np.ndarray, p: Floats) -> Ranking | None:
    if member.all() or not member.any():
        return None
    false_rate, true_rate, _ = metrics.roc_curve(member, p)
    precision, recall, _ = metrics.precision_recall_curve(member, p, drop_intermediate=True)
    auc = float(np.trapezoid(true_rate, false_rate))
    average_precision = float(-np.diff(recall) @ precision[:-1])  # from the curve, which saves sorting the rows again
    return Ranking(false_rate, true_rate, auc, recall, precision, average_precision)


def calibration(member: np.ndarray, p: Floats) -> tuple[Floats, Floats, Ints]:
    """For each bin of probability that holds rows: the mean prediction, the share that came true, and the count."""
    from sklearn.calibration import calibration_curve  # slow to import, and only one chart needs it

    bins = FINE_BINS if len(p) >= ROWS_FOR_FINE_BINS else COARSE_BINS
    came_true, predicted = calibration_curve(member, p, n_bins=bins, pos_label=True)
    # scikit-learn gives no counts. It puts a probability that lies on an edge in the lower bin.
    inner_edges = np.linspace(0, 1, bins + 1)[1:-1]
    rows = np.bincount(inner_edges.searchsorted(p))
    return predicted, came_true, rows[rows > 0]


def cheapest_threshold(y: Ints, p: Floats, false_alarm: float, miss: float) -> float:
    """The threshold with the lowest total cost on these rows; among equals, the nearest to the theoretical one."""
    thresholds = np.arange(1, 100) / 100
    negative, positive = np.sort(p[y == 0]), np.sort(p[y == 1])
    alarms = len(negative) - negative.searchsorted(thresholds, "right")
    misses = positive.searchsorted(thresholds, "right")
    cost = false_alarm * alarms + miss * misses
    best = thresholds[cost <= cost.min() * (1 + SAME_COST)]
    theoretical = false_alarm / (false_alarm + miss)
    return float(best[abs(best - theoretical).argmin()])
