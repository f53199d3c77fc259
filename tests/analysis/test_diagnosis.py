import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lrcore import Experiment, read_table, run
from lrcore.analysis.diagnosis import trials
from lrcore.analysis.findings import TrainingFinding
from lrcore.analysis.metrics import confusion
from lrcore.data.builtin import ABOUT
from lrcore.optim.train import find_optimum
from tests.diagnoses import diagnosed, findings, random_experiment, training_findings

OPENING = Experiment(dataset="penguins", features=ABOUT["penguins"].showcase)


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
        ("rare_class", {"dataset": "blobs", "classes": 2, "balance": 0.05, "noise": 0.6}),
        ("majority", {"dataset": "blobs", "l1": 1}),
    ],
)
def test_each_finding_is_raised_and_its_fix_clears_it(code, settings):
    experiment = Experiment(**settings)
    first = next(iter(findings(experiment).values()))
    assert first.code == code
    assert code not in findings(experiment.replace(**first.fix))
    assert not training_findings(experiment.replace(**first.fix))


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


def test_the_opening_run_gets_no_alarm():
    assert findings(OPENING) == {}


@pytest.mark.parametrize("features", [ABOUT["penguins"].showcase, ()])
def test_scaling_comes_with_a_rate_that_suits_the_scaled_features(features):
    experiment = Experiment(dataset="penguins", features=features, scaling="none", learning_rate=0.002)
    fix = findings(experiment)["badly_scaled"].fix
    assert set(fix) == {"scaling", "learning_rate"}
    assert not training_findings(experiment.replace(**fix))
    assert run(experiment.replace(**fix)).trace.losses[-1] < run(experiment).trace.losses[-1]


@pytest.mark.parametrize("seed", [*range(100), 676, 941, 2479, 2622, 2632])  # the last five are hard cases
def test_any_fix_leads_to_healthy_training_and_agrees_with_the_others(seed):
    experiment, offered = random_experiment(seed), {}
    for finding in findings(experiment).values():
        assert finding.fix or not isinstance(finding, TrainingFinding)
        for name, value in finding.fix.items():
            assert value != experiment[name]
            assert offered.setdefault(name, value) == value
        if finding.fix:
            assert not training_findings(experiment.replace(**finding.fix))


def test_overfitting_and_separation_offer_one_penalty():
    found = findings(Experiment(dataset="moons", size=60, noise=0.35, degree=6, optimizer="auto"))
    assert found["overfitting"].fix == found["separation"].fix


@pytest.mark.parametrize("settings", [{"learning_rate": 1e-4}, {"scaling": "none"}, {"iterations": 1}])
def test_a_table_too_large_for_trials_still_gets_a_fix(settings, monkeypatch):
    monkeypatch.setattr(trials, "BUDGET", 0)
    monkeypatch.setattr(trials, "minimise", None)  # any trial would fail the test
    experiment = OPENING.replace(**settings)
    [finding] = training_findings(experiment)
    assert not training_findings(experiment.replace(**finding.fix))


def test_an_untried_penalty_does_not_upset_descent_on_unscaled_features():
    experiment = Experiment(dataset="digits", scaling="none")
    assert not training_findings(experiment.replace(**findings(experiment)["separation"].fix))


def check_lost_recall_is_raised_and_mended(experiment, table):
    def recall(experiment):
        result = run(experiment, table)
        return confusion(result.dataset.test.y, result.probabilities(result.dataset.test)).per_class()["recall"][1]

    [finding] = training_findings(experiment, table)
    shortfall, mended = finding.shortfall, experiment.replace(**finding.fix)
    assert shortfall.loss - shortfall.reachable < 0.02  # the loss alone would raise nothing
    assert shortfall.lost.recall < 0.6 * shortfall.lost.reachable
    assert not training_findings(mended, table)
    assert recall(mended) > 0.75 * recall(experiment.replace(optimizer="auto")) > recall(experiment)


def test_a_rare_class_that_the_run_misses_is_reported():
    rng = np.random.default_rng(0)
    x = rng.standard_normal(5000)
    frame = pd.DataFrame({"x": x, "ill": (2.7 * x + rng.logistic(size=len(x)) > 6.2).astype(int)})
    table = read_table(frame.to_csv(index=False).encode())
    check_lost_recall_is_raised_and_mended(Experiment(dataset="upload", optimizer="gd", target="ill"), table)


def test_the_defaulters_that_the_run_misses_are_reported(real_data):
    table = read_table((real_data / "Default.xlsx").read_bytes())
    check_lost_recall_is_raised_and_mended(Experiment(dataset="upload", optimizer="gd", target="default"), table)


def test_an_unfinished_search_is_no_goal_for_a_run_that_has_passed_it():
    result = run(Experiment(dataset="blobs", learning_rate=100))
    unfinished = replace(find_optimum(result.objective), loss=1e3, reached=False)
    for finding in diagnosed(result, unfinished):
        if isinstance(finding, TrainingFinding):
            assert finding.shortfall.reachable <= finding.shortfall.loss


def test_a_curve_is_offered_together_with_a_penalty_that_lets_it_be_learned():
    experiment = Experiment(dataset="xor", l1=1)
    assert run(experiment.replace(**findings(experiment)["straight_boundary"].fix)).test_accuracy > 0.8
