"""Whatever judges a run with counts gives what it gives for the same cases written out, one to a row."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression

from lrcore import Experiment, run
from lrcore.analysis import metrics as ours
from lrcore.analysis.agreement import Difference, disagreement
from lrcore.analysis.design import design_of
from lrcore.analysis.diagnosis import curved_data
from lrcore.analysis.history import history
from lrcore.analysis.inference import fit_design
from lrcore.analysis.landscape import landscape
from lrcore.analysis.leaks import giveaways
from lrcore.analysis.predictions import predictions
from lrcore.analysis.race import racer
from lrcore.analysis.sweep import sweep_rates
from lrcore.analysis.validation import held_out, regularisation_path
from lrcore.data.builtin import ABOUT, load
from lrcore.data.prepare import Rows
from lrcore.display import description, word_weights
from lrcore.display.assessment import Assessment
from lrcore.display.findings import sentence
from lrcore.optim.train import find_optimum
from lrcore.reading.table import Table
from lrcore.run import fit
from tests.diagnoses import diagnosed, findings


def counted_frame(classes=2, rows=60):
    """Any rule fits the rows poorly. It is the counts that tie the class to x."""
    random = np.random.default_rng(classes)
    x, y = random.normal(size=rows), random.integers(classes, size=rows)
    n = 1 + random.poisson(6 * np.exp(np.clip(x * (y - 0.6), -2, 2)))
    return pd.DataFrame(
        {"x": x, "z": random.uniform(1, 9, rows), "g": random.choice(list("abc"), rows), "n": n, "y": y}
    )


def counted_run(frame, **settings):
    return run(Experiment(target="y", count="n", **settings), frame)


def written_out(result):
    """The same split, with a row for each case."""

    def expanded(rows):
        places = np.arange(len(rows.y)).repeat(rows.counts)
        return Rows(rows.X[places], rows.y[places], rows.ids[places], np.ones(len(places), np.int64))

    dataset = result.dataset
    return fit(result.experiment, replace(dataset, train=expanded(dataset.train), test=expanded(dataset.test)))


@pytest.mark.parametrize(("classes", "class_weight"), [(2, "none"), (3, "balanced")])
def test_history_and_quality_are_those_of_the_expanded_rows(classes, class_weight):
    counted = counted_run(counted_frame(classes), optimizer="gd", iterations=20, class_weight=class_weight)
    expanded = written_out(counted)
    for part in "train", "test":
        got, expected = (getattr(history(result), part) for result in (counted, expanded))
        assert got.loss == pytest.approx(expected.loss)
        assert got.correct[1:].tolist() == expected.correct[1:].tolist() and got.rows == expected.rows
    got, expected = (Assessment.of(held_out(result), result.dataset.classes) for result in (counted, expanded))
    assert got.headlines(0.4) == expected.headlines(0.4)
    assert got.per_class(0.4).equals(expected.per_class(0.4))
    assert ours.baseline(counted.dataset) == pytest.approx(ours.baseline(expanded.dataset))
    mistakes = got.rows.mistakes(0.4, most=1000)
    assert mistakes["cases"].sum() == got.confusion(0.4).rows - got.confusion(0.4).correct
    pd.testing.assert_frame_equal(mistakes, expected.rows.mistakes(0.4, most=1000))


def test_curves_and_the_cheapest_threshold_count_cases():
    random = np.random.default_rng(0)
    p, n = random.random(80).round(2), random.integers(1, 30, 80)  # many lie exactly on a threshold
    y = (random.random(80) < p).astype(int)
    each_y, each_p = y.repeat(n), p.repeat(n)
    ranking = ours.ranking(y == 1, p, n)
    assert ranking.auc == pytest.approx(metrics.roc_auc_score(each_y, each_p))
    assert ranking.average_precision == pytest.approx(metrics.average_precision_score(each_y, each_p))
    predicted, came_true, cases = ours.calibration(y == 1, p, n)
    assert np.allclose([came_true, predicted], calibration_curve(each_y, each_p, n_bins=10)) and cases.sum() == n.sum()

    def cost(threshold):
        return np.sum((each_p > threshold) & (each_y == 0)) + 3 * np.sum((each_p <= threshold) & (each_y == 1))

    assert cost(ours.cheapest_threshold(y, p, 1, 3, n)) == min(cost(k / 100) for k in range(1, 100))


def test_the_race_the_sweep_and_the_landscape_are_those_of_the_expanded_rows():
    counted = counted_run(counted_frame(), optimizer="gd", iterations=10)
    optimum, figures = find_optimum(counted.objective), []
    for result in counted, written_out(counted):
        sweep = sweep_rates(result.objective, result.experiment.solver, optimum.loss)
        land = landscape(result.objective, [counted.trace.weights], optimum.weights)
        calm = sweep.losses[sweep.rates < sweep.bound]
        figures.append(
            np.hstack([racer(result, optimum, 50).loss[0], calm, land.loss.ravel(), sweep.cases, land.cases])
        )
    assert figures[0] == pytest.approx(figures[1])


def test_the_penalty_path_weighs_its_losses_by_the_counts():
    frame = counted_frame()
    result = counted_run(frame)
    train = result.dataset.train
    path = regularisation_path(Table.of(frame), result.experiment, result.dataset, "l2")
    peer = LogisticRegression(C=1 / (path.strengths[4] * path.cases), tol=1e-9).fit(train.X, train.y, train.counts)
    expected = metrics.log_loss(train.y, peer.predict_proba(train.X), sample_weight=train.counts)
    assert path.train_loss[4] == pytest.approx(expected, abs=1e-4)
    assert path.validation_loss[4] == pytest.approx(expected, abs=0.03)


def test_cross_validation_holds_out_each_case_once():
    frame = counted_frame()
    judged = held_out(counted_run(frame, features=["x"], test_share=0), frame)
    assert np.bincount(judged.ids, judged.counts).tolist() == frame["n"].tolist()
    x = frame[["x"]].to_numpy()[judged.ids]
    for number, line in judged.by_fold().iterrows():
        own = judged.fold == number
        peer = LogisticRegression(C=1e12, tol=1e-10).fit(x[~own], judged.y[~own], judged.counts[~own])
        y, n = judged.y[own], judged.counts[own]
        expected = n.sum(), peer.score(x[own], y, n), metrics.log_loss(y, peer.predict_proba(x[own]), sample_weight=n)
        assert line.iloc[:3].tolist() == pytest.approx(expected, abs=1e-4)
    assert f"each of the {frame['n'].sum()} cases" in description.how_judged(judged)


@pytest.mark.parametrize("test_share", [0.3, 0])
def test_the_predictions_of_events_out_of_n_give_the_loss_of_quality(test_share):
    result = run(Experiment(dataset="o_rings", test_share=test_share))
    judged = held_out(result)
    scored = predictions(result, load(result.experiment.source), 0.5, judged)
    if test_share:
        parts = [scored[["test cases", "test cases of damaged", "p(damaged)"]]]
        assert (scored["train cases"] + scored["test cases"] == 6).all()
        assert (scored["split"] == "train and test").equals(scored["test cases"].between(1, 5))
    else:
        names = "cases", "cases of damaged", "p(damaged)"
        parts = [scored[[f"out-of-fold {fold} {name}" for name in names]].dropna() for fold in range(1, 6)]
    cases, events, p = np.vstack(parts).T
    assert -(events @ np.log(p) + (cases - events) @ np.log(1 - p)) / cases.sum() == pytest.approx(judged.log_loss)


def test_a_giveaway_is_judged_by_its_cases():
    frame = counted_frame().assign(n=500)
    frame["late"] = frame["y"] + frame["z"] / 10
    frame["nearly"] = frame["y"]
    frame.loc[:9, ["late", "n"]] = 1 - frame["y"][:10].to_frame().assign(n=0).to_numpy()  # wrong, but one case each
    frame.loc[10:11, "nearly"] = 1 - frame["y"][10:12]
    result = counted_run(frame, iterations=1)
    assert giveaways(result.dataset) == giveaways(written_out(result).dataset) == ["late"]


def test_a_curve_that_only_the_counts_show_is_found_unless_a_term_follows_it():
    x = np.linspace(-3, 3, 25)
    frame = pd.DataFrame({"x": x, "y": np.round(100 / (1 + np.exp(x**2 - 3))), "n": 100})
    experiment = Experiment(target="y", out_of="n")
    result = run(experiment, frame)
    found, expected = curved_data(result.dataset), curved_data(replace(result.dataset, train=_mixed(result)))
    assert found.degree == expected.degree == 2 and found.saving == pytest.approx(expected.saving, abs=0.03)
    assert curved_data(run(experiment.replace(terms=["curve(x)"]), frame).dataset) is None


def _mixed(result):
    train = written_out(result).dataset.train
    order = np.random.default_rng(0).permutation(len(train.y))
    return Rows._make(values[order] for values in train)


@pytest.mark.parametrize("settings", [{"iterations": 1}, {"learning_rate": 100}, {"l1": 1}], ids=str)
def test_findings_are_those_of_the_expanded_rows(settings):
    counted = counted_run(counted_frame(), optimizer="gd", **({"iterations": 10} | settings))
    got, expected = ([sentence(found, one) for found in diagnosed(one)] for one in (counted, written_out(counted)))
    assert got and got == expected


@pytest.mark.parametrize(
    ("name", "codes"),
    [("credit", []), ("churn", []), ("berkeley", []), ("clicks", ["rare_class"]), ("o_rings", ["rare_class"])],
)
def test_the_sets_with_a_question_open_without_a_false_finding(name, codes):
    about = ABOUT[name]
    experiment = Experiment(dataset=name, features=about.showcase, test_share=about.test_share)
    assert list(findings(experiment)) == codes


def test_a_rare_class_gets_a_threshold_only_if_the_model_knows_something():
    result = run(Experiment(dataset="clicks", optimizer="auto"))
    [found], test = diagnosed(result), result.dataset.test
    p = result.probabilities(test)[:, 1]
    assert found.predicted == np.sum(p > 0.5) == 0
    assert found.recall == pytest.approx(metrics.recall_score(test.y, p > found.threshold)) and found.recall > 0.5
    assert found.auc == pytest.approx(metrics.roc_auc_score(test.y, p))
    random = np.random.default_rng(0)
    noise = pd.DataFrame({"x": random.normal(size=2000), "y": random.random(2000) < 0.05})
    assert list(findings(Experiment(target="y"), noise)) == ["majority"]


def test_a_class_that_is_too_rare_for_any_threshold_is_offered_none():
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "faults": [10, 30, 90, 300], "parts": 200_000})
    result = run(Experiment(target="faults", out_of="parts"), frame)
    [found] = diagnosed(result)
    assert found.code == "rare_class" and "0.054% of the test cases" in sentence(found, result)[1]
    assert not found.threshold_helps and "threshold" not in sentence(found, result)[1]


def test_a_run_with_counts_and_terms_agrees_with_its_coefficients_until_rows_are_filled_in():
    frame = counted_frame()
    frame.loc[0, "x"] = np.nan
    for impute in False, True:
        result = counted_run(frame, terms=["x:g", "log(z)"], degree=2, impute=impute)
        summary = fit_design(design_of(Table.of(frame), result.experiment.preparation, result.dataset.train.cases))
        found = disagreement(result, find_optimum(result.objective), summary)
        if impute:
            assert found.differences == (Difference.FILLED_IN,)
        else:
            assert found is None
            assert -summary.log_likelihood / summary.n_rows == pytest.approx(result.trace.losses[-1])


def test_the_description_names_terms_references_and_counts():
    def described(result):
        return " ".join(description.in_full(result, "File", 0.5, find_optimum(result.objective)))

    result = counted_run(counted_frame(), terms=["x:g", "log(z)", "curve(x)"], reference={"g": "c"})
    cases = f"trained on {result.dataset.train.counts.sum()} cases"
    for part in "log of z", "along x", "with g", "c for g", "as many cases as n says", cases:
        assert part in described(result).replace("g with x", "x with g")
    assert "as many cases as O-rings says" in described(run(Experiment(dataset="o_rings")))


def test_a_word_is_counted_in_every_case_of_its_row():
    frame = pd.DataFrame({"m": ["win cash", "win tea", "tea time", "cash time"], "y": [1, 1, 0, 0], "n": [5, 7, 2, 1]})
    words = word_weights.every_word(counted_run(frame, text=["m"], test_share=0)).set_index("word")
    assert words["training_cases"].to_dict() == {"win": 12, "cash": 6, "tea": 9, "time": 3}
