"""Sparse fits against scikit-learn's, on words whose frequencies follow Zipf's law."""

import time
import tracemalloc
import warnings
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import linear_model

from benchmarks.common import heading, loss, report, report_ratio, seconds
from lrcore import LogisticRegression

SHAPES = [(10_000, 8_000), (200_000, 50_000)]
PENALTIES = [("L2, C = 1", 1, 0), ("L2, C = 10", 0.1, 0), ("L1, C = 1", 0, 1)]  # name, l2 and l1 times the rows
# liblinear penalises the intercept unless it is scaled up. Under L1, a few of saga's passes outlast its whole fit.
L1_PEERS = {"liblinear": {"solver": "liblinear", "intercept_scaling": 100}}
L2_PEERS = {
    "newton-cg": {"solver": "newton-cg"},
    **L1_PEERS,
    "dual liblinear": {"solver": "liblinear", "dual": True, "intercept_scaling": 3, "max_iter": 100},
    "lbfgs": {"solver": "lbfgs"},
    "saga": {"solver": "saga", "max_iter": 30},
}
TYPICAL_WORDS = 40  # in a message, with repeats
LONG = 2.0  # seconds; a fit that takes longer is timed once
FAR_BEHIND = 4  # times our time; a peer that is so slow is not tried with a tighter tolerance
CLOSE = 1e-8  # to the least loss


def messages(rng: np.random.Generator, rows: int, words: int) -> tuple[sparse.csr_array, np.ndarray]:
    """Which words each message has, and a label from a logistic model. The shape is stretched by up to 20%."""
    rows, words = int(rows * rng.uniform(1, 1.2)), int(words * rng.uniform(1, 1.2))
    frequency = rng.permutation(1 / np.arange(1, words + 1))
    lengths = np.ceil(rng.lognormal(np.log(TYPICAL_WORDS), 0.5, rows)).astype(int)
    drawn = rng.choice(words, lengths.sum(), p=frequency / frequency.sum()).astype(np.int32)
    X = sparse.csr_array((np.ones(len(drawn)), drawn, np.append(0, lengths.cumsum()).astype(np.int32)), (rows, words))
    X.sum_duplicates()
    X.data[:] = 1.0
    z = X @ (rng.standard_normal(words) * (rng.random(words) < 0.2))
    return X, (4 * (z - z.mean()) / z.std() + rng.logistic(size=rows) > 1).astype(int)


def _peer(settings: dict[str, Any], l2: float, l1: float, rows: int, tol: float) -> linear_model.LogisticRegression:
    peer = linear_model.LogisticRegression(C=1 / ((l2 + l1) * rows), l1_ratio=float(l1 > 0), tol=tol, max_iter=1000)
    return peer.set_params(**settings)


def to_the_optimum(X: sparse.csr_array, y: np.ndarray) -> None:
    """Each peer gets the loosest tolerance at which it comes close; ours runs with its defaults."""
    for name, l2, l1 in PENALTIES:
        l2, l1 = l2 / len(y), l1 / len(y)

        def reached(model: Any, l2: float = l2, l1: float = l1) -> float:
            return loss(X, y, l2, l1, model.coef_, model.intercept_)

        tight, model = LogisticRegression(l2=l2, l1=l1, tol=1e-9).fit(X, y), LogisticRegression(l2=l2, l1=l1)
        goal, ours = reached(tight) + CLOSE, seconds(partial(model.fit, X, y))
        assert reached(model) <= goal, f"auto missed the optimum on {name}"
        times: dict[str, float] = {}
        for solver, settings in (L1_PEERS if l1 else L2_PEERS).items():
            for tol in 10.0 ** -np.arange(3, 10):
                peer, began = _peer(settings, l2, l1, len(y), tol), time.perf_counter()
                peer.fit(X, y)
                once = time.perf_counter() - began
                if once > 1.5 * min(times.values(), default=np.inf):
                    break  # already behind another peer
                if reached(peer) <= goal:
                    times[solver] = once if once > LONG else seconds(partial(peer.fit, X, y))
                    break
                if once > max(LONG, FAR_BEHIND * ours):
                    times[f"{solver}, which is not there yet"] = once
                    break
        if times:
            best = min(times, key=times.__getitem__)
            report_ratio(f"auto, {name}", ours, times[best], best, 2)
        else:
            report(f"auto, {name}", f"{ours * 1e3:,.1f} ms; no peer comes within {CLOSE:g}")


def sgd(X: sparse.csr_array, y: np.ndarray, passes: int = 10) -> None:
    for penalty in "l2", "l1":
        alpha = 1 / len(y)
        ours = LogisticRegression("sgd", learning_rate=0.01, max_iter=passes, tol=0, **{penalty: alpha})
        peer = linear_model.SGDClassifier(
            "log_loss", penalty=penalty, alpha=alpha, learning_rate="constant", eta0=0.01, max_iter=passes, tol=None
        )
        times = seconds(partial(ours.fit, X, y)), seconds(partial(peer.fit, X, y))
        report_ratio(f"sgd, {penalty.upper()}, {passes} passes", *times, "SGDClassifier", 2)


def memory(X: sparse.csr_array, y: np.ndarray) -> None:
    """At the peak of a fit, with the weights that its trace records."""
    strength = 1 / len(y)
    for name, model in [
        ("auto, L2", LogisticRegression(l2=strength)),
        ("auto, L1", LogisticRegression(l1=strength)),
        ("sgd, L2", LogisticRegression("sgd", l2=strength, max_iter=10)),
    ]:
        model.fit(X, y)
        tracemalloc.start()
        model.fit(X, y)
        copies = tracemalloc.get_traced_memory()[1] / (X.data.nbytes + X.indices.nbytes)
        tracemalloc.stop()
        report(f"extra memory, {name}", f"{copies:.2f} copies of the non-zeros", "1 copy", copies <= 1)


def main(rng: np.random.Generator) -> None:
    with warnings.catch_warnings(action="ignore"):
        for shape in SHAPES:
            X, y = messages(rng, *shape)
            heading(f"Words: {X.shape[0]:,} x {X.shape[1]:,}, {X.nnz:,} non-zeros")
            for benchmark in to_the_optimum, sgd, memory:
                benchmark(X, y)
