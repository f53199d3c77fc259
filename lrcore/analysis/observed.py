"""How often each class occurs along one column, with no model in between."""

from typing import NamedTuple

import numpy as np

from lrcore.analysis.estimates import Z_95
from lrcore.data.cases import Cases, quantiles
from lrcore.model import Floats, Ints

MOST_BINS = 10
CASES_IN_A_BIN = 20  # at least, so that its rate is more than noise


class Rates(NamedTuple):
    centres: Floats  # each bin's mean value
    counts: Ints  # [bin, class]

    @property
    def rates(self) -> Floats:
        return self.counts / self.counts.sum(axis=1, keepdims=True)

    def interval(self) -> tuple[Floats, Floats]:
        """Wilson's, at 95%."""
        cases, p = self.counts.sum(axis=1, keepdims=True), self.rates
        middle = (cases * p + Z_95**2 / 2) / (cases + Z_95**2)
        half = Z_95 * np.sqrt(cases * p * (1 - p) + Z_95**2 / 4) / (cases + Z_95**2)
        return middle - half, middle + half


def observed(values: Floats, cases: Cases, classes: int, is_category: bool, follow_rare: bool = False) -> Rates:
    """`values` has a number, or a level's place, for each of `cases`. Bins hold about equally many cases.

    With `follow_rare`, they are finer where the cases of a rare class are.
    """
    distinct, bins = np.unique(values, return_inverse=True)
    wanted = int(np.clip(cases.total // CASES_IN_A_BIN, 2, MOST_BINS))
    if not is_category and len(distinct) > MOST_BINS:
        shares = np.arange(1, wanted) / wanted
        if follow_rare:  # each class has the same say, unless it has too few cases to fill the bins
            sizes = np.maximum(np.bincount(cases.y, cases.counts), wanted * CASES_IN_A_BIN)
            edges = np.quantile(values, shares, method="inverted_cdf", weights=cases.counts / sizes[cases.y])
        else:
            edges = quantiles(values, shares, cases.weights)
        bins = np.unique(edges.searchsorted(values), return_inverse=True)[1]
    counts = np.zeros((bins.max(initial=-1) + 1, classes), np.int64)
    np.add.at(counts, (bins, cases.y), cases.counts)
    return Rates(np.bincount(bins, values * cases.counts) / counts.sum(axis=1), counts)
