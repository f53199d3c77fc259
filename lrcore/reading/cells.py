"""Give a column of text cells its type: number, date or text. Each distinct text is looked at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.grammar import listed
from lrcore.reading.dates import looks_like_dates, read_dates
from lrcore.reading.numbers import read_numbers

MISSING = frozenset({"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "\\n", "?"})
# Among words these can be real values: None is a plan, and "-" a test result.
MISSING_NUMBER = frozenset(
    {"none", "nil", "missing", "unknown", "-", "--", "---", "–", "—", ".", "..", "#div/0!", "#value!"}
)
_CODE = r"^(0\d{3,}|\d{17,})$"  # as numbers, these would lose their leading zeros or last digits


@dataclass
class Typist:
    """Types the columns of one file, and notes what it changed or had to assume."""

    lines: Sequence[int]
    notes: list[str]
    decimal: str  # for numbers such as 1,234 that can be read both ways
    decimal_is_known: bool
    day_first: bool | None
    assumed: dict[str, object] = field(default_factory=dict)

    def column(self, name: str, cells: pa.ChunkedArray) -> pd.Series:
        encoded = pc.dictionary_encode(cells).combine_chunks()
        texts = pc.utf8_trim_whitespace(encoded.dictionary)
        lower = pc.utf8_lower(texts)
        present = np.flatnonzero(~_among(lower, MISSING))
        place = np.full(len(texts) + 1, -1, np.int32)  # -1: missing; it picks the NaN that ends each list of values
        place[present] = np.arange(len(present))
        codes = place[encoded.indices.fill_null(len(texts)).to_numpy()]
        texts, lower = texts.take(present), lower.take(present)
        counts = np.bincount(codes[codes >= 0], minlength=len(texts))
        doubtful = _among(lower, MISSING_NUMBER)
        for typed in self._numbers, self._dates:
            if (values := typed(name, texts, codes, counts, doubtful)) is not None:
                return values
        return self._words(name, texts, codes, counts)

    def _numbers(
        self, name: str, texts: pa.Array, codes: np.ndarray, counts: np.ndarray, doubtful: np.ndarray
    ) -> pd.Series | None:
        if len(texts) > 400 and np.isnan(read_numbers(texts[:400]).values(".")).mean() > 0.9:
            return None
        sure = np.flatnonzero(~doubtful)
        readings = read_numbers(texts.take(sure))
        evidence = readings.evidence()
        values = np.full(len(texts) + 1, np.nan)
        values[sure] = readings.values(evidence or self.decimal)
        if len(texts) and not self._accepts(name, "number", np.isnan(values[:-1]), texts, codes, counts, doubtful):
            return None
        if pc.any(pc.match_substring_regex(texts, _CODE)).as_py() and not (values % 1 > 0).any():
            return None
        if not evidence and len(ambiguous := sure[readings.ambiguous()]):
            self.assumed["decimal"] = self.decimal
            if not self.decimal_is_known or self.decimal == ",":
                example = texts[int(ambiguous[0])].as_py()
                self.notes.append(
                    f"{name}: {example} can be read two ways, and was assumed to mean {values[ambiguous[0]]:.12g}."
                )
        elif evidence == ",":
            self.notes.append(f"{name}: commas were read as decimal marks.")
        if pc.any(pc.ends_with(texts, "%")).as_py():
            self.notes.append(f"{name}: percentages were read as fractions, so 45% is 0.45.")
        return whole_if_possible(values[codes])

    def _dates(
        self, name: str, texts: pa.Array, codes: np.ndarray, counts: np.ndarray, doubtful: np.ndarray
    ) -> pd.Series | None:
        series = pd.Series(texts, dtype="str")
        if not looks_like_dates(series):
            return None
        dates, day_first = read_dates(series, self.day_first)
        if not self._accepts(name, "date", dates.isna().to_numpy(), texts, codes, counts, doubtful):
            return None
        if day_first is not None:
            self.assumed["day_first"] = day_first
            order = "day before the month" if day_first else "month before the day"
            self.notes.append(f"{name}: {series.iloc[0]} can be read two ways, and was assumed to put the {order}.")
        return pd.Series(dates.array.take(codes, allow_fill=True))

    def _accepts(
        self,
        name: str,
        kind: str,
        failed: np.ndarray,
        texts: pa.Array,
        codes: np.ndarray,
        counts: np.ndarray,
        doubtful: np.ndarray,
    ) -> bool:
        """A few stray words leave the column its type. Many, beside few values (0, 1, 2, 3+), are levels."""
        stray = failed & ~doubtful
        strays, good = counts[stray].sum(), counts[~failed].sum()
        if not good or (
            strays and (good < 3 or strays > max(1, good * (0.5 if np.count_nonzero(~failed) > 20 else 0.02)))
        ):
            return False
        if doubtful.any():
            self.notes.append(f"{name}: {listed(texts.filter(doubtful).to_pylist())} read as missing.")
        if strays:
            rows = np.flatnonzero(np.append(stray, False)[codes])
            named = [f'"{texts[int(codes[r])].as_py()[:40]}" in row {r + 1} (line {self.lines[r]})' for r in rows[:3]]
            more = f" and {len(rows) - 3:,} more" if len(rows) > 3 else ""
            self.notes.append(f"{name}: not a {kind}, so read as missing: {', '.join(named)}{more}.")
        return True

    def _words(self, name: str, texts: pa.Array, codes: np.ndarray, counts: np.ndarray) -> pd.Series:
        """Spellings that differ only in case or surrounding spaces all become the commonest one."""
        group = pc.dictionary_encode(pc.utf8_lower(pc.utf8_normalize(texts, "NFKC"))).indices.to_numpy()
        commonest_first = np.argsort(-counts, kind="stable")
        chosen = commonest_first[np.unique(group[commonest_first], return_index=True)[1]][group]
        if len(merged := np.unique(chosen[chosen != np.arange(len(texts))])):
            levels = listed(texts.take(merged).to_pylist())
            self.notes.append(f"{name}: spellings that differ only in case or spaces were merged into {levels}.")
        return pd.Series(texts.take(chosen).take(pa.array(codes, mask=codes < 0)), dtype="str")


def whole_if_possible(values: np.ndarray) -> pd.Series:
    whole = (abs(values) < 2**53).all() and (values == np.floor(values)).all()
    return pd.Series(values.astype(np.int64) if whole else values, copy=False)


def _among(texts: pa.Array, words: frozenset[str]) -> np.ndarray:
    return pc.is_in(texts, pa.array(sorted(words), texts.type)).to_numpy(zero_copy_only=False)
