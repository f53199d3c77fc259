"""Find the subtotals that a spreadsheet puts under each group of rows, and the grand total beneath them."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.reading.summaries import ROUNDING_OF_CELLS, read_roughly

_LABEL = r"(?i)((^|\s)(sub-?)?total|ergebnis|summe|[小合总總][计計]|汇总)\s*$"
LABEL_COLUMNS = 3  # from the left
LEAST_GROUP = 2  # rows; one row is its own sum


def find_subtotals(columns: Sequence[pa.ChunkedArray]) -> list[int]:
    """The rows that are labelled as totals, and are the sums of the rows since the last one or of all above."""
    labelled = np.zeros(len(columns[0]), bool)
    for column in columns[:LABEL_COLUMNS]:
        labelled |= pc.match_substring_regex(column, _LABEL).to_numpy()
    places = np.flatnonzero(labelled)
    if not len(places):
        return []
    before = np.append(-1, places[:-1])
    stated, agreed = np.zeros(len(places), int), np.zeros(len(places), int)
    for column in columns:
        holds, adds_up = np.zeros((2, len(places)), bool)
        for mark in ".,":
            numbers = read_roughly(column, mark)
            running = np.append(0.0, np.cumsum(np.where(labelled | np.isnan(numbers), 0.0, numbers)))
            claim, of_all = numbers[places], running[places]
            of_group = np.where(places - before > LEAST_GROUP, of_all - running[before + 1], np.nan)
            holds |= ~np.isnan(claim)
            adds_up |= _close(claim, of_group) | (_close(claim, of_all) & (places >= LEAST_GROUP))
        stated += holds
        agreed += adds_up
    found = places[agreed > stated / 2]
    return found.tolist() if len(found) > len(places) / 2 else []  # otherwise Total is a category, and these are chance


def _close(claim: np.ndarray, total: np.ndarray) -> np.ndarray:
    return abs(claim - total) <= ROUNDING_OF_CELLS * abs(claim)
