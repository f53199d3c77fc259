"""What the chart of an effect shows and leaves out, and when a row lies outside the data."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit

from lrcore import Experiment, run, summarize
from lrcore.analysis.truth import truth_of
from lrcore.data.builtin import ABOUT
from lrcore.data.classics import o_rings
from lrcore.data.simulated import SIMULATIONS
from lrcore.display.figures.effect import BELOW, effect_chart
from lrcore.display.meaning import reach
from lrcore.display.meaning.effect import picture

COLD = "temperature (°F)"


def simulated(dataset, along, features=None):
    table = SIMULATIONS[dataset].table()
    fit = summarize(table, table.target, features or [name for name in table.frame if name != table.target])
    return picture(fit, along, None, truth=truth_of(dataset, table, fit.design)), table.frame


@pytest.fixture(scope="module")
def shuttle():
    return picture(summarize(o_rings(), "damaged", out_of="O-rings"), COLD, None, landmark=ABOUT["o_rings"].landmark)


def test_the_truth_is_drawn_only_if_no_column_that_matters_is_left_out():
    alone, _ = simulated("credit", "student", ["student"])
    assert alone.curves[0].truth is None and "holds balance ($) fixed" in " ".join(alone.notes)
    without_income, frame = simulated("credit", "student", ["student", "balance ($)"])
    assert without_income.curves[0].truth == pytest.approx(0.0045 * frame["balance ($)"].mean() - np.array([8, 8.8]))


def test_the_curve_reaches_challenger(shuttle):
    frame = o_rings().frame
    counts = np.column_stack([frame.damaged, 6 - frame.damaged])
    theirs = sm.GLM(counts, sm.add_constant(frame[COLD]), sm.families.Binomial()).fit().predict([1, 31])[0]
    assert (shuttle.values[0], expit(shuttle.curves[0].log_odds[0, 0])) == pytest.approx((31, theirs))
    assert f"{theirs:.1%}" in shuttle.notes[0]
    veil = effect_chart(shuttle, "probability")["layout"]["shapes"][0]
    assert (veil["x0"], veil["x1"]) == (31, 53)


def test_a_rate_of_zero_is_marked_at_the_edge_of_the_log_odds(shuttle):
    chart, none = effect_chart(shuttle, "log-odds"), shuttle.curves[0].observed.counts[:, 1] == 0
    rings = next(trace for trace in chart["data"] if "customdata" in trace)
    assert none.any() and (rings["y"][none] == chart["layout"]["yaxis"]["range"][0]).all()
    assert [symbol == BELOW for symbol in rings["marker"]["symbol"]] == list(none)


def test_only_a_long_tail_is_left_off_the_axis():
    clicks, frame = simulated("clicks", "time on page (s)")
    seconds = frame["time on page (s)"]
    assert clicks.values[[0, -1]] == pytest.approx([seconds.min(), seconds.quantile(0.99)])
    assert f"farthest {(seconds > seconds.quantile(0.99)).sum()} rows" in clicks.notes[-1]
    credit, frame = simulated("credit", "balance ($)")
    assert credit.values[-1] == frame["balance ($)"].max()


def test_rings_follow_the_rare_events():
    rates = simulated("credit", "balance ($)")[0].curves[0].observed
    assert rates.counts.sum() == 5000 and (rates.rates[:, 1] > 0.1).sum() >= 4


def test_an_empty_cell_is_left_out_with_a_note():
    cells = [("a", "x"), ("a", "z"), ("b", "x"), ("b", "z"), ("c", "x")]
    frame = pd.DataFrame([(*cell, y) for cell in cells for y in (0, 0, 1)], columns=["g", "h", "y"])
    found = picture(summarize(frame, "y", terms=["g:h"]), "g", "h")
    assert found.curves[1].log_odds[0] == pytest.approx([np.log(0.5), np.log(0.5), np.nan], nan_ok=True)
    assert "cannot determine" in " ".join(found.notes)
    for scale in "odds", "log-odds":
        assert np.isfinite(effect_chart(found, scale)["layout"]["yaxis"]["range"]).all()


@pytest.mark.parametrize("terms", [(), (f"log({COLD})",)])
def test_a_value_outside_the_training_data_is_named(terms):
    result = run(Experiment(dataset="o_rings", test_share=0, terms=terms, iterations=1))
    ends = reach.ends_of(result.dataset.terms, result.dataset.train.X)
    model = result.predictor()
    said = [reach.outside(model, ends, x) for x in model.terms_of(pd.DataFrame({COLD: [31, 53, 81, 82]}))]
    assert ["from 53 to 81" in sentence for sentence in said] == [True, False, False, True]
