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
    import clevercsv  # slow to import, and only uploads need it

    lines = [line.strip(" ")[:3000] for line in text[:300_000].splitlines() if line.strip() and line[0] != "#"]
    # Padding must not look like a separator, and a run of spaces counts as one.
    sample = re.sub(r" ?([,;|\t]) ?", r"\1", re.sub(" +", " ", "\n".join(lines[:60])[:12_000]))
    dialect = sample and clevercsv.Detector().detect(sample, delimiters=list(SEPARATORS), method="consistency")
    return (dialect and dialect.delimiter) or ","


def text_rows(text: str, separator: str) -> Iterator[Row]:
    if '"' not in text and separator != " ":
        limits.require(text.count(separator) + text.count("\n"), limits.CELLS, "cells")
    lines: Iterator[str] = (line[0] for line in re.finditer(r"[^\r\n]+(?:\r\n?|\n|$)|\r\n?|\n", text))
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
