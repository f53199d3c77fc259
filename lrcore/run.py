"""Experiment -> Run: the one place where the pipeline is assembled."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from lrcore.data import builtin
from lrcore.data.prepare import Dataset, Rows, prepare
from lrcore.experiment import Experiment, Model
from lrcore.model import Floats
from lrcore.model.objective import Objective, balanced_weights
from lrcore.model.scores import Outcome, outcome, probabilities, scores
from lrcore.optim.loop import Watcher
from lrcore.optim.trace import Stop, Trace
from lrcore.optim.train import train
from lrcore.predictor import Predictor
from lrcore.reading.table import Table


@dataclass(frozen=True, eq=False)
class Run:
    experiment: Experiment
    dataset: Dataset
    objective: Objective
    trace: Trace

    def __repr__(self) -> str:
        lines = [f"Run of {self.experiment.solver.optimizer}", repr(self.dataset), repr(self.trace)]
        if self.has_test_rows:
            lines.append(f"Test accuracy {self.test_accuracy:.1%}, log-loss {self.test_log_loss:.4g}")
        return "\n  ".join(lines)

    @property
    def weights(self) -> Floats:
        return self.trace.weights[-1]

    @property
    def has_test_rows(self) -> bool:
        return len(self.dataset.test.y) > 0

    @property
    def as_it_ran(self) -> Experiment:
        """The experiment that repeats this run: one that was cut short is repeated for as long as it ran."""
        if self.trace.stop in (Stop.INTERRUPTED, Stop.TIME_LIMIT):
            return self.experiment.replace(iterations=max(1, self.trace.iterations))
        return self.experiment

    @cached_property
    def _on_test(self) -> Outcome:
        return outcome(scores(self.dataset.test.X, self.weights), self.dataset.test.y)

    @property
    def test_correct(self) -> int:
        return int(self.dataset.test.counts @ (self._on_test.guesses == self.dataset.test.y))

    @property
    def test_log_loss(self) -> float | None:
        if not self.has_test_rows:
            return None
        return float(np.average(self._on_test.losses, weights=self.dataset.test.counts))

    @property
    def test_accuracy(self) -> float | None:
        if not self.has_test_rows:
            return None
        return self.test_correct / self.dataset.test.cases.total

    def probabilities(self, rows: Rows) -> Floats:
        return probabilities(scores(rows.X, self.weights))

    def predictor(self, threshold: float = 0.5) -> Predictor:
        dataset = self.dataset
        impute = self.experiment.preparation.impute
        return Predictor(
            dataset.target, dataset.classes, dataset.schema, dataset.terms, self.weights, impute, threshold
        )


def run(experiment: Experiment, table: Table | pd.DataFrame | None = None, *, time_limit: float | None = None) -> Run:
    """Prepare the experiment's dataset, or `table`, and train on it.

    An own table is trained to the optimum, unless the experiment picks an optimizer. Its words get an L2 penalty,
    unless it picks a penalty.
    """
    dataset = prepare(table_for(experiment, table), experiment.preparation)
    if table is not None:
        experiment = experiment.for_own_table()
    if table is not None and dataset.texts:
        experiment = experiment.for_words(dataset.train.cases.total)
    return fit(experiment, dataset, time_limit)


def table_for(experiment: Experiment, table: Table | pd.DataFrame | None) -> Table:
    if table is None:
        return builtin.load(experiment.source)
    if isinstance(table, pd.DataFrame):
        return Table.of(table)
    return table


def fit(
    experiment: Experiment, dataset: Dataset, time_limit: float | None = None, watcher: Watcher | None = None
) -> Run:
    """The second half of `run`, for callers that keep the prepared dataset."""
    objective = objective_for(dataset, experiment.model)
    return Run(experiment, dataset, objective, train(objective, experiment.solver, time_limit, watcher))


def objective_for(dataset: Dataset, model: Model) -> Objective:
    classes, rows = len(dataset.classes), dataset.train
    counts = rows.cases.weights
    weights = balanced_weights(rows.y, classes, counts) if model.class_weight == "balanced" else np.ones(classes)
    return Objective(rows.X, rows.y, weights, model.l2, model.l1, counts)
