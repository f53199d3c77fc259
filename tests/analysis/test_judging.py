import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import linear_model, metrics
from sklearn.calibration import calibration_curve
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lrcore import Experiment, run
from lrcore.analysis import metrics as ours
from lrcore.analysis.history import history
from lrcore.analysis.landscape import landscape
from lrcore.analysis.race import racer
from lrcore.analysis.sweep import sweep_rates
from lrcore.analysis.validation import out_of_fold, regularisation_path
from lrcore.data.builtin import ABOUT, load
from lrcore.optim.train import find_optimum
from lrcore.reading.table import Table
from tests.problems import loss

BLOBS = Experiment(dataset="blobs", noise=0.3)


def test_metrics_match_scikit_learn():
    result = run(BLOBS)
    y, p = result.dataset.test.y, result.probabilities(result.dataset.test)
    confusion, ranking = ours.confusion(y, p), ours.ranking(y == 1, p[:, 1])
    assert (confusion.counts == metrics.confusion_matrix(y, p.argmax(1))).all()
    assert np.allclose(confusion.per_class().T, metrics.precision_recall_fscore_support(y, p.argmax(1), average=None))
    assert confusion.interval() == pytest.approx(
        tuple(binomtest(confusion.correct, len(y)).proportion_ci(method="wilson"))
    )
    assert ranking.auc == pytest.approx(metrics.roc_auc_score(y == 1, p[:, 1]))
    assert ranking.average_precision == pytest.approx(metrics.average_precision_score(y == 1, p[:, 1]))
    assert np.allclose(
        ours.calibration(y == 1, p[:, 1])[1::-1], calibration_curve(y == 1, p[:, 1], n_bins=5, strategy="uniform")
    )
    assert history(result).test.loss[-1] == pytest.approx(metrics.log_loss(y, p))
    assert history(result).objective == pytest.approx(result.trace.losses)


def test_undefined_metrics_are_not_zero():
    assert np.isnan(ours.confusion(np.array([0, 1]), np.array([[0.9, 0.1], [0.8, 0.2]])).per_class().precision[1])
    assert ours.ranking(np.array([False, False]), np.array([0.1, 0.2])) is None


def test_a_class_without_rows_keeps_its_line():
    shares = ours.Confusion(np.array([[3, 1, 0], [2, 0, 0], [0, 0, 0]])).per_class()
    expected = [[0.6, 0.75, 2 / 3, 4], [0, 0, 0, 2], [np.nan, np.nan, np.nan, 0]]
    assert np.allclose(shares, expected, equal_nan=True)


def test_calibration_counts_the_rows_of_the_bins_that_it_averages():
    p = np.array([0.0, 0.2, 0.3, 0.4, 1.0])  # 0.2 and 0.4 lie on edges
    predicted, came_true, rows = ours.calibration(np.zeros(5, dtype=bool), p)
    assert predicted == pytest.approx([0.1, 0.35, 1.0])
    assert came_true.tolist() == [0, 0, 0] and rows.tolist() == [2, 2, 1]


def test_the_cheapest_threshold_of_calibrated_probabilities_is_the_cost_ratio():
    rng = np.random.default_rng(0)
    p = rng.random(200_000)
    assert ours.cheapest_threshold((rng.random(len(p)) < p).astype(int), p, 1, 4) == pytest.approx(0.2, abs=0.02)


def test_cross_validation_matches_a_scikit_learn_pipeline():
    experiment = Experiment(dataset="wine", optimizer="auto", features=["alcohol", "ash"])
    table, dataset = load(experiment.source), run(experiment).dataset
    frame = table.frame.iloc[np.concatenate([dataset.train.ids, dataset.test.ids])]
    pipeline = make_pipeline(StandardScaler(), linear_model.LogisticRegression(C=np.inf, tol=1e-10))
    expected = cross_val_score(
        pipeline,
        frame[["alcohol", "ash"]],
        frame.cultivar,
        cv=StratifiedKFold(5, shuffle=True, random_state=0),
        scoring="neg_log_loss",
    )
    by_fold = out_of_fold(table, experiment, dataset, 5).by_fold()
    assert by_fold.log_loss.tolist() == pytest.approx(-expected, abs=1e-4)


def test_the_regularisation_path_shrinks_and_never_sees_the_test_rows():
    table, dataset = load(BLOBS.source), run(BLOBS).dataset
    path = regularisation_path(table, BLOBS, dataset, "l1")
    assert not path.weights[0, :, 1:].any() and path.weights[-1, :, 1:].any()
    spoiled = table.frame.copy()
    spoiled.loc[dataset.test.ids, "x1"] = 99.0
    assert (regularisation_path(Table(spoiled), BLOBS, dataset, "l1").validation_loss == path.validation_loss).all()


def test_the_sweep_marks_only_rates_above_the_safe_bound():
    result = run(BLOBS)
    sweep = sweep_rates(result.objective, BLOBS.solver, find_optimum(result.objective).loss)
    assert sweep.unstable[-1] and sweep.rates[sweep.unstable].min() > sweep.bound
    assert run(BLOBS.replace(learning_rate=sweep.best)).trace.losses[-1] == sweep.losses.min()


def test_racers_have_a_band_only_if_stochastic():
    batch, noisy = run(BLOBS), run(BLOBS.replace(optimizer="sgd", learning_rate=0.02, iterations=20))
    optimum = find_optimum(batch.objective)
    batch, noisy = racer(batch, optimum, 1000), racer(noisy, optimum, 100)
    assert len(batch.loss) == 1 and len(set(noisy.loss[:, -1])) == 5
    assert batch.passes_needed == np.argmax(batch.trace.losses <= 1.01 * optimum.loss) > noisy.passes_needed


@pytest.mark.parametrize("settings", [{"optimizer": "sgd"}, {"learning_rate": 20}, {"optimizer": "adam"}, {}])
def test_passes_to_within_one_percent_means_that_the_drawn_curve_stays_there(settings):
    result = run(Experiment(dataset="penguins", features=ABOUT["penguins"].showcase, l2=0.001, **settings))
    optimum = find_optimum(result.objective)
    entry = racer(result, optimum, 100)
    near, passes = entry.loss[0] <= 1.01 * optimum.loss, result.trace.passes[entry.frames]
    stays = [passes[place] for place in range(len(near)) if near[place:].all()]
    assert entry.passes_needed == min(stays, default=None)


def test_a_thinned_curve_keeps_its_first_steps():
    result = run(BLOBS)
    entry = racer(result, find_optimum(result.objective), 30)
    assert result.trace.updates[entry.frames][:5].tolist() == [0, 1, 2, 3, 4]


def view(experiment):
    result = run(experiment)
    return result.objective, landscape(result.objective, [result.trace.weights], find_optimum(result.objective).weights)


def test_a_two_parameter_landscape_is_exact():
    objective, land = view(Experiment(dataset="moons", features=["x2"]))
    assert land.exact
    assert land.loss[3, 7] == pytest.approx(loss(objective.X, objective.y, np.array([[land.up[3]]]), land.across[7]))


@pytest.mark.parametrize("features", [ABOUT["penguins"].showcase, ["bill length (mm)"]])
def test_switching_scaling_off_stretches_the_valley(features):
    experiment = Experiment(dataset="penguins", features=features)
    assert view(experiment.replace(scaling="none"))[1].stretch > 5 * view(experiment)[1].stretch
