"""Trying settings out before they are offered. Work is counted, not timed, so a run always gets the same advice."""

from dataclasses import dataclass, replace

import numpy as np

from lrcore.analysis.diagnosis.rates import is_noisy
from lrcore.data.prepare import Dataset
from lrcore.data.terms import count_terms, unscaled_terms
from lrcore.data.words import with_words
from lrcore.errors import DataError
from lrcore.experiment import Experiment, Preparation, Solver
from lrcore.model.cost import work
from lrcore.model.objective import Objective
from lrcore.optim.auto import OVERHEAD
from lrcore.optim.loop import minimise
from lrcore.optim.trace import Stop
from lrcore.optim.train import Optimum
from lrcore.run import Run, objective_for

# Work is in the units of `work`.
BUDGET = 170_000_000  # for all the trials of one diagnosis: a few tens of milliseconds
RECORDING = 25_000  # what Python adds to an iteration of descent
NOISY_PASSES = 4  # shuffling and small batches make a pass this much dearer
SEARCH_PASSES = 2  # a step with a line search
MATRIX_SPEED = 6  # matrix products do this much more in the time of a pass
STEPS_PER_HESSIAN = 8  # for the methods that do not take one at every step
CELL_WORK = 20  # to rebuild one cell of the training matrix

SHORTEST = 25  # a trial that must be cut to fewer iterations is not worth starting
SEARCH = Solver(optimizer="auto", iterations=100, tol=1e-5)


@dataclass(frozen=True, eq=False)
class Problem:
    """What training would face under an experiment. Only the dataset's training rows follow that experiment."""

    experiment: Experiment
    dataset: Dataset
    objective: Objective
    optimum: Optimum


class Trials:
    """Each method gives None for what the budget no longer covers."""

    def __init__(self) -> None:
        self.left = BUDGET

    def problem(self, run: Run, experiment: Experiment) -> Problem | None:
        """The run's problem under another scaling, degree, penalty or class weighting."""
        dataset, preparation = run.dataset, experiment.preparation
        if preparation.features != run.experiment.preparation.features:
            return None  # the run does not hold the other columns
        if preparation != run.experiment.preparation:
            terms = count_terms(dataset.terms.columns, preparation.degree, dataset.terms.interactions)
            cost = CELL_WORK * run.objective.rows * terms
            if cost + SHORTEST * _iteration_work(run.objective, SEARCH) > self.left:
                return None
            self.left -= cost
            try:
                dataset = _prepared_again(dataset, preparation)
            except DataError:  # unscaled powers can be too large to compute with
                return None
        objective = objective_for(dataset, experiment.model)
        search = self._run(experiment, dataset, objective, SEARCH)
        if search is None:
            return None
        reached = search.trace.stop in (Stop.CONVERGED, Stop.STALLED)
        optimum = Optimum(search.weights, float(search.trace.losses[-1]), None, reached)
        return Problem(experiment, dataset, objective, optimum)

    def run(self, problem: Problem, experiment: Experiment, iterations: int) -> Run | None:
        """The experiment's solver on the problem, for at most this many iterations."""
        solver = replace(experiment.solver, iterations=min(iterations, experiment.solver.iterations))
        return self._run(experiment, problem.dataset, problem.objective, solver)

    def _run(self, experiment: Experiment, dataset: Dataset, objective: Objective, solver: Solver) -> Run | None:
        cost = _iteration_work(objective, solver)
        affordable = self.left // cost
        if affordable < min(SHORTEST, solver.iterations):
            return None
        trace = minimise(objective, replace(solver, iterations=min(solver.iterations, affordable)))
        self.left -= cost * trace.iterations
        return Run(experiment, dataset, objective, trace)


def _iteration_work(objective: Objective, solver: Solver) -> int:
    if is_noisy(solver, objective):
        return RECORDING + NOISY_PASSES * work(objective)
    if solver.first_order:
        return RECORDING + work(objective)
    if objective.sparse and not solver.exact:  # a Hessian of words seldom pays, so it is seldom taken
        return OVERHEAD + SEARCH_PASSES * work(objective)
    hessian = (objective.rows + objective.size) * objective.size**2 // MATRIX_SPEED
    if not solver.exact and objective.l1 == 0:  # proximal steps take one every time, too
        hessian //= STEPS_PER_HESSIAN
    return OVERHEAD + SEARCH_PASSES * work(objective) + hessian


def _prepared_again(dataset: Dataset, preparation: Preparation) -> Dataset:
    """The same training rows with another scaling or degree."""
    train = dataset.train
    terms = unscaled_terms(dataset.terms.columns, preparation.degree, 0, dataset.terms.interactions)
    terms = replace(terms, vocabularies=dataset.terms.vocabularies)
    raw = dataset.terms.raw(train.X)
    from_table = train.ids >= 0
    with np.errstate(over="ignore", invalid="ignore"):  # `fill` refuses what overflows
        X = terms.apply(raw[from_table], preparation.scaling, train.cases.take(from_table).weights)
        added = terms.apply(raw[train.ids < 0])  # points added by hand come last, and do not affect the scaling
    words = [train.X[:, len(dataset.terms.centre) :]] if dataset.texts else []
    return replace(dataset, train=train._replace(X=with_words(np.concatenate([X, added]), words)), terms=terms)
