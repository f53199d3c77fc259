"""The scikit-learn adapter."""

import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, assert_all_finite, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from lrcore.errors import DataError, SettingError
from lrcore.experiment import SEEDS, SETTINGS, Solver
from lrcore.model import Floats, Ints
from lrcore.model.objective import Objective, balanced_weights
from lrcore.model.scores import log_probabilities, outcome, probabilities, scores
from lrcore.optim.trace import Stop
from lrcore.optim.train import fit

_SOLVER = (
    "optimizer",
    "learning_rate",
    "batch_size",
    "momentum",
    "nesterov",
    "schedule",
    "t0",
    "t1",
    "start",
    "tol",
    "min_change",
)
FEW_CLASSES = 20  # with more, scikit-learn needs all of y to judge whether they are classes at all


class SeparationWarning(ConvergenceWarning):
    """The classes can be split perfectly, so no finite weights are the best."""


class LogisticRegression(ClassifierMixin, BaseEstimator):
    """Logistic regression: sigmoid for two classes, softmax for more.

    It minimises the mean log-loss + l2/2 |w|^2 + l1 |w|_1 on X as given, dense or sparse; scikit-learn's C is
    1 / (l2 * n), where n is the rows or the sum of their weights. The parameters are listed in docs/python.md. After
    `fit` it has `coef_`, `intercept_`, `classes_`, `n_iter_` and `trace_`, whose `stop` says why training ended.
    """

    def __init__(
        self,
        optimizer: str = "auto",
        *,
        learning_rate: float = 0.1,
        max_iter: int = 1000,
        tol: float = 1e-6,
        l2: float = 0.0,
        l1: float = 0.0,
        class_weight: str | Mapping[Any, float] | None = None,
        batch_size: int = 0,
        momentum: float = 0.9,
        nesterov: bool = False,
        schedule: str = "constant",
        t0: float = 5.0,
        t1: float = 50.0,
        start: str = "zeros",
        min_change: float = 0.0,
        time_limit: float | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.optimizer = optimizer
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.tol = tol
        self.l2 = l2
        self.l1 = l1
        self.class_weight = class_weight
        self.batch_size = batch_size
        self.momentum = momentum
        self.nesterov = nesterov
        self.schedule = schedule
        self.t0 = t0
        self.t1 = t1
        self.start = start
        self.min_change = min_change
        self.time_limit = time_limit
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A row with a `sample_weight` of 3 counts as three such rows, and one with 0 as none."""
        solver = self._solver()
        l2, l1 = (SETTINGS[name].check(name, getattr(self, name), capped=False) for name in ("l2", "l1"))
        if _plain_arrays(X, y) and not hasattr(self, "feature_names_in_"):
            self.n_features_in_ = X.shape[1]  # scikit-learn's checks would take a third of a small fit
        else:
            X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64, order="C", ensure_all_finite=False)
        counts = None if sample_weight is None else _counts(sample_weight, len(y))
        if counts is not None and not counts.all():
            X, y, counts = X[counts > 0], y[counts > 0], counts[counts > 0]
            if (y == y[0]).all():
                raise DataError(f"Only one class, {y[0]}, has a sample_weight above 0; at least two are needed.")
        labels = self._learn_classes(y)
        objective = Objective(X, labels, self._class_weights(labels, counts), l2, l1, counts)
        if not _can_be_squared(objective):
            assert_all_finite(objective.X, input_name="X")
            raise DataError("X holds numbers too large to square. Divide those columns by a power of ten.")

        trace, separation = fit(objective, solver, self.time_limit)
        self.trace_, self.n_iter_, weights = trace, trace.iterations, trace.weights[-1]
        self.intercept_, self.coef_ = weights[:, 0].copy(), weights[:, 1:].copy()

        if trace.stop == Stop.DIVERGED:
            rate = "t0" if self.schedule == "inverse" else "learning_rate"
            advice = f"Lower {rate}, or scale the features."
            if l2:
                advice = f"Lower {rate} or l2, or scale the features."
            warnings.warn(f"Training diverged; the last finite weights are kept. {advice}", ConvergenceWarning, 2)
        elif separation:
            names = getattr(self, "feature_names_in_", [f"column {j}" for j in range(X.shape[1])])
            cause = separation.describe(list(names), [str(label) for label in self.classes_])
            warnings.warn(f"Separation: {cause} No finite optimum exists; set l2 above 0.", SeparationWarning, 2)
        elif trace.stop != Stop.CONVERGED and self.tol > 0 and not solver.first_order and not self.min_change:
            warnings.warn(f"Training stopped short of the optimum: {trace.stop}.", ConvergenceWarning, 2)
        elif trace.stop == Stop.STALLED and self.tol > 0 and not self.min_change:
            warnings.warn('Training stalled short of the optimum. Use optimizer="auto".', ConvergenceWarning, 2)
        return self

    def decision_function(self, X: Any) -> Floats:
        z = self._scores(X)
        return z[:, 0] if z.shape[1] == 1 else z

    def predict_proba(self, X: Any) -> Floats:
        return probabilities(self._scores(X))

    def predict_log_proba(self, X: Any) -> Floats:
        return log_probabilities(self._scores(X))

    def predict(self, X: Any) -> np.ndarray:
        guesses = outcome(self._scores(X)).guesses
        return self.classes_[guesses]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _scores(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        return scores(X, np.column_stack([self.intercept_, self.coef_]))

    def _solver(self) -> Solver:
        values = {name: SETTINGS[name].check(name, getattr(self, name), capped=name == "momentum") for name in _SOLVER}
        if self.time_limit is not None:
            SETTINGS["tol"].check("time_limit", self.time_limit, capped=False)
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = int(check_random_state(seed).randint(SEEDS, dtype=np.int64))
        return Solver(
            **values,
            iterations=SETTINGS["iterations"].check("max_iter", self.max_iter, capped=False),
            seed=SETTINGS["seed"].check("random_state", seed),
        )

    def _learn_classes(self, y: np.ndarray) -> Ints:
        if y.dtype.kind == "i" and y.min() == 0 and 0 < y.max() < len(y):
            counts = np.bincount(y)
            if counts.all():  # the labels are 0, 1, 2 ... already
                self.classes_ = np.arange(len(counts), dtype=y.dtype)
                return y
        labels, classes = pd.factorize(y, sort=True)
        if (labels < 0).any():
            raise DataError("y holds missing labels.")
        if classes.dtype.kind not in "iubU":
            check_classification_targets(classes if len(classes) <= FEW_CLASSES else y)
        if len(classes) < 2:
            raise DataError(f"y holds only one class, {classes[0]}; at least two are needed.")
        self.classes_ = np.asarray(classes, dtype=y.dtype)
        return labels

    def _class_weights(self, labels: Ints, counts: Floats | None) -> Floats:
        if isinstance(self.class_weight, str) and self.class_weight == "balanced":
            return balanced_weights(labels, len(self.classes_), counts)
        given = {} if self.class_weight is None else self.class_weight
        if not isinstance(given, Mapping):
            raise SettingError('class_weight must be None, "balanced" or a dict of label: weight')
        known = self.classes_.tolist()
        unknown = [label for label in given if label not in known]
        unweighted = [label for label in known if label not in given]
        if unknown and unweighted:  # a spare label alone is no slip: a fold may lack a class
            raise SettingError(f"class_weight names labels that y does not hold: {unknown}")
        weights = np.array([given.get(label, 1.0) for label in known], dtype=np.float64)
        if not ((weights > 0) & np.isfinite(weights)).all():
            raise SettingError("class_weight must hold positive numbers")
        return weights


def _counts(sample_weight: Any, rows: int) -> Floats:
    try:
        counts = np.asarray(sample_weight, np.float64)
    except (TypeError, ValueError):
        raise DataError("sample_weight must hold numbers, one for each row.") from None
    if counts.ndim == 0:  # one number for all rows, as scikit-learn allows
        counts = np.full(rows, counts)
    if counts.shape != (rows,):
        raise DataError(f"sample_weight needs one number for each of the {rows:,} rows, but has shape {counts.shape}.")
    if not np.isfinite(counts).all():
        raise DataError("sample_weight holds NaN or infinity.")
    if (counts < 0).any():
        raise DataError("sample_weight holds negative numbers.")
    if not counts.any():
        raise DataError("Every sample_weight is zero, so there is nothing to fit.")
    return counts / counts.max()  # only their ratios matter, and these can be summed without overflow


def _can_be_squared(objective: Objective) -> bool:
    if objective.sparse:
        return bool(np.isfinite(np.einsum("i,i", objective.X.data, objective.X.data)))
    return bool(np.isfinite(objective.moments[1]).all())  # the moments are needed anyway, which saves a pass


def _plain_arrays(X: Any, y: Any) -> bool:
    if type(X) is not np.ndarray or type(y) is not np.ndarray:
        return False
    right_types = X.dtype == np.float64 and y.dtype.kind in "iub"
    return right_types and X.ndim == 2 and X.size > 0 and y.shape == X.shape[:1]
