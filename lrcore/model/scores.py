"""From weights and rows to scores, probabilities and predictions."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from lrcore.model import Floats, Ints, loops
from lrcore.model.rows import Matrix


class Outcome(NamedTuple):
    losses: Floats
    guesses: Ints


def scores(X: Matrix, weights: Floats) -> Floats:
    """z = b + w.x, shaped (n, K); for a stack of weights, (n, stack, K)."""
    flat = weights.reshape(-1, weights.shape[-1])
    z = X @ flat[:, 1:].T
    z += flat[:, 0]
    return z.reshape(X.shape[0], *weights.shape[:-1])


def link(z: Floats) -> Floats:
    """Probabilities for scores shaped (..., K). For two classes K = 1, and it is that of class 1."""
    rows = _as_rows(z)
    p = np.empty_like(rows)
    loops.link_rows(rows, p)
    return p.reshape(z.shape)


def probabilities(z: Floats) -> Floats:
    """A column for every class, also when there are two. 1 - p would round a small probability to 0."""
    if z.shape[-1] == 1:
        return np.concatenate([link(-z), link(z)], axis=-1)
    return link(z)


def log_probabilities(z: Floats) -> Floats:
    """From the scores, shaped (n, K): each class lies as far below the likeliest as its score does."""
    every = np.column_stack([np.zeros(len(z)), z]) if z.shape[1] == 1 else z
    return every - every.max(axis=1, keepdims=True) - outcome(z, every.argmax(axis=1)).losses[:, None]


def outcome(z: Floats, y: Ints | int = 0) -> Outcome:
    """What scores, shaped (..., K), mean for rows whose true class is y."""
    labels = np.empty(z.shape[:-1], np.intp)
    labels[...] = y
    losses, guesses = np.empty(labels.shape), np.empty_like(labels)
    loops.judge_rows(_as_rows(z), labels.ravel(), losses.ravel(), guesses.ravel())
    return Outcome(losses, guesses)


def _as_rows(z: Floats) -> Floats:
    return np.require(z, np.float64, ["C", "W"]).reshape(-1, z.shape[-1])


def with_intercept(X: Matrix) -> Matrix:
    if sparse.issparse(X):
        return sparse.hstack([sparse.csr_array(np.ones((X.shape[0], 1))), X], format="csr")
    ones_first = np.empty((len(X), X.shape[1] + 1))
    ones_first[:, 0], ones_first[:, 1:] = 1.0, X
    return ones_first
