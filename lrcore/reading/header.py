"""Find where a table begins among the first rows of a file, and which row names its columns."""

import re
from collections.abc import Collection, Sequence
from statistics import median_high, mode
from typing import NamedTuple

from lrcore.reading.looks import Pattern, Row, filled, is_value, is_word, pattern_of, plain

Expected = Collection[Collection[str]]  # for each column that a model needs, the names it may go by

HEAD_ROWS = 100  # the top of the table is judged on these
TINY_FILE = 4  # so few rows have no commonest width
BODY_ROWS = 20  # from the second half of the head: they show what a row of data looks like
MOST_TITLE_ROWS = 20  # above a table in which no row is plainly data
MOST_SECOND_HEADERS = 3
LEAST_MISFITS = 2  # one word among numbers is a slip of the pen

_FRACTION = re.compile(r"\d[.,]\d")  # years can head columns, but measurements do not
_QUANTITY = re.compile(r"\s*\d[\d.,]* ?[^\W\d]{1,3}\s*")  # such as 5 kg
_NUMBERED = re.compile(r"column \d+")
_COPY_NUMBER = re.compile(r" \(\d+\)$")


class Top(NamedTuple):
    place: int  # of the table's first row in the head
    is_header: bool


def usual_width(head: Sequence[Row]) -> int:
    """Titles come first, so the later rows decide."""
    widths = [len(cells) for _, _, cells in head]
    if len(widths) <= TINY_FILE:
        return max(widths[1:] or widths)
    return mode(widths[len(widths) // 2 :])


def expected_top(rows: Sequence[list[str]], expected: Expected) -> Top | None:
    """The first row that holds the expected names, or no header if they are only numbers; otherwise None."""
    columns = [set(map(plain, names)) for names in expected]
    # A column that was numbered for want of a name has none in this file either.
    named = [names for names in columns if not any(map(_NUMBERED.fullmatch, names))]
    for place, cells in enumerate(rows):
        present = set(map(plain, cells))
        if all(_is_among(names, present) for names in named or columns):
            return Top(place, is_header=True)
    return None if named else Top(0, is_header=False)


def _is_among(names: set[str], present: set[str]) -> bool:
    return any(name in present or _COPY_NUMBER.sub("", name) in present for name in names)


def guess_top(head: Sequence[Row], width: int) -> Top:
    """The header is the fullest row above the first that is plainly data."""
    rows = [cells for _, _, cells in head]
    body = [cells for cells in rows[max(1, len(rows) // 2) :] if len(cells) == width][:BODY_ROWS]
    numeric = pattern_of(body, width).numeric
    typical = median_high([len(filled(cells)) for cells in body] or [0])  # filled cells in a row of data
    least_filled = min(2, typical)  # a title fills one cell

    def is_data(cells: list[str]) -> bool:
        return len(cells) == width and len(filled(cells)) >= least_filled and _fits_numbers(cells, numeric)

    def touches_next(place: int) -> bool:
        return place + 1 < len(head) and head[place + 1][0] == head[place][1] + 1

    def merit_as_header(place: int) -> tuple[bool, int, bool, bool]:
        cells = rows[place]
        names = len(set(filled(cells)))  # a heading merged over several columns counts once
        return len(cells) >= width - 1, min(names, width), len(cells) == width, touches_next(place)

    start = next((place for place, cells in enumerate(rows) if is_data(cells)), min(len(rows), MOST_TITLE_ROWS))
    above = [place for place in range(start) if len(filled(rows[place])) >= max(least_filled, typical / 2)]
    if numeric:
        worded = [place for place in above if any(map(is_word, rows[place]))]
        if worded:
            best = max(worded, key=merit_as_header)
            # A header that leaves one name blank is less full than a first row of data with words for numbers.
            if best - 1 in worded and _lacks_one_name(rows[best - 1], width) and _is_like(rows[best], rows[start:]):
                best -= 1
            return Top(best, is_header=True)
    else:
        start = next((place for place in above if len(filled(rows[place])) >= typical and touches_next(place)), 0)
    start = min(start, len(rows) - 1)
    if _stands_out(rows[start], rows[start + 1 :], numeric):
        return Top(start, is_header=True)
    while start and not any(map(is_word, rows[start - 1])):  # only words make a title
        start -= 1
    return Top(start, is_header=False)


def _fits_numbers(cells: list[str], numeric: set[int]) -> bool:
    values = filled(cells[j] for j in numeric)
    has_fraction = any(_FRACTION.search(value) and is_value(value) for value in values)
    words_allowed = 1 if has_fraction else 0
    return bool(values) and sum(map(is_word, values)) <= words_allowed


def _lacks_one_name(cells: list[str], width: int) -> bool:
    return len(cells) == width and len(set(filled(cells))) == width - 1


def _is_like(cells: list[str], data: Sequence[list[str]]) -> bool:
    """Does one of its cells come again in the same column?"""
    pattern = pattern_of([other for other in data if other != cells], len(cells))
    return any(not pattern.is_new(j, cell) for j, cell in enumerate(cells) if cell.strip())


def _stands_out(first: list[str], below: Sequence[list[str]], numeric: set[int]) -> bool:
    """Is a first row with no word above a number column a header all the same, such as years, or over text alone?"""
    pattern = pattern_of([cells for cells in below if cells != first], len(first))
    if not numeric:
        return all(pattern.is_new(j, cell) for j, cell in enumerate(first) if cell.strip())
    if len(first) > 2 and first == [str(j) for j in range(len(first))]:  # pandas names columns 0, 1, 2
        return True
    categories = pattern.categories - numeric
    return bool(categories) and all(pattern.is_new(j, first[j]) and is_word(first[j]) for j in categories)


def second_headers(below: Sequence[Row], width: int) -> int:
    """How many rows straight under the header hold units, questions or codes, and nothing that data would."""
    rows = [cells for _, _, cells in below]
    without_values = 0
    while without_values < len(rows) and not any(map(is_value, rows[without_values])):
        without_values += 1
    if not 0 < without_values <= MOST_SECOND_HEADERS:
        return 0
    pattern = pattern_of(rows[without_values:], width)
    count = 0
    while count < without_values and _is_second_header(rows[count], pattern):
        count += 1
    return count


def _is_second_header(cells: list[str], pattern: Pattern) -> bool:
    words = {j for j, cell in enumerate(cells) if is_word(cell)}
    if any(map(_QUANTITY.fullmatch, cells)) or not all(pattern.is_new(j, cells[j]) for j in words):
        return False
    above_numbers = len(words & pattern.numeric)
    return above_numbers > 0 and above_numbers + len(words & pattern.categories) >= LEAST_MISFITS


def lacks_name_for_row_names(names: list[str], below: Sequence[Row]) -> bool:
    """R writes no name above its row names. A separator at the end of each line also adds a cell, but an empty one."""
    rows = [cells for _, _, cells in below]
    if not rows or usual_width(below) != len(names) + 1:
        return False
    full = [cells for cells in rows if len(cells) == len(names) + 1]
    row_names = {cells[0] for cells in full}
    is_usual = len(full) > len(rows) / 2
    return is_usual and len(row_names) == len(full) and len(filled(cells[-1] for cells in full)) > len(full) / 2
