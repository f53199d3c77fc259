"""Models side by side. They are fitted again on the rows that they share, since nothing else can be compared."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from lrcore.analysis.design import Design
from lrcore.analysis.factors import refit
from lrcore.analysis.inference import fit_design
from lrcore.analysis.summary import Summary
from lrcore.analysis.validation import FOLDS
from lrcore.data.cases import folds
from lrcore.errors import DataError
from lrcore.grammar import counted, listed
from lrcore.model import Ints
from lrcore.model.scores import outcome, scores, with_intercept

UNEXPLAINED = 1e-7  # of a term's spread; with less, it is a combination of the other model's terms


class Test(NamedTuple):
    statistic: float
    degrees: int
    p_value: float


@dataclass(frozen=True, eq=False)
class Comparison:
    """The likelihood-ratio test is NaN unless one model is nested in the other and both have an ordinary fit."""

    smaller: Summary
    larger: Summary

    def __repr__(self) -> str:
        test = "No likelihood-ratio test: it needs two ordinary fits, of which one extends the other"
        if self.lr_degrees:
            test = f"Likelihood ratio {self.lr_statistic:.2f} on {self.lr_degrees} df, p = {self.lr_p_value:.3g}"
        heading = f"Two models of {self.smaller.target}, on the same {counted(self.n_rows, self.smaller.unit)}"
        return "\n".join([heading, self.scores.to_string(float_format="{:.6g}".format), test])

    @property
    def n_rows(self) -> int:
        return self.smaller.n_rows

    @property
    def lr_statistic(self) -> float:
        return self._test.statistic

    @property
    def lr_degrees(self) -> int:
        return self._test.degrees

    @property
    def lr_p_value(self) -> float:
        return self._test.p_value

    @property
    def table(self) -> pd.DataFrame:
        """Each model's `terms`, under its name."""
        return pd.concat({"smaller": self.smaller.terms, "larger": self.larger.terms}, axis=1, sort=False)

    @cached_property
    def scores(self) -> pd.DataFrame:
        fits = self.smaller, self.larger
        lines = [(len(fit.terms), fit.log_likelihood, fit.aic, cross_validated_loss(fit)) for fit in fits]
        return pd.DataFrame(lines, ["smaller", "larger"], ["coefficients", "log_likelihood", "aic", "cv_loss"])

    @cached_property
    def _test(self) -> Test:
        return likelihood_ratio(self.smaller, self.larger) or Test(math.nan, 0, math.nan)


def compare(smaller: Summary, larger: Summary) -> Comparison:
    """Two results of `summarize` for one table. If missing values gave them other rows, both are fitted again."""
    if not (isinstance(smaller, Summary) and isinstance(larger, Summary)):
        raise DataError("compare takes two results of summarize.")
    return Comparison(*sorted(on_the_same_rows([smaller, larger]), key=lambda fit: len(fit.terms)))


def on_the_same_rows(fits: Sequence[Summary]) -> list[Summary]:
    """They are also put in the same order, which gives them the same folds."""
    designs = [fit.design for fit in fits]
    if len({(design.target, design.classes.labels[-1]) for design in designs}) > 1:
        targets = listed(list(dict.fromkeys(f"{design.target} = {design.classes.labels[-1]}" for design in designs)))
        raise DataError(f"These models cannot be compared, since they predict different things: {targets}.")
    keys = _row_keys(designs)
    shared = reduce(np.intersect1d, keys)
    orders = [np.lexsort([design.cases.y, key]) for design, key in zip(designs, keys, strict=True)]
    places = [order[np.isin(key[order], shared)] for order, key in zip(orders, keys, strict=True)]
    first, *others = (design.cases.take(own) for design, own in zip(designs, places, strict=True))
    if not len(shared) or not all(np.array_equal(first[1:], other[1:]) for other in others):  # classes and counts
        raise DataError("These models cannot be compared, since they were not fitted on the same table and counts.")
    return [_on_rows(fit, own) for fit, own in zip(fits, places, strict=True)]


def _row_keys(designs: Sequence[Design]) -> list[Ints]:
    """Rows are known by their place in one table, or by their index in several that were cut from one."""
    first = designs[0].row_names
    if all(design.row_names.equals(first) for design in designs):
        return [design.cases.ids for design in designs]
    if not all(design.row_names.is_unique for design in designs):
        raise DataError("These models come from different tables whose rows cannot be matched: an index has repeats.")
    everyone = first.append([design.row_names for design in designs]).unique()
    return [everyone.get_indexer(design.row_names[design.cases.ids]) for design in designs]


def _on_rows(fit: Summary, places: Ints) -> Summary:
    if np.array_equal(places, np.arange(len(fit.design.X))):
        return fit
    return fit_design(fit.design.on_rows(places), fit.method == "firth", fit.l2)


def likelihood_ratio(one: Summary, other: Summary) -> Test | None:
    """For ordinary fits on the same rows, of which one can give all the scores that the other can, and more."""
    smaller, larger = sorted((one, other), key=lambda fit: len(fit.terms))
    degrees = len(larger.terms) - len(smaller.terms)
    if not degrees or {one.method, other.method} != {"ordinary"} or not is_nested(smaller, larger):
        return None
    statistic = max(0.0, 2 * (larger.log_likelihood - smaller.log_likelihood))
    return Test(statistic, degrees, float(chdtrc(degrees, statistic)))


def is_nested(smaller: Summary, larger: Summary) -> bool:
    """Is each term of the one a weighted sum of the other's terms?"""
    inner, outer = smaller.design.X, with_intercept(larger.design.X[:, larger.design.kept])
    return bool((inner - outer @ np.linalg.lstsq(outer, inner)[0]).std(axis=0).max() <= UNEXPLAINED)


def cross_validated_loss(fit: Summary, seed: int = 0, deadline: float = math.inf) -> float:
    """The mean log-loss of each case under a fit on the other folds.

    NaN without an estimate, with Firth's, or if `time.monotonic()` passes the deadline.
    """
    if fit.method in ("none", "firth"):
        return math.nan
    design, total = fit.design, 0.0
    near = fit.estimate.weights[:, np.append(True, design.kept)]
    for train, test in folds(design.cases._replace(ids=np.arange(len(design.X))), FOLDS, seed):
        if time.monotonic() > deadline:
            return math.nan
        weights = refit(replace(design, X=design.X[train.ids], cases=train).objective(fit.l2), near)[0]
        total += float(test.counts @ outcome(scores(design.X[test.ids][:, design.kept], weights), test.y).losses)
    return total / design.cases.total
