"""Which columns matter most, by measures that need no second fit."""

from collections import defaultdict

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from lrcore.analysis.estimates import Estimate
from lrcore.analysis.summary import Summary
from lrcore.data.cases import Cases
from lrcore.data.terms import Terms
from lrcore.model import Floats

SAMPLED_ROWS = 2000  # enough to put the columns in order


def wald_test(fitted: Estimate, factor: tuple[str, ...]) -> tuple[float, int, float]:
    """The statistic, degrees of freedom and p-value for all the terms that hold these columns."""
    wanted = set(factor)
    return _wald(fitted, [j for j, names in enumerate(fitted.design.terms.made_of) if wanted.issubset(names)])


def evidence(fitted: Estimate) -> pd.DataFrame:
    """A Wald test for each column with all its terms. First comes the one that is furthest above chance."""
    tests = {name: _wald(fitted, places) for name, places in _terms_by_column(fitted.design.terms).items()}
    found = pd.DataFrame(tests.values(), list(tests), ["statistic", "degrees", "p_value"])
    return found.iloc[np.argsort(found["degrees"] - found["statistic"], kind="stable")]


def by_swing(terms: Terms, X: Floats, cases: Cases, weights: Floats) -> list[str]:
    """The columns by how much their part of the score varies over the rows. Those with no part are left out."""
    every = max(1, len(X) // SAMPLED_ROWS)
    X, counts, swings = X[::every], cases.counts[::every], {}
    for name, places in _terms_by_column(terms).items():
        parts = X[:, places] @ weights[:, 1:][:, places].T
        swings[name] = float(np.sum(counts @ (parts - np.average(parts, axis=0, weights=counts)) ** 2))
    return sorted((name for name in swings if swings[name] > 0), key=lambda name: -swings[name])


def ranked(fit: Summary) -> list[str]:
    """All of a fit's columns, the most telling first."""
    design = fit.design
    if fit.method != "l2":
        return list(evidence(fit.estimate).index)
    moving = by_swing(design.terms, design.X, design.cases, fit.estimate.weights)
    return list(dict.fromkeys([*moving, *design.terms.sources]))


def _terms_by_column(terms: Terms) -> dict[str, list[int]]:
    places = defaultdict(list)
    for j, names in enumerate(terms.made_of):
        for name in names:
            places[name].append(j)
    return places


def _wald(fitted: Estimate, terms: list[int]) -> tuple[float, int, float]:
    places = [1 + j for j in terms if fitted.design.kept[j]]
    if not places:
        return 0.0, 0, np.nan
    weights = fitted.weights[:, places].ravel()
    root = fitted.root[:, places].reshape(len(weights), -1)
    statistic = float(weights @ np.linalg.lstsq(root @ root.T, weights)[0])
    return statistic, len(weights), float(chdtrc(len(weights), statistic))
