"""What was changed in reading cells: a class for each kind of note, with its sentence."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

from lrcore.grammar import listed
from lrcore.reading.questions import Choice


class Note(ABC):
    @abstractmethod
    def sentence(self) -> str: ...


class Cell(NamedTuple):
    text: str
    row: int  # in the table, counted from 1
    line: int  # in the file


@dataclass(frozen=True)
class DecimalCommas(Note):
    column: str

    def sentence(self) -> str:
        return f"{self.column}: commas were read as decimal marks."


@dataclass(frozen=True)
class BothMarks(Note):
    column: str

    def sentence(self) -> str:
        return f"{self.column}: both points and commas were read as decimal marks."


@dataclass(frozen=True)
class Brackets(Note):
    column: str
    example: str

    def sentence(self) -> str:
        return f"{self.column}: a number in brackets, such as {self.example}, was read as negative."


@dataclass(frozen=True)
class Percentages(Note):
    column: str

    def sentence(self) -> str:
        return f"{self.column}: percentages were read as fractions, so 45% is 0.45."


@dataclass(frozen=True)
class LikelyMissingCode(Note):
    column: str
    source: str
    code: str
    rows: int
    first_line: int
    codes: tuple[str, ...]  # that the column has already

    def sentence(self) -> str:
        where = f"on line {self.first_line:,}"
        if self.rows > 1:
            where = f"in {self.rows:,} rows from line {self.first_line:,} on"
        return (
            f"{self.column}: {self.code}, {where}, is far from every other value. It was read as a number, but it may "
            "be a code for missing."
        )

    @property
    def remedy(self) -> Choice:
        return Choice(f"{self.code} is missing", {"columns": {self.source: {"missing": [*self.codes, self.code]}}})


@dataclass(frozen=True)
class MissingWords(Note):
    """Words such as None, which are values among words but not among numbers or dates."""

    column: str
    words: tuple[str, ...]

    def sentence(self) -> str:
        return f"{self.column}: {listed(self.words)} read as missing."


@dataclass(frozen=True)
class StrayCells(Note):
    column: str
    kind: str  # what the column holds: "number" or "date"
    first_cells: tuple[Cell, ...]
    count: int

    def sentence(self) -> str:
        named = ", ".join(f'"{cell.text}" in row {cell.row} (line {cell.line})' for cell in self.first_cells)
        if others := self.count - len(self.first_cells):
            return f"{self.column}: not a {self.kind}, so read as missing: {named} and {others:,} more."
        return f"{self.column}: not a {self.kind}, so read as missing: {named}."


@dataclass(frozen=True)
class SpellingsMerged(Note):
    column: str
    first_levels: tuple[str, ...]
    count: int

    def sentence(self) -> str:
        named = listed(self.first_levels, total=self.count)
        return f"{self.column}: other spellings were merged into {named}."
