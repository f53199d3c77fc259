"""What goes into a row's score."""

import numpy as np
import pandas as pd

from lrcore.model import Floats
from lrcore.model.rows import Matrix
from lrcore.model.scores import scores
from lrcore.predictor import Predictor

AVERAGE_ROW = "an average row"


def score_parts(model: Predictor, x: Floats, label: int) -> pd.Series:
    """What each feature, and the intercept, adds to a class's score for a row of terms. They sum to that score.

    Where the terms are centred, the intercept is the score of an average row, and the rest is measured from that.
    Two classes have one score between them, which is the second's.
    """
    k = label if len(model.classes) > 2 else 0
    by_term = pd.Series(model.weights[k, 1:] * x, model.terms.features)
    by_feature = by_term.groupby(level=0, sort=False).sum()
    start = AVERAGE_ROW if model.terms.centre.any() else "intercept"
    return pd.concat([by_feature, pd.Series({start: model.weights[k, 0]})])


def compressed_scores(X: Matrix, weights: Floats) -> Floats:
    """Two classes' scores, with the far ones drawn in: separated classes have huge scores, which would hide the gap."""
    return np.arcsinh(scores(X, weights)[:, 0])
