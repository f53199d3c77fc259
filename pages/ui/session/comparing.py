"""Fitting several models on the cases that all of them can use, within the server's memory and time."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from lrcore import DataError, Experiment, limits
from lrcore.analysis.design import Design, design_of
from lrcore.analysis.inference import SUGGESTED_L2, fit_design
from lrcore.analysis.lineup import Lineup, line_up
from lrcore.analysis.summary import Summary
from lrcore.data.cases import Cases
from lrcore.data.encoding import learn_columns
from lrcore.data.prepare import Dataset
from lrcore.data.selection import select
from lrcore.data.terms import count_terms, interactions_among
from lrcore.display.comparison import Steps, side_by_side
from lrcore.experiment import UPLOAD, Preparation
from lrcore.reading.table import Table
from pages.ui.server import scheduler
from pages.ui.server.uploads import BYTES_PER_CELL
from pages.ui.session import compute, state

PASSES = 300  # over a model's cells: its fit, its folds and its features alone
COPIES = 2  # of a model's cells, while it is being fitted


class Compared(NamedTuple):
    """It holds no fit, since each of those has its own copy of the rows."""

    html: str  # empty if no model could be fitted
    cases: int
    lost: int  # cases that some model cannot use
    lost_to: list[str]  # those models
    could_use_more: bool  # some model has the features of rows that the current one drops
    refused: dict[str, str]  # why a model is left out
    is_separated: bool  # in some model, or by some feature alone
    finished: bool


class _Candidate(NamedTuple):
    preparation: Preparation
    complete: np.ndarray  # for each of the offered cases: has it all the model's features?
    terms: int
    could_use_more: bool


def compared(experiment: Experiment, models: dict[str, Experiment], steps: Steps) -> Compared:
    """On the training cases of `experiment`, since a split of each model's own would hold other rows."""
    table, dataset, view = compute.table(experiment), compute.dataset(experiment), state.visit().view
    all_rows, preparation = view.fit_rows == "all", experiment.preparation
    folded = f"training {dataset.unit}s" if preparation.test_share and not all_rows else ""
    write = partial(side_by_side, steps=steps, folded=folded)

    def make(_: Compared | None) -> Compared:
        cases = dataset.train.cases  # in this order, and with the split's seed, they fall into the folds of Quality
        if all_rows and (preparation.test_share or preparation.removed):
            cases = select(table, preparation).cases
        cases = cases.take(cases.ids >= 0)  # points added by hand are not in the table
        candidates: dict[str, _Candidate] = {}
        refused = {}

        def cells() -> int:
            return len(cases.y) * sum(candidate.terms for candidate in candidates.values())

        with compute.turn(len(cases.y) * len(models)):
            for name, model in models.items():
                try:
                    candidates[name] = _candidate(table, model.preparation, dataset, cases)
                    _require_room(experiment, cells())
                except DataError as error:
                    candidates.pop(name, None)
                    refused[name] = str(error)
        with compute.turn(PASSES * (len(dataset.classes) - 1) * cells()):
            return _fit_together(table, candidates, cases, refused, view.remedy, preparation.split_seed, write)

    key = "models", tuple((name, model.preparation) for name, model in models.items()), all_rows, view.remedy, view.per
    return compute.within_time(experiment, key, make, lambda found: found.finished)


def _candidate(table: Table, preparation: Preparation, dataset: Dataset, cases: Cases) -> _Candidate:
    positive = dataset.classes[1] if len(dataset.classes) == 2 else ""
    preparation = replace(preparation, impute=False, positive=positive)
    selected = select(table, preparation)
    if tuple(selected.classes.labels) != dataset.classes:
        raise DataError("Its complete rows hold other classes than those of the current model.")
    columns = learn_columns(selected.features, selected.cases, preparation, medians=False)
    terms = count_terms(columns, preparation.degree, interactions_among(columns, preparation))
    return _Candidate(preparation, np.isin(cases.ids, selected.cases.ids), terms, selected.dropped < dataset.dropped)


def _require_room(experiment: Experiment, cells: int) -> None:
    """All the models are held at once, for the tests between them."""
    is_upload = experiment.source.dataset == UPLOAD
    limit = limits.CELLS if is_upload else limits.BUILT_IN_CELLS
    limits.require(cells, limit, "cells in the models together", "Remove a pin, or choose fewer terms.")
    if is_upload:
        scheduler.upload_bytes.admit(COPIES * BYTES_PER_CELL * cells)
    elif cells > compute.ALWAYS_ADMITTED:
        scheduler.built_in_cells.admit(cells)


def _fit_together(
    table: Table,
    candidates: dict[str, _Candidate],
    cases: Cases,
    refused: dict[str, str],
    remedy: bool,
    seed: int,
    write: Callable[[Lineup], str],
) -> Compared:
    """A model that cannot be fitted is left out, and the others get back the cases that it had cost them."""
    deadline = time.monotonic() + limits.SECONDS / 2

    def fit(design: Design) -> Summary:
        state.abandon_if_stale()
        plain = fit_design(design, time_limit=limits.SECONDS / 4)
        if plain.method != "none" or not remedy:
            return plain
        two = len(design.classes.labels) == 2
        return fit_design(design, two, 0.0 if two else SUGGESTED_L2, limits.SECONDS / 4)

    fits: dict[str, Summary] = {}
    shared = np.ones(len(cases.y), dtype=bool)
    for name, candidate in candidates.items():
        narrower = shared & candidate.complete
        due = [name] if np.array_equal(narrower, shared) else [*fits, name]
        try:
            if time.monotonic() > deadline:
                raise DataError("The models before it took all the time that there is.")
            fits |= {one: fit(design_of(table, candidates[one].preparation, cases.take(narrower))) for one in due}
            shared = narrower
        except DataError as error:
            refused[name] = str(error)
    if not fits:
        return Compared("", 0, 0, [], False, refused, is_separated=False, finished=False)
    lineup = line_up(fits, fit, deadline - time.monotonic(), seed)
    return Compared(
        html=write(lineup),
        cases=lineup.first.n_rows,
        lost=cases.take(~shared).total,
        lost_to=[name for name in fits if not candidates[name].complete.all()],
        could_use_more=any(candidates[name].could_use_more for name in fits),
        refused=refused,
        is_separated=any(one.method != "ordinary" for one in [*fits.values(), *lineup.alone]),
        finished=lineup.finished and not refused,  # a refusal may be for want of time or room just now
    )
