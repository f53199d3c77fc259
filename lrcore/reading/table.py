"""A typed table, with the story of how it was read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from lrcore.errors import DataError
from lrcore.grammar import counted, listed, shortened
from lrcore.reading.frames import tidied
from lrcore.reading.grid import Grid, SetAside
from lrcore.reading.layout import unique_names
from lrcore.reading.notes import Note
from lrcore.reading.roles import Role, guess_roles, guess_target
from lrcore.reading.schema import Schema, as_typed

LONGEST_NAME = 80  # characters, in a message


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    known_schema: Schema | None = None
    grid: Grid | None = None  # the file's cells as they came
    typed_notes: tuple[Note, ...] = ()  # what was changed in reading it
    reading: dict[str, object] = field(default_factory=dict)  # the options of `read_table` that applied
    known_target: str = ""
    known_text: tuple[str, ...] = ()  # columns that are read as words, unless they are given another role
    known_count: str = ""
    known_out_of: str = ""

    def __repr__(self) -> str:
        rows, columns = self.frame.shape
        names = listed(list(self.frame.columns), most=8)
        return f"<Table of {counted(rows, 'row')} and {counted(columns, 'column')}: {names}>"

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Table":
        """A DataFrame's cells came with their types, so no text in it is taken for a number or for missing."""
        frame = frame.rename(columns=str).reset_index(drop=True)
        return cls(*tidied(frame))

    @cached_property
    def schema(self) -> Schema:
        return self.known_schema or {name: as_typed(name, column) for name, column in self.frame.items()}

    @property
    def cells(self) -> pd.DataFrame:
        return self.grid.cells if self.grid else self.frame

    @property
    def set_aside(self) -> Sequence[SetAside]:
        return self.grid.set_aside if self.grid else ()

    @property
    def sheets(self) -> tuple[str, ...]:
        return self.grid.sheets if self.grid else ()

    @cached_property
    def notes(self) -> tuple[str, ...]:
        return tuple(note.sentence() for note in self.typed_notes)

    @cached_property
    def roles(self) -> dict[str, Role]:
        return guess_roles(self.frame)

    @cached_property
    def target(self) -> str:
        return self.known_target or guess_target(self.frame, self.roles)

    def with_numbers(self, names: Collection[str]) -> tuple[pd.DataFrame, Schema]:
        """The frame and the schema if these text columns are read as numbers after all."""
        frame, schema = self.frame, self.schema
        for name in names:
            if name in schema and schema[name].kind == "text":
                schema = schema | {name: replace(schema[name], kind="number", either_mark=True)}
                frame = frame.assign(**{name: schema[name].read(frame[name]).values.to_numpy()})
        return frame, schema


def require_columns(frame: pd.DataFrame, names: Sequence[str]) -> None:
    if unknown := [shortened(str(name), LONGEST_NAME) for name in dict.fromkeys(names) if name not in frame]:
        raise DataError(f"There is no column called {listed(unknown)}.")


def beside(rows: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    """The rows as they came, with more columns."""
    names = unique_names([*map(str, rows.columns), *more.columns], [])
    return pd.concat([rows, more], axis=1).set_axis(names, axis=1)
