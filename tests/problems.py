"""Seeded problems, and the objective written out in plain NumPy as an oracle."""

import numpy as np
from scipy.special import log_softmax

from lrcore.experiment import Solver
from lrcore.optim.table import OPTIMIZERS

FIRST_ORDER = [name for name in OPTIMIZERS if Solver(optimizer=name).first_order]


def overlapping(rows=300, columns=4, classes=2, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, columns))
    z = X @ rng.standard_normal((columns, classes)) / np.sqrt(columns)
    return X, (z + rng.gumbel(size=z.shape)).argmax(axis=1)


def loss(X, y, coef, intercept, l2=0.0, l1=0.0, class_weight=None):
    z = X @ coef.T + intercept
    z = np.column_stack([np.zeros(len(z)), z]) if z.shape[1] == 1 else z
    losses = -log_softmax(z, axis=1)[np.arange(len(y)), y] * (1 if class_weight is None else class_weight[y])
    return losses.mean() + l2 / 2 * (coef**2).sum() + l1 * abs(coef).sum()


def loss_of(model, X, y, **penalty):
    return loss(X, y, model.coef_, model.intercept_, **penalty)
