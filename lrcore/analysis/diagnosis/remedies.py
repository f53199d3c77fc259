"""From a finding to a fix after which training is healthy.

The visitor's optimizer is kept if a trial shows how: first by another rate, then by more iterations as well. Where
none does, or the trials would cost too much, the fix is Auto, which needs no tuning.
"""

from dataclasses import replace

from lrcore.analysis.diagnosis.rates import calm_rate, first_rate, is_noisy, round_setting, safe_rate, starting_at
from lrcore.analysis.diagnosis.symptoms import symptoms
from lrcore.analysis.diagnosis.training import FAR_OFF, training_finding
from lrcore.analysis.diagnosis.trials import Problem, Trials
from lrcore.analysis.findings import BadlyScaled, Changes, NoiseFloor, RateTooHigh, StoppedEarly, TrainingFinding
from lrcore.experiment import Experiment
from lrcore.optim.trace import Stop
from lrcore.optim.train import Optimum
from lrcore.run import Run

USUAL_ITERATIONS = 200
MANY_ITERATIONS = 1000
DECAY_HEADROOM = 10  # a rate that decays to 0 can start this many times above the calm one


class Remedies:
    """The fixes of one diagnosis. They share a budget for trials, and never give two values for one setting."""

    def __init__(self, run: Run, optimum: Optimum) -> None:
        self._run, self._optimum, self._trials = run, optimum, Trials()
        self._offered: Changes = {}
        self._training_fix: Changes = {}
        self._model_fixes: list[tuple[Changes, Changes]] = []

    def for_training(self, finding: TrainingFinding) -> Changes:
        run = self._run
        problem = Problem(run.experiment, run.dataset, run.objective, self._optimum)
        self._training_fix = self._offer(self._mend(problem, finding, {}))
        return self._training_fix

    def for_model(self, change: Changes) -> Changes:
        """A change to the model, with whatever else the changed model needs to train well."""
        change = self._agreed(change)
        if not change:
            return {}
        for earlier_change, fix in self._model_fixes:
            if change == earlier_change:
                return fix
        fix = self._offer(self._trainable(change))
        self._model_fixes.append((change, fix))
        return fix

    def _trainable(self, change: Changes) -> Changes:
        change = change | _safe_start(self._run.experiment)
        experiment = self._run.experiment.changed(**change)
        problem = self._trials.problem(self._run, experiment)
        trial = self._trials.run(problem, experiment, MANY_ITERATIONS) if problem else None
        if problem is None or trial is None:
            return self._untried(change)
        if finding := training_finding(trial, problem.optimum):
            return self._mend(problem, finding, change)
        return change

    def _untried(self, change: Changes) -> Changes:
        """Without a trial, guard against the troubles that the settings alone foretell."""
        if "scaling" in self._training_fix:
            change = change | {"scaling": "zscore"}
        experiment = self._run.experiment.changed(**change)
        solver, preparation = experiment.solver, experiment.preparation
        new_terms = "degree" in change or "features" in change
        if new_terms and preparation.scaling == "none":
            return _with_auto(experiment, change | {"scaling": "zscore"})
        if self._training_fix:  # training already fails, and its fix was tried on another model
            return _with_auto(experiment, change)
        if not solver.first_order:
            return change
        crawls = new_terms and preparation.degree > 1  # powers are correlated, which leaves a narrow valley
        overshoots = first_rate(solver) * experiment.model.l2 > 1  # the penalty alone would step past 0
        if crawls or overshoots or preparation.scaling == "none":
            return _with_auto(experiment, change)
        return change

    def _mend(self, problem: Problem, finding: TrainingFinding, change: Changes) -> Changes:
        """`change`, which made the problem, with the least more that lets a trial pass."""
        experiment = problem.experiment
        change = change | _safe_start(experiment)
        if experiment.solver.min_change > 0 and self._run.trace.stop == Stop.STALLED:
            change = change | {"min_change": 0.0}
        if isinstance(finding, BadlyScaled):
            change = change | {"scaling": "zscore"}
            scaled = self._trials.problem(self._run, experiment.changed(scaling="zscore"))
            if scaled is None:
                return _with_auto(experiment, change)
            if not scaled.objective.penalised:  # then scaling leaves the best loss as it is: keep the closer search's
                best = min(scaled.optimum.loss, problem.optimum.loss)
                scaled = replace(scaled, optimum=replace(scaled.optimum, loss=best))
            problem = scaled

        paces = _paces(problem, finding)
        for iterations in _lengths(experiment.solver.iterations):
            for pace in paces:
                longer = {"iterations": max(iterations, experiment.solver.iterations)}
                candidate = self._agreed(change | pace | longer)
                if self._passes(problem, candidate, iterations):
                    return candidate
        return _with_auto(experiment, change)

    def _passes(self, problem: Problem, candidate: Changes, iterations: int) -> bool:
        if not candidate:
            return False
        experiment = self._run.experiment.changed(**candidate)
        trial = self._trials.run(problem, experiment, iterations)
        if trial is None or symptoms(trial, problem.optimum):
            return False
        solver, done = experiment.solver, trial.trace.iterations
        if trial.trace.stop != Stop.ITERATIONS or done == solver.iterations:
            return True
        # A short trial speaks for a longer run, but with noise only if it is whole and the noise dies down.
        return not is_noisy(solver, problem.objective) or (done == iterations and solver.schedule != "constant")

    def _agreed(self, changes: Changes) -> Changes:
        """With the values that earlier fixes offer, and without what would change nothing."""
        current = self._run.experiment
        return {name: self._offered.get(name, value) for name, value in changes.items() if value != current[name]}

    def _offer(self, changes: Changes) -> Changes:
        fix = self._agreed(changes)
        self._offered |= fix
        return fix


def _lengths(iterations: int) -> list[int]:
    """How long the trials are, the cheapest first."""
    return sorted({min(iterations, USUAL_ITERATIONS), USUAL_ITERATIONS, MANY_ITERATIONS})


def _paces(problem: Problem, finding: TrainingFinding) -> list[Changes]:
    """Changes of rate and schedule that answer the finding, the smallest first."""
    solver, objective = problem.experiment.solver, problem.objective
    if not solver.first_order:
        return [{}]
    rate, calm = first_rate(solver), calm_rate(solver, objective, safe_rate(objective))
    steady, decaying = calm, DECAY_HEADROOM * calm
    if isinstance(finding, RateTooHigh):
        steady, decaying = min(steady, rate / FAR_OFF), min(decaying, rate / FAR_OFF)
    cosine = {"schedule": "cosine", "learning_rate": round_setting("learning_rate", decaying)}
    if isinstance(finding, NoiseFloor):
        return [{"schedule": "cosine"}, cosine] if rate <= decaying else [cosine]

    paces: list[Changes] = []
    if isinstance(finding, StoppedEarly | BadlyScaled) and calm / FAR_OFF <= rate <= calm * FAR_OFF:
        paces.append({})  # the rate is not to blame
    if not isinstance(finding, StoppedEarly) or steady > rate:
        paces.append(starting_at(steady, solver))
    elif not paces:
        paces.append({})  # a lower rate would only stop earlier still
    if is_noisy(solver, objective):
        paces.append(cosine)
    elif solver.schedule == "inverse":  # it may fall too fast for any t0
        paces.append({"schedule": "constant", "learning_rate": round_setting("learning_rate", steady)})
    return paces


def _safe_start(experiment: Experiment) -> Changes:
    """Random weights on unscaled columns round every probability to 0 or 1, which leaves no curvature to go by."""
    if not experiment.solver.first_order and experiment.preparation.scaling == "none":
        return {"start": "zeros"}
    return {}


def _with_auto(experiment: Experiment, change: Changes) -> Changes:
    solver = experiment.solver
    iterations = USUAL_ITERATIONS
    if solver.optimizer == "auto" and solver.iterations >= USUAL_ITERATIONS:
        iterations = MANY_ITERATIONS
    auto = {"optimizer": "auto", "iterations": max(iterations, solver.iterations), "min_change": 0.0}
    return change | auto | _safe_start(experiment.changed(**(change | auto)))
