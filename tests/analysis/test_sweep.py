import numpy as np
import pytest

from lrcore import Experiment, run
from lrcore.analysis.sweep import sweep_rates
from lrcore.display.figures.tuning import sweep_chart
from lrcore.optim.train import find_optimum
from tests.problems import FIRST_ORDER


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("optimizer", FIRST_ORDER)
@pytest.mark.parametrize(("degree", "far"), [(6, 1e14), (6, 1e9), (3, -1e14), (1, 1e14), (1, 1.0)])
def test_a_far_point_leaves_the_sweep_finite_and_its_rates_valid(optimizer, degree, far):
    experiment = Experiment(dataset="moons", degree=degree, added=[(0, far, 0)], optimizer=optimizer, iterations=10)
    objective = run(experiment).objective
    sweep = sweep_rates(objective, experiment.solver, find_optimum(objective).loss)
    assert 0 < sweep.bound < np.inf
    assert np.isfinite(sweep.losses).all() and (np.diff(sweep.rates) > 0).all()
    for rate in sweep.rates:
        experiment.replace(learning_rate=rate)
    for trace in sweep_chart(sweep, 0.5, clickable=True)["data"]:
        points = np.array([trace["x"], trace["y"]], float)
        assert np.isfinite(points).all() and (points > 0).all()
