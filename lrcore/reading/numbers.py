"""Numbers as people write them: 1,234.5 and 1.234,5, with currency and percent signs.

A text's value never depends on the texts beside it. The patterns also serve the exported scoring function.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.model import Floats

PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
ONE_GROUP = r"^[-+]?[1-9]\d{0,2}\.\d{3}$"  # the only plain number whose point could group thousands
CURRENCY = "R\\$|US\\$|[$¢£¤¥֏฿\u20a0-\u20bf元]|USD|EUR|GBP|CHF|CNY|RMB"
# T stands for the thousands separator and D for the decimal mark. The third form is the Indian 12,34,567.
GROUPED = r"^[-+]?((\d+|[1-9]\d{0,2}([T ']\d{3})+|[1-9]\d?(T\d\d)+T\d{3})(D\d*)?|D\d+)([eE][-+]?\d+| ?%)?$"
TIDYING = (
    ("’", "'"),
    ("−", "-"),
    (rf"^({CURRENCY}) *-$|^- *({CURRENCY})$", "0"),  # accountants write 0 as $ -,
    (rf"\s*({CURRENCY})\s*", ""),
    (r"^\((.*)\)$", r"-\1"),  # and -3 as (3)
)
BOUND = r"^[<>≤≥]=? *| *\+$"  # <0.1 and 90+
PERCENT = r" ?%$"
LONGEST = 400  # characters
EXACT_INTEGERS = 2**53  # a float holds every whole number below this


class Readings(NamedTuple):
    """Each text's value if the decimal mark is a point, and if it is a comma; NaN where it cannot be."""

    point: Floats
    comma: Floats

    def evidence(self) -> str:
        """The mark that more of the texts can only be read with, or "" if none tells."""
        need_point = np.count_nonzero(np.isnan(self.comma))
        need_comma = np.count_nonzero(np.isnan(self.point))
        if need_point == need_comma:
            return ""
        return "." if need_point > need_comma else ","

    def ambiguous(self) -> np.ndarray:
        return abs(self.point - self.comma) > 0

    def either(self, decimal: str = ".") -> Floats:
        """A text that can be read in only one way is read in that way. With no mark known, 1,234 is not read."""
        first, second = (self.comma, self.point) if decimal == "," else (self.point, self.comma)
        values = np.where(np.isnan(first), second, first)
        if not decimal:
            values[abs(self.point) > abs(self.comma)] = np.nan
        return values

    def shows_both(self) -> bool:
        """Do some texts need a point, and others a comma?"""
        no_point, no_comma = np.isnan(self.point), np.isnan(self.comma)
        return bool((no_point & ~no_comma).any() and (no_comma & ~no_point).any())


def read_numbers(texts: pa.Array) -> Readings:
    plain = pc.match_substring_regex(texts, PLAIN)
    point = _cast(texts, plain)
    comma = np.where(as_mask(pc.match_substring(texts, ".")), np.nan, point)
    grouped = as_mask(pc.match_substring_regex(texts, ONE_GROUP))
    comma[grouped] = np.round(1000 * point[grouped])

    others = np.flatnonzero(~as_mask(plain) & (pc.utf8_length(texts).to_numpy() <= LONGEST))
    if len(others):
        texts = pc.utf8_normalize(texts.take(others), "NFKC")  # full-width digits and no-break spaces become plain
        for pattern, replacement in TIDYING:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
        point[others], comma[others] = _read(texts, ".", ","), _read(texts, ",", ".")
    return Readings(point, comma)


def _read(texts: pa.Array, decimal: str, thousands: str) -> Floats:
    valid = pc.match_substring_regex(texts, GROUPED.replace("T", "\\" + thousands).replace("D", "\\" + decimal))
    for old, new in (thousands, ""), (" ", ""), ("'", ""), (decimal, "."), ("%", "e-2"):
        texts = pc.replace_substring(texts, old, new)
    return _cast(texts, valid)


def _cast(texts: pa.Array, valid: pa.Array) -> Floats:
    values = pc.cast(pc.if_else(valid, texts, None), pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(values), values, np.nan)


def as_mask(flags: pa.Array) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False)


def whole_if_possible(values: np.ndarray) -> pd.Series:
    whole = (abs(values) < EXACT_INTEGERS).all() and (values == np.floor(values)).all()
    return pd.Series(values.astype(np.int64) if whole else values, copy=False)
