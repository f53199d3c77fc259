"""The estimator against its peers: same data, same threads, same final loss."""

import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor
from scipy.special import expit
from sklearn import linear_model

from benchmarks.common import heading, loss, problem, report, report_ratio, seconds
from lrcore import LogisticRegression

Fit = Callable[[float], tuple[np.ndarray, np.ndarray]]  # tolerance -> coefficients and intercepts

OPTIMUM = [  # name, rows, columns, classes, kind, l2, l1
    ("tiny", 150, 4, 2, "plain", 1e-3, 0),
    ("small", 600, 10, 3, "plain", 1e-3, 0),
    ("2,000 rows", 2_000, 15, 2, "plain", 1e-3, 0),
    ("2,000 rows, no penalty", 2_000, 15, 2, "plain", 0, 0),
    ("tall", 200_000, 30, 2, "plain", 1e-5, 0),
    ("tall, no penalty", 50_000, 20, 2, "plain", 0, 0),
    ("wide", 3_000, 800, 2, "plain", 1e-2, 0),
    ("correlated", 20_000, 60, 2, "correlated", 1e-4, 0),
    ("unscaled", 20_000, 30, 2, "unscaled", 0, 0),
    ("10 classes", 15_000, 30, 10, "plain", 1e-4, 0),
    ("L1", 20_000, 80, 2, "sparse", 0, 5e-3),
]


def _peers(X: np.ndarray, y: np.ndarray, l2: float, l1: float) -> Iterator[tuple[str, Fit]]:
    def scikit(solver: str, tol: float) -> tuple[np.ndarray, np.ndarray]:
        model = linear_model.LogisticRegression(
            C=1 / ((l2 + l1) * len(y)) if l2 + l1 else np.inf,
            l1_ratio=float(l1 > 0),
            solver=solver,
            tol=tol,
            max_iter=100 if solver == "saga" else 1000,
            intercept_scaling=100,  # liblinear penalises the intercept unless it is scaled up
        ).fit(X, y)
        return model.coef_, model.intercept_

    def glum(tol: float) -> tuple[np.ndarray, np.ndarray]:
        model = GeneralizedLinearRegressor(family="binomial", alpha=l2 + l1, l1_ratio=float(l1 > 0), gradient_tol=tol)
        return model.fit(X, y).coef_[None], model.intercept_

    def statsmodels(tol: float) -> tuple[np.ndarray, np.ndarray]:
        params = sm.Logit(y, sm.add_constant(X)).fit(disp=0, tol=tol).params
        return params[None, 1:], params[:1]

    two = y.max() == 1
    solvers = ["saga"] if l1 else ["lbfgs", "newton-cg", "newton-cholesky"]
    for solver in solvers + ["liblinear"] * bool(two and l2 + l1):
        yield solver, partial(scikit, solver)
    if two:
        yield "glum", glum
    if two and not l2 + l1:
        yield "statsmodels", statsmodels


def to_the_optimum(rng: np.random.Generator) -> None:
    """Each peer gets the loosest tolerance at which it comes within 1e-8; ours runs with its defaults."""
    heading('`"auto"` to the optimum')
    for name, rows, columns, classes, kind, l2, l1 in OPTIMUM:
        X, y = problem(rng, rows, columns, classes, kind)
        reached = partial(loss, X, y, l2, l1)
        tight, model = LogisticRegression(l2=l2, l1=l1, tol=1e-10).fit(X, y), LogisticRegression(l2=l2, l1=l1)
        goal = reached(tight.coef_, tight.intercept_) + 1e-8
        ours = seconds(partial(model.fit, X, y))
        assert reached(model.coef_, model.intercept_) <= goal, f"auto missed the optimum on {name}"
        times: dict[str, float] = {}
        for peer, fit in _peers(X, y, l2, l1):
            for tol in 10.0 ** -np.arange(3, 10):
                began = time.perf_counter()
                fitted = fit(tol)
                if time.perf_counter() - began > 0.1 + 3 * min(times.values(), default=np.inf):
                    break  # already far behind another peer
                if reached(*fitted) <= goal:
                    times[peer] = seconds(partial(fit, tol))
                    break
        best = min(times, key=times.__getitem__)
        report_ratio(f"{name}: {X.shape[0]:,} x {X.shape[1]}", ours, times[best], best, 2 if rows >= 2000 else 1)


def sgd(rng: np.random.Generator) -> None:
    heading("SGD, the same passes")
    for rows, columns, classes, passes in [
        (500, 10, 2, 100),
        (10_000, 20, 2, 20),
        (200_000, 40, 2, 5),
        (20_000, 20, 5, 10),
        (20_000, 40, 10, 10),
    ]:
        X, y = problem(rng, rows, columns, classes)
        ours = LogisticRegression("sgd", learning_rate=0.01, max_iter=passes, tol=0)
        peer = linear_model.SGDClassifier(
            "log_loss", penalty=None, learning_rate="constant", eta0=0.01, max_iter=passes, tol=None
        )
        what = f"{X.shape[0]:,} x {X.shape[1]}, {classes} classes, {passes} passes"
        times = seconds(partial(ours.fit, X, y)), seconds(partial(peer.fit, X, y))
        report_ratio(what, *times, "SGDClassifier", 2 if classes == 2 else 4)


def _numpy_descent(X: np.ndarray, y: np.ndarray, steps: int) -> list[float]:
    classes, losses = y.max() + 1, []
    target = y if classes == 2 else np.eye(classes)[y]
    w, b = np.zeros((X.shape[1], *target.shape[1:])), np.zeros(target.shape[1:])
    for _ in range(steps):
        z = X @ w + b
        if classes == 2:
            losses.append(np.mean(np.logaddexp(0, z) - y * z))
            residual = expit(z) - y
        else:
            z -= z.max(axis=1, keepdims=True)
            odds = np.exp(z)
            total = odds.sum(axis=1, keepdims=True)
            losses.append(np.log(total).mean() - np.vdot(z, target) / len(y))
            residual = odds / total - target
        w -= 0.1 * (X.T @ residual) / len(y)
        b -= 0.1 * residual.mean(axis=0)
    return losses


def batch_descent(rng: np.random.Generator) -> None:
    heading("Batch descent with its loss history")
    for rows, columns, classes, steps in [
        (400, 10, 2, 1000),
        (10_000, 20, 2, 200),
        (200_000, 40, 2, 30),
        (10_000, 20, 3, 100),
        (20_000, 40, 10, 50),
    ]:
        X, y = problem(rng, rows, columns, classes)
        ours = LogisticRegression("gd", learning_rate=0.1, max_iter=steps, tol=0)
        assert np.allclose(ours.fit(X, y).trace_.losses[:-1], _numpy_descent(X, y, steps))
        times = seconds(partial(ours.fit, X, y)), seconds(partial(_numpy_descent, X, y, steps))
        report_ratio(f"{X.shape[0]:,} x {X.shape[1]}, {classes} classes, {steps} steps", *times, "NumPy", 2)


def a_million_rows(rng: np.random.Generator) -> None:
    heading("1,000,000 x 50")
    X = rng.standard_normal((1_000_000, 50))
    y = (X @ rng.standard_normal(50) / 4 + rng.logistic(size=len(X)) > 0).astype(int)
    for model in LogisticRegression(), LogisticRegression("sgd", max_iter=3), LogisticRegression("gd", max_iter=10):
        quarter, whole = (seconds(partial(model.fit, X[:rows], y[:rows])) for rows in (250_000, 1_000_000))
        tracemalloc.start()
        model.fit(X, y)
        copies = tracemalloc.get_traced_memory()[1] / X.nbytes
        tracemalloc.stop()
        measured = f"{whole:.2f} s, {whole / quarter:.1f}x a quarter of the rows; {copies:.2f} copies of X"
        report(model.optimizer, measured, "about 4x; 1 copy", whole / quarter < 5 and copies <= 1)


def main(rng: np.random.Generator) -> None:
    with warnings.catch_warnings(action="ignore"):
        for benchmark in to_the_optimum, sgd, batch_descent, a_million_rows:
            benchmark(rng)
