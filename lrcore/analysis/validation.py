"""Judging settings on rows that were held out from the fit. Preparation is learned again in each fold."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from lrcore.analysis.history import curves
from lrcore.data.prepare import Dataset, Rows, prepare
from lrcore.errors import DataError
from lrcore.experiment import Experiment, Model, Solver
from lrcore.model import Floats
from lrcore.model.cost import work
from lrcore.optim.loop import Watcher, minimise
from lrcore.optim.sampling import sample
from lrcore.optim.trace import Stop
from lrcore.reading.table import Table
from lrcore.run import fit, objective_for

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
    rows: int
    complete: bool  # False if a fit ran out of time


def folds(table: Table, experiment: Experiment, parts: list[Rows], count: int) -> Iterator[Dataset]:
    index, y = np.concatenate([part.ids for part in parts]), np.concatenate([part.y for part in parts])
    index, y = index[index >= 0], y[index >= 0]
    rarest = int(np.bincount(y, minlength=2).min())
    if rarest < 2:
        raise DataError("A class has too few rows to hold any of them out.")
    splitter = StratifiedKFold(min(count, rarest), shuffle=True, random_state=experiment.preparation.split_seed)
    for train, test in splitter.split(index, y):
        yield prepare(table, experiment.preparation, (index[train], index[test]))


def cross_validate(
    table: Table,
    experiment: Experiment,
    dataset: Dataset,
    count: int,
    time_limit: float | None = None,
    watcher: Watcher | None = None,
) -> pd.DataFrame:
    """Stratified folds over all the rows; a line for each fold."""
    lines = []
    for fold in folds(table, experiment, [dataset.train, dataset.test], count):
        run = fit(experiment, fold, time_limit and time_limit / count, watcher)
        held_out = curves(fold.test.X, fold.test.y, np.ones(len(fold.classes)), run.weights[None])
        lines.append((held_out.rows, held_out.accuracy[0], held_out.loss[0], run.trace.stop))
    return pd.DataFrame(lines, columns=["rows", "accuracy", "log_loss", "stop"], index=range(1, len(lines) + 1))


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
    held_out = [
        curves(fold.test.X, fold.test.y, class_weight, optima(fold)).loss
        for fold in islice(folds(table, experiment, [rows], PATH_FOLDS), count)
    ]
    return Path(
        STRENGTHS,
        weights,
        curves(rows.X, rows.y, class_weight, weights).loss,
        np.mean(held_out, axis=0),
        len(held_out),
        len(rows.y),
        Stop.TIME_LIMIT not in stops,
    )
