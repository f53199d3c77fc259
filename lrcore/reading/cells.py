"""Give a column of text cells its type: number, date or text. Each distinct text is looked at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.grammar import NAMED
from lrcore.reading.dates import looks_like_dates, read_dates
from lrcore.reading.notes import (
    Cell,
    DayFirstAssumed,
    DecimalAssumed,
    DecimalCommas,
    MissingWords,
    MonthFirstAssumed,
    Note,
    Percentages,
    SpellingsMerged,
    StrayCells,
)
from lrcore.reading.numbers import read_numbers

MISSING = frozenset({"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "\\n", "?"})
# Among words these can be real values: None is a plan, and "-" a test result.
MISSING_NUMBER = frozenset(
    {"none", "nil", "missing", "unknown", "-", "--", "---", "–", "—", ".", "..", "#div/0!", "#value!"}
)
_CODE = r"^(0\d{3,}|\d{17,})$"  # as numbers, these would lose their leading zeros or last digits
EXACT_INTEGERS = 2**53  # a float holds every whole number below this

SAMPLE = 400  # distinct texts that are tried as numbers before the rest are
HOPELESS_SHARE = 0.9  # of them that are no numbers

# A column stays numbers or dates in spite of stray words: one always, and more as a share of its good cells.
LEAST_GOOD_CELLS = 3
FEW_VALUES = 20
STRAYS_AMONG_FEW = 0.02
STRAYS_AMONG_MANY = 0.5
STRAYS_NAMED = 3
QUOTED_LENGTH = 40


class Distinct(NamedTuple):
    """A column as its distinct texts, without those that mean missing."""

    texts: pa.Array
    codes: np.ndarray  # each row's place among the texts; -1 where it is missing
    counts: np.ndarray  # each text's number of rows
    doubtful: np.ndarray  # whether each text would mean missing among numbers


def _distinct(cells: pa.ChunkedArray) -> Distinct:
    encoded = pc.dictionary_encode(cells).combine_chunks()
    texts = pc.utf8_trim_whitespace(encoded.dictionary)
    lower = pc.utf8_lower(texts)
    present = np.flatnonzero(~_among(lower, MISSING))
    place = np.full(len(texts) + 1, -1, np.int32)  # the extra place is for null cells
    place[present] = np.arange(len(present))
    codes = place[encoded.indices.fill_null(len(texts)).to_numpy()]
    counts = np.bincount(codes[codes >= 0], minlength=len(present))
    return Distinct(texts.take(present), codes, counts, _among(lower.take(present), MISSING_NUMBER))


@dataclass
class Typist:
    """Types the columns of one file, and notes what it changed or had to assume."""

    lines: Sequence[int]
    notes: list[Note]
    decimal: str  # for numbers such as 1,234 that can be read both ways
    decimal_is_known: bool
    day_first: bool | None
    assumed: dict[str, object] = field(default_factory=dict)

    def column(self, name: str, cells: pa.ChunkedArray) -> pd.Series:
        distinct = _distinct(cells)
        for read in self._numbers, self._dates:
            if (values := read(name, distinct)) is not None:
                return values
        return self._words(name, distinct)

    def _numbers(self, name: str, distinct: Distinct) -> pd.Series | None:
        texts = distinct.texts
        if len(texts) > SAMPLE and np.isnan(read_numbers(texts[:SAMPLE]).values(".")).mean() > HOPELESS_SHARE:
            return None
        sure = np.flatnonzero(~distinct.doubtful)
        readings = read_numbers(texts.take(sure))
        evidence = readings.evidence()
        values = np.full(len(texts) + 1, np.nan)  # a missing cell's code, -1, picks the NaN at the end
        values[sure] = readings.values(evidence or self.decimal)
        if len(texts) and not self._accepts(name, "number", distinct, failed=np.isnan(values[:-1])):
            return None
        holds_codes = pc.any(pc.match_substring_regex(texts, _CODE)).as_py()
        if holds_codes and not (values % 1 > 0).any():
            return None
        if not evidence and len(ambiguous := sure[readings.ambiguous()]):
            self.assumed["decimal"] = self.decimal
            if not self.decimal_is_known or self.decimal == ",":
                first = int(ambiguous[0])
                self.notes.append(DecimalAssumed(name, texts[first].as_py(), float(values[first])))
        elif evidence == ",":
            self.notes.append(DecimalCommas(name))
        if pc.any(pc.ends_with(texts, "%")).as_py():
            self.notes.append(Percentages(name))
        return whole_if_possible(values[distinct.codes])

    def _dates(self, name: str, distinct: Distinct) -> pd.Series | None:
        texts = pd.Series(distinct.texts, dtype="str")
        if not looks_like_dates(texts):
            return None
        dates, day_first = read_dates(texts, self.day_first)
        if not self._accepts(name, "date", distinct, failed=dates.isna().to_numpy()):
            return None
        if day_first is not None:
            self.assumed["day_first"] = day_first
            note = DayFirstAssumed if day_first else MonthFirstAssumed
            self.notes.append(note(name, texts.iloc[0]))
        return pd.Series(dates.array.take(distinct.codes, allow_fill=True))

    def _accepts(self, name: str, kind: str, distinct: Distinct, failed: np.ndarray) -> bool:
        """Is the column of this kind, though some texts `failed` to be read? If so, they are noted as missing."""
        texts, codes, counts, doubtful = distinct
        stray = failed & ~doubtful
        strays = int(counts[stray].sum())
        good = int(counts[~failed].sum())
        if not good or strays > _strays_allowed(good, values=int(np.count_nonzero(~failed))):
            return False
        if doubtful.any():
            self.notes.append(MissingWords(name, tuple(texts.filter(doubtful).to_pylist())))
        if strays:
            rows = np.flatnonzero((codes >= 0) & stray[codes])
            cells = [
                Cell(texts[int(codes[row])].as_py()[:QUOTED_LENGTH], row + 1, self.lines[row])
                for row in rows[:STRAYS_NAMED].tolist()
            ]
            self.notes.append(StrayCells(name, kind, tuple(cells), strays))
        return True

    def _words(self, name: str, distinct: Distinct) -> pd.Series:
        """Spellings that differ only in case or surrounding spaces all become the commonest one."""
        texts, codes, counts, _ = distinct
        plain = pc.utf8_lower(pc.utf8_normalize(texts, "NFKC"))
        group = pc.dictionary_encode(plain).indices.to_numpy()
        commonest_first = np.argsort(-counts, kind="stable")
        _, first_of_group = np.unique(group[commonest_first], return_index=True)
        chosen = commonest_first[first_of_group][group]  # for each text, the one that it becomes
        merged = np.unique(chosen[chosen != np.arange(len(texts))])
        if len(merged):
            self.notes.append(SpellingsMerged(name, tuple(texts.take(merged[:NAMED]).to_pylist()), len(merged)))
        return pd.Series(texts.take(chosen).take(pa.array(codes, mask=codes < 0)), dtype="str")


def _strays_allowed(good_cells: int, values: int) -> float:
    """Among few values (0, 1, 2, 3+), a word that is at all common is one more level."""
    if good_cells < LEAST_GOOD_CELLS:
        return 0
    share = STRAYS_AMONG_MANY if values > FEW_VALUES else STRAYS_AMONG_FEW
    return max(1, share * good_cells)


def whole_if_possible(values: np.ndarray) -> pd.Series:
    whole = (abs(values) < EXACT_INTEGERS).all() and (values == np.floor(values)).all()
    return pd.Series(values.astype(np.int64) if whole else values, copy=False)


def _among(texts: pa.Array, words: frozenset[str]) -> np.ndarray:
    return pc.is_in(texts, pa.array(sorted(words), texts.type)).to_numpy(zero_copy_only=False)
