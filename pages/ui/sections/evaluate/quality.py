"""How good is the current run?"""

import pandas as pd
import streamlit as st

from lrcore import limits
from lrcore.analysis.metrics import cheapest_threshold
from lrcore.analysis.validation import FOLDS, HeldOut, on_test_rows, out_of_fold
from lrcore.display import description, formats
from lrcore.display.assessment import Assessment
from lrcore.display.stops import STOPS
from lrcore.optim.trace import Stop
from lrcore.run import Run
from pages.ui.sections.evaluate import mistakes
from pages.ui.session import compute, state
from pages.ui.session.view import CHOICES
from pages.ui.widgets import controls, player, tiles
from pages.ui.widgets.markdown import literal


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
    judged, chosen = assessment(run), threshold(run)
    for warning in description.fold_warnings(held_out(run)):
        st.warning(warning)
    tiles.show(judged.headlines(chosen))
    if len(judged.classes) == 2:
        _choose_threshold(run)
    with st.container(horizontal=True, key="charts"):
        for place, figure in enumerate(judged.figures(chosen)):
            player.chart(figure, f"quality-{place}")
    tiles.table(judged.per_class(chosen))
    st.subheader("The most confident mistakes", anchor=False)
    mistakes.show(run, held_out(run), chosen)
    _cross_validation(run, chosen)


def _choose_threshold(run: Run) -> None:
    here = state.visit()
    with controls.row("threshold"):
        controls.slider(
            f"Predict {literal(run.dataset.class_names[1])} above",
            CHOICES["threshold"].low,
            CHOICES["threshold"].high,
            here.view.threshold,
            0.01,
            help="The threshold. Moving it retrains nothing.",
            **controls.viewed("threshold"),
        )
        alarm = _cost("Cost of a false alarm", "alarm_cost", "A negative row called positive.")
        miss = _cost("Cost of a miss", "miss_cost", "A positive row called negative.")
        train = run.dataset.train
        best = compute.of_run(
            run,
            ("threshold", alarm, miss),
            lambda: cheapest_threshold(train.y, run.probabilities(train)[:, 1], alarm, miss, train.counts),
        )
        controls.button(
            f"Use the cheapest, {best:.2f}", lambda: here.look(threshold=best), help="Chosen on the training rows."
        )


def _cost(label: str, name: str, help_line: str) -> float:
    value, declared = getattr(state.visit().view, name), CHOICES[name]
    st.number_input(label, declared.low, declared.high, value, 1.0, "%g", help=help_line, **controls.viewed(name))
    return value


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
    if run.has_test_rows:  # without them the folds are what the whole tab shows, so there is nothing to switch on
        label = "Repeat this experiment on five stratified folds"
        if not controls.toggle(label, "folds", help="Preparation is learned again in each fold."):
            return
    rows = _out_of_fold(run)
    st.markdown(description.across_folds(rows, chosen))
    folds = rows.by_fold(chosen)
    shown = {
        "Fold": folds.index,
        f"{rows.unit.capitalize()}s": folds["rows"].map("{:,}".format),
        "Accuracy": folds["accuracy"].map(formats.percent),
        "Log-loss": folds["log_loss"].map(formats.loss),
        "Stop": [STOPS[stop][0] for stop in folds["stop"]],
    }
    tiles.table(pd.DataFrame(shown))
