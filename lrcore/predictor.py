"""A fitted model that scores tables in their own units."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lrcore.data.encoding import MISSING, UNSEEN, Column, Values, encode
from lrcore.data.terms import Terms
from lrcore.data.words import as_messages, with_words
from lrcore.errors import DataError
from lrcore.grammar import listed
from lrcore.model import Floats, Ints
from lrcore.model.rows import Matrix, dense
from lrcore.model.scores import probabilities, scores
from lrcore.reading.distinct import spelled
from lrcore.reading.grid import File, Grid, read_grid
from lrcore.reading.levels import Levels, as_levels, as_numbers, key
from lrcore.reading.questions import AmbiguityError
from lrcore.reading.remarks import QUOTED_LENGTH
from lrcore.reading.schema import Schema
from lrcore.reading.table import beside

CELLS_AT_ONCE = 2_000_000  # bounds the memory that a long table's terms take


@dataclass(frozen=True, eq=False)
class Predictor:
    target: str
    classes: tuple[str, ...]
    schema: Schema  # how the cells of each of its columns are read
    terms: Terms
    weights: Floats
    impute: bool
    threshold: float = 0.5  # of two classes, the second is predicted above this probability

    def __repr__(self) -> str:
        features = listed(self.terms.sources)
        threshold = f"; threshold {self.threshold:g}" if len(self.classes) == 2 else ""
        return f"<Predictor: {self.target} ({listed(self.classes)}) from {features}{threshold}>"

    def predict(self, rows: pd.DataFrame | File, **reading: Any) -> pd.DataFrame:
        """For each row, in order: `prediction`, a probability for each class, and `flag`.

        A file's own cells come first, as they came; `reading` takes `sheet` and the like, as `read_table` does.
        A row with an unseen category is flagged and not scored. So is one with a missing or unreadable value, unless
        the model imputes: then it is flagged and scored. Any message is scored: unknown words count for nothing.
        """
        if isinstance(rows, pd.DataFrame):
            return self._predictions(rows)
        cells = self.grid(rows, **reading).cells
        return beside(cells, self._predictions(cells))

    def grid(self, file: File, **reading: Any) -> Grid:
        """A file's cells, from beneath the row that names this model's columns."""
        fields = [self.schema[name] for name in self.terms.sources]
        expected = [(field.name, field.source) for field in fields]
        try:
            grid = read_grid(file, expected=expected, **reading)
        except AmbiguityError:
            raise
        except DataError as error:
            raise DataError(f"{error}{self._for_a_list}") from None
        if self.terms.vocabularies and grid.reading.get("separator") == " " and not reading.get("separator"):
            reading["separator"] = "\t"  # those spaces part words, not cells
            return read_grid(file, expected=expected, **reading)
        return grid

    def _predictions(self, frame: pd.DataFrame) -> pd.DataFrame:
        features, flags, scored = self._features(frame)
        p = np.full((len(frame), len(self.classes)), np.nan)
        rows = np.flatnonzero(scored)
        piece = max(1, CELLS_AT_ONCE // (1 + len(self.terms.centre)))
        with np.errstate(over="ignore", invalid="ignore"):
            for first in range(0, len(rows), piece):
                part = rows[first : first + piece]
                p[part] = probabilities(scores(self._terms(features, part), self.weights))
        overflowed = scored & np.isnan(p).any(axis=1)
        flags[overflowed], p[overflowed] = "a value is too large to score", np.nan
        places = np.where(np.isnan(p[:, 0]), -1, decide(p, self.threshold))  # -1: no prediction
        labels = pd.array(self.classes, dtype="str").take(places, allow_fill=True)
        shares = {f"p({label})": p[:, k] for k, label in enumerate(self.classes)}
        return pd.DataFrame({"prediction": labels, **shares, "flag": flags}, index=frame.index)

    def terms_of(self, rows: pd.DataFrame) -> Floats:
        return dense(self._terms(self._features(rows)[0], np.arange(len(rows))))

    def _terms(self, features: dict[str, Values], rows: Ints) -> Matrix:
        terms = self.terms
        others = terms.fill(encode(terms.columns, features, rows, terms.spare))
        words = [text.present_in(np.asarray(features[text.name])[rows]) for text in terms.vocabularies]
        return with_words(others, words)

    def _features(self, frame: pd.DataFrame) -> tuple[dict[str, Values], np.ndarray, np.ndarray]:
        """With each row's flag, and whether it can be scored."""
        features: dict[str, Values] = {}
        flags, scored = np.full(len(frame), "", dtype=object), np.ones(len(frame), dtype=bool)
        found = self._columns(frame)
        for text in self.terms.vocabularies:
            features[text.name] = as_messages(self.schema[text.name].read(found[text.name]).values)
        for column in self.terms.columns:
            cells = found[column.name]
            read = self.schema[column.name].knowing(column.levels).read(cells)
            features[column.name] = values = as_levels(read.values) if column.levels else as_numbers(read.values)
            places = column.places(values) if isinstance(values, Levels) else np.where(np.isnan(values), MISSING, 0)
            for row in np.flatnonzero(places < 0):
                cell = ""
                if places[row] == UNSEEN or read.unreadable[row]:
                    cell = spelled(cells.iloc[row])[:QUOTED_LENGTH]
                if flags[row]:
                    flags[row] += "; "
                flags[row] += self._problem(column, places[row] == UNSEEN, cell)
            scored &= places != UNSEEN
            if column.log:
                for row in np.flatnonzero(np.asarray(values) <= 0):
                    scored[row] = False
                    flags[row] += "; " if flags[row] else ""
                    flags[row] += f"{column.name} is at or below 0, so it has no log"
            if not self.impute:
                scored &= places != MISSING
        return features, flags, scored

    def _columns(self, frame: pd.DataFrame) -> dict[str, pd.Series]:
        """Each is found by its name in the file that was trained on or in the model, if need be ignoring case."""
        places: dict[object, int] = {key(str(name)): place for place, name in reversed(list(enumerate(frame)))}
        exact = {str(name): place for place, name in enumerate(frame)}
        found, absent = {}, []
        for column in self.terms.sources:
            field = self.schema[column]
            names = str(field.source), str(field.name)
            matches = [exact[name] for name in names if name in exact]
            matches += [places[key(name)] for name in names if key(name) in places]
            if matches:
                found[column] = frame.iloc[:, matches[0]]
            else:
                absent.append(column)
        if absent:
            lacking = listed(absent, most=8)
            raise DataError(f"The model needs the column {lacking}, which this table lacks.{self._for_a_list}")
        return found

    @property
    def _for_a_list(self) -> str:
        """Without a header, nothing tells a message with commas from a row of cells."""
        if self.terms.columns or len(self.terms.sources) > 1:
            return ""
        return f" To score a plain list of messages, put “{self.terms.sources[0]}” alone on its first line."

    def _problem(self, column: Column, unseen: bool, cell: str) -> str:
        if unseen:
            return f"{column.name} has the unseen category {cell}"
        problem = f"{column.name} has the unreadable value {cell}" if cell else f"{column.name} is missing"
        return f"{problem} and was filled in" if self.impute else problem


def decide(p: Floats, threshold: float) -> Ints:
    return (p[:, 1] > threshold).astype(np.intp) if p.shape[1] == 2 else p.argmax(axis=1)
