"""Whether a row's numbers lie among those that the model was trained on."""

import numpy as np

from lrcore.data.terms import Terms
from lrcore.display import formats
from lrcore.grammar import listed
from lrcore.model import Floats
from lrcore.model.rows import Matrix, dense
from lrcore.predictor import Predictor

ROUNDING = 1e-9  # of a scaled term


def ends_of(terms: Terms, X: Matrix) -> Floats:
    """The least and the greatest of each encoded column, as scaled terms."""
    inputs = dense(X[:, : len(terms.inputs)])
    return np.array([inputs.min(axis=0), inputs.max(axis=0)])


def outside(model: Predictor, ends: Floats, row: Floats) -> str:
    """A sentence on the values, among a row's terms, that lie beyond these ends; empty if there are none."""
    terms = model.terms
    x = row[: len(terms.inputs)]
    places, raw = np.flatnonzero((x < ends[0] - ROUNDING) | (x > ends[1] + ROUNDING)), terms.raw(ends)
    noise = ROUNDING * np.ptp(raw, axis=0)
    raw[abs(raw) < noise] = 0  # scaling back leaves a 0 slightly off
    spans = [_span(model, terms.inputs[j], raw[:, j]) for j in places if not terms.owners[j].levels]
    if not spans:
        return ""
    return f"Outside the training data, where {listed(spans)}. The model can only assume that its pattern goes on."


def _span(model: Predictor, name: str, ends: Floats) -> str:
    is_date = model.schema[name].kind == "date"
    low, high = (np.datetime64(round(end), "D") if is_date else formats.number(end, 4) for end in ends)
    return f"{name} runs from {low} to {high}"
