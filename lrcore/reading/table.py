"""A typed table, with the story of how it was read."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from lrcore.reading.notes import Note
from lrcore.reading.roles import Role, guess_roles, guess_target


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    typed_notes: tuple[Note, ...] = ()  # what was changed or assumed in reading it
    reading: dict[str, object] = field(default_factory=dict)  # the options of `read_table` that applied
    sheets: tuple[str, ...] = ()
    known_target: str = ""

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Table":
        """A DataFrame's cells are typed already."""
        return cls(frame)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        return tuple(note.sentence() for note in self.typed_notes)

    @cached_property
    def roles(self) -> dict[str, Role]:
        return guess_roles(self.frame)

    @cached_property
    def target(self) -> str:
        return self.known_target or guess_target(self.frame, self.roles)
