"""Rows of text cells from a delimited text file."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from lrcore.errors import DataError
from lrcore.reading.looks import Row
from lrcore.reading.text import ENCODINGS, LONGEST_ROW, Text

__all__ = ["ENCODINGS", "SEPARATORS", "Dialect", "OpenQuoteError", "detect_separator", "text_lines", "text_rows"]

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}

# The separator is judged on the start of the file.
SAMPLE_LINES = 60
SAMPLE_LINE_LENGTH = 3000
SAMPLE_CHARACTERS = 12_000
_QUOTED = re.compile(r'"[^"]*"')
_SEPARATOR = re.compile(r"[,;|\t]")
_PADDED_SEPARATOR = re.compile(r" [,;|\t]|[,;|\t] ")
_RUN_OF_SPACES = re.compile(r"\S  +\S")
_COMMA_TOUCHING_A_WORD = re.compile(r"[^\d\s],\S|\S,[^\d\s]")
_SEPARATOR_BEFORE_A_WORD = re.compile(r"[,;|\t][^\W\d]")
_PHRASE = re.compile(r"[^\W\d] [^\W\d]+ [^\W\d]")


class Dialect(NamedTuple):
    separator: str
    quotes: bool  # whether they enclose cells
    padded: bool = False  # whether spaces stand before opening quotes


class OpenQuoteError(DataError):
    """A row cannot be finished, because its quote does not close."""


def detect_separator(start: str) -> str:
    """The candidate under which CleverCSV finds the most regular rows and the most familiar cells."""
    from clevercsv.consistency import ConsistencyDetector  # slow to import, and only uploads need it
    from clevercsv.dialect import SimpleDialect

    lines = [line for line in start.splitlines() if line.strip() and not line.startswith("#")]
    lines = [line[:SAMPLE_LINE_LENGTH] for line in lines[:SAMPLE_LINES]]
    sample = "\n".join(lines)[:SAMPLE_CHARACTERS]
    dialects = {mark: SimpleDialect(mark, quotechar='"', escapechar="") for mark in _candidates(sample)}
    scores = ConsistencyDetector().compute_consistency_scores(sample, list(dialects.values()))
    return max(dialects, key=lambda mark: scores[dialects[mark]].Q or 0.0)  # Q is None for one that could not win


def _candidates(sample: str) -> list[str]:
    """CleverCSV counts every space as a separator, so marks that the spacing rules out are not offered to it.

    The first wins a tie, so the marks that are rarest inside a cell lead. A single column ends up with the comma.
    """
    unquoted = _QUOTED.sub('""', sample)
    rare = [mark for mark in "\t|;" if mark in sample]
    if _in_most_lines(_PADDED_SEPARATOR, unquoted):
        return [*rare, ","]
    unspaced_line = any(_SEPARATOR.search(line) and " " not in line for line in unquoted.splitlines())
    if unspaced_line and _in_most_lines(_SEPARATOR, unquoted):
        return [*rare, ","]  # a line such as day,y has its cells without spaces, so any others are inside cells
    if _in_most_lines(_SEPARATOR_BEFORE_A_WORD, unquoted) and _in_most_lines(_PHRASE, unquoted):
        return [*rare, ","]  # messages of equal length would pass for a cell a word
    if _in_most_lines(_RUN_OF_SPACES, unquoted) and not _COMMA_TOUCHING_A_WORD.search(unquoted):
        return [*rare, " "]  # the columns are lined up with spaces, and any commas are inside numbers
    return [*rare, ",", " "]


def _in_most_lines(pattern: re.Pattern[str], text: str) -> bool:
    lines = text.splitlines()
    return sum(1 for line in lines if pattern.search(line)) > len(lines) / 2


def text_lines(text: Text, separator: str) -> Iterator[str]:
    if separator == " ":
        return (_single_spaced(line) for line in text.lines())
    return text.lines()


def _single_spaced(line: str) -> str:
    if len(line) > LONGEST_ROW:
        return line  # stripped, it might pass for a whole line
    return line.replace("\t", " ").strip() + "\n"


def text_rows(text: Text, dialect: Dialect) -> Iterator[Row]:
    """Every line of the text belongs to exactly one of these rows."""
    first = 1  # the line on which the row being read began
    length = 0  # of that row so far
    line = ""

    def watched_lines() -> Iterator[str]:
        nonlocal length, line
        for line in text_lines(text, dialect.separator):
            length += len(line)
            if length > LONGEST_ROW:
                raise DataError(f"Line {first:,} is too long for a row: over {LONGEST_ROW:,} characters.")
            yield line
        if length:  # the reader wants more, in the middle of a row
            raise OpenQuoteError(f"A quote opens on line {first:,} and never closes: the file is cut off or damaged.")

    reader = csv.reader(
        watched_lines(),
        delimiter=dialect.separator,
        quoting=csv.QUOTE_MINIMAL if dialect.quotes else csv.QUOTE_NONE,
        skipinitialspace=dialect.padded or dialect.separator == " ",
    )
    try:
        for cells in reader:
            if len(cells) == 1 and line.isspace():
                cells.clear()
            yield first, reader.line_num, cells
            first, length = reader.line_num + 1, 0
    except csv.Error:
        raise OpenQuoteError(f"Line {first:,} holds a cell that is too long: perhaps a quote never closes.") from None
