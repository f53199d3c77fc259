"""What a column's owner should be told about how it was read."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from lrcore.grammar import NAMED
from lrcore.reading.distinct import Distinct, spelled
from lrcore.reading.guess import Cells
from lrcore.reading.levels import as_numbers
from lrcore.reading.notes import (
    BothMarks,
    Brackets,
    Cell,
    DecimalCommas,
    LikelyMissingCode,
    MissingWords,
    Note,
    Percentages,
    SpellingsMerged,
    StrayCells,
)
from lrcore.reading.numbers import PERCENT
from lrcore.reading.roles import is_free_text
from lrcore.reading.schema import MISSING, SHEET_ERRORS, Field, Read

STRAYS_NAMED = 3
QUOTED_LENGTH = 40
FAR_OUT = 2  # times the range of the other values
_NINES = [10.0**digits - 1 for digits in range(2, 10)]


def remarks(field: Field, cells: Cells, read: Read, lines: Sequence[int]) -> Iterator[Note]:
    if isinstance(cells, Distinct):
        yield from _on_texts(field, cells, read, lines)
    if field.kind == "number" and (code := _likely_code(read.values)) is not None:
        rows = np.flatnonzero(read.values == code)
        yield LikelyMissingCode(field.name, field.source, spelled(code), len(rows), lines[rows[0]], field.missing)


def _on_texts(field: Field, cells: Distinct, read: Read, lines: Sequence[int]) -> Iterator[Note]:
    usual = {""} if field.kind == "text" else MISSING - SHEET_ERRORS  # among words, any code might have been one
    if words := cells.examples(cells.among(field.missing_codes - usual)):
        yield MissingWords(field.name, tuple(words))
    if len(rows := np.flatnonzero(read.unreadable)):
        named = [
            Cell(cells.texts[cells.codes[row]].as_py()[:QUOTED_LENGTH], row + 1, lines[row])
            for row in rows[:STRAYS_NAMED].tolist()
        ]
        yield StrayCells(field.name, field.kind, tuple(named), len(rows))
    meanings = list(dict.fromkeys(field.merge.values()))
    if meanings and not is_free_text(read.values):  # messages that are merged have the same words
        yield SpellingsMerged(field.name, tuple(meanings[:NAMED]), len(meanings))
    if field.kind == "number":
        if field.either_mark:
            yield BothMarks(field.name)
        elif field.decimal == "," and cells.matching(",").any():
            yield DecimalCommas(field.name)
        if bracketed := cells.examples(cells.matching(r"^\(.*\d.*\)$"), 1):
            yield Brackets(field.name, bracketed[0][:QUOTED_LENGTH])
        if field.percent == "fraction" and cells.matching(PERCENT).any():
            yield Percentages(field.name)


def _likely_code(column: pd.Series) -> float | None:
    """A row of nines, far beyond every other value."""
    values = as_numbers(column)
    values = values[~np.isnan(values)]
    if not len(values):
        return None
    for extreme in values.max(), values.min():
        if abs(extreme) in _NINES or extreme == -9:
            others = values[values != extreme]
            if not len(others) or not np.ptp(others):
                continue
            if abs(others - extreme).min() > FAR_OUT * np.ptp(others) or extreme < 0 <= others.min():
                return float(extreme)
    return None
