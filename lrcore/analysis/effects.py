"""What one feature does to a model's predictions."""

import numpy as np
import pandas as pd

from lrcore.data.encoding import Column
from lrcore.model import Floats
from lrcore.model.rows import Matrix
from lrcore.model.scores import probabilities, scores
from lrcore.predictor import Predictor
from lrcore.reading.levels import as_numbers

POINTS = 80
MOST_LEVELS = 30


def probability_curve(model: Predictor, column: Column, cells: pd.Series) -> tuple[Floats | list[str], Floats]:
    """Values of `column` that span its `cells`, and each class's probability at each of them.

    The other features stay at the centre of the model's scaling: their means, unless it is unscaled. A message
    has no words.
    """
    values: Floats | list[str]
    if column.levels:
        values = list(column.levels[:MOST_LEVELS])
        encoded = np.eye(len(values), len(column.levels))[:, 1:]  # the first level has no column
    else:
        numbers = as_numbers(cells)
        values = np.linspace(np.nanmin(numbers), np.nanmax(numbers), POINTS)
        encoded = np.reshape(values, (-1, 1))
    terms = model.terms
    rows = np.tile(terms.centre[: len(terms.inputs)], (len(values), 1))
    first = terms.owners.index(column)
    rows[:, first : first + len(column.names)] = encoded
    without_words = model.weights[:, : 1 + len(terms.centre)]
    return values, probabilities(scores(terms.apply(rows), without_words))


def score_parts(model: Predictor, row: pd.DataFrame, label: int) -> pd.Series:
    """What each feature, and the intercept, adds to one row's score for a class. They sum to that score.

    Two classes have one score between them, which is the second's.
    """
    k = label if len(model.classes) > 2 else 0
    by_term = pd.Series(model.contributions(row)[k], model.terms.features)
    by_feature = by_term.groupby(level=0, sort=False).sum()
    return pd.concat([by_feature, pd.Series({"intercept": model.weights[k, 0]})])


def compressed_scores(X: Matrix, weights: Floats) -> Floats:
    """Two classes' scores, with the far ones drawn in: separated classes have huge scores, which would hide the gap."""
    return np.arcsinh(scores(X, weights)[:, 0])
