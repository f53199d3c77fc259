"""Every limit on size and time. A host changes one with an environment variable, such as LRCORE_MAX_COLUMNS=500."""

import os

from lrcore.errors import DataError


def _limit(name: str, default: int) -> int:
    return int(os.environ.get(f"LRCORE_MAX_{name}", default))


FILE_MB = _limit("FILE_MB", 50)
UNPACKED_MB = _limit("UNPACKED_MB", 200)  # workbooks and Parquet files are compressed
COLUMNS = _limit("COLUMNS", 2_000)
CLASSES = _limit("CLASSES", 50)
CELLS = _limit("CELLS", 25_000_000)  # rows x columns, as read and again after encoding and polynomial terms
TERMS = _limit("TERMS", 10_000)  # columns after encoding and polynomial terms
WORDS = _limit("WORDS", 10_000)  # the commonest of a text column; they do not count as TERMS or CELLS
SECONDS = _limit("SECONDS", 20)  # one computation on the dashboard
UPLOADS_MB = _limit("UPLOADS_MB", 450)  # memory for all visitors' uploads together
BUILT_IN_CELLS = _limit("BUILT_IN_CELLS", 4_000_000)  # on the dashboard, where any link can ask for them
SYNTHETIC_ROWS = _limit("SYNTHETIC_ROWS", 10_000)
CASES = 999_999_999  # that a table's counts add up to; NumPy draws a split from no more
NAMED_TERMS = 100  # interactions, logs and curves
POINTS = 40  # points added or removed by hand; they have to fit in a link


def megabytes(size: float) -> float:
    return size / 2**20


def require(amount: float, limit: int, what: str, advice: str = "") -> None:
    if amount > limit:
        raise DataError(f"Too many {what}: {amount:,.0f}, and the limit is {limit:,}. {advice}".strip())
