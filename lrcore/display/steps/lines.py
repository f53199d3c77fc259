"""What a line of the page holds, and what all lines are made from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from lrcore.data.words import words_of
from lrcore.display.steps.arithmetic import Number, Term, total
from lrcore.model import Floats
from lrcore.model.row import Row
from lrcore.optim.replay import Update
from lrcore.run import Run

SHORT = 5  # a longer list shows its first entries, until it is opened
LONGEST = 200  # a model of words has too many for even an opened list
Sums = list[tuple[str, str]]  # what each is about, and its arithmetic


@dataclass(frozen=True, eq=False)
class Line:
    name: str  # by which it is opened
    title: str
    formula: str  # in LaTeX
    meaning: str  # Markdown, so it holds no names from the data
    source: tuple[Callable[..., Any], ...]
    sums: Sums = field(default_factory=list)
    table: pd.DataFrame | None = None
    shortened: bool = False


@dataclass(frozen=True, eq=False)
class Walk:
    """One row's way through one update."""

    run: Run
    update: Update
    row: Row
    k: int  # the row of the weights to follow: under softmax, one class's
    opened: str = ""  # the line that is shown in full
    messages: dict[str, str] = field(default_factory=dict)  # the row's, by the name of each text column

    @property
    def softmax(self) -> bool:
        return len(self.row.z) > 1

    @property
    def sub(self) -> str:
        """The subscript for what belongs to one class."""
        return "_k" if self.softmax else ""

    @cached_property
    def names(self) -> list[str]:
        return ["intercept", *self.run.dataset.terms.names]

    @cached_property
    def words(self) -> dict[str, dict[str, int]]:
        """For each text column, the known words of its message as they come, each with the place of its weight."""
        terms, found = self.run.dataset.terms, {}
        first = 1 + len(terms.centre)
        for text in terms.vocabularies:
            known = {word: j for j, word in enumerate(text.words, first)}
            found[text.name] = {word: known[word] for word in words_of(self.messages[text.name]) if word in known}
            first += len(known)
        return found

    @cached_property
    def followed(self) -> list[int]:
        """The weights that are listed: all but those of the words that the message lacks."""
        present = [j for words in self.words.values() for j in words.values()]
        return [0, *present, *range(1, 1 + len(self.run.dataset.terms.centre))]

    def first(self, line: str, count: int, short: int = SHORT) -> range:
        """Which of a line's entries are shown."""
        if self.opened == line:
            return range(min(count, LONGEST) if self.words else count)
        return range(count if count <= short else short - 1)

    def each_weight(self, name: str, *words: Any, sum_of: Callable[[int], str]) -> Line:
        """A line with a sum for each followed weight. `words` are its title, formula, meaning and source."""
        count = len(self.followed)
        sums = [(self.names[j], sum_of(j)) for j in self.followed[: len(self.first(name, count))]]
        if self.opened == name and len(sums) < count:
            sums.append(("…", f"and {count - len(sums):,} more"))
        return Line(name, *words, sums=sums, shortened=count > SHORT)  # type: ignore[misc]

    def added_up(
        self, line: str, values: Floats, term: Callable[[int], Term], order: Sequence[int] = (), short: int = SHORT
    ) -> Term:
        """The sum of term(j) for j in `order`, which is 0, 1 ... by default. `values` stand in for those not shown."""
        order = order or range(len(values))
        shown = len(self.first(line, len(order), short))
        terms = [term(j) for j in order[:shown]]
        if shown < len(order):
            terms.append(Number(values[order[shown:]].sum(), f"{len(order) - shown:,} more terms"))
        return total(terms)
