import numpy as np
import pytest

from lrcore import Experiment, SettingError, run
from lrcore.optim.replay import replay
from lrcore.optim.table import OPTIMIZERS


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_training_and_its_replay_begin_at_the_given_weights(optimizer):
    experiment = Experiment(dataset="moons", degree=2, optimizer=optimizer, iterations=3, start_weights=[1, -2, -2])
    result = run(experiment)
    assert np.allclose(result.trace.weights[0], [[1, -2, -2, 0, 0, 0]])
    assert np.allclose(replay(result.objective, experiment.solver, 0).before, result.trace.weights[0])


def test_a_link_holds_them_until_their_columns_change():
    experiment = Experiment(dataset="moons", start_weights=[0.5, 0.5, -1e-7])
    assert Experiment().with_query(experiment.to_query()) == (experiment, [])
    assert experiment.changed(learning_rate=1, degree=3).solver.start_weights == (0.5, 0.5, -1e-7)
    for change in {"dataset": "xor"}, {"features": ["x1"]}, {"scaling": "none"}, {"positive": "0"}:
        assert experiment.changed(**change).solver.start_weights == ()


def test_weights_that_do_not_suit_the_model_are_refused():
    with pytest.raises(SettingError, match="4 numbers, but this model has 3"):
        run(Experiment(dataset="moons", start_weights=[1, 2, 3, 4]))
    with pytest.raises(SettingError, match="cannot be read"):
        Experiment(start_weights=[float("nan")])
