"""Is a column of numbers, of dates, or of text? In doubt it is text, which costs no rows."""

import numpy as np

from lrcore.reading.dates import looks_like_dates, maybe_year_first, order_shown, read_dates
from lrcore.reading.distinct import Distinct
from lrcore.reading.numbers import BOUND, read_numbers
from lrcore.reading.schema import MISSING, MISSING_QUANTITY, Kind

TRUTHS = {"true": "1", "false": "0", "yes": "1", "no": "0"}
_CODE = r"^(0\d{3,}|\d{17,})$"  # as numbers, these would lose their leading zeros or last digits

SAMPLE = 400  # distinct texts that are tried as numbers before the rest are
HOPELESS_SHARE = 0.9  # of them that are no numbers
FEW_VALUES = 20  # among so few (0, 1, 2, 3+), a word that is at all common is one more level
STRAYS_AMONG_FEW = 0.02
MOST_STRAYS = 0.25  # of the filled cells; with this share a column is text
FEW_BESIDE_A_BOUND = 10


def kind_of(distinct: Distinct) -> Kind:
    filled = ~distinct.among(MISSING | MISSING_QUANTITY)
    if not filled.any():
        return "number" if distinct.among(MISSING).all() else "text"
    if _holds_numbers(distinct, filled):
        return "number"
    texts = distinct.lower.filter(filled)
    if looks_like_dates(texts):
        dates = read_dates(distinct.lower, bool(order_shown(texts)), 2099, bool(maybe_year_first(texts)))
        if _few_strays(distinct, filled, dates.notna().to_numpy()):
            return "date"
    return "text"


def _holds_numbers(distinct: Distinct, filled: np.ndarray) -> bool:
    if len(distinct.texts) > SAMPLE:
        sample = read_numbers(distinct.texts[:SAMPLE]).either()
        if np.isnan(sample).mean() > HOPELESS_SHARE:
            return False
    values = distinct.readings.either()
    good = ~np.isnan(values)
    if (distinct.matching(_CODE) & ~distinct.typed).any() and not (values % 1 > 0).any():
        return False
    if truths_among_numbers(distinct):
        good |= distinct.among(TRUTHS)
    if (bounds := bounds_in(distinct)).any():
        if np.count_nonzero(good) <= FEW_BESIDE_A_BOUND:
            return False
        good |= bounds
    return _few_strays(distinct, filled, good)


def truths_among_numbers(distinct: Distinct) -> bool:
    """Does it mix 0 and 1 with words such as TRUE and FALSE?"""
    values = distinct.readings.either()
    values = values[~np.isnan(values)]
    return bool(len(values) and np.isin(values, [0, 1]).all() and distinct.among(TRUTHS).any())


def bounds_in(distinct: Distinct) -> np.ndarray:
    """Which texts are such as <0.1 and 90+."""
    marked = distinct.matching(BOUND)
    if marked.any():
        marked &= ~np.isnan(distinct.without(BOUND).readings.either())
    return marked


def _few_strays(distinct: Distinct, filled: np.ndarray, good: np.ndarray) -> bool:
    strays, cells = distinct.counts[filled & ~good].sum(), distinct.counts[filled].sum()
    if strays >= MOST_STRAYS * cells:
        return False
    return bool(np.count_nonzero(good) > FEW_VALUES or strays <= max(1, STRAYS_AMONG_FEW * cells))
