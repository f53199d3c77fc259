"""What is said about a model of words is true, and what is offered helps."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss

from lrcore import Experiment, run
from lrcore.analysis.agreement import disagreement
from lrcore.analysis.contributions import score_parts
from lrcore.analysis.history import history
from lrcore.analysis.leaks import giveaways
from lrcore.analysis.validation import folds, out_of_fold, regularisation_path
from lrcore.optim.train import find_optimum
from lrcore.reading.table import Table
from tests.diagnoses import findings


@pytest.fixture(scope="module")
def frame():
    """Common words that lean to a class, and rare ones that can only be learned by heart."""
    rng, rows = np.random.default_rng(0), 300
    spam = rng.random(rows) < 0.35
    common = rng.integers(0, 12, (rows, 4)) + 3 * spam[:, None]
    words = np.column_stack([common, rng.integers(20, 600, (rows, 4))])
    texts = [" ".join(f"w{word}" for word in row) for row in words]
    return pd.DataFrame({"message": texts, "label": np.where(spam, "spam", "ham")})


@pytest.fixture(scope="module")
def mixed(frame):
    return frame.assign(size=np.random.default_rng(1).normal(5000, 900, len(frame)))


def test_history_measures_every_row(frame):
    result = run(Experiment(), frame)
    test = result.dataset.test
    expected = [log_loss(test.y, expit(test.X @ w[0, 1:] + w[0, 0])) for w in result.trace.weights]
    assert history(result).test.loss == pytest.approx(expected)


def test_each_fold_learns_its_own_vocabulary(frame):
    table, result = Table.of(frame), run(Experiment(test_share=0), frame)
    for fold in folds(table, result.experiment, [result.dataset.train], 3):
        assert set(fold.terms.vocabularies[0].words) == set(" ".join(frame.message[fold.train.ids]).split())
    judged = out_of_fold(table, result.experiment, result.dataset)
    assert judged.baseline < judged.accuracy() < 1


def test_the_penalty_path_has_its_best_strength_inside(frame):
    result = run(Experiment(), frame)
    path = regularisation_path(Table.of(frame), result.experiment, result.dataset, "l2")
    assert (np.diff(path.train_loss) < 0).all()
    assert 0 < path.validation_loss.argmin() < len(path.strengths) - 1


def test_effects_and_leaks_beside_words(mixed):
    table = mixed.assign(folder=mixed.label + " folder")
    result = run(Experiment(target="label", text=["message"]), table)
    model = result.predictor()
    parts = score_parts(model, model.terms_of(table[:1])[0], 1)
    assert list(parts.index) == ["size", "folder", "message", "an average row"]
    assert expit(parts.sum()) == pytest.approx(model.predict(table[:1])["p(spam)"][0])
    assert giveaways(result.dataset) == ["folder"]


def test_no_coefficient_table_asks_for_the_penalty_to_go(frame):
    result = run(Experiment(), frame)
    assert disagreement(result, find_optimum(result.objective), None) is None


def test_the_default_fit_has_no_finding(frame):
    assert findings(Experiment(), frame) == {}


@pytest.mark.parametrize(("l2", "code"), [(0, "separation"), (0, "overfitting"), (10, "majority")])
def test_a_penalty_that_suits_words_is_offered(frame, l2, code):
    experiment = Experiment(l2=l2, optimizer="auto")
    fixed = experiment.changed(**findings(experiment, frame)[code].fix)
    assert fixed.model.l2 == 0.005  # 210 training rows
    assert run(fixed, frame).test_log_loss < run(experiment, frame).test_log_loss
    assert findings(fixed, frame) == {}


def test_scaling_is_advised_for_numbers_and_never_for_words(frame, mixed):
    slow = Experiment(target="label", text=["message"], scaling="none", learning_rate=0.001, l2=0.005)
    assert list(findings(slow, frame)) == ["rate_too_low"]
    (finding,) = findings(slow, mixed).values()
    assert (finding.code, finding.large, finding.small) == ("badly_scaled", "size", "size")
    assert findings(slow.changed(**finding.fix), mixed) == {}
