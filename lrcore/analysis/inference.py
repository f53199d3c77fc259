"""`summarize`: the coefficient table, from its own converged fit, as R and Stata print it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr, ndtri

from lrcore import limits
from lrcore.analysis.findings import (
    CollinearColumns,
    ConstantColumns,
    LeftOutColumns,
    MissingRows,
    SeparatedClasses,
    SummaryFinding,
)
from lrcore.analysis.firth import firth_weights
from lrcore.data.encoding import all_constant, encode, learn_columns
from lrcore.data.selection import select
from lrcore.data.terms import Terms, unscaled_terms
from lrcore.errors import DataError, SettingError
from lrcore.experiment import SETTINGS, Preparation, Solver
from lrcore.grammar import counted, listed
from lrcore.model import Floats
from lrcore.model.objective import Objective
from lrcore.model.outliers import bulk, has_far_rows
from lrcore.model.rank import independent_columns
from lrcore.model.rows import read_only
from lrcore.optim.careful import Careful, is_delicate
from lrcore.optim.loop import minimise
from lrcore.optim.second_order import MOST_DENSE
from lrcore.optim.separation import find_separation
from lrcore.optim.trace import Stop
from lrcore.predictor import Predictor
from lrcore.reading.distinct import spelled
from lrcore.reading.frames import tidied
from lrcore.reading.roles import FREE_TEXT, Role, is_free_text
from lrcore.reading.table import Table

Z_95 = float(ndtri(0.975))  # a 95% interval reaches this many standard errors to each side
LAST_STEPS = 3  # of Newton's method, after the fit
SETTLED = 3e-8  # a step this small leaves the Hessian as good as it was
SUGGESTED_L2 = 0.01
PRINTED_TERMS = 10
_COLUMNS = pd.Index(["coef", "std_err", "z", "p_value", "ci_low", "ci_high", "odds_ratio"])


@dataclass(frozen=True, eq=False)
class Summary:
    """Statistics that do not exist for the fit, as under separation, are NaN."""

    terms: pd.DataFrame
    target: str
    method: str  # "ordinary", "firth", "l2", or "none" when separation leaves no estimate
    positive: Any  # of two classes; otherwise None
    reference: Any  # the class that the odds are against
    n_rows: int
    log_likelihood: float
    null_log_likelihood: float
    findings: list[SummaryFinding]
    predictor: Predictor | None

    def __repr__(self) -> str:
        modelled = "each class" if self.positive is None else self.positive
        lines = [f"Summary of {self.target}: {modelled} against {self.reference}, on {counted(self.n_rows, 'row')}"]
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

    @property
    def _maximum(self) -> float:
        return self.log_likelihood if self.method == "ordinary" else math.nan


def summarize(
    frame: pd.DataFrame | Table,
    target: str,
    features: Sequence[str] | None = None,
    categorical: Sequence[str] = (),
    positive: Any = None,
    firth: bool = False,
    *,
    l2: float = 0.0,
    numeric: Sequence[str] = (),
    time_limit: float | None = None,
) -> Summary:
    """Fit `target` on the complete rows of `frame`, and give coefficients in the data's own units.

    Under separation there is no estimate. Then `firth` (two classes) gives one with standard errors, and `l2`, a
    penalty on the z-scored columns, one without.
    """
    l2 = SETTINGS["l2"].check("l2", l2, capped=False)
    chosen = [] if features is None else list(features)
    table = _as_table(frame, [target, *chosen] if chosen else None)
    frame, roles = table.frame, {} if chosen else table.roles
    _refuse_free_text(frame, roles, target, [name for name in chosen if name not in categorical])
    named = "" if positive is None else spelled(positive)
    preparation = Preparation(target, named, tuple(chosen), tuple(categorical), tuple(numeric))
    selected = select(table, preparation)
    values, classes, rows, schema = selected.features, selected.classes, selected.cases.ids, selected.schema
    if firth and (len(classes.labels) > 2 or l2):
        raise SettingError("Firth's method is for two classes and no other penalty. With more classes, use l2.")

    terms = unscaled_terms(learn_columns(values, selected.cases, preparation, medians=False), 1, len(rows))
    if not terms.columns:
        raise all_constant(list(values))
    limits.require(
        len(terms.inputs) * (len(classes.labels) - 1), MOST_DENSE, "coefficients for a table", "Choose fewer features."
    )
    X = encode(terms.columns, values, rows)
    kept = independent_columns(X)  # before scaling, while the values still show how they were rounded
    lopsided = has_far_rows(read_only(X), Objective(X, classes.codes, np.ones(len(classes.labels))).moments[1])
    X = terms.fill(X, learn="zscore")
    if lopsided:  # taking off a huge mean has cost the other rows their digits
        X = encode(terms.columns, values, rows)
        terms.centre[:] = bulk(X).centre
        X = terms.fill(X)
    names = np.array(terms.inputs, dtype=object)
    objective = Objective(X if kept.all() else X[:, kept], classes.codes, np.ones(len(classes.labels)), l2)
    findings: list[SummaryFinding] = []
    if collinear := names[~kept].tolist():
        findings.append(CollinearColumns(columns=collinear))
    if constant := [name for name in values if name not in {column.name for column in terms.columns}]:
        findings.append(ConstantColumns(columns=constant))
    if left_out := [name for name in roles if name != target and name not in values]:
        findings.append(LeftOutColumns(columns=left_out))
    if len(rows) < len(frame):
        findings.append(MissingRows(rows=len(frame) - len(rows)))

    trace = minimise(objective, Solver(optimizer="auto", iterations=300, tol=1e-9), time_limit)
    weights = trace.weights[-1]
    separation = find_separation(objective, weights)
    delicate = not l2 and is_delicate(objective)  # then rounding may keep the gradient above `tol`
    if separation:
        separated = SeparatedClasses(
            columns=names[kept][list(separation.columns)].tolist(),
            classes=[classes.values[k] for k in separation.classes],
            cause=separation.describe(names[kept].tolist(), classes.labels),
            proven=separation.proven,
            fix={"firth": True} if objective.classes == 2 else {"l2": SUGGESTED_L2},
        )
        findings.insert(0, separated)
    elif trace.stop == Stop.TIME_LIMIT or (trace.stop not in (Stop.CONVERGED, Stop.STALLED) and not delicate):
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

    if delicate and method != "none":
        weights, roots = _careful_estimates(objective, weights, method)
    else:
        weights, roots = _estimates(objective, weights, method)
    estimates = _table(weights, roots, terms, kept, classes.values)
    counts, two = np.bincount(classes.codes), objective.classes == 2
    predictor = None
    if method != "none":
        predictor = Predictor(target, tuple(classes.labels), schema, terms, _widened(weights, kept), impute=False)
    return Summary(
        terms=estimates,
        target=target,
        method=method,
        positive=classes.values[1] if two else None,
        reference=classes.values[0],
        n_rows=len(rows),
        log_likelihood=-len(rows) * (objective.evaluate(weights).loss - float(objective.penalty(weights))),
        null_log_likelihood=float(counts @ np.log(counts / len(rows))),
        findings=findings,
        predictor=predictor,
    )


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


def _estimates(objective: Objective, weights: Floats, method: str) -> tuple[Floats, Floats]:
    """Weights with the reference class at 0, and for each other class a root R of its covariance, which is R R^T."""
    K, width = objective.shape
    if K > 1:
        weights = weights - weights[0]
        free = np.arange(width, K * width)  # all but the reference class's
    else:
        weights = weights.copy()
        free = np.arange(width)
    others = len(free) // width
    no_covariance = np.full((others, width, width), math.nan)
    if method == "none":
        return np.full_like(weights, math.nan), no_covariance
    if method == "l2":
        return weights, no_covariance
    # Each Hessian pays for a last Newton step; one that moves the weights needs a new Hessian.
    for _ in range(LAST_STEPS):
        inverse = np.linalg.inv(objective.hessian(weights, free if K > 1 else None))
        if method == "firth":  # its weights are not meant to be the likelihood's maximum
            break
        step = inverse @ objective.evaluate(weights).gradient.flat[free]
        weights.flat[free] -= step
        if np.max(abs(step)) < SETTLED:
            break
    diagonal_blocks = np.einsum("kikj->kij", inverse.reshape(others, width, others, width))
    return weights, np.linalg.cholesky(diagonal_blocks / objective.rows)


def _careful_estimates(objective: Objective, weights: Floats, method: str) -> tuple[Floats, Floats]:
    """The same for a table with far rows or nearly collinear columns, whose Hessian cannot simply be inverted."""
    careful, width = Careful(objective), objective.shape[1]
    if objective.classes > 2:
        weights = weights - weights[0]
    if method == "ordinary":
        *_, last = careful.iterates(weights)
        if last.slope > 0:
            raise DataError("The fit did not converge. Look for huge values, or for columns that are nearly the same.")
        weights = last.weights
    root = careful.covariance_root(careful.basis.inward(weights)).reshape(len(weights), width, -1)
    return weights, careful.basis.back @ root[1 - objective.classes :] / math.sqrt(objective.rows)


def _table(weights: Floats, roots: Floats, terms: Terms, kept: np.ndarray, classes: list[Any]) -> pd.DataFrame:
    own_units = np.diag(np.append(1.0, 1 / terms.spread[kept]))  # undoes the z-scores
    own_units[0, 1:] = -terms.centre[kept] / terms.spread[kept]
    coef = (weights[-len(roots) :] @ own_units.T).ravel()
    error = np.linalg.norm(own_units @ roots, axis=-1).ravel()
    names = ["intercept"]
    for name in compress(terms.inputs, kept):
        names.append("intercept (column)" if name == "intercept" else name)
    if len(classes) > 2:
        index = pd.MultiIndex.from_product([classes[1:], names], names=["class", "term"])
    else:
        index = pd.Index(names, name="term")
    with np.errstate(over="ignore"):
        z = coef / error
        odds_ratio = np.exp(coef)
    p_value = 2 * ndtr(-abs(z))
    columns = [coef, error, z, p_value, coef - Z_95 * error, coef + Z_95 * error, odds_ratio]
    return pd.DataFrame(np.column_stack(columns), index, _COLUMNS.copy())


def _widened(weights: Floats, kept: np.ndarray) -> Floats:
    """With a weight of 0 for each redundant column."""
    every = np.zeros((len(weights), len(kept) + 1))
    every[:, np.append(True, kept)] = weights
    return every
