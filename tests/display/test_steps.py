import pytest
from pages.ui.formulas import Walk, vector

from lrcore import Experiment, run
from lrcore.experiment import OPTIMIZERS
from lrcore.optim.replay import replay


@pytest.mark.parametrize("dataset", ["moons", "wine"])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_the_last_line_shows_the_trainers_next_weights(optimizer, dataset):
    result = run(
        Experiment(
            dataset=dataset,
            optimizer=optimizer,
            l2=0.1,
            class_weight="balanced",
            schedule="cosine",
            iterations=9,
            tol=0,
        )
    )
    update = replay(result.objective, result.experiment.solver, 2)
    k = len(update.before) - 1
    walk = Walk(result, update, 2, int(update.rows[0]), k)
    assert walk.lines()[-1].numbers.endswith(vector(result.trace.weights[3, k]))
    assert [exact for _, exact, _ in walk.check()] == pytest.approx(
        [measured for *_, measured in walk.check()], abs=1e-8
    )


def test_sgds_gradient_is_the_drawn_rows():
    result = run(Experiment(dataset="moons", optimizer="sgd", iterations=2))
    update = replay(result.objective, result.experiment.solver, 300)
    lines = {line.title: line.numbers for line in Walk(result, update, 300, int(update.rows[0]), 0).lines()}
    assert lines["This row's gradient"].endswith(vector((update.before - update.after)[0] / 0.5))
