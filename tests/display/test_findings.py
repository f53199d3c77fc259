import re
from dataclasses import replace

import pytest

from lrcore import Experiment, run, summarize
from lrcore.analysis.findings import LostRecall, MissingRows, Shortfall, StoppedEarly
from lrcore.display import formats
from lrcore.display.findings import fix_label, note, sentence, separation_warning
from lrcore.display.stops import ending
from lrcore.experiment import SETTINGS
from lrcore.optim.train import find_optimum
from tests.diagnoses import diagnosed, random_experiment

SHORTFALL = Shortfall(loss=0.09, reachable=0.08, diverged=False, lost=None)
CODE_NAMES = [name for name in SETTINGS if "_" in name] + ["l1", "l2", "tol", "zscore", "gd", "lbfgs", "minibatch"]


def words(result, optimum=None):
    found = diagnosed(result, optimum)
    return " ".join(part for finding in found for part in (*sentence(finding, result), fix_label(finding)))


@pytest.mark.parametrize(
    ("fix", "label"),
    [
        ({"learning_rate": 0.6}, "Set learning rate to 0.6"),
        ({"scaling": "zscore", "learning_rate": 0.6}, "Scale the features and set learning rate to 0.6"),
        ({"t0": 50.0, "iterations": 1000}, "Set t0 to 50 and iterations to 1,000"),
        ({"l1": 0.0, "l2": 0.01}, "Set L1 penalty to 0 and L2 penalty to 0.01"),
        (
            {"degree": 3, "schedule": "cosine", "min_change": 0.0},
            "Let the rate decay to 0, set polynomial degree to 3 and smallest loss change to 0",
        ),
    ],
)
def test_a_button_names_every_change(fix, label):
    assert fix_label(StoppedEarly(shortfall=SHORTFALL, fix=fix)) == label


@pytest.mark.parametrize("seed", range(40))
def test_no_setting_goes_by_its_code_name(seed):
    assert not set(re.findall(r"\w+", words(run(random_experiment(seed))))) & set(CODE_NAMES)


def test_lost_recall_is_given_as_evidence():
    shortfall = replace(SHORTFALL, lost=LostRecall(label="ill", recall=0.08, reachable=0.35))
    _, evidence = sentence(StoppedEarly(shortfall=shortfall), run(Experiment()))
    assert "recall of ill is 8.0% where a better fit has 35.0%" in evidence


def test_moons_has_one_loss_to_reach():
    result = run(Experiment(dataset="moons", noise=0.15, learning_rate=0.001))
    said = words(result)
    assert "straight boundary" in said
    losses = {formats.loss(result.trace.losses[-1]), formats.loss(find_optimum(result.objective).loss)}
    assert set(re.findall(r"\d\.\d{4}", said)) == losses


@pytest.mark.parametrize("settings", [{"optimizer": "sgd"}, {"learning_rate": 0.001}, {"learning_rate": 100}])
def test_an_unknown_optimum_is_not_called_the_best(settings):
    result = run(Experiment(dataset="blobs", **settings))
    said = words(result, replace(find_optimum(result.objective), reached=False))
    assert said and "best" not in said and "optimum" not in said


def test_an_unproven_separation_is_not_stated_as_fact(table_b):
    result = run(Experiment(dataset="iris_binary", optimizer="auto"))
    proven = find_optimum(result.objective)
    unproven = replace(proven, separation=replace(proven.separation, proven=False))
    assert "No finite optimum exists" in words(result, proven)
    assert "There may be no finite optimum" in words(result, unproven)
    assert ending(result, unproven) == "the classes look separable"

    [separated] = summarize(table_b.assign(y=[0, 0, 0, 0, 1, 1, 1, 1]), "y").findings
    assert list(separated.evidence) == ["columns", "classes", "cause"]
    assert separation_warning(replace(separated, proven=False))[0] == "The classes may be separated"


@pytest.mark.parametrize("optimizer", ["gd", "sgd", "momentum", "adam", "newton", "lbfgs"])
@pytest.mark.parametrize("more", [{}, {"scaling": "none"}, {"start": "random"}, {"degree": 1}])
def test_a_far_point_is_described_in_finite_numbers(optimizer, more):
    experiment = Experiment(dataset="moons", degree=6, added=[(0, 1e14, 0)], optimizer=optimizer).replace(**more)
    result = run(experiment)
    assert not re.search(r"\b(nan|inf|undefined)\b|∞", words(result))
    for finding in diagnosed(result):
        experiment.replace(**finding.fix)


def test_a_finding_of_another_kind_is_not_given_a_sentence():
    assert note(MissingRows(rows=1)) == "1 row with a missing value left out."
    with pytest.raises(AssertionError):
        sentence(MissingRows(rows=1), run(Experiment()))
