"""Find the totals and remarks under a table. Each needs evidence, and the first row without it ends the search."""

import re
from collections.abc import Sequence

import pyarrow as pa

from lrcore.reading.ledger import REMARK, SUMMARY
from lrcore.reading.looks import Pattern, Row, filled, is_word, pattern_of
from lrcore.reading.summaries import Summaries

FOOTER_ROWS = 20  # at most
TAIL_ROWS = 2 * FOOTER_ROWS  # the rest of these show what a row of data looks like

_ONE_WORD = re.compile(r"[\w.-]+")  # perhaps a row's name, so no remark
_REMARK_START = re.compile(r"(?i)[#*†©]+ |(data )?(sources?|notes?|quelle|fuente|备?注|(数据|资料)?来源) ?[:：]")


def find_footer(tail: Sequence[Row], packed: Sequence[pa.ChunkedArray], separator: str) -> list[str]:
    """The reason for each of the last rows of `tail` that are no data. `packed` has the columns above `tail`."""
    width = len(packed)
    rows = [cells for _, _, cells in tail]
    pattern = pattern_of(rows[: max(1, len(rows) // 2, len(rows) - FOOTER_ROWS)], width)
    summaries = Summaries(packed, rows, pattern)
    gaps = [place for place in range(1, len(tail)) if tail[place][0] > tail[place - 1][1] + 1]
    # Where empty lines are common, they set nothing apart.
    if len(gaps) > len(tail) / 2:
        gaps = []

    def reason(place: int, end_of_data: int) -> str | None:
        if summaries.is_summary(place, end_of_data):
            return SUMMARY
        is_apart = any(end_of_data <= gap <= place for gap in gaps)
        if width > 1 and _is_remark(rows[place], pattern, is_apart, separator):
            return REMARK
        return None

    # An Average under a Total leaves that Total out, so each end of the data is tried, the earliest first.
    for end_of_data in range(max(1, len(tail) - FOOTER_ROWS), len(tail)):
        reasons = []
        for place in range(end_of_data, len(tail)):
            found = reason(place, end_of_data)
            if found is None:
                break
            reasons.append(found)
        else:
            return reasons
    return []


def _is_remark(cells: list[str], pattern: Pattern, is_apart: bool, separator: str) -> bool:
    texts = filled(cells)
    if not texts:
        return False
    column, opening = cells.index(texts[0]), texts[0].strip()
    if not is_word(opening) or not pattern.is_new(column, opening):
        return False
    if _REMARK_START.match(separator.join(texts).lstrip()):
        return not any(_REMARK_START.match(cell) for seen in pattern.seen[column : column + 1] for cell in seen)
    if len(texts) == 1:
        return is_apart or not _ONE_WORD.fullmatch(opening)
    # A sentence that the separator cut up has the wrong number of cells, or only words where numbers belong.
    under_numbers = filled(cells[j] for j in pattern.numeric if j < len(cells))
    words_for_numbers = bool(under_numbers) and all(map(is_word, under_numbers))
    is_cut_up = len(cells) != len(pattern.seen) and any(map(is_word, under_numbers))
    return is_apart and (words_for_numbers or is_cut_up)
