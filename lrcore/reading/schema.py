"""How each column's cells become values. A cell's value depends on the cell and its Field, and on nothing else."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.model import Floats
from lrcore.reading.dates import read_dates
from lrcore.reading.distinct import Distinct, folded
from lrcore.reading.levels import as_numbers
from lrcore.reading.numbers import BOUND, PERCENT, whole_if_possible

SHEET_ERRORS = frozenset({"#null!", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#spill!", "#calc!"})
MISSING = frozenset({"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "\\n", "?"}) | SHEET_ERRORS
# Among words these can be real values: None is a plan, and "-" a test result.
MISSING_QUANTITY = frozenset(
    {"none", "nil", "missing", "unknown", "-", "--", "---", "–", "—", ".", "..", "inf", "-inf"}
    | {f".{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"}  # as Stata and SAS write them
)

# "quantity" is a number or a date, as saved models of format 1 have them.
Kind = Literal["number", "date", "text", "quantity"]


class Read(NamedTuple):
    values: pd.Series  # numbers, dates or text; missing where a cell is
    unreadable: np.ndarray  # the rows that are missing because their cell is not of the field's kind


@dataclass(frozen=True)
class Field:
    name: str
    source: str  # its name in the file
    kind: Kind
    decimal: Literal[".", ",", ""] = ""  # "" if the table did not show it
    either_mark: bool = False  # the other mark is taken too, in a number that can be read in no other way
    percent: Literal["fraction", "number"] = "fraction"  # 45% is 0.45, or 45
    bounds: bool = False  # <0.1 is 0.1, and 90+ is 90
    day_first: bool | None = None  # None if the table did not show it
    year_first: bool = False  # 24-01-15 is in 2024
    latest_year: int = 2068  # that two digits can mean
    missing: tuple[str, ...] = ()  # beyond the usual codes
    not_missing: tuple[str, ...] = ()  # usual codes that are values here
    match_case: bool = False
    merge: dict[str, str] = field(default_factory=dict)  # each spelling, and what it is read as

    @property
    def missing_codes(self) -> frozenset[str]:
        usual = MISSING if self.kind == "text" else MISSING | MISSING_QUANTITY
        return usual - {code.lower() for code in self.not_missing} | {code.lower() for code in ("", *self.missing)}

    @property
    def missing_numbers(self) -> list[float]:
        """9999 is the same code when it is written 9999.0."""
        numbers = []
        for code in self.missing:
            with suppress(ValueError):
                numbers.append(float(code))
        return [number for number in numbers if np.isfinite(number)]

    def read(self, cells: pd.Series | Distinct) -> Read:
        if isinstance(cells, pd.Series):
            if self._is_typed(cells):
                return self._from_typed(cells)
            cells = Distinct.of(cells)
        distinct = self._merged(cells)
        missing, codes = distinct.among(self.missing_codes), distinct.codes
        if self.kind == "text":
            texts = pc.if_else(missing, None, distinct.texts)
            return Read(pd.Series(texts.take(codes), dtype="str"), np.zeros(len(codes), bool))
        if self.kind == "date":
            dates = self._dates(distinct).mask(missing)
            return Read(pd.Series(dates.array.take(codes)), (dates.isna().to_numpy() & ~missing)[codes])
        numbers = self._numbers(distinct)
        unreadable = np.isnan(numbers) & ~missing
        numbers[missing | np.isin(numbers, self.missing_numbers)] = np.nan
        return Read(whole_if_possible(numbers[codes]), unreadable[codes])

    def knowing(self, levels: tuple[str, ...]) -> "Field":
        """Any other spelling of these levels is then read as that level."""
        if self.kind != "text":
            return self
        return replace(self, merge={level: level for level in levels} | self.merge)

    def _is_typed(self, cells: pd.Series) -> bool:
        if self.kind in ("date", "quantity") and cells.dtype.kind == "M":
            return not self.merge and not self.missing
        return self.kind in ("number", "quantity") and cells.dtype.kind in "iuf" and not self.merge

    def _from_typed(self, cells: pd.Series) -> Read:
        values = cells.reset_index(drop=True)
        if values.dtype.kind != "M":
            numbers = as_numbers(values)
            values = whole_if_possible(np.where(np.isin(numbers, self.missing_numbers), np.nan, numbers))
        return Read(values, np.zeros(len(values), bool))

    def _merged(self, distinct: Distinct) -> Distinct:
        if not self.merge:
            return distinct
        texts = distinct.texts
        # Reversed, since the first match counts and a later entry must win.
        spellings, meanings = (pa.array(list(side)[::-1], pa.string()) for side in (self.merge, self.merge.values()))
        if not self.match_case:
            texts, spellings = folded(texts), folded(spellings)
        return replace(distinct, texts=pc.coalesce(meanings.take(pc.index_in(texts, spellings)), distinct.texts))

    def _numbers(self, distinct: Distinct) -> Floats:
        if self.bounds:
            distinct = distinct.without(BOUND)
        if self.percent == "number":
            distinct = distinct.without(PERCENT)
        point, comma = readings = distinct.readings
        if self.either_mark or not self.decimal:
            numbers = readings.either(self.decimal)
        else:
            numbers = np.array(comma if self.decimal == "," else point)
        if self.kind == "quantity":
            return np.where(np.isnan(numbers), as_numbers(self._dates(distinct)), numbers)
        return numbers

    def _dates(self, distinct: Distinct) -> pd.Series:
        return read_dates(distinct.lower, self.day_first, self.latest_year, self.year_first)


Schema = dict[str, Field]  # by each field's name


def as_typed(name: str, column: pd.Series) -> Field:
    """The field of a column whose cells came with their type."""
    kinds: dict[str, Kind] = {"i": "number", "u": "number", "f": "number", "M": "date"}
    return Field(name, name, kinds.get(column.dtype.kind, "text"))
