"""From weights and rows to scores, probabilities and predictions."""

from typing import NamedTuple

import numpy as np

from lrcore.model import Floats, Ints, kernels


class Outcome(NamedTuple):
    probabilities: Floats  # (..., K); for two classes K = 1, the probability of class 1
    losses: Floats
    guesses: Ints


def scores(X: Floats, weights: Floats) -> Floats:
    """z = b + w.x, shaped (n, K); for a stack of weights, (n, stack, K)."""
    flat = weights.reshape(-1, weights.shape[-1])
    z = X @ flat[:, 1:].T
    z += flat[:, 0]
    return z.reshape(len(X), *weights.shape[:-1])


def outcome(z: Floats, y: Ints | int = 0) -> Outcome:
    """What scores, shaped (..., K), mean for rows whose true class is y."""
    probabilities = np.array(z, dtype=np.float64, order="C")
    labels = np.empty(z.shape[:-1], np.intp)
    labels[...] = y
    losses, guesses = np.empty(labels.shape), np.empty_like(labels)
    kernels.link_rows(probabilities.reshape(-1, z.shape[-1]), labels.ravel(), losses.ravel(), guesses.ravel())
    return Outcome(probabilities, losses, guesses)


def probabilities(z: Floats) -> Floats:
    """A column for every class, also when there are two. 1 - p would round a small probability to 0."""
    if z.shape[-1] == 1:
        return np.concatenate([outcome(-z).probabilities, outcome(z).probabilities], axis=-1)
    return outcome(z).probabilities


def with_intercept(X: Floats) -> Floats:
    ones_first = np.empty((len(X), X.shape[1] + 1))
    ones_first[:, 0], ones_first[:, 1:] = 1.0, X
    return ones_first
