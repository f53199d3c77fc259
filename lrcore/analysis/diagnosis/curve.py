"""Does the data call for a curved boundary?"""

import math
from typing import NamedTuple

import numpy as np

from lrcore import limits
from lrcore.analysis.findings import StraightBoundary
from lrcore.data.prepare import Dataset, Rows
from lrcore.data.terms import count_terms, unscaled_terms
from lrcore.experiment import Solver
from lrcore.model.objective import Objective
from lrcore.optim.loop import minimise

DEGREES = (2, 3, 5)

# The trial fits are small and rough, so their losses are compared with each other and never shown.
MOST_ROWS = 1500
MOST_TERMS = 40
MOST_WEIGHTS = 200
PENALTY = 1e-4  # keeps the weights finite where a curve separates the classes
ROUGH = Solver(optimizer="auto", iterations=30, tol=1e-3)

GOOD_ENOUGH = 0.15  # a straight boundary with this loss needs no curve
LEAST_GAIN = 0.04  # in loss, after the price of the extra weights
LEAST_SAVING = 0.15  # as a share of the straight boundary's loss


class _Fit(NamedTuple):
    loss: float
    priced: float  # with BIC's price for the weights, per case


def curved_data(dataset: Dataset) -> StraightBoundary | None:
    """Would polynomial terms fit the training rows far better than their extra weights can explain?"""
    if dataset.terms.degree > 1 or dataset.texts:  # the trial fits would leave the words out
        return None
    rows = len(dataset.train.y) + len(dataset.test.y)
    most = min(MOST_TERMS, MOST_WEIGHTS / len(dataset.classes), limits.CELLS / rows)
    terms = dataset.terms
    degrees = [d for d in DEGREES if len(terms.centre) < count_terms(terms.columns, d, terms.interactions) <= most]
    if not degrees:
        return None
    straight = _fit(dataset, 1)
    if straight.loss <= GOOD_ENOUGH:
        return None
    fits = {degree: _fit(dataset, degree) for degree in degrees}
    degree = min(fits, key=lambda d: fits[d].priced)
    saving = 1 - fits[degree].loss / straight.loss
    if straight.priced - fits[degree].priced > LEAST_GAIN and saving > LEAST_SAVING:
        return StraightBoundary(degree=degree, saving=saving, fix={"degree": degree})
    return None


def _fit(dataset: Dataset, degree: int) -> _Fit:
    rows = Rows._make(values[:MOST_ROWS] for values in dataset.train)
    counts = rows.cases.weights
    terms = unscaled_terms(dataset.terms.columns, degree, 0, dataset.terms.interactions)
    X = terms.apply(dataset.terms.raw(rows.X), "zscore", counts)
    objective = Objective(X, rows.y, np.ones(len(dataset.classes)), l2=PENALTY, counts=counts)
    loss = float(minimise(objective, ROUGH).losses[-1])
    return _Fit(loss, loss + objective.size * math.log(objective.cases) / (2 * objective.cases))
