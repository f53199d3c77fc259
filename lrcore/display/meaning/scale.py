"""The log scale that all the odds ratios of a table are drawn on."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lrcore.display.meaning.rows import Row

LEAST = math.log(2)  # it always reaches from a half to two
MOST = math.log(1e4)
OVERHANG = 1.0  # of an interval past all the estimates; one very wide interval would squeeze the others
MARGIN = 0.06  # at each end, as a share of the width
MOST_TICKS = 5


class Scale(NamedTuple):
    low: float  # logs of odds ratios
    high: float

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Scale":
        ratios = [row.log_ratio for row in rows if row.log_ratio]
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
        """Odds ratios: the powers of the smallest base that leaves room for their labels."""
        for base in 2, 5, 10, 100, 1000:
            first, last = math.ceil(self.low / math.log(base)), math.floor(self.high / math.log(base))
            if last - first < MOST_TICKS:
                break
        return [float(base) ** power for power in range(first, last + 1)]
