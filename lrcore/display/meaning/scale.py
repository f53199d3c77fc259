"""The log scale that all the odds ratios of a table are drawn on."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lrcore.display.meaning.rows import Row
from lrcore.display.meaning.sentences import Interval

LEAST = math.log(2)  # it always reaches from a half to two
MOST = math.log(1e4)
HOPELESS = math.log(1e4)  # an interval wider than this says nothing, so it does not set the scale
OVERHANG = 1.0  # of an interval past all the estimates; one very wide interval would squeeze the others
MARGIN = 0.06  # at each end, as a share of the width
MOST_TICKS = 5
LADDERS = ((1, 2, 5), 1), ((1, 3), 1), ((1,), 1), ((1,), 2)  # leading digits, at every so many powers of ten


def _is_hopeless(log_ratio: Interval) -> bool:
    return log_ratio.high - log_ratio.low > HOPELESS or abs(log_ratio.value) > MOST


class Scale(NamedTuple):
    low: float  # logs of odds ratios
    high: float

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Scale":
        ratios = [row.log_ratio for row in rows if row.log_ratio and not _is_hopeless(row.log_ratio)]
        marks = [0.0, *(ratio.value for ratio in ratios), *(row.true_log_ratio or 0.0 for row in rows)]
        ends = np.clip([*marks, *np.ravel(ratios)], min(marks) - OVERHANG, max(marks) + OVERHANG)
        low, high = np.clip(np.nanmin(ends), -MOST, -LEAST), np.clip(np.nanmax(ends), LEAST, MOST)
        return cls(low - MARGIN * (high - low), high + MARGIN * (high - low))

    def place(self, log_ratio: float) -> float:
        """From 0 to 100. What lies beyond an end is put at it."""
        return 100 * float(np.clip((log_ratio - self.low) / (self.high - self.low), 0, 1))

    def holds(self, log_ratio: float) -> bool:
        return self.low <= log_ratio <= self.high

    def ticks(self) -> list[float]:
        """Odds ratios: the finest ladder that leaves room for its labels."""
        for digits, stride in LADDERS:
            ladder = (digit * 10.0**power for power in range(-4, 5, stride) for digit in digits)
            ticks = [tick for tick in ladder if self.holds(math.log(tick))]
            if len(ticks) <= MOST_TICKS:
                break
        return ticks
