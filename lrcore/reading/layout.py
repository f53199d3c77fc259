"""Find the table among a file's rows: skip titles and empty rows, recognise the header, gather the columns."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple

import pyarrow as pa

from lrcore import limits
from lrcore.errors import DataError
from lrcore.grammar import counted, listed
from lrcore.reading.cells import MISSING, MISSING_NUMBER
from lrcore.reading.delimited import Row

_VALUE = re.compile(r"[-+−(]?\s*[$€£¥￥₹]?\s*[-+]?[.,]?\d[\d.．,'’\s/:-]*([eE][-+]?\d+)?\s*[$€£¥￥₹%)]?")
_FRACTION = re.compile(r"\d[.,]\d")  # years can head columns, but measurements do not
_ONE_WORD = re.compile(r"\s*[\w.-]+\s*")  # perhaps a row's name, so no remark
_TOTAL = re.compile(r"(?i)\s*((grand )?totals?|sum|summe|gesamt|合计|总计):?\s*")


class Grid(NamedTuple):
    header: list[str] | None
    columns: list[pa.ChunkedArray]
    lines: Sequence[int]  # where each row is in the file


def find_grid(rows: Iterator[Row], header: bool | None, ends_mid_line: bool, notes: list[str]) -> Grid:
    filled_rows = (row for row in rows if any(row[1]) and not "".join(row[1]).isspace())
    head = list(islice(filled_rows, 1))
    limits.require(_filled(head[0][1]) if head else 0, limits.COLUMNS, "columns")
    head += islice(filled_rows, 99)
    if not head:
        raise DataError("The file is empty.")
    width = Counter(len(cells) for _, cells in head[len(head) // 2 :]).most_common(1)[0][0]
    if len(head) <= 4:
        width = max(len(cells) for _, cells in head[1:] or head)
    limits.require(width, limits.COLUMNS, "columns")

    start, looks_like_header = _start(head, width)
    if start:
        notes.append(f"Skipped {counted(start, 'line')} of text above the table.")
    names = None
    if looks_like_header if header is None else header:
        names, start = head[start][1], start + 1
        names = _aligned(names, head[start:], width, notes)
        width = len(names)
        if _holds_units(head[start:]):
            notes.append(f"Line {head[start][0]} was skipped: it looks like units or a second header.")
            start += 1
    else:
        notes.append("The first row was read as data, not as a header, so the columns are numbered.")
    return Grid(names, *_columns(_body(chain(head[start:], filled_rows), names, width, ends_mid_line, notes), width))


def unique_names(header: Sequence[str], notes: list[str]) -> list[str]:
    names: dict[str, None] = {}
    given = [" ".join(name.split()) for name in header]
    taken, renamed = set(given), []
    for place, name in enumerate(given, 1):
        new, copy = name or f"column {place}", 1
        while new in names or (new != name and new in taken):
            copy += 1
            new = f"{name or f'column {place}'} ({copy})"
        names[new] = None
        renamed += [new] * (new != name)
    if renamed and any(given):
        notes.append(f"Empty or repeated column names became {listed(renamed)}.")
    return list(names)


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _is_word(cell: str) -> bool:
    cell = cell.strip()
    return not _VALUE.fullmatch(cell) and cell.lower() not in MISSING and cell.lower() not in MISSING_NUMBER


def _start(head: list[Row], width: int) -> tuple[int, bool]:
    """Which row begins the table, and whether it is a header."""
    body = [cells for _, cells in head[max(1, len(head) // 2) :] if len(cells) == width][:20]
    numeric = [
        j
        for j, column in enumerate(zip(*body, strict=True))
        if sum(bool(_VALUE.fullmatch(cell.strip())) for cell in column) > sum(map(_is_word, column))
    ]
    typical = sorted(map(_filled, body))[len(body) // 2] if body else 0

    def is_data(cells: list[str]) -> bool:
        values = [cells[j] for j in numeric] if len(cells) == width else []
        words, fractions = (
            sum(map(_is_word, values)),
            sum(bool(_FRACTION.search(v)) and not _is_word(v) for v in values),
        )
        return _filled(cells) >= min(2, typical) and _filled(values) > 0 and words <= min(1, fractions)

    def rank(place: int) -> tuple[bool, int, bool, bool]:
        line, cells = head[place]
        touches_next = place + 1 < len(head) and head[place + 1][0] == line + 1
        return len(cells) >= width - 1, min(_filled(cells), width), len(cells) == width, touches_next

    first_data = next((place for place, (_, cells) in enumerate(head) if is_data(cells)), min(len(head), 20))
    above = [place for place in range(first_data) if _filled(head[place][1]) >= max(min(2, typical), typical / 2)]
    if numeric and above:
        return max(above, key=rank), True
    if not numeric:
        first_data = next((place for place in above if _filled(head[place][1]) >= typical and rank(place)[-1]), 0)
    first_data = min(first_data, len(head) - 1)
    return first_data, _stands_out(head[first_data][1], [cells for _, cells in head[first_data + 1 :]], numeric)


def _stands_out(first: list[str], others: list[list[str]], numeric: list[int]) -> bool:
    """Is a first row with no word above a number column a header all the same, such as years, or over text alone?"""
    columns = [{row[j].strip().lower() for row in others if j < len(row)} for j in range(len(first))]
    new = {j: cell.strip().lower() not in columns[j] for j, cell in enumerate(first) if j not in numeric}
    if not numeric:
        return all(new.values())
    if len(first) > 2 and first == [str(j) for j in range(len(first))]:
        return True
    few_levels = [j for j in new if len(columns[j]) <= len(others) / 4]
    return bool(few_levels) and all(new[j] and _is_word(first[j]) for j in few_levels)


def _holds_units(body: list[Row]) -> bool:
    """Is the first row all words, with two or more of them above numbers?"""
    if len(body) < 3 or any(_VALUE.fullmatch(cell.strip()) for cell in body[0][1]):
        return False
    columns = zip(*(cells for _, cells in body[:4]), strict=False)
    return (
        sum(_is_word(first) and all(_VALUE.fullmatch(cell.strip()) for cell in rest) for first, *rest in columns) >= 2
    )


def _aligned(names: list[str], body: list[Row], width: int, notes: list[str]) -> list[str]:
    """R writes no name above its row names, and some programs end each data line with a separator."""
    if len(names) == width - 1 and body and all(cells[-1].strip() for _, cells in body[:10]):
        firsts = [cells[0] for _, cells in body]
        counts_up = all(map(str.isdecimal, firsts)) and all(int(a) + 1 == int(b) for a, b in pairwise(firsts))
        if counts_up or (len(set(firsts)) == len(firsts) and all(map(_is_word, firsts))):
            notes.append("The header is one name short, so the first column was read as row names.")
            return ["", *names]
    return names


def _body(
    rows: Iterator[Row], names: list[str] | None, width: int, ends_mid_line: bool, notes: list[str]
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
        if len(cells) < width or _is_total(cells) or ((held or line > previous + 1) and _is_remark(cells)):
            held.append(row)
            limits.require(len(held) * width, limits.CELLS, "cells")
        else:
            if held:
                yield from _padded(held, width, short)
                held = []
            yield row
        previous = line

    remarks = 0
    while held and (
        _is_total(last := held[-1][1]) or (_is_remark([*last, "", ""]) and not _ONE_WORD.fullmatch(last[0]))
    ):
        held.pop()
        remarks += 1
    if held and ends_mid_line and not remarks and len(held[-1][1]) < width and not short and len(held) == 1:
        line, cells = held[-1]
        raise DataError(f"The file looks cut off: its last line, {line:,}, has {len(cells)} of {width} cells.")
    yield from _padded(held, width, short)
    if remarks:
        notes.append(f"Skipped {counted(remarks, 'line')} of totals or remarks below the table.")
    if repeats:
        notes.append(f"Skipped {counted(repeats, 'repeat')} of the header.")
    if short:
        notes.append(f"Too few cells on line {listed(short)}: the last columns are missing there.")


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
    while piece := list(islice(rows, max(300, 20_000 // width))):
        lines.extend(line for line, _ in piece)
        limits.require(len(lines) * width, limits.CELLS, "cells")
        by_column = list(chain.from_iterable(zip(*(cells for _, cells in piece), strict=True)))
        pieces.append(pa.array(by_column, pa.string()))
        size += pieces[-1].nbytes
        limits.require(size / 2**20, limits.UNPACKED_MB, "MB once unpacked")
    if not pieces:
        raise DataError("The file has a header but no rows of data.")
    heights = [len(piece) // width for piece in pieces]
    return [
        pa.chunked_array([piece.slice(j * height, height) for piece, height in zip(pieces, heights, strict=True)])
        for j in range(width)
    ], lines
