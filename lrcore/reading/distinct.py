"""A column of cells as its distinct texts, so that each is looked at once."""

import datetime
from collections.abc import Collection
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from numbers import Real

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.model import Ints
from lrcore.reading.numbers import Readings, as_mask, read_numbers


@dataclass(frozen=True, eq=False)
class Distinct:
    codes: Ints  # each row's place among the texts
    texts: pa.Array  # without surrounding spaces; "" for a blank
    typed: np.ndarray  # whether each text only spells out a cell that came as a number

    @classmethod
    def of(cls, cells: pd.Series) -> "Distinct":
        if cells.dtype.kind == "U" or isinstance(cells.dtype, pd.StringDtype):
            encoded = pc.dictionary_encode(pa.chunked_array(pa.array(cells)).fill_null("")).combine_chunks()
            texts = pc.utf8_trim_whitespace(encoded.dictionary.cast(pa.string()))
            return cls(encoded.indices.to_numpy(), texts, np.zeros(len(texts), bool))
        codes, found = pd.factorize(cells)
        values = [*found.tolist(), ""]  # the code of a missing cell, -1, picks the blank
        typed = [isinstance(value, Real | Decimal) and not isinstance(value, bool) for value in values]
        return cls(codes % len(values), pa.array(map(spelled, values), pa.string()), np.array(typed))

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def lower(self) -> pa.Array:
        return pc.utf8_lower(self.texts)

    @cached_property
    def readings(self) -> Readings:
        """A number that came typed is never read in another way."""
        point, comma = read_numbers(self.texts)
        return Readings(point, np.where(self.typed, point, comma))

    def among(self, words: Collection[str]) -> np.ndarray:
        """Which texts are one of these lower-case words."""
        return as_mask(pc.is_in(self.lower, pa.array(list(words), pa.string())))

    def matching(self, pattern: str) -> np.ndarray:
        return as_mask(pc.match_substring_regex(self.texts, pattern))

    def without(self, pattern: str) -> "Distinct":
        return replace(self, texts=pc.replace_substring_regex(self.texts, pattern, ""))

    def examples(self, chosen: np.ndarray, most: int = 4) -> list[str]:
        return self.texts.take(np.flatnonzero(chosen)[:most]).to_pylist()


def spelled(value: object) -> str:
    """A cell as text. 2.0 and 2 are the same."""
    if isinstance(value, datetime.date):
        return value.isoformat().removesuffix("T00:00:00")
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()


def folded(texts: pa.Array) -> pa.Array:
    """Texts that differ only in case or width become equal."""
    return pc.utf8_lower(pc.utf8_normalize(texts, "NFKC"))
