import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

import lrcore
from lrcore.model import formulas
from lrcore.model.objective import Objective
from lrcore.model.row import one_row
from tests.problems import overlapping

scores = st.floats(-700, 700)


def slope(function, at):
    return (function(at + 1e-6) - function(at - 1e-6)) / 2e-6


@given(scores, st.sampled_from([0, 1]))
def test_two_classes_match_scipy(z, y):
    assert formulas.sigmoid(z) == pytest.approx(special.expit(z), rel=1e-13)
    assert formulas.log_loss(z, y) == pytest.approx(-special.log_expit(z if y else -z), rel=1e-13)


@given(st.lists(scores, min_size=3, max_size=6))
def test_softmax_matches_scipy_and_leaves_its_scores_alone(values):
    z = np.array(values)
    assert formulas.softmax(z) == pytest.approx(special.softmax(z), rel=1e-12)
    assert formulas.softmax_log_loss(z, 1) == pytest.approx(-special.log_softmax(z)[1])
    assert z.tolist() == values


@given(st.floats(-8, 8), st.sampled_from([0, 1]), st.floats(-3, 3))
def test_each_slope_is_its_formulas_derivative(z, y, x):
    p = formulas.sigmoid(z)
    along_w = slope(lambda w: formulas.log_loss(formulas.score([z, w], [x]), y), 0.0)
    assert formulas.sigmoid_slope(p) == pytest.approx(slope(formulas.sigmoid, z), abs=1e-8)
    assert formulas.gradient(formulas.residual(p, y), x) == pytest.approx(along_w, abs=1e-7)
    assert formulas.penalty_slope(z, 0.3) == pytest.approx(slope(lambda w: formulas.penalty(w, 0.3, 0), z), abs=1e-7)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("size", [0.1, 30, 3000])
def test_the_unrolled_and_pooled_loops_give_the_sum_of_the_plain_formulas(classes, size):
    X, y = overlapping(1003, 5, classes)
    objective = Objective(X, y, np.linspace(0.5, 2, classes))
    weights = size * np.random.default_rng(0).standard_normal(objective.shape)
    rows = [one_row(x, label, objective.class_weight[label], weights) for x, label in zip(X, y, strict=True)]
    loss, _, gradient = objective.evaluate(weights)
    assert loss == pytest.approx(np.mean([row.weight * row.loss for row in rows]), rel=1e-13)
    assert gradient == pytest.approx(np.mean([row.gradient for row in rows], axis=0), abs=1e-13)


def test_an_edit_to_a_formula_reaches_the_compiled_loops(tmp_path):
    shutil.copytree(Path(lrcore.__file__).parent, tmp_path / "lrcore", ignore=shutil.ignore_patterns("__pycache__"))
    program = "import numpy; from lrcore.model.scores import link; print(link(numpy.zeros((1, 1))).item())"
    source, results = tmp_path / "lrcore/model/formulas.py", []
    for _ in range(2):
        results.append(float(subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path)))
        source.write_bytes(source.read_bytes().replace(b"top / (1 + small)", b"top / (3 + small)"))
    assert results == [0.5, 0.25]
