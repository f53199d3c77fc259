import itertools

import pytest

from lrcore import Experiment, run
from lrcore.analysis.diagnosis import curved_data, diagnose
from lrcore.analysis.history import history
from lrcore.data.builtin import ABOUT
from lrcore.optim.train import find_optimum


def findings(experiment):
    result = run(experiment)
    return {
        f.code: f
        for f in diagnose(result, history(result), find_optimum(result.objective), curved_data(result.dataset))
    }


@pytest.mark.parametrize(
    ("code", "settings"),
    [
        ("rate_too_high", {"dataset": "blobs", "learning_rate": 100}),
        ("rate_too_high", {"dataset": "blobs", "learning_rate": 0.3, "l2": 10}),
        ("rate_too_high", {"dataset": "blobs", "learning_rate": 100, "optimizer": "sgd"}),
        ("rate_too_high", {"dataset": "blobs", "learning_rate": 1000, "optimizer": "momentum", "l2": 0.01}),
        ("rate_too_high", {"dataset": "blobs", "t0": 1e5, "schedule": "inverse"}),
        ("rate_too_low", {"dataset": "blobs", "learning_rate": 0.001}),
        ("rate_too_low", {"dataset": "blobs", "learning_rate": 0.0001, "optimizer": "adam"}),
        ("stopped_early", {"dataset": "blobs", "iterations": 2, "learning_rate": 1}),
        ("stopped_early", {"dataset": "wine", "iterations": 1, "optimizer": "lbfgs", "l2": 0.01}),
        ("stopped_early", {"dataset": "blobs", "min_change": 0.1}),
        ("badly_scaled", {"dataset": "wine", "scaling": "none", "l2": 0.01}),
        ("badly_scaled", {"dataset": "penguins", "scaling": "none", "learning_rate": 1e-4}),
        ("noise_floor", {"dataset": "blobs", "optimizer": "sgd"}),
        ("separation", {"dataset": "iris"}),
        ("overfitting", {"dataset": "moons", "size": 60, "noise": 0.35, "degree": 6, "optimizer": "auto", "l2": 1e-6}),
        ("straight_boundary", {"dataset": "circles"}),
        ("straight_boundary", {"dataset": "xor"}),
        ("straight_boundary", {"dataset": "moons", "noise": 0.15}),
        ("straight_boundary", {"dataset": "spiral"}),
        ("majority", {"dataset": "blobs", "classes": 2, "balance": 0.05, "noise": 0.6}),
        ("majority", {"dataset": "blobs", "l1": 1}),
    ],
)
def test_each_finding_is_raised_and_its_fix_clears_it(code, settings):
    experiment = Experiment(**settings)
    first = next(iter(findings(experiment).values()))
    assert first.code == code
    assert code not in findings(experiment.replace(**first.fix))


HEALTHY_DATA = [
    *({"dataset": "blobs", "classes": classes, "data_seed": classes} for classes in (2, 3, 5)),
    {"dataset": "circles", "degree": 2},
    {"dataset": "moons", "degree": 3, "l2": 0.01},
    {"dataset": "breast_cancer", "features": ABOUT["breast_cancer"].showcase},
    *({"dataset": name, "l2": 0.01} for name in ("iris", "wine", "penguins", "breast_cancer")),
]
HEALTHY_SOLVERS = [
    {"optimizer": "gd"},
    {"optimizer": "minibatch", "learning_rate": 0.1},
    {"optimizer": "sgd", "learning_rate": 0.05, "schedule": "cosine", "iterations": 40},
    {"optimizer": "momentum"},
    {"optimizer": "adam", "learning_rate": 0.1},
    {"optimizer": "newton"},
    {"optimizer": "lbfgs"},
]


@pytest.mark.parametrize(("data", "solver"), list(itertools.product(HEALTHY_DATA, HEALTHY_SOLVERS)))
def test_a_healthy_run_gets_no_alarm(data, solver):
    assert findings(Experiment(**data, **solver)) == {}


def test_a_wobble_beside_the_optimum_is_not_blamed_on_the_rate():
    assert "rate_too_high" not in findings(Experiment(dataset="circles", l2=1, optimizer="sgd", learning_rate=0.06))


def test_an_early_rise_that_recovers_is_not_blamed_on_the_rate():
    experiment = Experiment(dataset="breast_cancer", learning_rate=39.8, iterations=100, stratify=False)
    assert "rate_too_high" not in findings(experiment)
    assert 39.8 * run(experiment).objective.smoothness() / 2 == pytest.approx(65, abs=1)
