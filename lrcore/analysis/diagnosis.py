"""Why a run went wrong, and which setting puts it right. Findings come most important first."""

import math
from dataclasses import replace

import numpy as np

from lrcore.analysis.findings import Finding
from lrcore.analysis.history import History
from lrcore.analysis.metrics import baseline, confusion
from lrcore.data.prepare import Dataset
from lrcore.data.terms import count_terms, unscaled_terms
from lrcore.experiment import FIRST_ORDER, SETTINGS, Solver
from lrcore.model import Floats
from lrcore.model.objective import Objective
from lrcore.optim.loop import minimise
from lrcore.optim.trace import Stop, Trace
from lrcore.optim.train import Optimum
from lrcore.run import Run


def diagnose(run: Run, history: History, optimum: Optimum, curve: Finding | None) -> list[Finding]:
    """`curve` is `curved_data` of the run's dataset: like the optimum, it does not depend on the solver."""
    training = _training(run, optimum)
    overfitting = None if training else _overfitting(run, history)
    separation = optimum.separation and Finding("separation", {"separation": optimum.separation}, {"l2": 0.01})
    majority = None if training else _majority(run, history, curve)
    return [finding for finding in (training, overfitting, separation, curve, majority) if finding]


def curved_data(dataset: Dataset) -> Finding | None:
    """Would polynomial terms fit the training rows far better than their extra weights can explain?"""
    terms, y = dataset.terms, dataset.train.y[:1500]
    if terms.degree > 1:
        return None
    raw, classes = terms.raw(dataset.train.X[:1500]), len(dataset.classes)

    def best_fit(degree: int) -> tuple[float, float]:
        richer = unscaled_terms(terms.columns, degree, 0)
        matrix = np.pad(raw, ((0, 0), (0, len(richer.products))))
        objective = Objective(richer.fill(matrix, learn="zscore"), y, np.ones(classes), l2=1e-4)
        loss = minimise(objective, Solver(optimizer="auto", iterations=30, tol=1e-3)).losses[-1]
        return loss, loss + objective.size * math.log(len(y)) / (2 * len(y))  # the second is BIC's, per row

    degrees = [d for d in (2, 3, 5) if len(terms.inputs) < count_terms(terms.columns, d) <= min(40, 200 / classes)]
    if not degrees:
        return None
    straight, straight_price = best_fit(1)
    fits = {degree: best_fit(degree) for degree in degrees} if straight > 0.15 else {}
    degree = min(fits, key=lambda d: fits[d][1], default=1)
    if degree > 1 and straight_price - fits[degree][1] > 0.04 and fits[degree][0] < 0.85 * straight:
        return Finding(
            "straight_boundary", {"straight": straight, "curved": fits[degree][0], "degree": degree}, {"degree": degree}
        )
    return None


def is_unstable(trace: Trace, best: float, noisy: bool) -> bool:
    """Far from the best loss at the end, and not on the way there. A rise that recovers is not instability."""
    if trace.stop == Stop.DIVERGED:
        return True
    tail, start = _tail(trace.losses), trace.losses[0]
    if max(tail[-1], tail.mean() if noisy else 0.0) > max(start, _near(best)):
        return True
    bouncing = len(tail) > 3 and np.mean(np.diff(tail) > 1e-9) > 0.2
    return bool(not noisy and bouncing and tail.mean() > _near(best) and np.ptp(tail) > 0.001 * tail.mean())


def _tail(losses: Floats) -> Floats:
    return losses[-max(2, len(losses) // 4) :]


def _near(best: float) -> float:
    return best + max(0.02, 0.05 * best)


def _training(run: Run, optimum: Optimum) -> Finding | None:
    """At most one finding on how the optimizer fared."""
    trace, solver, objective = run.trace, run.experiment.solver, run.objective
    if trace.stop in (Stop.CONVERGED, Stop.SEPARATED):
        return None
    loss, best, first_order = float(trace.losses[-1]), optimum.loss, solver.optimizer in FIRST_ORDER
    noisy, tail = solver.updates_per_pass(objective.rows) > 1, _tail(trace.losses)
    start = min(trace.losses[0], math.log(objective.classes))
    behind = loss - best > max(0.02, 0.12 * (start - best))
    unstable = first_order and is_unstable(trace, best, noisy)
    jitter = float(np.mean(np.maximum(np.diff(tail), 0))) if noisy and len(tail) > 3 else 0.0
    floor = jitter > 0.002 and tail.mean() > _near(best) and solver.schedule == "constant"
    if not (behind or unstable or floor):
        return None

    evidence = {"loss": loss, "best": best, "stop": trace.stop}
    if not first_order:
        return Finding("stopped_early", evidence, _longer(run, loss - best))
    if run.experiment.preparation.scaling == "none" and (scales := _bad_scales(run)):
        return Finding("badly_scaled", evidence | scales, {"scaling": "zscore"})
    bound = 2 / objective.smoothness()
    rate_name = "t0" if solver.schedule == "inverse" else "learning_rate"
    rate = solver.t0 / solver.t1 if solver.schedule == "inverse" else solver.learning_rate
    calm, evidence = _calm_rate(solver, objective, bound), evidence | {"rate": rate, "bound": bound}

    def at(rate: float) -> dict[str, float]:
        value, declared = float(f"{rate * (solver.t1 if rate_name == 't0' else 1):.1g}"), SETTINGS[rate_name]
        return {rate_name: min(max(value, declared.low), declared.high)}

    if unstable or (rate > 3 * calm and behind and not floor and trace.losses.max() > 1.5 * trace.losses[0]):
        return Finding("rate_too_high", evidence, at(min(calm, rate / 3)))
    if floor:
        return Finding(
            "noise_floor",
            evidence | {"low": tail.min(), "high": tail.max()},
            {"schedule": "cosine"} | at(min(rate, 10 * calm)),
        )
    if rate < calm / 3 and trace.stop == Stop.ITERATIONS:
        return Finding("rate_too_low", evidence, at(calm))
    return Finding("stopped_early", evidence, _longer(run, loss - best))


def _calm_rate(solver: Solver, objective: Objective, bound: float) -> float:
    """A rate that makes good progress without overshooting."""
    if solver.optimizer == "adam":
        return 0.1 if solver.batch(objective.rows) == objective.rows else 0.01
    rate = bound / 2 * (math.sqrt(1 - solver.momentum) if solver.optimizer == "momentum" else 1)
    if solver.updates_per_pass(objective.rows) > 1:  # noise grows with the rate and the number of columns
        mean, variance = objective.moments
        return min(rate, 0.1 * solver.batch(objective.rows) / (1 + float(np.sum(variance + mean * mean))))
    return rate


def _longer(run: Run, gap: float) -> dict[str, object]:
    """More of the same where that will do; descent's long crawl along a narrow valley calls for a better method."""
    solver, stop = run.experiment.solver, run.trace.stop
    if stop == Stop.STALLED and solver.min_change:
        return {"min_change": 0.0}
    crawling = run.experiment.preparation.degree > 1 or (solver.iterations >= 50 and gap > 0.2)
    if stop == Stop.ITERATIONS and solver.iterations <= 1000 and not (crawling and solver.optimizer in FIRST_ORDER):
        return {"iterations": max(200, 10 * solver.iterations)}
    return {} if solver.optimizer == "auto" else {"optimizer": "auto", "iterations": max(200, solver.iterations)}


def _bad_scales(run: Run) -> dict[str, object]:
    """The columns' sizes, if they differ enough from each other, or from the intercept's 1, to slow descent."""
    mean, variance = run.objective.moments
    size, spread = np.sqrt(variance + mean * mean), np.sqrt(np.where(variance > 0, variance, np.inf))
    large, small, names = int(size.argmax()), int(spread.argmin()), run.dataset.terms.names
    if max(1.0, size[large]) < 8 * min(1.0, spread[small]):
        return {}
    return {"large": names[large], "size": size[large], "small": names[small], "spread": spread[small]}


def _overfitting(run: Run, history: History) -> Finding | None:
    train, test = history.train, history.test
    gap, chance = train.accuracy[-1] - test.accuracy[-1], math.sqrt(0.25 / test.rows)
    rose = test.loss[-1] > 1.3 * test.loss.min() + 0.05
    if test.loss[-1] > 1.5 * train.loss[-1] + 0.15 and (gap > 2 * chance or (rose and gap > 0.03)):
        evidence = {
            "train": train.accuracy[-1],
            "test": test.accuracy[-1],
            "train_loss": train.loss[-1],
            "test_loss": test.loss[-1],
        }
        strength = min(1.0, max(0.03, run.objective.size / run.objective.rows / 4))
        return Finding(
            "overfitting", evidence, {"l2": min(1000.0, float(f"{max(strength, 10 * run.objective.l2):.1g}"))}
        )
    return None


def _majority(run: Run, history: History, curve: Finding | None) -> Finding | None:
    dataset, experiment = run.dataset, run.experiment
    accuracy, floor, counts = history.test.accuracy[-1], baseline(dataset), np.bincount(dataset.train.y)
    if experiment.model.class_weight == "balanced":  # it gives up plain accuracy on purpose
        recalls = confusion(dataset.test.y, run.probabilities(dataset.test)).per_class()["recall"].dropna()
        accuracy, floor = recalls.mean(), 1 / len(recalls)
    if accuracy > floor or floor == 1:
        return None
    fixes: list[tuple[object, dict[str, object]]] = [
        (curve, curve.fix if curve else {}),
        (experiment.model.l1 > 0.02 or experiment.model.l2 > 0.3, {"l1": 0.0, "l2": 0.01}),
        (counts.max() > 1.5 * counts.min() and experiment.model.class_weight == "none", {"class_weight": "balanced"}),
        (experiment.preparation.features, {"features": ()}),
    ]
    finding = Finding("majority", {"accuracy": accuracy, "baseline": floor, "label": dataset.classes[counts.argmax()]})
    return replace(finding, fix=next((fix for applies, fix in fixes if applies), {}))
