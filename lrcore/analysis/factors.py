"""Does a factor matter as a whole? The model is fitted again without all its terms, and the likelihoods compared."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from lrcore.analysis.design import Design
from lrcore.analysis.estimates import Estimate
from lrcore.experiment import Solver
from lrcore.model import Floats
from lrcore.model.objective import Objective
from lrcore.optim.loop import minimise

REFIT = Solver(optimizer="auto", iterations=100, tol=1e-6)


def factor_tests(fitted: Estimate, log_likelihood: float) -> pd.DataFrame:
    """A column's test takes its interactions out too. Each interaction also has a test of its own."""
    design, lines = fitted.design, {}
    terms, others = design.terms, len(fitted.weights)
    for factor in [*((name,) for name in terms.sources), *terms.interactions]:
        smaller = design.with_only(np.array([not set(factor) <= set(names) for names in terms.made_of]))
        degrees = others * int(design.kept.sum() - smaller.kept.sum())
        statistic = max(0.0, 2 * (log_likelihood - highest_likelihood(smaller, fitted.weights))) if degrees else 0.0
        lines[":".join(map(str, factor))] = statistic, degrees, chdtrc(degrees, statistic) if degrees else np.nan
    return pd.DataFrame(lines.values(), pd.Index(lines, name="factor"), ["lr_statistic", "lr_degrees", "lr_p_value"])


def highest_likelihood(design: Design, near: Floats) -> float:
    """The log-likelihood at its maximum. `near` are the weights of a model with the same terms or more."""
    if not design.kept.any():
        return null_log_likelihood(design)
    objective = design.objective()
    return -objective.cases * refit(objective, near[:, np.append(True, design.kept)])[1]


def refit(objective: Objective, near: Floats) -> tuple[Floats, float]:
    """The best weights and their loss. The search starts from `near`, which has no row for the reference class."""
    start = np.pad(near, ((objective.shape[0] - len(near), 0), (0, 0)))
    start = min(np.ascontiguousarray(start), np.zeros(start.shape), key=lambda w: objective.evaluate(w).loss)
    trace = minimise(objective, REFIT, start=start)
    return trace.weights[-1], float(trace.losses[-1])


def null_log_likelihood(design: Design) -> float:
    counts = design.cases.by_class(len(design.classes.labels))
    return float(counts @ np.log(counts / counts.sum()))
