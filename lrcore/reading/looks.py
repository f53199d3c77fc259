"""What a cell looks like, as far as finding the table needs to know. Its meaning is decided later."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Row = tuple[int, int, list[str]]  # its first and last line in the file, and its cells; an empty line has none

LONGEST_VALUE = 60  # characters
ROWS_PER_LEVEL = 4  # a column with this many rows for each of its values is a category

_VALUE = re.compile(r"[<>≤≥~]?=?[-+−(]?[$€£¥￥₹]?[-+]?[.,]?\d[\d.．,'’/:-]*([eE][-+]?\d+)?[$€£¥￥₹%)+]?")
_GAPS = frozenset(
    {"", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "\\n", "?", "none", "nil", "missing", "unknown"}
    | {"-", "--", "---", "–", "—", ".", "..", "#n/a", "#div/0!", "#value!", "#ref!", "#null!", "#num!", "#name?"}
)


def plain(cell: str) -> str:
    """The cell without the differences that a reader would overlook."""
    return " ".join(cell.split()).casefold()


def filled(cells: Iterable[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def is_value(cell: str) -> bool:
    """A number or a date, also as a bound such as <5 or 90+."""
    packed = "".join(cell.split())
    return len(packed) <= LONGEST_VALUE and _VALUE.fullmatch(packed) is not None


def is_word(cell: str) -> bool:
    """Neither a value nor a way to write that there is none."""
    return plain(cell) not in _GAPS and not is_value(cell)


class Pattern(NamedTuple):
    """What some rows of data have in common. Other rows are held against it."""

    numeric: set[int]  # the columns that hold more values than words
    categories: set[int]
    seen: list[set[str]]  # each column's cells

    def is_new(self, column: int, cell: str) -> bool:
        return column >= len(self.seen) or plain(cell) not in self.seen[column]


def pattern_of(rows: Sequence[list[str]], width: int) -> Pattern:
    pattern = Pattern(set(), set(), [])
    for j in range(width):
        column = [cells[j] for cells in rows if j < len(cells)]
        distinct = set(column)
        pattern.seen.append(set(map(plain, distinct)))
        values = set(filter(is_value, distinct))
        words = set(filter(is_word, distinct - values))
        if sum(cell in values for cell in column) > sum(cell in words for cell in column):
            pattern.numeric.add(j)
        elif words and len(pattern.seen[j]) * ROWS_PER_LEVEL <= len(column):
            pattern.categories.add(j)
    return pattern
