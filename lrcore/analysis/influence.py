"""Does one row of the table move the fit by itself?

Chance moves a fit with the root of the cases that are taken out, so a row of many cases is measured by that root.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy import sparse

from lrcore.analysis.estimates import Estimate, estimate
from lrcore.analysis.factors import refit
from lrcore.analysis.findings import InfluentialRow
from lrcore.errors import DataError
from lrcore.model import Floats, Ints
from lrcore.model.scores import probabilities, scores, with_intercept
from lrcore.optim.careful import is_delicate
from lrcore.optim.separation import find_separation

SUSPECTS = 2  # rows that are left out on trial
SUSPECT_DISTANCE = 0.5  # by the one-step estimate, in standard errors
MOVED = 1.0  # standard errors
BLOWN_UP = 10  # times the standard error
LEAST_SLACK = 1e-6  # a leverage of 1 would divide by 0


def influential(fitted: Estimate) -> InfluentialRow | None:
    cases = fitted.design.cases
    rows, of_row = np.unique(cases.ids, return_inverse=True)
    sizes = np.sqrt(np.bincount(of_row, cases.counts))
    distance = _distances(fitted, of_row) / sizes
    if fitted.design.counted:  # a row of admitted men means nothing without the row of rejected ones
        alike = np.unique(fitted.design.X, axis=0, return_inverse=True)[1]
        is_a_part = np.bincount(alike, cases.counts)[alike] > np.bincount(of_row, cases.counts)[of_row]
        distance[of_row[is_a_part & (cases.counts > 1)]] = 0
    for place in np.argsort(-distance)[:SUSPECTS]:
        if distance[place] > SUSPECT_DISTANCE and (found := _left_out(fitted, int(rows[place]), MOVED * sizes[place])):
            return found
    return None


def _left_out(fitted: Estimate, row: int, least_move: float) -> InfluentialRow | None:
    design, before = fitted.design, fitted.table
    others = design.cases.ids != row
    rest = replace(design, X=design.X[others], cases=design.cases.take(others))
    objective = rest.objective()
    weights = refit(objective, fitted.weights[:, np.append(True, design.kept)])[0]
    # As for a penalised fit, this gives coefficients without the errors, which may not exist.
    shift = estimate(design, objective, weights, "l2", delicate=False).table["coef"] - before["coef"]
    moved = (abs(shift) / before["std_err"]).where(before.index.get_level_values(-1) != "intercept")
    if not moved.max() > least_move:
        return None
    term, error = moved.idxmax(), np.inf
    with suppress(np.linalg.LinAlgError, DataError):  # the row may be all that there is of a level
        if not find_separation(objective, weights):
            error = estimate(design, objective, weights, "ordinary", is_delicate(objective)).table["std_err"][term]
    exists = error < max(BLOWN_UP * before["std_err"][term], abs(shift[term]) / 2)
    return InfluentialRow(
        row=row + 1,
        term=f"{term[1]} for {term[0]}" if isinstance(term, tuple) else term,
        coef=float(before["coef"][term]),
        without=float(before["coef"][term] + shift[term]) if exists else np.nan,
        fix={"removed": [*design.preparation.removed, row]} if exists else {},
    )


def _distances(fitted: Estimate, of_row: Ints) -> Floats:
    """About how many standard errors the weights would move without each row: one Newton step, as Cook's distance."""
    design = fitted.design
    weights = fitted.weights if len(fitted.weights) == 1 else np.pad(fitted.weights, ((1, 0), (0, 0)))
    p, x = probabilities(scores(design.X, weights))[:, 1:], with_intercept(design.X)
    residuals = p - (design.cases.y[:, None] == np.arange(1, p.shape[1] + 1))
    step, mean, leverage = 0.0, 0.0, 0.0
    for k, root in enumerate(fitted.root):
        reach = x @ root
        step += residuals[:, [k]] * reach
        mean += p[:, [k]] * reach
        leverage += p[:, k] * (reach**2).sum(axis=1)
    leverage -= np.sum(np.square(mean), axis=1)
    by_row = sparse.csr_array((design.cases.counts, (of_row, np.arange(len(x)))))  # sums each row's cases
    return np.linalg.norm(by_row @ step, axis=1) / np.maximum(1 - by_row @ leverage, LEAST_SLACK)
