"""Timing and reporting that the benchmarks share."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import log_softmax


def seconds(task: Callable[[], object], budget: float = 0.6) -> float:
    """The median of up to 15 runs, after one that warms caches."""
    task()
    times: list[float] = []
    while len(times) < 3 or (sum(times) < budget and len(times) < 15):
        began = time.perf_counter()
        task()
        times.append(time.perf_counter() - began)
    return float(np.median(times))


def report(what: str, measured: str, target: str = "", met: bool | None = None) -> None:
    verdict = "" if met is None else "met" if met else "MISSED"
    print(f"| {what} | {measured} | {target} | {verdict} |", flush=True)


def report_ratio(what: str, ours: float, theirs: float, peer: str, target: float) -> None:
    measured = f"{theirs / ours:.1f}x {peer} ({ours * 1e3:,.1f} against {theirs * 1e3:,.1f} ms)"
    report(what, measured, f"{target:g}x", theirs / ours >= target)


def heading(title: str) -> None:
    print(f"\n### {title}\n\n| What | Measured | Target | |\n|---|---|---|---|", flush=True)


def loss(X: Any, y: np.ndarray, l2: float, l1: float, coef: np.ndarray, intercept: np.ndarray) -> float:
    z = X @ coef.T + intercept
    z = np.column_stack([np.zeros(len(z)), z]) if z.shape[1] == 1 else z
    return float(-log_softmax(z, axis=1)[np.arange(len(y)), y].mean() + l2 / 2 * (coef**2).sum() + l1 * abs(coef).sum())


def problem(
    rng: np.random.Generator, rows: int, columns: int, classes: int = 2, kind: str = "plain"
) -> tuple[np.ndarray, np.ndarray]:
    """Data from a logistic model. The shape is stretched by up to 20%, so that no size can be tuned to."""
    rows, columns = int(rows * rng.uniform(1, 1.2)), int(columns * rng.uniform(1, 1.2))
    X = rng.standard_normal((rows, columns))
    if kind == "correlated":
        for j in range(1, columns):
            X[:, j] = 0.95 * X[:, j - 1] + np.sqrt(1 - 0.95**2) * X[:, j]
    weights = rng.standard_normal((columns, classes)) * 1.2 / np.sqrt(columns)
    if kind == "sparse":
        weights *= 2 * (np.arange(columns) % 5 == 0)[:, None]
    y = (X @ weights + rng.gumbel(size=(rows, classes))).argmax(axis=1)
    if kind == "unscaled":
        X = (X + rng.uniform(0, 5, columns)) * 10 ** rng.uniform(-2, 3, columns)
    return X, y


def mixed_table(rng: np.random.Generator, rows: int) -> bytes:
    """A CSV file of 15 columns: an identifier, a date, numbers, categories, a few gaps and a target."""
    numbers = {f"measure {j}": (rng.standard_normal(rows) * 10**j + 50).round(2) for j in range(4)}
    counts = {f"count {j}": rng.poisson(20, rows) for j in range(3)}
    levels = {f"kind {j}": rng.choice(["north", "south", "east", "west"][: 2 + j % 3], rows) for j in range(5)}
    frame = pd.DataFrame({"id": np.char.add("C", np.arange(rows).astype(str)), **numbers, **counts, **levels})
    frame["joined"] = (np.datetime64("2020-01-01") + rng.integers(0, 1500, rows)).astype(str)
    frame["churn"] = np.where(frame["measure 0"] - 50 + rng.logistic(size=rows) > 1, "yes", "no")
    frame.loc[rng.random(rows) < 0.01, "measure 1"] = np.nan
    return frame.to_csv(index=False).encode()
