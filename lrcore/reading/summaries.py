"""Check by arithmetic whether a row sums up those above it. A label alone proves nothing: Total can be a category."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.reading.looks import Pattern, is_value, is_word, plain

Statistic = Callable[[np.ndarray], float | np.floating]

LEAST_ROWS_UNLABELLED = 4  # with fewer, a row is the sum of the others too easily
ROUNDING = 1e-9  # relative, of adding floats
ROUNDING_OF_CELLS = 1e-3  # relative: a labelled total may have been taken before its rows were rounded

_SUM_OR_MEAN: tuple[Statistic, ...] = (np.sum, np.mean)
_LABELS: dict[str, tuple[Statistic, ...]] = {
    r"(grand |sub)?totals?|totale|totaal|sum|summe|suma|somme|gesamt|итого|[合总總][计計]|합계": (*_SUM_OR_MEAN, len),
    r"average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|media|среднее|平均值?|평균": _SUM_OR_MEAN,
    r"median": (np.median,),
    r"min|minimum": (np.min,),
    r"max|maximum": (np.max,),
    r"count|n": (len,),
    r"sd|std|stdev|std dev|standard deviation": (np.std, partial(np.std, ddof=1)),
}
_DIGITS = r"^-?(\d+\.?\d*|\.\d+)([eE]-?\d{1,2})?$"


class _Claim(NamedTuple):
    """A cell's number, beside the numbers above it."""

    number: float
    rounding: float  # half of its last digit
    above: np.ndarray

    def equals(self, statistic: Statistic, tolerance: float) -> bool:
        return abs(float(statistic(self.above)) - self.number) <= self.rounding + tolerance * abs(self.number)

    def is_unlike_data(self) -> bool:
        """Beyond every number above it, or a fraction under whole numbers."""
        if not self.above.min() <= self.number <= self.above.max():
            return True
        return self.number % 1 != 0 and not (self.above % 1).any()


def _labelled_statistics(cell: str) -> tuple[Statistic, ...]:
    """What a cell such as "Total (all sites)" says that its row holds."""
    for label, statistics in _LABELS.items():
        if re.match(rf"({label})($|[ :：.(])", plain(cell)):
            return statistics
    return ()


def is_labelled_total(cell: str) -> bool:
    return np.sum in _labelled_statistics(cell)


class Summaries:
    def __init__(self, packed: Sequence[pa.ChunkedArray], tail: Sequence[list[str]], pattern: Pattern) -> None:
        self._packed, self._tail, self._pattern = packed, tail, pattern
        self._numbers: dict[tuple[int, str], np.ndarray] = {}  # columns are read only when a row needs them

    def is_summary(self, place: int, end_of_data: int) -> bool:
        """Does that row of the tail sum up the table as far as `end_of_data`?"""
        cells = self._tail[place][: len(self._packed)]
        labels = [j for j, cell in enumerate(cells) if is_word(cell)]
        if len({cells[j] for j in labels}) > 1 or any(self._recurs(j, cells[j], end_of_data) for j in labels):
            return False
        columns = [j for j, cell in enumerate(cells) if j in self._pattern.numeric and is_value(cell)]
        statistics = _labelled_statistics(cells[labels[0]]) if labels else ()
        if statistics:
            agreed = 0
            for j in columns:
                claims = self._claims(j, cells[j], end_of_data)
                agreed += any(claim.equals(each, ROUNDING_OF_CELLS) for claim in claims for each in statistics)
            return agreed > len(columns) / 2
        # Any other label could be a row's name, so it takes two numbers to rule out chance.
        if labels and len(columns) < 2:
            return False
        return self._speaks_for_itself(cells, columns, end_of_data)

    def _speaks_for_itself(self, cells: list[str], columns: list[int], end_of_data: int) -> bool:
        """Every number is a sum or a mean, and one at least could not pass for data."""
        unlike_data = False
        for j in columns:
            true_claims = [
                claim
                for claim in self._claims(j, cells[j], end_of_data)
                if any(claim.equals(statistic, ROUNDING) for statistic in _SUM_OR_MEAN)
            ]
            if not true_claims:
                return False
            claim = true_claims[0]
            if len(claim.above) >= LEAST_ROWS_UNLABELLED and claim.is_unlike_data():
                unlike_data = True
        return unlike_data

    def _recurs(self, column: int, label: str, end_of_data: int) -> bool:
        if any(cells[column : column + 1] == [label] for cells in self._tail[:end_of_data]):
            return True
        return pc.index(self._packed[column], label).as_py() >= 0

    def _claims(self, column: int, cell: str, end_of_data: int) -> Iterator[_Claim]:
        """One for each decimal mark, since the file's is not known yet."""
        for mark in ".,":
            numbers = self._column(column, mark)
            above = numbers[: len(self._packed[column]) + end_of_data]
            above = above[np.isfinite(above)]
            number = float(read_roughly(pa.chunked_array([[cell]]), mark)[0])
            decimals = sum(map(str.isdigit, cell.partition(mark)[2]))
            if len(above) > 1 and np.isfinite(number):
                yield _Claim(number, 0.5 * 10.0**-decimals, above)

    def _column(self, column: int, mark: str) -> np.ndarray:
        if (column, mark) not in self._numbers:
            last = pa.array(["".join(cells[column : column + 1]) for cells in self._tail], pa.string())
            self._numbers[column, mark] = read_roughly(pa.chunked_array([*self._packed[column].chunks, last]), mark)
        return self._numbers[column, mark]


def read_roughly(cells: pa.ChunkedArray, mark: str) -> np.ndarray:
    """Roughly, and only for checking sums; NaN where a cell is no number."""
    thousands = "," if mark == "." else "."
    bare = pc.replace_substring_regex(cells, rf"[{thousands}\s\p{{Zs}}\p{{Sc}}'’%+)]", "")
    bare = pc.replace_substring_regex(pc.replace_substring(bare, mark, "."), r"^[(−]", "-")
    return pc.if_else(pc.match_substring_regex(bare, _DIGITS), bare, None).cast(pa.float64()).to_numpy()
