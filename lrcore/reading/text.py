"""From bytes to lines of text. The text is never held whole, since it can take four times the room of its bytes."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import chardet

from lrcore import limits
from lrcore.errors import DataError
from lrcore.reading.questions import AmbiguityError, Choice, Question

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_REGIONAL = {
    "cp1252": "Western European",
    "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "cp1251": "Cyrillic",
    "cp1250": "Central European",
}
ENCODINGS = (*_UNICODE, *_REGIONAL)

CLEAR_LEAD = 2  # times the confidence of the next encoding
LEAST_CONFIDENCE = 0.02  # chardet's scores are low for tables, which are mostly digits
PREVIEW_CHARACTERS = 60
START_CHARACTERS = 300_000
LONGEST_ROW = 2_000_000  # characters; a row's cells take up to twenty times the room of its text

_NOT_A_TABLE = re.compile(r'\s*(<!doctype|<html|<\?xml|%PDF|\{\\rtf|\{\s*"|\[\s*[\[{])', re.IGNORECASE)


def detect_encoding(data: bytes) -> str:
    # Left to choose among all its encodings, chardet takes a lone euro sign for Hebrew.
    guesses = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=len(data), include_encodings=ENCODINGS, compat_names=False
    )
    best, confidence = guesses[0]["encoding"], guesses[0]["confidence"]
    if not best:
        raise DataError("This file is not a table. Use CSV, TSV, text, xlsx, xls, ods or Parquet.")
    if best in _UNICODE:
        return best.replace("ascii", "utf-8")
    contenders = [guess["encoding"] for guess in guesses if guess["confidence"] * CLEAR_LEAD >= confidence]
    if "cp1252" in contenders:
        return "cp1252"  # a few signs such as £ favour no language, and this is by far the commonest
    if len(contenders) == 1 and confidence >= LEAST_CONFIDENCE:
        return best
    raise AmbiguityError([_which_encoding(data)])


def _which_encoding(data: bytes) -> Question:
    # Latin-1 gives each byte a character, so it finds the line without deciding what the line says.
    lines = enumerate(io.TextIOWrapper(io.BytesIO(data), "latin-1"), 1)
    number, line = next(((number, line) for number, line in lines if not line.isascii()), (1, ""))
    first_sign = next((place for place, character in enumerate(line) if not character.isascii()), 0)
    shown = line[max(0, first_sign - PREVIEW_CHARACTERS // 2) :].encode("latin-1")
    choices = []
    for encoding, region in _REGIONAL.items():
        with suppress(UnicodeError):
            data.decode(encoding)
            preview = shown.decode(encoding).strip()[:PREVIEW_CHARACTERS]
            choices.append(Choice(f"{region}: {preview}", {"encoding": encoding}))
    if not choices:
        raise DataError("This file is not text in a known encoding. Save it as CSV in UTF-8.")
    return Question(
        f"The file does not settle its encoding, so line {number:,} can be read in several ways.", tuple(choices)
    )


class Text:
    """A file's text, checked once, whose lines can be read again and again."""

    def __init__(self, data: bytes, encoding: str) -> None:
        self._data, self._encoding = data, encoding
        self.has_quotes = False
        self.ends_mid_line = False
        try:
            self._check()
        except (UnicodeError, LookupError):
            raise DataError(f"This file is not {encoding} text: it is cut off, or has another encoding.") from None
        self.start = self._open().read(START_CHARACTERS)
        if _NOT_A_TABLE.match(self.start):
            raise DataError("This file is a document, a web page or JSON, not a table. Save it as CSV or xlsx.")

    def lines(self) -> Iterator[str]:
        """With their endings. A line that is too long comes in parts, of which the first is over the limit."""
        return iter(partial(self._open().readline, LONGEST_ROW + 1), "")

    def _check(self) -> None:
        lines = 0
        for piece in iter(partial(self._open().read, START_CHARACTERS), ""):
            if "\0" in piece:
                raise DataError("This file holds NUL bytes, so it is damaged or not a table.")
            lines += max(piece.count("\n"), piece.count("\r"))
            self.has_quotes = self.has_quotes or '"' in piece
            self.ends_mid_line = not piece.endswith(("\n", "\r"))
        limits.require(lines, limits.CELLS, "cells")  # each line counts as one at least

    def _open(self) -> io.TextIOWrapper:
        stream = io.TextIOWrapper(io.BytesIO(self._data), self._encoding, newline="")
        if stream.read(1) != "\ufeff":
            stream.seek(0)
        return stream
