"""What was set aside or assumed in finding a file's cells: a class for each kind of note, with its sentence."""

from dataclasses import dataclass

from lrcore.grammar import counted, listed
from lrcore.reading.notes import Note


@dataclass(frozen=True)
class SheetChosen(Note):
    sheet: str
    sheets: int

    def sentence(self) -> str:
        return f"Read the sheet {self.sheet}, one of {self.sheets}."


@dataclass(frozen=True)
class EncodingAssumed(Note):
    encoding: str

    def sentence(self) -> str:
        return f"The text was assumed to be in the {self.encoding} encoding."


@dataclass(frozen=True)
class TitleSkipped(Note):
    lines: int

    def sentence(self) -> str:
        return f"Skipped {counted(self.lines, 'line')} of text above the table."


@dataclass(frozen=True)
class RemarksSkipped(Note):
    lines: int

    def sentence(self) -> str:
        return f"Skipped {counted(self.lines, 'line')} of totals or remarks."


@dataclass(frozen=True)
class RepeatedHeaderSkipped(Note):
    repeats: int

    def sentence(self) -> str:
        return f"Skipped {counted(self.repeats, 'repeat')} of the header."


@dataclass(frozen=True)
class NoHeader(Note):
    def sentence(self) -> str:
        return "The first row was read as data, not as a header, so the columns are numbered."


@dataclass(frozen=True)
class RowNames(Note):
    def sentence(self) -> str:
        return "The header is one name short, so the first column was read as row names."


@dataclass(frozen=True)
class ColumnsRenamed(Note):
    names: tuple[str, ...]

    def sentence(self) -> str:
        return f"Empty or repeated column names became {listed(self.names)}."


@dataclass(frozen=True)
class ShortLines(Note):
    first_lines: tuple[int, ...]
    count: int

    def sentence(self) -> str:
        named = listed(self.first_lines, total=self.count)
        return f"Too few cells on line {named}: the last columns are missing there."


@dataclass(frozen=True)
class NestedColumn(Note):
    column: str

    def sentence(self) -> str:
        return f"{self.column}: left out, because it holds lists or records."


@dataclass(frozen=True)
class BinaryColumn(Note):
    column: str

    def sentence(self) -> str:
        return f"{self.column}: left out, because it holds binary data."


@dataclass(frozen=True)
class UnitsSkipped(Note):
    lines: int

    def sentence(self) -> str:
        return f"Skipped {counted(self.lines, 'line')} of units or further headings under the header."


@dataclass(frozen=True)
class TotalKept(Note):
    line: int

    def sentence(self) -> str:
        return (
            f"Line {self.line:,} is labelled like a total, but the rows above do not give it, so it was read as data."
        )


@dataclass(frozen=True)
class QuotesAsText(Note):
    line: int

    def sentence(self) -> str:
        return f"The quote on line {self.line:,} encloses no cell, so all quotes were read as ordinary characters."


@dataclass(frozen=True)
class LinesJoined(Note):
    first_line: int
    rows: int

    def sentence(self) -> str:
        return (
            f"A quoted cell runs over several lines in {counted(self.rows, 'row')}, first on line {self.first_line:,}."
        )
