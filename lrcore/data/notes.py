"""What was dropped or filled in while preparing a table: a class for each kind of note, with its sentence."""

from dataclasses import dataclass

from lrcore.grammar import counted, listed
from lrcore.reading.notes import Note


@dataclass(frozen=True)
class TargetMissing(Note):
    target: str
    rows: int

    def sentence(self) -> str:
        return f"{counted(self.rows, 'row')} dropped: {self.target} is missing."


@dataclass(frozen=True)
class RowsDropped(Note):
    columns: tuple[str, ...]
    rows: int
    costly: tuple[str, ...]  # those of the columns that cause most of it

    def sentence(self) -> str:
        return f"{counted(self.rows, 'row')} dropped: a value is missing in {listed(self.columns)}."


@dataclass(frozen=True)
class RowsFilledIn(Note):
    columns: tuple[str, ...]
    rows: int

    def sentence(self) -> str:
        named = listed(self.columns)
        return f"{counted(self.rows, 'row')} filled in from the training rows: a value is missing in {named}."


@dataclass(frozen=True)
class ConstantFeatures(Note):
    columns: tuple[str, ...]

    def sentence(self) -> str:
        return f"{listed(self.columns)}: constant in the training rows, so left out."


@dataclass(frozen=True)
class NoWords(Note):
    columns: tuple[str, ...]

    def sentence(self) -> str:
        return f"{listed(self.columns)}: no word in the training rows, so left out."


@dataclass(frozen=True)
class FreeTextUnused(Note):
    columns: tuple[str, ...]

    def sentence(self) -> str:
        return f"{listed(self.columns)}: free text, left out. The role “text” uses a column's words."


@dataclass(frozen=True)
class UnseenLevels(Note):
    column: str
    test_rows: int

    def sentence(self) -> str:
        rows = counted(self.test_rows, "test row")
        return f"{self.column}: {rows} with a level that no training row has, read as the commonest."
