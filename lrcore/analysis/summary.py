"""A fitted model as a statistician reads it: its coefficients, tests, effects and intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from lrcore.analysis import effects
from lrcore.analysis.checks import checks
from lrcore.analysis.design import Design
from lrcore.analysis.estimates import Z_95, Estimate
from lrcore.analysis.factors import factor_tests
from lrcore.analysis.findings import Check, SummaryFinding
from lrcore.errors import DataError, SettingError
from lrcore.grammar import counted
from lrcore.model import Floats
from lrcore.predictor import Predictor
from lrcore.reading.table import beside

PRINTED_TERMS = 10
UNDETERMINED = "no training row has such a combination, so the prediction hangs on which redundant term was dropped"


@dataclass(frozen=True, eq=False)
class Summary:
    """Statistics that do not exist for the fit, as under separation, are NaN."""

    terms: pd.DataFrame
    target: str
    method: str  # "ordinary", "firth", "l2", or "none" when separation leaves no estimate
    positive: Any  # of two classes; otherwise None
    reference: Any  # the class that the odds are against
    n_rows: int  # with counts, the cases
    log_likelihood: float
    null_log_likelihood: float
    findings: list[SummaryFinding]
    predictor: Predictor | None
    estimate: Estimate
    l2: float

    def __repr__(self) -> str:
        modelled = "each class" if self.positive is None else self.positive
        lines = [f"Summary of {self.target}: {modelled} against {self.reference}, on {counted(self.n_rows, self.unit)}"]
        if self.method == "none":
            lines.append("No estimate exists: the classes are separated")
        else:
            lines.append(f"Method {self.method}, log-likelihood {self.log_likelihood:,.2f}")
            known = self.terms.dropna(axis="columns", how="all")
            lines.append(known.to_string(max_rows=PRINTED_TERMS, float_format="{:.4g}".format))
        if self.findings:
            lines.append(f"Findings: {', '.join(finding.code for finding in self.findings)}")
        return "\n".join(lines)

    @property
    def design(self) -> Design:
        return self.estimate.design

    @property
    def unit(self) -> str:
        return "case" if self.design.counted else "row"

    @property
    def lr_statistic(self) -> float:
        return 2 * (self._maximum - self.null_log_likelihood)

    @property
    def lr_degrees(self) -> int:
        return int(np.count_nonzero(self.terms.index.get_level_values(-1) != "intercept"))

    @property
    def lr_p_value(self) -> float:
        return float(chdtrc(self.lr_degrees, np.maximum(self.lr_statistic, 0.0)))

    @property
    def aic(self) -> float:
        return 2 * len(self.terms) - 2 * self._maximum

    @property
    def bic(self) -> float:
        return math.log(self.n_rows) * len(self.terms) - 2 * self._maximum

    @property
    def mcfadden_r2(self) -> float:
        return 1 - self._maximum / self.null_log_likelihood

    @cached_property
    def tests(self) -> pd.DataFrame:
        """A likelihood-ratio test for each column, with all its terms and interactions, and for each interaction."""
        if self.method != "ordinary":
            raise DataError("Likelihood-ratio tests need an unpenalised fit whose estimate exists.")
        return factor_tests(self.estimate, self.log_likelihood)

    @cached_property
    def checks(self) -> list[Check]:
        """Collinearity, a missed bend, an influential row and too few events, each only if it matters."""
        return list(checks(self.estimate, self.log_likelihood)) if self.method == "ordinary" else []

    def effect(self, column: str, by: str | None = None, at: Sequence[Any] | None = None) -> pd.DataFrame:
        """The probability along `column`, or `at` some of its values, for each level of `by`, with its 95% interval.

        The other features are held at their means. A number as `by` is held at its 10th, 50th and 90th percentile.
        """
        self._model()
        values, groups, log_odds, _ = effects.effect(self.estimate, column, by, at)
        places = {column: self._shown(column, np.tile(values, len(groups)))}
        if by is not None:
            places[by] = self._shown(by, groups.repeat(len(values)))
        return self._by_class(pd.DataFrame(places), "probability", log_odds.probabilities())

    def average_change(self, column: str, step: float | None = None) -> pd.DataFrame:
        """The mean change in probability if every row had `step` more of a number (by default 1), or another level.

        If the number enters as its log, `step` is a factor (by default 2). Each level is set against the reference.
        """
        self._model()
        found = self.design.column(column)
        step = (2.0 if found.log else 1.0) if step is None else step
        if not isinstance(step, Real) or not math.isfinite(step) or (found.log and step <= 0):
            raise SettingError("must be a number: days for a date, and above 0 for a log", "step")
        change, error = effects.average_change(self.estimate, column, step)
        places = pd.DataFrame({column: found.levels[1:]} if found.levels else {"step": [step]})
        return self._by_class(places, "change", np.array([change, change - Z_95 * error, change + Z_95 * error]))

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The columns of `predictor.predict`, and each class's 95% interval as `ci_low(class)` and `ci_high(class)`."""
        model = self._model()
        if not isinstance(rows, pd.DataFrame):
            raise DataError("predict takes a DataFrame. For a file, use predictor.predict.")
        scored = model.predict(rows)
        known = np.flatnonzero(scored["prediction"].notna())
        ends = np.full((2, len(rows), len(model.classes)), np.nan)
        ends[:, known] = effects.log_odds(self.estimate, model.terms_of(rows.iloc[known])).probabilities()[1:]
        if self.method != "l2":
            scored.iloc[known[np.isnan(ends[0, known, 0])], -1] = UNDETERMINED
        for k, label in enumerate(model.classes):
            scored[f"ci_low({label})"], scored[f"ci_high({label})"] = ends[:, :, k]
        return scored

    def _model(self) -> Predictor:
        if not self.predictor:
            raise DataError("No estimate exists, because the classes are separated. Use firth=True, or l2.")
        return self.predictor

    def _shown(self, name: str, values: Floats) -> Any:
        if levels := self.design.column(name).levels:
            return [levels[int(place)] for place in values]
        return pd.to_datetime(values, unit="D").round("s") if self.design.schema[name].kind == "date" else values

    def _by_class(self, places: pd.DataFrame, name: str, interval: Floats) -> pd.DataFrame:
        """A line for each place. With more than two classes, a line for each place and class."""
        classes = self.design.classes.values
        interval = interval.reshape(3, len(places), len(classes))
        if len(classes) == 2:
            return beside(places, pd.DataFrame(interval[:, :, 1].T, columns=[name, "ci_low", "ci_high"]))
        lines = pd.DataFrame(interval.reshape(3, -1).T, columns=[name, "ci_low", "ci_high"])
        lines.insert(0, "class", classes * len(places))
        return beside(places.loc[places.index.repeat(len(classes))].reset_index(drop=True), lines)

    @property
    def _maximum(self) -> float:
        return self.log_likelihood if self.method == "ordinary" else math.nan
