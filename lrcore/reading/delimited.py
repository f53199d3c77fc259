"""Rows of text cells from a delimited text file."""

import csv
import re
from collections.abc import Iterator

import chardet

from lrcore import limits
from lrcore.errors import DataError

Row = tuple[int, list[str]]  # its line in the file, and its cells

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")
_NOT_A_TABLE = re.compile(r'\s*(<!doctype|<html|<\?xml|%PDF|\{\\rtf|\{\s*"|\[\s*[\[{])', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n|$)|\r\n?|\n")

# The separator is judged on the start of the file.
SEARCHED_CHARACTERS = 300_000
SAMPLE_LINES = 60
SAMPLE_LINE_LENGTH = 3000
SAMPLE_CHARACTERS = 12_000
_QUOTED = re.compile(r'"[^"]*"')
_SEPARATOR = re.compile(r"[,;|\t]")
_PADDED_SEPARATOR = re.compile(r" [,;|\t]|[,;|\t] ")
_RUN_OF_SPACES = re.compile(r"\S  +\S")
_COMMA_TOUCHING_A_WORD = re.compile(r"[^\d\s],\S|\S,[^\d\s]")


def detect_encoding(data: bytes) -> str:
    # Left to choose among all its encodings, chardet takes a lone euro sign for Hebrew.
    encoding = chardet.detect(data, max_bytes=len(data), include_encodings=ENCODINGS, compat_names=False)["encoding"]
    if not encoding:
        raise DataError("This file is not a table. Use CSV, TSV, text, xlsx, xls, ods or Parquet.")
    return encoding.replace("ascii", "utf-8")


def decode(data: bytes, encoding: str) -> str:
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        raise DataError(f"This file is not {encoding} text: it is cut off, or has another encoding.") from None
    if "\0" in text:
        raise DataError("This file holds NUL bytes, so it is damaged or not a table.")
    if _NOT_A_TABLE.match(text):
        raise DataError("This file is a document, a web page or JSON, not a table. Save it as CSV or xlsx.")
    return text


def detect_separator(text: str) -> str:
    """The candidate under which CleverCSV finds the most regular rows and the most familiar cells."""
    from clevercsv.consistency import ConsistencyDetector  # slow to import, and only uploads need it
    from clevercsv.dialect import SimpleDialect

    lines = [line for line in text[:SEARCHED_CHARACTERS].splitlines() if line.strip() and not line.startswith("#")]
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
    if _in_most_lines(_RUN_OF_SPACES, unquoted) and not _COMMA_TOUCHING_A_WORD.search(unquoted):
        return [*rare, " "]  # the columns are lined up with spaces, and any commas are inside numbers
    return [*rare, ",", " "]


def _in_most_lines(pattern: re.Pattern[str], text: str) -> bool:
    lines = text.splitlines()
    return sum(1 for line in lines if pattern.search(line)) > len(lines) / 2


def text_rows(text: str, separator: str) -> Iterator[Row]:
    if '"' not in text and separator != " ":
        limits.require(text.count(separator) + text.count("\n"), limits.CELLS, "cells")
    lines: Iterator[str] = (line[0] for line in _LINE.finditer(text))
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    ended: list[bool] = []
    reader = csv.reader(_watched(lines, ended), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if ended:
                raise DataError(f"A quote opens on line {line:,} and never closes: the file is cut off or damaged.")
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise DataError(f"Line {line:,} holds a cell that is too long: perhaps a quote never closes.") from None


def _watched(lines: Iterator[str], ended: list[bool]) -> Iterator[str]:
    """The reader asks for a line past the last before it yields a row only if that row's quote is still open."""
    yield from lines
    ended.append(True)
