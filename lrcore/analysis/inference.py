"""`summarize`: the coefficient table, from its own converged fit, as R and Stata print it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lrcore.analysis.design import Design, design_of
from lrcore.analysis.estimates import estimate
from lrcore.analysis.factors import null_log_likelihood
from lrcore.analysis.findings import (
    CollinearColumns,
    ConstantColumns,
    LeftOutColumns,
    MissingRows,
    SeparatedClasses,
    SummaryFinding,
)
from lrcore.analysis.firth import firth_weights
from lrcore.analysis.summary import Summary
from lrcore.data.selection import counting_columns
from lrcore.errors import DataError, SettingError
from lrcore.experiment import SETTINGS, Experiment, Solver
from lrcore.grammar import class_name, counted, listed
from lrcore.optim.careful import is_delicate
from lrcore.optim.loop import minimise
from lrcore.optim.separation import Separation, find_separation
from lrcore.optim.trace import Stop
from lrcore.predictor import Predictor
from lrcore.reading.distinct import spelled
from lrcore.reading.frames import tidied
from lrcore.reading.roles import FREE_TEXT, Role, is_free_text
from lrcore.reading.table import Table

SUGGESTED_L2 = 0.01


def summarize(
    frame: pd.DataFrame | Table,
    target: str,
    features: Sequence[str] | None = None,
    categorical: Sequence[str] = (),
    positive: Any = None,
    firth: bool = False,
    *,
    terms: Sequence[str] = (),
    reference: Mapping[str, Any] | None = None,
    count: str | None = None,
    out_of: str | None = None,
    degree: int = 1,
    l2: float = 0.0,
    numeric: Sequence[str] = (),
    time_limit: float | None = None,
) -> Summary:
    """Fit `target` on the complete rows of `frame`, and give coefficients in the data's own units.

    `terms` are written a:b, log(a) and curve(a), and `reference` gives a category its reference level. With `count`, a
    row stands for so many cases; with `out_of`, the target holds the events among so many.

    Under separation there is no estimate. Then `firth` (two classes) gives one with standard errors, and `l2`, a
    penalty on the z-scored columns, one without.
    """
    l2 = SETTINGS["l2"].check("l2", l2, capped=False)
    chosen = () if features is None else tuple(features)
    preparation = replace(
        Experiment(terms=terms, reference=reference or {}, degree=degree).preparation,
        target=target,
        positive="" if positive is None else spelled(positive),
        features=chosen,
        categorical=tuple(categorical),
        numeric=tuple(numeric),
        count=count or "",
        out_of=out_of or "",
    )
    named = [*chosen, *(name for term in preparation.parsed_terms for name in term.columns)]
    table = _as_table(frame, [target, preparation.count, preparation.out_of, *named] if chosen else None)
    not_features = target, *counting_columns(table, preparation)
    roles = {} if chosen else {name: role for name, role in table.roles.items() if name not in not_features}
    _refuse_free_text(table.frame, roles, target, [name for name in named if name not in preparation.categories])
    design = design_of(table, preparation)
    left_out = [name for name in roles if name not in design.features]
    return fit_design(design, firth, l2, time_limit, left_out)


def fit_design(
    design: Design, firth: bool = False, l2: float = 0.0, time_limit: float | None = None, left_out: Sequence[str] = ()
) -> Summary:
    """The second half of `summarize`. `left_out` are the columns that were not chosen as features, unasked."""
    objective, classes = design.objective(l2), design.classes
    if firth and (objective.classes > 2 or l2):
        raise SettingError("Firth's method is for two classes and no other penalty. With more classes, use l2.")
    trace = minimise(objective, Solver(optimizer="auto", iterations=300, tol=1e-9), time_limit)
    weights = trace.weights[-1]
    separation = find_separation(objective, weights)
    delicate = not l2 and is_delicate(objective)  # then rounding may keep the gradient above `tol`
    fell_short = trace.stop == Stop.TIME_LIMIT or (trace.stop not in (Stop.CONVERGED, Stop.STALLED) and not delicate)
    if fell_short and not separation:
        raise DataError("The fit did not converge in time. Choose fewer features.")
    if firth:
        method = "firth"
        weights = firth_weights(objective, time_limit)
    elif separation:
        method = "none"
    elif l2:
        method = "l2"
    else:
        method = "ordinary"

    fitted, two = estimate(design, objective, weights, method, delicate), objective.classes == 2
    weights = fitted.weights if two else np.pad(fitted.weights, ((1, 0), (0, 0)))
    used = np.ascontiguousarray(weights[:, np.append(True, design.kept)])
    predictor = Predictor(design.target, tuple(classes.labels), design.schema, design.terms, weights, impute=False)
    return Summary(
        terms=fitted.table,
        target=design.target,
        method=method,
        positive=classes.values[1] if two else None,
        reference=classes.values[0],
        n_rows=design.cases.total,
        log_likelihood=-design.cases.total * (objective.evaluate(used).loss - float(objective.penalty(used))),
        null_log_likelihood=null_log_likelihood(design),
        findings=list(_findings(design, separation, left_out)),
        predictor=None if method == "none" else predictor,
        estimate=fitted,
        l2=l2,
    )


def _findings(design: Design, separation: Separation | None, left_out: Sequence[str]) -> Iterator[SummaryFinding]:
    names, classes = np.array(design.terms.names, dtype=object), design.classes
    if separation:
        yield SeparatedClasses(
            columns=names[design.kept][list(separation.columns)].tolist(),
            classes=[classes.values[k] for k in separation.classes],
            cause=_pure_cell(design, separation) or separation.describe(names[design.kept].tolist(), classes.labels),
            proven=separation.proven,
            fix={"firth": True} if len(classes.labels) == 2 else {"l2": SUGGESTED_L2},
        )
    if collinear := names[~design.kept].tolist():
        yield CollinearColumns(columns=collinear)
    if design.constant:
        yield ConstantColumns(columns=design.constant)
    if left_out:
        yield LeftOutColumns(columns=list(left_out))
    if design.incomplete:
        yield MissingRows(rows=design.incomplete)


def _pure_cell(design: Design, separation: Separation) -> str:
    """If the separation is by an interaction of categories: a pair of levels that lacks a class, in a sentence."""
    made_of = [design.terms.made_of[j] for j in np.flatnonzero(design.kept)[list(separation.columns)]]
    for pair in dict.fromkeys(names for names in made_of if len(names) == 2):
        a, b = map(design.column, pair)
        if a.levels and b.levels:
            counts = np.zeros((len(a.levels), len(b.levels), len(design.classes.labels)), np.int64)
            cells = tuple(design.values(name).astype(int) for name in pair)
            np.add.at(counts, (*cells, design.cases.y), design.cases.counts)
            for i, j, k in np.argwhere((counts == 0) & counts.any(axis=2, keepdims=True)):
                cases = counted(counts[i, j].sum(), "case" if design.counted else "row")
                cell = f"{a.name} = {a.levels[i]} and {b.name} = {b.levels[j]}"
                return f"Among the {cases} with {cell}, none is {class_name(design.target, design.classes.labels[k])}."
    return ""


def _refuse_free_text(frame: pd.DataFrame, roles: dict[str, Role], target: str, chosen: list[str]) -> None:
    """If it is chosen, or all that there is. Phrases that mostly come again are a category."""
    texts = [name for name in chosen if name in frame and name != target and is_free_text(frame[name])]
    texts = [name for name in texts if frame[name].nunique() > frame[name].count() / 2]
    reasons = {name: role.left_out for name, role in roles.items() if name != target}
    if all(reasons.values()):
        texts += [name for name, reason in reasons.items() if reason == FREE_TEXT]
    if texts:
        raise DataError(
            f"A coefficient table makes no sense for the free text in {listed(texts)}: thousands of words nearly "
            "always separate the classes, so they have no standard errors or p-values. Train with a penalty instead: "
            f"run(Experiment(target={target!r}, text={texts!r}), table) gives each word a weight."
        )


def _as_table(data: pd.DataFrame | Table, needed: list[str] | None) -> Table:
    """A Table's cells have their meaning already, as its owner may have corrected it."""
    if isinstance(data, Table):
        return data
    return Table(*tidied(data, needed))
