"""The weights that a design gives, how sure they are, and what they are in the data's own units."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from lrcore.analysis.design import Design
from lrcore.data.units import own_units
from lrcore.errors import DataError
from lrcore.model import Floats
from lrcore.model.objective import Objective
from lrcore.optim.careful import Careful

Z_95 = float(ndtri(0.975))  # a 95% interval reaches this many standard errors to each side
LAST_STEPS = 3  # of Newton's method, after the fit
SETTLED = 3e-8  # a step this small leaves the Hessian as good as it was
_COLUMNS = pd.Index(["coef", "std_err", "z", "p_value", "ci_low", "ci_high", "odds_ratio"])


@dataclass(frozen=True, eq=False)
class Estimate:
    """For each class but the reference. What does not exist for the fit is NaN; a redundant term has 0."""

    design: Design
    weights: Floats  # [class, term], with the intercept first
    root: Floats  # [class, term, any]; with the first two axes as one, root @ root.T is the weights' covariance

    def error(self, gradient: Floats) -> Floats:
        """The standard error of whatever has this gradient in the weights, shaped (..., class, term)."""
        return np.linalg.norm(np.tensordot(gradient, self.root, 2), axis=-1)

    @cached_property
    def entangled(self) -> np.ndarray:
        """For each term: does its coefficient also carry the effect of a redundant one?"""
        design = self.design
        if design.kept.all():
            return ~design.kept
        change = own_units(design.terms).toarray()
        return ~design.determines(change / abs(change).max(axis=1, keepdims=True))[1:] & design.kept

    @cached_property
    def table(self) -> pd.DataFrame:
        design, change = self.design, _to_coefficients(self.design)
        coef = (self.weights @ change.T).ravel()
        error = np.linalg.norm(change @ self.root, axis=-1).ravel()
        names = ["intercept"]
        for name, kept in zip(design.terms.names, design.kept, strict=True):
            if kept:
                names.append("intercept (column)" if name == "intercept" else name)
        if len(self.weights) > 1:
            index = pd.MultiIndex.from_product([design.classes.values[1:], names], names=["class", "term"])
        else:
            index = pd.Index(names, name="term")
        with np.errstate(over="ignore"):
            z = coef / error
            odds_ratio = np.exp(coef)
        p_value = 2 * ndtr(-abs(z))
        columns = [coef, error, z, p_value, coef - Z_95 * error, coef + Z_95 * error, odds_ratio]
        return pd.DataFrame(np.column_stack(columns), index, _COLUMNS.copy())


def _to_coefficients(design: Design) -> Floats:
    """From all the weights to the coefficients of the terms that are kept."""
    change, kept = own_units(design.terms).toarray(), np.append(True, design.kept)
    if change[~kept][:, kept].any():  # multiplying out gave a redundant term a share, which the others must carry
        idle = change @ design.idle
        change -= idle @ np.linalg.solve(idle[~kept], change[~kept])
    return change[kept]


def estimate(design: Design, objective: Objective, weights: Floats, method: str, delicate: bool) -> Estimate:
    """From the `weights` that a fit of `objective` by `method` ended at."""
    if objective.classes > 2:
        weights = weights - weights[0]
    others, width = objective.classes - 1, objective.shape[1]
    root = np.full((others, width, 1), math.nan)
    if method == "none":
        weights = np.full_like(weights, math.nan)
    elif method != "l2":
        weights, root = (_carefully if delicate else _plainly)(objective, weights.copy(), method)
    kept = np.append(True, design.kept)
    every_weight, every_root = np.zeros((others, len(kept))), np.zeros((others, len(kept), root.shape[-1]))
    every_weight[:, kept], every_root[:, kept] = weights[-others:], root
    return Estimate(design, every_weight, every_root)


def _plainly(objective: Objective, weights: Floats, method: str) -> tuple[Floats, Floats]:
    K, width = objective.shape
    free = np.arange(width if K > 1 else 0, K * width)  # all but the reference class's
    # Each Hessian pays for a last Newton step; one that moves the weights needs a new Hessian.
    for _ in range(LAST_STEPS):
        inverse = np.linalg.inv(objective.hessian(weights, free if K > 1 else None))
        if method == "firth":  # its weights are not meant to be the likelihood's maximum
            break
        step = inverse @ objective.evaluate(weights).gradient.flat[free]
        weights.flat[free] -= step
        if np.max(abs(step)) < SETTLED:
            break
    return weights, np.linalg.cholesky(inverse / objective.cases).reshape(-1, width, len(free))


def _carefully(objective: Objective, weights: Floats, method: str) -> tuple[Floats, Floats]:
    """For a table with far rows or nearly collinear columns, whose Hessian cannot simply be inverted."""
    careful, width = Careful(objective), objective.shape[1]
    if method == "ordinary":
        *_, last = careful.iterates(weights)
        if last.slope > 0:
            raise DataError("The fit did not converge. Look for huge values, or for columns that are nearly the same.")
        weights = last.weights
    root = careful.covariance_root(careful.basis.inward(weights)).reshape(len(weights), width, -1)
    return weights, careful.basis.back @ root[1 - objective.classes :] / math.sqrt(objective.cases)
