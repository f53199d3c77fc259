"""Judging settings on rows that were held out from the fit. Preparation is learned again in each fold."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from lrcore.analysis.history import curves_of
from lrcore.analysis.metrics import commonest_class
from lrcore.data import cases
from lrcore.data.cases import Cases
from lrcore.data.prepare import Dataset, Rows, prepare
from lrcore.errors import DataError
from lrcore.experiment import Experiment, Model, Solver
from lrcore.model import Floats, Ints
from lrcore.model.cost import work
from lrcore.model.scores import outcome, scores
from lrcore.optim.loop import Watcher, minimise
from lrcore.optim.sampling import sample
from lrcore.optim.trace import Stop
from lrcore.predictor import decide
from lrcore.reading.table import Table
from lrcore.run import Run, fit, objective_for, table_for

FOLDS = 5
STRENGTHS = np.array([float(f"{value:.1g}") for value in np.logspace(1, -5, 13)])
PATH_ROWS = 5000
PATH_FOLDS = 4
PATH_WORK = 400_000  # a larger problem is judged on the first fold alone


@dataclass(frozen=True, eq=False)
class Path:
    strengths: Floats
    weights: Floats  # (strengths, K, d + 1)
    train_loss: Floats
    validation_loss: Floats
    folds: int
    cases: int
    complete: bool  # False if a fit ran out of time


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Rows with the predictions of a fit that did not see them: the test rows, or every row in its fold.

    With counts it is the cases that are held out, so a row of the table can appear once for each class and fold.
    """

    ids: Ints  # places in the table
    y: Ints
    counts: Ints
    p: Floats
    losses: Floats
    majority: Ints  # the commonest class among the rows that each row's fit learned from
    fold: Ints  # from 1; test rows have 0
    stops: tuple[Stop, ...]  # how each fold's fit ended; empty for test rows
    unit: str  # "row" or "case"

    @property
    def cases(self) -> Cases:
        return Cases(self.ids, self.y, self.counts)

    @property
    def folds(self) -> int:
        return len(self.stops)

    @property
    def log_loss(self) -> float:
        return self._mean(self.losses)

    @property
    def baseline(self) -> float:
        return self._mean(self.majority == self.y)

    def accuracy(self, threshold: float = 0.5) -> float:
        return self._mean(decide(self.p, threshold) == self.y)

    def by_fold(self, threshold: float = 0.5) -> pd.DataFrame:
        right, lines = decide(self.p, threshold) == self.y, []
        for number, stop in enumerate(self.stops, 1):
            own = self.fold == number
            lines.append((int(self.counts[own].sum()), self._mean(right, own), self._mean(self.losses, own), stop))
        return pd.DataFrame(lines, columns=["rows", "accuracy", "log_loss", "stop"], index=range(1, self.folds + 1))

    def mistakes(self, threshold: float, most: int) -> pd.DataFrame:
        """The rows that are surest of a wrong class, surest first: id, true, predicted, probability and cases.

        A row that is mistaken in several folds is listed once, with its highest probability and all those cases.
        """
        guesses = decide(self.p, threshold)
        wrong = np.flatnonzero(guesses != self.y)
        rows = {"id": self.ids[wrong], "true": self.y[wrong], "predicted": guesses[wrong]}
        found = pd.DataFrame(rows | {"probability": self.p[wrong, guesses[wrong]], "cases": self.counts[wrong]})
        merged = found.groupby(list(rows), sort=False, as_index=False).agg({"probability": "max", "cases": "sum"})
        return merged.sort_values("probability", ascending=False, kind="stable", ignore_index=True).head(most)

    def _mean(self, values: np.ndarray, among: np.ndarray | slice = slice(None)) -> float:
        return float(np.average(values[among], weights=self.counts[among]))


def held_out(run: Run, table: Table | pd.DataFrame | None = None) -> HeldOut:
    """What a run is judged on: its test rows or, if it has none, cross-validation on the `table` that it was given."""
    if run.has_test_rows:
        return on_test_rows(run)
    return out_of_fold(table_for(run.experiment, table), run.as_it_ran, run.dataset)


def on_test_rows(run: Run) -> HeldOut:
    test = run.dataset.test
    return HeldOut(
        ids=test.ids,
        y=test.y,
        counts=test.counts,
        p=run.probabilities(test),
        losses=outcome(scores(test.X, run.weights), test.y).losses,
        majority=np.full(len(test.y), commonest_class(run.dataset)),
        fold=np.zeros(len(test.y), np.intp),
        stops=(),
        unit=run.dataset.unit,
    )


def folds(table: Table, experiment: Experiment, parts: list[Rows], count: int) -> Iterator[Dataset]:
    rows = Cases.joined([part.cases for part in parts])
    for pair in cases.folds(rows.take(rows.ids >= 0), count, experiment.preparation.split_seed):
        try:
            fold = prepare(table, experiment.preparation, pair)
        except DataError as error:
            raise DataError(f"Cross-validation fails on one of its folds. {error}") from error
        yield fold


def out_of_fold(
    table: Table,
    experiment: Experiment,
    dataset: Dataset,
    count: int = FOLDS,
    time_limit: float | None = None,
    watcher: Watcher | None = None,
) -> HeldOut:
    """Cross-validation on stratified folds: every case is predicted by a fit on the other folds."""
    parts, stops = [], []
    for fold in folds(table, experiment, [dataset.train, dataset.test], count):
        run = fit(experiment, fold, time_limit and time_limit / count, watcher)
        parts.append(on_test_rows(run))
        stops.append(run.trace.stop)
    return HeldOut(
        ids=np.concatenate([part.ids for part in parts]),
        y=np.concatenate([part.y for part in parts]),
        counts=np.concatenate([part.counts for part in parts]),
        p=np.concatenate([part.p for part in parts]),
        losses=np.concatenate([part.losses for part in parts]),
        majority=np.concatenate([part.majority for part in parts]),
        fold=np.concatenate([np.full(len(part.y), number) for number, part in enumerate(parts, 1)]),
        stops=tuple(stops),
        unit=dataset.unit,
    )


def regularisation_path(
    table: Table,
    experiment: Experiment,
    dataset: Dataset,
    penalty: str,
    time_limit: float | None = None,
    watcher: Watcher | None = None,
) -> Path:
    """The optimum at each strength of `penalty`, "l2" or "l1", judged on folds of the training rows."""
    rows = Rows._make(values[:PATH_ROWS] for values in dataset.train)
    count = PATH_FOLDS if work(objective_for(dataset, experiment.model)) < PATH_WORK else 1
    each = time_limit and time_limit / (len(STRENGTHS) * (count + 1))
    stops = set()

    def optima(data: Dataset) -> Floats:
        found: list[Floats] = []
        for strength in STRENGTHS:  # each starts from the one before
            model = Model(**vars(experiment.model) | {penalty: strength})
            objective = sample(objective_for(data, model), PATH_ROWS)
            solver = Solver(optimizer="auto", iterations=60, tol=1e-4)
            trace = minimise(objective, solver, each, watcher, found[-1] if found else None)
            found.append(trace.weights[-1])
            stops.add(trace.stop)
        return np.array(found)

    class_weight, weights = objective_for(dataset, experiment.model).class_weight, optima(dataset)
    losses = [
        curves_of(fold.test, class_weight, optima(fold)).loss
        for fold in islice(folds(table, experiment, [rows], PATH_FOLDS), count)
    ]
    return Path(
        STRENGTHS,
        weights,
        curves_of(rows, class_weight, weights).loss,
        np.mean(losses, axis=0),
        len(losses),
        rows.cases.total,
        Stop.TIME_LIMIT not in stops,
    )
