"""Sort a file's rows into header, data and set aside.

1. A row is data unless there is evidence against it.
2. Evidence is sought only at the edges: above the first plain row of data (header.py), and below the last
   (footer.py). In between, only empty lines and exact repeats of the header are set aside.
3. What is not data goes into the ledger, from which `keep` takes it back.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from lrcore import limits
from lrcore.errors import DataError
from lrcore.reading.columns import Columns
from lrcore.reading.footer import TAIL_ROWS, find_footer
from lrcore.reading.header import (
    HEAD_ROWS,
    Expected,
    Top,
    expected_top,
    guess_top,
    lacks_name_for_row_names,
    second_headers,
    usual_width,
)
from lrcore.reading.layout_notes import (
    ColumnsRenamed,
    NoHeader,
    RemarksSkipped,
    RepeatedHeaderSkipped,
    RowNames,
    TitleSkipped,
    TotalKept,
    UnitsSkipped,
)
from lrcore.reading.ledger import REMARK, REPEATED_HEADER, SECOND_HEADER, SUMMARY, TITLE, Ledger
from lrcore.reading.looks import Row, filled, is_value
from lrcore.reading.notes import Note
from lrcore.reading.subtotals import find_subtotals
from lrcore.reading.summaries import is_labelled_total

PIECE_CELLS, LEAST_PIECE_ROWS = 20_000, 300  # packed at a time


class Layout(NamedTuple):
    names: list[str]  # "" for a column without one
    header_line: int | None
    columns: list[pa.ChunkedArray]
    lines: Sequence[int]  # where each row begins in the file


def find_layout(
    all_rows: Iterator[Row],
    ledger: Ledger,
    notes: list[Note],
    *,
    header: bool | None,
    expected: Expected,
    ends_mid_line: bool,
) -> Layout:
    rows = _without_empty(all_rows, ledger, keep_separators=bool(expected))
    head = _head(rows)
    top, is_scored = _top(head, header, expected)
    titles = ledger.set_aside(head[: top.place], TITLE)
    ledger.keeps_all = is_scored

    below = head[top.place :]
    header_row = None
    units: list[Row] = []
    if top.is_header:
        header_row = below.pop(0)
        names = _names(header_row[2], below, notes)
        count = second_headers(below, len(names))
        units = ledger.set_aside(below[:count], SECOND_HEADER)
        below = below[count:]
    else:
        names = [""] * usual_width(below)
        notes.append(NoHeader())

    columns = Columns(len(names))
    columns.add(_as_data(titles + units, columns.width, ledger))
    body: Iterator[Row] = chain(below, rows)
    if expected and not is_scored:
        body = _without_empty(body, ledger, keep_separators=False)
    if header_row and not any(map(is_value, header_row[2])):
        body = _without_repeats(body, header_row[2], ledger)
    tail = _add_all_but_tail(body, columns)
    _add_tail(tail, columns, ledger, notes, ends_mid_line)
    if not columns.lines:
        raise DataError("The file has a header but no rows of data.")
    layout = Layout(names, header_row[0] if header_row else None, columns.arrays(), columns.lines)
    layout = _without_subtotals(layout, ledger, notes)
    notes += _ledger_notes(ledger) + columns.notes()
    return layout


def _without_subtotals(layout: Layout, ledger: Ledger, notes: list[Note]) -> Layout:
    places = [] if ledger.keeps_all else find_subtotals(layout.columns)
    if not places:
        return layout
    stays = np.ones(len(layout.lines), bool)
    for place in places:
        line = layout.lines[place]
        cells = [column[place].as_py() for column in layout.columns]
        stays[place] = bool(ledger.set_aside([(line, line, cells)], SUMMARY))
        if TotalKept(line) in notes:
            notes.remove(TotalKept(line))
    lines = np.asarray(layout.lines)[stays].tolist()
    return layout._replace(columns=[column.filter(stays) for column in layout.columns], lines=lines)


def unique_names(header: Sequence[str], notes: list[Note]) -> list[str]:
    given = [" ".join(name.split()) for name in header]
    taken = set(given)
    names: dict[str, None] = {}  # a set that keeps its order
    copies: dict[str, int] = {}  # the last number that each name was given
    renamed = []
    for place, name in enumerate(given, 1):
        stem = name or f"column {place}"
        new = stem
        while new in names or (new != name and new in taken):
            copies[stem] = copies.get(stem, 1) + 1
            new = f"{stem} ({copies[stem]})"
        names[new] = None
        if new != name:
            renamed.append(new)
    if renamed and any(given):
        notes.append(ColumnsRenamed(tuple(renamed)))
    return list(names)


def _without_empty(rows: Iterator[Row], ledger: Ledger, keep_separators: bool) -> Iterator[Row]:
    for row in rows:
        cells = row[2]
        if cells and (cells[0].strip() or keep_separators or "".join(cells).strip()):
            yield row
        else:
            ledger.add_empty(row)


def _without_repeats(rows: Iterator[Row], names: list[str], ledger: Ledger) -> Iterator[Row]:
    for row in rows:
        if row[2] == names:
            yield from ledger.set_aside([row], REPEATED_HEADER)
        else:
            yield row


def _head(rows: Iterator[Row]) -> list[Row]:
    head = []
    for row in islice(rows, HEAD_ROWS):
        _narrow(row[2])
        head.append(row)
    if not head:
        raise DataError("The file, or this sheet of it, is empty.")
    return head


def _narrow(cells: list[str]) -> None:
    """Spreadsheets can pad each line with thousands of separators, which are no columns."""
    while len(cells) > limits.COLUMNS and not cells[-1].strip():
        cells.pop()
    limits.require(len(cells), limits.COLUMNS, "columns")


def _top(head: list[Row], header: bool | None, expected: Expected) -> tuple[Top, bool]:
    """Where the table begins, and whether it is the one that a model expects."""
    found = expected_top([cells for _, _, cells in head], expected) if expected else None
    if found and header in (None, found.is_header):
        return found, True
    guess = guess_top(head, usual_width(head))
    return Top(guess.place, guess.is_header if header is None else header), found is not None


def _names(cells: list[str], below: list[Row], notes: list[Note]) -> list[str]:
    if lacks_name_for_row_names(cells, below):
        notes.append(RowNames())
        return ["", *cells]
    names = list(cells)
    widest = max((len(cells) for _, _, cells in below), default=0)
    while len(names) > max(widest, 1) and not names[-1].strip():  # separators that only the header ends with
        names.pop()
    return names


def _add_all_but_tail(rows: Iterator[Row], columns: Columns) -> list[Row]:
    """Returns the last rows, among which the footer may be."""
    piece_rows = max(LEAST_PIECE_ROWS, PIECE_CELLS // columns.width)
    held: list[Row] = []
    for row in rows:
        if len(row[2]) > limits.COLUMNS:
            _narrow(row[2])
        held.append(row)
        if len(held) == piece_rows + TAIL_ROWS:
            columns.add(held[:piece_rows])
            del held[:piece_rows]
    columns.add(held[:-TAIL_ROWS])
    return held[-TAIL_ROWS:]


def _add_tail(tail: list[Row], columns: Columns, ledger: Ledger, notes: list[Note], ends_mid_line: bool) -> None:
    if not tail:
        return
    reasons = find_footer(tail, columns.arrays(), ledger.separator)
    end_of_data = len(tail) - len(reasons)
    columns.add(tail[:end_of_data])
    last_row = tail[end_of_data - 1]
    line, _, cells = last_row
    if not ledger.keeps(last_row):
        if ends_mid_line and not reasons and list(columns.short_lines[:2]) == [line]:
            raise DataError(
                f"The file looks cut off: its last line, {line:,}, has {len(cells)} of {columns.width} cells."
            )
        if _is_lone_total(cells, tail[: end_of_data - 1]):
            notes.append(TotalKept(line))
    for row, reason in zip(tail[end_of_data:], reasons, strict=True):
        columns.add(_as_data(ledger.set_aside([row], reason), columns.width, ledger))


def _is_lone_total(cells: list[str], above: list[Row]) -> bool:
    return is_labelled_total(cells[0]) and all(other[0] != cells[0] for _, _, other in above)


def _as_data(kept: list[Row], width: int, ledger: Ledger) -> list[Row]:
    """A kept sentence that the separator cut into too many cells is joined again."""
    rows = []
    for first, last, cells in kept:
        if filled(cells[width:]):
            rows.append((first, last, [ledger.text(cells)]))
        else:
            rows.append((first, last, cells))
    return rows


def _ledger_notes(ledger: Ledger) -> list[Note]:
    notes: list[Note] = []
    if titles := ledger.counts[TITLE]:
        notes.append(TitleSkipped(titles))
    if units := ledger.counts[SECOND_HEADER]:
        notes.append(UnitsSkipped(units))
    if remarks := ledger.counts[SUMMARY] + ledger.counts[REMARK]:
        notes.append(RemarksSkipped(remarks))
    if repeats := ledger.counts[REPEATED_HEADER]:
        notes.append(RepeatedHeaderSkipped(repeats))
    return notes
