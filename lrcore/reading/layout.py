"""Find the table among a file's rows: skip titles and empty rows, recognise the header, gather the columns."""

import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from statistics import median_high, mode
from typing import NamedTuple

import pyarrow as pa

from lrcore import limits
from lrcore.errors import DataError
from lrcore.grammar import NAMED, counted
from lrcore.reading.delimited import Row
from lrcore.reading.notes import (
    ColumnsRenamed,
    NoHeader,
    Note,
    RemarksSkipped,
    RepeatedHeaderSkipped,
    RowNames,
    ShortLines,
    TitleSkipped,
    UnitsSkipped,
)
from lrcore.reading.schema import MISSING
from lrcore.reading.schema import MISSING_QUANTITY as MISSING_NUMBER

_VALUE = re.compile(r"[-+−(]?\s*[$€£¥￥₹]?\s*[-+]?[.,]?\d[\d.．,'’\s/:-]*([eE][-+]?\d+)?\s*[$€£¥￥₹%)]?")
_FRACTION = re.compile(r"\d[.,]\d")  # years can head columns, but measurements do not
_ONE_WORD = re.compile(r"\s*[\w.-]+\s*")  # perhaps a row's name, so no remark
_TOTAL = re.compile(r"(?i)\s*((grand )?totals?|sum|summe|gesamt|合计|总计):?\s*")

HEAD_ROWS = 100  # the layout is judged on these
TINY_FILE = 4  # so few rows have no commonest width
BODY_ROWS = 20  # from the second half of the head: they show what a row of data looks like
MOST_TITLE_ROWS = 20  # above a table in which no row is plainly data
ROWS_PER_LEVEL = 4  # a column with this many rows for each of its values is a category
ROWS_BELOW_UNITS = 3  # that must hold numbers
LEAST_UNITS = 2
FULL_ROWS = 10  # whose last cell must be filled, if the header is to count as one name short
PIECE_CELLS, LEAST_PIECE_ROWS = 20_000, 300  # packed at a time


class Grid(NamedTuple):
    header: list[str] | None
    columns: list[pa.ChunkedArray]
    lines: Sequence[int]  # where each row is in the file


def find_grid(rows: Iterator[Row], header: bool | None, ends_mid_line: bool, notes: list[Note]) -> Grid:
    filled_rows = (row for row in rows if any(row[1]) and not "".join(row[1]).isspace())
    head = list(islice(filled_rows, 1))
    if not head:
        raise DataError("The file is empty.")
    limits.require(_filled(head[0][1]), limits.COLUMNS, "columns")  # before more rows of that width are read
    head += islice(filled_rows, HEAD_ROWS - 1)
    width = _usual_width(head)
    limits.require(width, limits.COLUMNS, "columns")

    start, looks_like_header = _start(head, width)
    if start:
        notes.append(TitleSkipped(lines=start))
    if header is None:
        header = looks_like_header
    names = None
    if header:
        names = _aligned(head[start][1], head[start + 1 :], width, notes)
        width = len(names)
        start += 1
        if _holds_units(head[start:]):
            notes.append(UnitsSkipped(line=head[start][0]))
            start += 1
    else:
        notes.append(NoHeader())
    body = _body(chain(head[start:], filled_rows), names, width, ends_mid_line, notes)
    columns, lines = _columns(body, width)
    return Grid(names, columns, lines)


def unique_names(header: Sequence[str], notes: list[Note]) -> list[str]:
    given = [" ".join(name.split()) for name in header]
    taken = set(given)
    names: dict[str, None] = {}  # a set that keeps its order
    renamed = []
    for place, name in enumerate(given, 1):
        stem = name or f"column {place}"
        new, copy = stem, 1
        while new in names or (new != name and new in taken):
            copy += 1
            new = f"{stem} ({copy})"
        names[new] = None
        if new != name:
            renamed.append(new)
    if renamed and any(given):
        notes.append(ColumnsRenamed(tuple(renamed)))
    return list(names)


def _usual_width(head: list[Row]) -> int:
    """Titles come first, so the later rows decide."""
    widths = [len(cells) for _, cells in head]
    if len(widths) <= TINY_FILE:
        return max(widths[1:] or widths)
    return mode(widths[len(widths) // 2 :])


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _is_value(cell: str) -> bool:
    return bool(_VALUE.fullmatch(cell.strip()))


def _is_word(cell: str) -> bool:
    cell = cell.strip()
    return not _VALUE.fullmatch(cell) and cell.lower() not in MISSING and cell.lower() not in MISSING_NUMBER


def _start(head: list[Row], width: int) -> tuple[int, bool]:
    """Which row begins the table, and whether it is a header."""
    second_half = head[max(1, len(head) // 2) :]
    body = [cells for _, cells in second_half if len(cells) == width][:BODY_ROWS]
    columns = zip(*body, strict=True)
    numeric = [j for j, column in enumerate(columns) if sum(map(_is_value, column)) > sum(map(_is_word, column))]
    typical = median_high(map(_filled, body)) if body else 0  # filled cells in a row of data
    least_filled = min(2, typical)  # a title fills one cell

    def is_data(cells: list[str]) -> bool:
        if len(cells) != width or _filled(cells) < least_filled:
            return False
        values = [cells[j] for j in numeric]
        words = sum(map(_is_word, values))
        has_fraction = any(_FRACTION.search(value) and not _is_word(value) for value in values)
        words_allowed = 1 if has_fraction else 0
        return _filled(values) > 0 and words <= words_allowed

    def touches_next(place: int) -> bool:
        return place + 1 < len(head) and head[place + 1][0] == head[place][0] + 1

    def merit_as_header(place: int) -> tuple[bool, int, bool, bool]:
        cells = head[place][1]
        return len(cells) >= width - 1, min(_filled(cells), width), len(cells) == width, touches_next(place)

    data_rows = (place for place, (_, cells) in enumerate(head) if is_data(cells))
    first_data = next(data_rows, min(len(head), MOST_TITLE_ROWS))
    above = [place for place in range(first_data) if _filled(head[place][1]) >= max(least_filled, typical / 2)]
    if numeric and above:
        return max(above, key=merit_as_header), True
    if not numeric:
        full_rows = (place for place in above if _filled(head[place][1]) >= typical and touches_next(place))
        first_data = next(full_rows, 0)
    first_data = min(first_data, len(head) - 1)
    below = [cells for _, cells in head[first_data + 1 :]]
    return first_data, _stands_out(head[first_data][1], below, numeric)


def _stands_out(first: list[str], others: list[list[str]], numeric: list[int]) -> bool:
    """Is a first row with no word above a number column a header all the same, such as years, or over text alone?"""
    columns = [{row[j].strip().lower() for row in others if j < len(row)} for j in range(len(first))]
    is_new = {j: cell.strip().lower() not in columns[j] for j, cell in enumerate(first) if j not in numeric}
    if not numeric:
        return all(is_new.values())
    if len(first) > 2 and first == [str(j) for j in range(len(first))]:  # pandas names columns 0, 1, 2
        return True
    categories = [j for j in is_new if len(columns[j]) <= len(others) / ROWS_PER_LEVEL]
    return bool(categories) and all(is_new[j] and _is_word(first[j]) for j in categories)


def _holds_units(body: list[Row]) -> bool:
    """Is the first row all words, with two or more of them above numbers?"""
    rows = [cells for _, cells in body[: 1 + ROWS_BELOW_UNITS]]
    if len(rows) <= 2 or any(map(_is_value, rows[0])):
        return False
    units = [first for first, *below in zip(*rows, strict=False) if _is_word(first) and all(map(_is_value, below))]
    return len(units) >= LEAST_UNITS


def _aligned(names: list[str], body: list[Row], width: int, notes: list[Note]) -> list[str]:
    """R writes no name above its row names, and some programs end each data line with a separator."""
    if len(names) == width - 1 and body and all(cells[-1].strip() for _, cells in body[:FULL_ROWS]):
        firsts = [cells[0] for _, cells in body]
        counts_up = all(map(str.isdecimal, firsts)) and all(int(a) + 1 == int(b) for a, b in pairwise(firsts))
        distinct_words = len(set(firsts)) == len(firsts) and all(map(_is_word, firsts))
        if counts_up or distinct_words:
            notes.append(RowNames())
            return ["", *names]
    return names


def _body(
    rows: Iterator[Row], names: list[str] | None, width: int, ends_mid_line: bool, notes: list[Note]
) -> Iterator[Row]:
    """Rows of exactly `width` cells. A short row is held back until it is known not to be the end of the file."""
    held: list[Row] = []
    short: list[int] = []
    repeats = previous = 0
    for row in rows:
        line, cells = row
        if cells == names and not any(_VALUE.fullmatch(cell) for cell in cells):
            repeats += 1
            continue
        if len(cells) > width:
            if _filled(cells[width:]):
                raise DataError(
                    f"Line {line:,} has {len(cells):,} cells where the table has {counted(width, 'column')}. "
                    "Put quotes around values that hold the separator, or choose another separator."
                )
            del cells[width:]
        set_apart = held or line > previous + 1
        if len(cells) < width or _is_total(cells) or (set_apart and _is_remark(cells)):
            held.append(row)
            limits.require(len(held) * width, limits.CELLS, "cells")
        else:
            if held:
                yield from _padded(held, width, short)
                held = []
            yield row
        previous = line

    remarks = 0
    while held and _is_footer(held[-1][1]):
        held.pop()
        remarks += 1
    if ends_mid_line and len(held) == 1 and not remarks and not short:
        line, cells = held[0]
        if len(cells) < width:
            raise DataError(f"The file looks cut off: its last line, {line:,}, has {len(cells)} of {width} cells.")
    yield from _padded(held, width, short)
    if remarks:
        notes.append(RemarksSkipped(lines=remarks))
    if repeats:
        notes.append(RepeatedHeaderSkipped(repeats))
    if short:
        notes.append(ShortLines(tuple(short[:NAMED]), len(short)))


def _is_footer(cells: list[str]) -> bool:
    """A total, or a phrase alone on its line."""
    is_phrase = _is_word(cells[0]) and not _ONE_WORD.fullmatch(cells[0])
    return _is_total(cells) or (is_phrase and _filled(cells) == 1)


def _is_total(cells: list[str]) -> bool:
    return bool(_TOTAL.fullmatch(cells[0])) and not any(map(_is_word, cells[1:]))


def _is_remark(cells: list[str]) -> bool:
    return len(cells) > 2 and _is_word(cells[0]) and _filled(cells) == 1


def _padded(rows: list[Row], width: int, short: list[int]) -> Iterator[Row]:
    for line, cells in rows:
        if len(cells) < width:
            short.append(line)
        yield line, cells + [""] * (width - len(cells))


def _columns(rows: Iterator[Row], width: int) -> tuple[list[pa.ChunkedArray], Sequence[int]]:
    """Python strings are large, so they are packed into Arrow arrays a piece at a time."""
    pieces: list[pa.Array] = []
    lines, size = array("l"), 0
    while piece := list(islice(rows, max(LEAST_PIECE_ROWS, PIECE_CELLS // width))):
        lines.extend(line for line, _ in piece)
        limits.require(len(lines) * width, limits.CELLS, "cells")
        by_column = list(chain.from_iterable(zip(*(cells for _, cells in piece), strict=True)))
        pieces.append(pa.array(by_column, pa.string()))
        size += pieces[-1].nbytes
        limits.require(limits.megabytes(size), limits.UNPACKED_MB, "MB once unpacked")
    if not pieces:
        raise DataError("The file has a header but no rows of data.")
    heights = [len(piece) // width for piece in pieces]
    columns = []
    for j in range(width):  # each piece holds its columns one after the other
        chunks = [piece.slice(j * height, height) for piece, height in zip(pieces, heights, strict=True)]
        columns.append(pa.chunked_array(chunks))
    return columns, lines
