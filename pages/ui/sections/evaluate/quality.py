"""How good is the current run, and what matters in it? The rest is computed only once it is unfolded."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from lrcore import DataError, limits
from lrcore.analysis.findings import RareClass
from lrcore.analysis.metrics import cheapest_threshold
from lrcore.analysis.validation import FOLDS, HeldOut, on_test_rows, out_of_fold
from lrcore.display import description, formats
from lrcore.display.assessment import Assessment, Verdict
from lrcore.display.findings import sentence
from lrcore.display.stops import STOPS
from lrcore.optim.trace import Stop
from lrcore.run import Run
from pages.ui.sections import training
from pages.ui.sections.evaluate import coefficients, details, mistakes
from pages.ui.session import compute, state
from pages.ui.session.view import CHOICES
from pages.ui.widgets import controls, player, tiles
from pages.ui.widgets.markdown import literal

FEW_CLASSES, LOW_MATRIX = 4, 210  # so few need no more pixels than this, which keeps the first view to one screen


def held_out(run: Run) -> HeldOut:
    """The rows that the page judges the run on."""
    if run.has_test_rows:
        return compute.of_run(run, "test rows", lambda: on_test_rows(run))
    return _out_of_fold(run)


def assessment(run: Run) -> Assessment:
    rows = held_out(run)
    key = "assessment", rows.log_loss  # folds that ran out of time can differ from one attempt to the next
    return compute.of_run(run, key, lambda: Assessment.of(rows, run.dataset.class_names))


def threshold(run: Run) -> float:
    return state.visit().view.threshold if len(run.dataset.classes) == 2 else 0.5


def show(run: Run) -> None:
    rows, chosen = held_out(run), threshold(run)
    verdict = Verdict(rows, run.dataset.class_names)
    with st.container(key="verdict"):  # one element whatever it holds, so that the charts below are not rebuilt
        for warning in description.fold_warnings(rows):
            st.warning(warning)
        if chosen == CHOICES["threshold"].default:
            _offer_a_threshold(run)
        tiles.show(verdict.headlines(chosen))
    with st.container(key="unfolded"):
        _show_details(run, chosen, details.choose(has_threshold=len(verdict.classes) == 2))
    left, right = st.columns([3, 2], gap="medium")
    with left:
        coefficients.what_matters(run.experiment)
    with right:
        _show_confusion(verdict, chosen)


def _show_confusion(verdict: Verdict, chosen: float) -> None:
    figure = verdict.confusion_chart(chosen)
    if len(verdict.classes) <= FEW_CLASSES:
        figure["layout"]["height"] = LOW_MATRIX
    with st.container(key="low-matrix" if len(verdict.classes) <= FEW_CLASSES else "matrix"):
        player.chart(figure, "confusion")


def _show_details(run: Run, chosen: float, unfolded: list[str]) -> None:
    if "threshold" in unfolded:
        _choose_threshold(run)
    if "curves" in unfolded:
        with st.container(horizontal=True, key="charts"):
            for place, figure in enumerate(assessment(run).curves(chosen)):
                player.chart(figure, f"quality-{place}")
    if "classes" in unfolded:
        tiles.table(assessment(run).per_class(chosen))
    if "mistakes" in unfolded:
        st.subheader("The most confident mistakes", anchor=False)
        mistakes.show(run, held_out(run), chosen)
    if "folds" in unfolded:
        _cross_validation(run, chosen)


def _offer_a_threshold(run: Run) -> None:
    for finding in training.findings(run):
        if isinstance(finding, RareClass):
            headline, evidence = sentence(finding, run)
            with controls.line("threshold"):
                st.info(f"**{headline}:** {literal(evidence)}")
                if finding.threshold_helps:
                    use = partial(details.set_threshold, threshold=finding.threshold)
                    controls.button(f"Set the threshold to {finding.threshold:g}", use, type="primary")


def _choose_threshold(run: Run) -> None:
    train, unit = run.dataset.train, run.dataset.unit
    with controls.row("threshold"):
        controls.slider(
            f"Predict {literal(run.dataset.class_names[1])} above",
            CHOICES["threshold"].low,
            CHOICES["threshold"].high,
            threshold(run),
            0.01,
            help="The threshold. Moving it retrains nothing.",
            **_bound("threshold"),
        )
        alarm = _cost("Cost of a false alarm", "alarm_cost", f"A negative {unit} called positive.")
        miss = _cost("Cost of a miss", "miss_cost", f"A positive {unit} called negative.")
        best = compute.of_run(
            run,
            ("threshold", alarm, miss),
            lambda: cheapest_threshold(train.y, run.probabilities(train)[:, 1], alarm, miss, train.counts),
        )
        use = partial(details.set_threshold, threshold=best)
        controls.button(f"Use the cheapest, {best:.2f}", use, help=f"Chosen on the training {unit}s.")


def _cost(label: str, name: str, help_line: str) -> float:
    value, declared = getattr(state.visit().view, name), CHOICES[name]
    st.number_input(label, declared.low, declared.high, value, 1.0, "%g", help=help_line, **_bound(name))
    return value


def _bound(name: str) -> dict[str, Any]:
    return state.bind(name, getattr(state.visit().view, name), lambda new: details.set_threshold(**{name: new}))


def _out_of_fold(run: Run) -> HeldOut:
    experiment = run.as_it_ran

    def make(_: HeldOut | None) -> HeldOut:
        with compute.turn_with_a_copy(experiment, FOLDS * run.trace.iterations):
            table = compute.table(experiment)
            return out_of_fold(table, experiment, run.dataset, FOLDS, limits.SECONDS, state.abandon_if_stale)

    key = "folds", experiment.model, experiment.solver
    return compute.within_time(experiment, key, make, lambda rows: Stop.TIME_LIMIT not in rows.stops)


def _cross_validation(run: Run, chosen: float) -> None:
    st.subheader("Cross-validation", anchor=False)
    try:
        rows = _out_of_fold(run)
    except DataError as error:  # the test rows' figures still stand
        st.warning(literal(str(error)))
        return
    st.markdown(description.across_folds(rows, chosen))
    st.caption(f"This experiment, repeated on {rows.folds} stratified folds. Preparation is learned again in each.")
    folds = rows.by_fold(chosen)
    shown = {
        "Fold": folds.index,
        f"{rows.unit.capitalize()}s": folds["rows"].map("{:,}".format),
        "Accuracy": folds["accuracy"].map(formats.percent),
        "Log-loss": folds["log_loss"].map(formats.loss),
        "Stop": [STOPS[stop][0] for stop in folds["stop"]],
    }
    tiles.table(pd.DataFrame(shown))
