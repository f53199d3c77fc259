"""Checks of an unpenalised fit. Each speaks only when it would change how the table is read."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from lrcore.analysis.design import Design
from lrcore.analysis.estimates import Estimate
from lrcore.analysis.factors import null_log_likelihood, refit
from lrcore.analysis.findings import Bend, Check, FewEvents, Inflated
from lrcore.analysis.influence import influential
from lrcore.data.curves import bends, learn_knots
from lrcore.model import Floats
from lrcore.model.objective import Objective
from lrcore.notation import CURVE, LOG, Term

EVENTS_FOR_A_TERM = 10
HIGH_VIF = 10
PARTNER_SHARE = 0.25  # of the largest share in a column's regression on the others
VALUES_FOR_A_CURVE = 6
BEND_P_VALUE = 0.01  # for all the columns together
CLOSE_AIC = 2  # a smaller difference is commonly taken for no evidence
BEND_GAIN = 0.004  # as a share of the intercept's deviance: in a large table, any slight bend is significant


def checks(fitted: Estimate, log_likelihood: float) -> Iterator[Check]:
    design = fitted.design
    yield from filter(None, [_few_events(design), _inflated(design), influential(fitted)])
    if design.terms.degree == 1 and (bend := _bend(fitted, log_likelihood)):
        yield bend


def _few_events(design: Design) -> FewEvents | None:
    counts, terms = design.cases.by_class(len(design.classes.labels)), int(design.kept.sum())
    events, label = int(counts.min()), design.classes.labels[counts.argmin()]
    enough_for = max(1, events // EVENTS_FOR_A_TERM)
    if terms <= enough_for:
        return None
    fix = {"firth": True} if len(counts) == 2 else {}
    return FewEvents(label=label, events=events, terms=terms, enough_for=enough_for, fix=fix)


def _inflated(design: Design) -> Inflated | None:
    """Among the columns themselves: products and bends overlap with them by their nature.

    A category has the generalised VIF, for each of its terms, which does not depend on its reference level.
    """
    places = np.flatnonzero(design.kept[: len(design.terms.inputs)])
    owners = np.array([design.terms.owners[j].name for j in places], dtype=object)
    if len(set(owners)) < 2:
        return None
    covariance = np.cov(design.X[:, places].T, fweights=design.cases.counts)
    inverse = np.linalg.pinv(covariance, hermitian=True)

    def vif(name: str) -> float:
        own = np.ix_(owners == name, owners == name)
        return float(np.exp(np.linalg.slogdet(covariance[own] @ inverse[own]).logabsdet / len(own[0])))

    name = max(dict.fromkeys(owners), key=vif)
    if vif(name) < HIGH_VIF:
        return None
    shares = np.where(owners == name, 0.0, abs(inverse[owners == name]).max(axis=0))
    partners = [owners[j] for j in np.argsort(-shares) if shares[j] >= PARTNER_SHARE * shares.max()]
    fix = {"features": [other for other in design.terms.sources if other != name]}
    terms = [str(term) for term in design.preparation.parsed_terms if name not in term.columns]
    if len(terms) < len(design.preparation.terms):
        fix["terms"] = terms
    return Inflated(column=name, vif=vif(name), partners=list(dict.fromkeys(partners)), fix=fix)


def _bend(fitted: Estimate, log_likelihood: float) -> Bend | None:
    """Each straight number is tried as a curve."""
    design, gains = fitted.design, {}
    plain, near = design.objective(), fitted.weights[:, np.append(True, design.kept)]
    for column in design.terms.columns:
        if column.levels or column.log or column.knots:
            continue
        values = design.values(column.name)
        if len(np.unique(values)) < VALUES_FOR_A_CURVE:
            continue
        more = bends(values, learn_knots(column.name, values, design.cases.weights))
        curved = Objective(np.hstack([plain.X, more]), plain.y, plain.class_weight, counts=design.cases.weights)
        loss = refit(curved, np.pad(near, ((0, 0), (0, more.shape[1]))))[1]
        gains[column.name] = 2 * (-curved.cases * loss - log_likelihood), len(near) * more.shape[1]
    if not gains:
        return None
    name = max(gains, key=gains.__getitem__)
    statistic, degrees = gains[name]
    p_value = float(chdtrc(degrees, max(statistic, 0.0)))
    if p_value * len(gains) > BEND_P_VALUE or statistic < -2 * null_log_likelihood(design) * BEND_GAIN:
        return None
    is_a_log = _gain_of_a_log(design, name, near, log_likelihood) > statistic - 2 * degrees - CLOSE_AIC
    kind = LOG if is_a_log else CURVE
    terms = [*design.preparation.terms, str(Term(kind, (name,)))]
    return Bend(column=name, kind=kind, lr_statistic=statistic, p_value=p_value, fix={"terms": terms})


def _gain_of_a_log(design: Design, name: str, near: Floats, log_likelihood: float) -> float:
    values, (place,) = design.values(name), design.terms.places(name)
    if (
        values.min() <= 0
        or design.schema[name].kind == "date"
        or any(name in pair for pair in design.terms.interactions)
    ):
        return -np.inf
    X, logs = design.X.copy(), np.log(values)
    X[:, place] = (logs - logs.mean()) / logs.std()
    return 2 * (-design.cases.total * refit(replace(design, X=X).objective(), near)[1] - log_likelihood)
