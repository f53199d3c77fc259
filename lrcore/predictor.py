"""A fitted model that scores tables in their own units."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrcore.data.encoding import MISSING, UNSEEN, Values, encode
from lrcore.data.terms import Terms
from lrcore.errors import DataError
from lrcore.grammar import listed
from lrcore.model import Floats, Ints
from lrcore.model.scores import probabilities, scores
from lrcore.reading.levels import Levels, key

CELLS_AT_ONCE = 2_000_000  # bounds the memory that a long table's terms take


@dataclass(frozen=True, eq=False)
class Predictor:
    target: str
    classes: tuple[str, ...]
    terms: Terms
    weights: Floats
    impute: bool
    threshold: float = 0.5  # of two classes, the second is predicted above this probability

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A row for each row of `frame`: `prediction`, a probability for each class, and `flag`.

        A row with an unseen category is flagged and not scored. So is one with a missing value, unless the model
        imputes: then it is flagged and scored.
        """
        features = self._features(frame)
        flags, scored = self._flags(features, len(frame))
        p = np.full((len(frame), len(self.classes)), np.nan)
        rows = np.flatnonzero(scored)
        piece = max(1, CELLS_AT_ONCE // self.weights.shape[1])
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

    def contributions(self, row: pd.DataFrame) -> Floats:
        """What each term adds to each score, shaped (K, terms). With the intercepts they sum to the scores."""
        return self.weights[:, 1:] * self._terms(self._features(row), np.arange(1))

    def _features(self, frame: pd.DataFrame) -> dict[str, Values]:
        spelled = {key(str(name)): name for name in frame}
        found = {c.name: c.name if c.name in frame else spelled.get(key(c.name)) for c in self.terms.columns}
        if absent := [name for name, match in found.items() if match is None]:
            raise DataError(f"The model needs the column {listed(absent, most=8)}, which this table lacks.")
        return {column.name: column.read(frame[found[column.name]]) for column in self.terms.columns}

    def _terms(self, features: dict[str, Values], rows: Ints) -> Floats:
        return self.terms.fill(encode(self.terms.columns, features, rows, len(self.terms.products)))

    def _flags(self, features: dict[str, Values], rows: int) -> tuple[np.ndarray, np.ndarray]:
        flags, scored = np.full(rows, "", dtype=object), np.ones(rows, dtype=bool)
        for column in self.terms.columns:
            values = features[column.name]
            places = column.places(values) if isinstance(values, Levels) else np.where(np.isnan(values), MISSING, 0)
            for row in np.flatnonzero(places < 0):
                if isinstance(values, Levels) and places[row] == UNSEEN:
                    problem = f"{column.name} has the unseen category {values.labels[values.codes[row]]}"
                elif self.impute:
                    problem = f"{column.name} is missing and was filled in"
                else:
                    problem = f"{column.name} is missing"
                if flags[row]:
                    flags[row] += "; "
                flags[row] += problem
            scored &= places != UNSEEN
            if not self.impute:
                scored &= places != MISSING
        return flags, scored


def decide(p: Floats, threshold: float) -> Ints:
    return (p[:, 1] > threshold).astype(np.intp) if p.shape[1] == 2 else p.argmax(axis=1)
