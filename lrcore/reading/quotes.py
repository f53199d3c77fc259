"""Decide whether a file's quotes enclose cells or are ordinary characters, such as inch signs and ditto marks.

It matters because a quote that is wrongly taken to open a cell swallows every line up to the next quote.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from lrcore.reading.delimited import Dialect, OpenQuoteError, text_lines, text_rows
from lrcore.reading.layout_notes import QuotesAsText
from lrcore.reading.notes import Note
from lrcore.reading.questions import AmbiguityError, Choice, Question
from lrcore.reading.text import Text

PREVIEW_CHARACTERS = 40


class _Quoting:
    """Where quotes stand among the cells of one separator."""

    def __init__(self, separator: str) -> None:
        mark = re.escape(separator)
        padding = "" if separator == " " else " *"
        cell_start = rf"(?<![^{mark}])"
        self._enclosed = re.compile(rf'{cell_start}{padding}"[^"]*(?:""[^"]*)*"{padding}(?![^{mark}\r\n])')
        self.opening = re.compile(rf'{cell_start}{padding}"')
        self.padded_opening = re.compile(rf'(?<![^{mark}\r\n]) {padding}"')

    def without_enclosed_cells(self, row: str) -> str:
        return self._enclosed.sub("", row)

    def has_stray(self, row: str) -> bool:
        """Does a cell begin with a quote, and not end with its partner?"""
        return self.opening.search(self.without_enclosed_cells(row)) is not None


@dataclass
class _Survey:
    """The file line by line, as if no cell ran over a line's end."""

    enclosing_lines: int = 0  # all of whose quotes enclose cells
    stray_lines: int = 0  # with a quote that opens a cell and does not close it
    inner_lines: int = 0  # with quotes only inside cells, which a program that quotes would not write
    first_stray: int = 0
    widths: Counter[int] = field(default_factory=Counter)
    widths_with_quotes: set[int] = field(default_factory=set)

    def lines_are_rows(self) -> bool:
        """Does every line with a quote have the usual number of cells, if its quotes mean nothing?"""
        return self.widths_with_quotes == {self.widths.most_common(1)[0][0]}


class _Span(NamedTuple):
    """Lines that a quote joins into one row."""

    first: int
    last: int | None  # None if the quote never closes
    tidy: bool  # whether it, and every other quote in the file, closes at the end of a cell


def settle_dialect(text: Text, separator: str, quotes: bool | None, notes: list[Note]) -> Dialect:
    literal = Dialect(separator, quotes=False)
    if quotes is False:
        return literal
    if not text.has_quotes:
        return Dialect(separator, quotes=True)
    padded = _Quoting(separator).padded_opening.search(text.start) is not None
    quoted = Dialect(separator, quotes=True, padded=padded)
    if quotes:
        return quoted
    survey = _survey(text, separator)
    if not survey.stray_lines:
        return quoted

    span = _worst_span(text, quoted)
    if span is None:
        return quoted if _quotes_are_needed(survey) else _noted(literal, survey, notes)
    if span.tidy and (survey.enclosing_lines >= survey.stray_lines or not survey.lines_are_rows()):
        return quoted
    # Programs that write tabs seldom quote, whereas among commas an open quote may be a file that was cut off.
    may_be_cut_off = span.last is None and separator != "\t"
    if span.tidy or may_be_cut_off or _quotes_are_needed(survey):
        raise AmbiguityError([_which_reading(text, span)])
    return _noted(literal, survey, notes)


def _quotes_are_needed(survey: _Survey) -> bool:
    return survey.enclosing_lines >= survey.stray_lines + survey.inner_lines or not survey.lines_are_rows()


def _noted(literal: Dialect, survey: _Survey, notes: list[Note]) -> Dialect:
    notes.append(QuotesAsText(survey.first_stray))
    return literal


def _survey(text: Text, separator: str) -> _Survey:
    quoting, survey = _Quoting(separator), _Survey()
    for number, line in enumerate(text_lines(text, separator), 1):
        if line.isspace():
            continue
        width = len(line.split()) if separator == " " else line.count(separator) + 1
        survey.widths[width] += 1
        if '"' not in line:
            continue
        survey.widths_with_quotes.add(width)
        rest = quoting.without_enclosed_cells(line)
        if '"' not in rest:
            survey.enclosing_lines += 1
        elif quoting.opening.search(rest):
            survey.stray_lines += 1
            survey.first_stray = survey.first_stray or number
        else:
            survey.inner_lines += 1
    return survey


def _worst_span(text: Text, dialect: Dialect) -> _Span | None:
    """The first that holds a stray quote, or else the first of all."""
    quoting, lines = _Quoting(dialect.separator), text_lines(text, dialect.separator)
    span = None
    all_tidy = True
    last = 0
    try:
        for first, last, _ in text_rows(text, dialect):
            written = "".join(islice(lines, last - first + 1))
            if quoting.has_stray(written):
                if last > first:
                    return _Span(first, last, tidy=False)
                all_tidy = False
            elif last > first and span is None:
                span = _Span(first, last, tidy=True)
    except OpenQuoteError:
        return _Span(last + 1, None, tidy=False)
    return span._replace(tidy=all_tidy) if span else None


def _which_reading(text: Text, span: _Span) -> Question:
    shown = next(islice(text.lines(), span.first - 1, None)).strip()[:PREVIEW_CHARACTERS]
    apart = Choice(f"quotes are ordinary characters, and line {span.first:,} is a row: {shown}", {"quotes": False})
    if span.last is None:
        cause = f"A quote opens on line {span.first:,} and never closes."
        joined = "quotes enclose cells, and the file is cut off or damaged"
    else:
        cause = f"A quote opens on line {span.first:,} and does not close until line {span.last:,}."
        joined = f"quotes enclose cells, and lines {span.first:,} to {span.last:,} are one row"
    return Question(cause, (apart, Choice(joined, {"quotes": True})))
