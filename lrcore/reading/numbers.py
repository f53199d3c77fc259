"""Numbers as people write them: 1,234.5 and 1.234,5, with currency and percent signs."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.model import Floats

_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_CURRENCY = r"\s*(R\$|US\$|\p{Sc}|元|USD|EUR|GBP|CHF|CNY|RMB)\s*"
# T stands for the thousands separator and D for the decimal mark. The third form is the Indian 12,34,567.
_GROUPED = r"^[-+]?((\d+|[1-9]\d{0,2}([T ']\d{3})+|[1-9]\d?(T\d\d)+T\d{3})(D\d*)?|D\d+)([eE][-+]?\d+| ?%)?$"
_SURE_FRACTION = r"\.\d(\d|\d{3,})?$"  # a point that is not followed by exactly three digits groups no thousands
_TIDYING = (("’", "'"), ("−", "-"), (_CURRENCY, ""), (r"^\((.*)\)$", r"-\1"))  # accountants write -3 as (3)
SAMPLE = 100  # texts that are searched for a sure fraction


def leading_mark(points: int, commas: int) -> str:
    """The decimal mark with more votes, or "" for a tie."""
    if points > commas:
        return "."
    if commas > points:
        return ","
    return ""


class Readings(NamedTuple):
    """Each text's value if the decimal mark is a point, and if it is a comma; NaN where it cannot be."""

    point: Floats
    comma: Floats

    def evidence(self) -> str:
        """The mark that more of the texts can only be read with, or "" if none tells."""
        fail_with_comma = int(np.count_nonzero(np.isnan(self.comma)))
        fail_with_point = int(np.count_nonzero(np.isnan(self.point)))
        return leading_mark(points=fail_with_comma, commas=fail_with_point)

    def ambiguous(self) -> np.ndarray:
        return np.flatnonzero(abs(self.point - self.comma) > 0)

    def values(self, decimal: str) -> Floats:
        first, second = (self.point, self.comma) if decimal == "." else (self.comma, self.point)
        return np.where(np.isnan(first), second, first)


def read_numbers(texts: pa.Array) -> Readings:
    plain = pc.match_substring_regex(texts, _PLAIN)
    point = _cast(texts, plain)
    if pc.all(plain).as_py():  # the usual cases are settled early: whole numbers, or a point that groups no thousands
        if not pc.any(pc.match_substring(texts, ".")).as_py():
            return Readings(point, point)
        if pc.any(pc.match_substring_regex(texts[:SAMPLE], _SURE_FRACTION)).as_py():
            return Readings(point, np.full(len(texts), np.nan))
    texts = pc.utf8_normalize(texts, "NFKC")  # full-width digits and no-break spaces become plain ones
    for pattern, replacement in _TIDYING:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return Readings(_read(texts, ".", ","), _read(texts, ",", "."))


def _read(texts: pa.Array, decimal: str, thousands: str) -> Floats:
    valid = pc.match_substring_regex(texts, _GROUPED.replace("T", "\\" + thousands).replace("D", "\\" + decimal))
    for old, new in (thousands, ""), (" ", ""), ("'", ""), (decimal, "."), ("%", "e-2"):
        texts = pc.replace_substring(texts, old, new)
    return _cast(texts, valid)


def _cast(texts: pa.Array, valid: pa.Array) -> Floats:
    values = pc.cast(pc.if_else(valid, texts, None), pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(values), values, np.nan)
