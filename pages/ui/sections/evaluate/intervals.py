"""Intervals for predictions. They come from the coefficient table's fit, so that must be the model that predicts."""

import numpy as np
import pandas as pd

from lrcore import DataError
from lrcore.analysis.effects import log_odds
from lrcore.analysis.summary import UNDETERMINED, Summary
from lrcore.predictor import CELLS_AT_ONCE
from lrcore.run import Run
from pages.ui.sections.evaluate import fitted, heading
from pages.ui.session import compute

NO_ESTIMATE = "Intervals need an unpenalised estimate, and none was found. Fewer features may give one."


def source(run: Run) -> tuple[Summary | None, str]:
    """The fit that gives them, or else a line that says how to get them."""
    if heading.uses_saved_model():
        return None, "A saved model holds no standard errors. For intervals, go back to the current run."
    if run.dataset.texts:
        return None, "A model of words has no standard errors, and so no intervals."
    if heading.disagreeing(run):
        return None, "For 95% intervals, the run must be the coefficients' own fit: see the notice above."
    if not compute.optimum(run.experiment).exists:
        return None, NO_ESTIMATE
    try:
        fit = fitted.summary(run.experiment)
    except DataError:
        return None, "Intervals need the coefficient table, and the Coefficients tab says why there is none."
    if fit.method != "ordinary":
        return None, NO_ESTIMATE
    return fit, ""


def in_words(fit: Summary, row: pd.DataFrame) -> tuple[list[str], str]:
    """For each class; and a sentence if the data cannot determine them."""
    assert fit.predictor
    _, lows, highs = log_odds(fit.estimate, fit.predictor.terms_of(row)).probabilities()[:, 0]
    if np.isnan(lows).any():
        return ["no interval"] * len(lows), f"The data cannot determine this: {UNDETERMINED}."
    return [f"95% interval {low:.1%} to {high:.1%}" for low, high in zip(lows, highs, strict=True)], ""


def added(scored: pd.DataFrame, cells: pd.DataFrame, fit: Summary | None) -> pd.DataFrame:
    """`scored` with the ends of the intervals before its flags. Of two classes, only the positive one's."""
    if not fit or cells.empty:
        return scored
    labels = fit.design.classes.labels
    names = [f"ci_{end}({label})" for label in (labels[1:] if len(labels) == 2 else labels) for end in ("low", "high")]
    piece = max(1, CELLS_AT_ONCE // len(fit.terms))
    ends = pd.concat(fit.predict(cells.iloc[first : first + piece]) for first in range(0, len(cells), piece))
    flags = scored["flag"].mask(ends["flag"] == UNDETERMINED, UNDETERMINED)
    return pd.concat([scored.drop(columns="flag"), ends[names], flags], axis="columns")
