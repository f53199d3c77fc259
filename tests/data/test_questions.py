"""The built-in sets that come with a question: each must show what it is there to show."""

import numpy as np
import pytest

from lrcore import Experiment, run, summarize
from lrcore.data import builtin
from lrcore.data.simulated import SIMULATIONS


def table(name):
    return builtin.load(Experiment(dataset=name).source)


@pytest.mark.parametrize("name", SIMULATIONS)
def test_intervals_cover_the_truth_about_95_times_in_100(name):
    truth, covered = SIMULATIONS[name], []
    for seed in range(80):
        terms = summarize(truth.table(seed), truth.target, terms=truth.terms).terms
        assert list(terms.index) == list(truth.coefficients)
        true = list(truth.coefficients.values())
        covered += list((terms.ci_low < true) & (true < terms.ci_high))
    assert 0.92 < np.mean(covered) < 0.98


def test_the_true_curve_lies_near_the_estimate():
    truth, churn = SIMULATIONS["churn"], table("churn")
    curves = summarize(churn, "churned", terms=truth.terms).effect("tenure (months)", by="contract")
    p = 1 / (1 + np.exp(-truth.log_odds_along(churn.frame, curves.iloc[:, :2])))
    assert (abs(p - curves["probability"]) < curves["ci_high"] - curves["ci_low"]).all()  # four standard errors


def test_students_look_riskier_until_the_balance_is_held_fixed():
    alone, adjusted = (summarize(table("credit"), "default", names).terms for names in (["student"], None))
    assert alone.z["student=yes"] > 3 and adjusted.z["student=yes"] < -3


def test_churn_has_its_interaction_and_clicks_are_rare():
    tests = summarize(table("churn"), "churned", terms=SIMULATIONS["churn"].terms).tests
    assert tests["lr_p_value"].max() < 1e-4
    assert 0.01 < (table("clicks").frame["clicked"] == "yes").mean() < 0.03


def test_the_o_rings_give_the_published_fit():
    assert summarize(table("o_rings"), "damaged").terms.coef.tolist() == pytest.approx([5.085, -0.1156], abs=1e-4)


def test_berkeley_shows_simpsons_paradox():
    alone, adjusted = (summarize(table("berkeley"), "admitted", names).terms for names in (["sex"], None))
    assert alone.odds_ratio["sex=male"] == pytest.approx((1198 / 1493) / (557 / 1278))
    assert adjusted.coef["sex=male"] == pytest.approx(-0.09987, abs=1e-5)
    assert run(Experiment(dataset="berkeley", test_share=0)).dataset.train.cases.total == 4526


def test_the_plane_is_not_of_two_levels_of_one_column():
    dataset = run(Experiment(dataset="berkeley")).dataset
    assert {dataset.terms.owners[j].name for j in dataset.axes} == {"department", "sex"}
