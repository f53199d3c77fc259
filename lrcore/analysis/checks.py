"""Checks of an unpenalised fit. Each speaks only when it would change how the table is read."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from lrcore.analysis.design import Design
from lrcore.analysis.estimates import Estimate
from lrcore.analysis.factors import null_log_likelihood, refit
from lrcore.analysis.findings import Bend, Check, FewEvents, Inflated, InfluentialRow
from lrcore.data.curves import bends, learn_knots
from lrcore.model import Floats
from lrcore.model.objective import Objective
from lrcore.model.scores import probabilities, scores, with_intercept
from lrcore.notation import CURVE, Term
from lrcore.optim.separation import find_separation

EVENTS_FOR_A_TERM = 10
HIGH_VIF = 10
PARTNER_SHARE = 0.25  # of the largest share in a column's regression on the others
VALUES_FOR_A_CURVE = 6
BEND_P_VALUE = 0.01  # for all the columns together
BEND_GAIN = 0.004  # as a share of the intercept's deviance: in a large table, any slight bend is significant
SUSPECTS = 2  # rows that are left out on trial
SUSPECT_DISTANCE = 0.5  # by the one-step estimate, in standard errors
LEAST_SLACK = 1e-6  # a leverage of 1 would divide by 0
MOVED = 1.0  # standard errors


def checks(fitted: Estimate, log_likelihood: float) -> Iterator[Check]:
    design = fitted.design
    yield from filter(None, [_few_events(design), _inflated(design), _influential(fitted)])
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
        values = design.values(column.name)
        if column.levels or column.log or column.knots or len(np.unique(values)) < VALUES_FOR_A_CURVE:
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
    terms = [*design.preparation.terms, str(Term(CURVE, (name,)))]
    return Bend(column=name, lr_statistic=statistic, p_value=p_value, fix={"terms": terms})


def _influential(fitted: Estimate) -> InfluentialRow | None:
    """A row that stands for many cases is meant to weigh much, so only single cases are looked at."""
    design, table = fitted.design, fitted.table
    distance = _distances(fitted) * (design.cases.counts == 1)
    kept = np.append(True, design.kept)
    for place in np.argsort(-distance)[:SUSPECTS]:
        if distance[place] < SUSPECT_DISTANCE:
            break
        others = np.arange(len(distance)) != place
        objective = replace(design, X=design.X[others], cases=design.cases.take(others)).objective()
        weights = refit(objective, fitted.weights[:, kept])[0]
        after = fitted.weights.copy()
        after[:, kept] = weights[1:] - weights[0] if len(weights) > 1 else weights
        without = Estimate(design, after, fitted.root).table["coef"]
        moved = (abs(without - table["coef"]) / table["std_err"]).where(table.index.get_level_values(-1) != "intercept")
        if moved.max() > MOVED:
            row, term, exists = int(design.cases.ids[place]), moved.idxmax(), not find_separation(objective, weights)
            return InfluentialRow(
                row=row + 1,
                term=f"{term[1]} for {term[0]}" if isinstance(term, tuple) else term,
                coef=float(table["coef"][term]),
                without=float(without[term]) if exists else np.nan,
                fix={"removed": [*design.preparation.removed, row]} if exists and not design.counted else {},
            )
    return None


def _distances(fitted: Estimate) -> Floats:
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
    return np.linalg.norm(step, axis=1) / np.maximum(1 - leverage, LEAST_SLACK)
