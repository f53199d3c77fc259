"""How good is the current run?"""

import numpy as np
import pandas as pd
import streamlit as st

from lrcore import limits
from lrcore.analysis.metrics import cheapest_threshold
from lrcore.analysis.validation import cross_validate
from lrcore.export.spreadsheet import beside
from lrcore.predictor import decide
from lrcore.run import Run
from pages.ui import compute, controls, player, state, text
from pages.ui.assessment import Assessment
from pages.ui.figures.evaluation import image_strip
from pages.ui.sections import tiles
from pages.ui.wording import STOPS


def assessment(run: Run) -> Assessment:
    return compute.of_run(run, "assessment", lambda: Assessment.of(run))


def threshold(run: Run) -> float:
    return state.visit().view.get("threshold", 0.5) if len(run.dataset.classes) == 2 else 0.5


def show(run: Run) -> None:
    judged, chosen = assessment(run), threshold(run)
    tiles.show(judged.headlines(chosen))
    if len(judged.classes) == 2:
        _choose_threshold(run)
    with st.container(horizontal=True, key="charts"):
        for place, figure in enumerate(judged.figures(chosen)):
            player.chart(figure, f"quality-{place}")
    tiles.table(judged.per_class(chosen))
    _mistakes(run, judged, chosen)
    _cross_validation(run)


def _choose_threshold(run: Run) -> None:
    with controls.row("threshold"):
        positive = text.literal(run.dataset.class_names[1])
        st.slider(
            f"Predict {positive} above",
            0.01,
            0.99,
            step=0.01,
            help="The threshold. Moving it retrains nothing.",
            **state.remembered("threshold", 0.5),
        )
        alarm = st.number_input(
            "Cost of a false alarm",
            0.001,
            1e9,
            step=1.0,
            format="%g",
            help="A negative row called positive.",
            **state.remembered("alarm", 1.0),
        )
        miss = st.number_input(
            "Cost of a miss",
            0.001,
            1e9,
            step=1.0,
            format="%g",
            help="A positive row called negative.",
            **state.remembered("miss", 1.0),
        )
        train = run.dataset.train
        best = compute.of_run(
            run,
            ("threshold", alarm, miss),
            lambda: cheapest_threshold(train.y, run.probabilities(train)[:, 1], alarm, miss),
        )
        st.button(
            f"Use the cheapest, {best:.2f}",
            help="Chosen on the training rows.",
            on_click=lambda: state.visit().view.update(threshold=best),
        )


def _mistakes(run: Run, judged: Assessment, chosen: float) -> None:
    st.subheader("The most confident mistakes", anchor=False)
    guesses = decide(judged.p, chosen)
    wrong = np.flatnonzero(guesses != judged.y)
    wrong = wrong[np.argsort(-judged.p[wrong, guesses[wrong]], kind="stable")[:10]]
    frame, names = compute.table(run.experiment).frame, np.array(run.dataset.classes, dtype=object)
    rows = frame.iloc[run.dataset.test.ids[wrong]]
    if not len(wrong):
        st.caption("There is no mistake on the test rows.")
    elif run.experiment.source.dataset == "digits" and run.dataset.target == "digit":
        pixels, terms = list(frame.columns[:64]), run.dataset.terms
        weights = (
            pd.DataFrame(run.weights[:, 1:], columns=terms.names).reindex(columns=pixels, fill_value=0.0).to_numpy()
        )
        left, right = st.columns(2)
        with left:
            captions = [
                f"{names[true]} as {names[guess]}" for true, guess in zip(judged.y[wrong], guesses[wrong], strict=True)
            ]
            player.chart(
                image_strip("Misread digits", rows[pixels].to_numpy().reshape(-1, 8, 8), captions, signed=False),
                "misread",
            )
        with right:
            player.chart(
                image_strip(
                    "Each class's weights: orange for, blue against",
                    weights.reshape(-1, 8, 8),
                    list(judged.classes),
                    signed=True,
                ),
                "templates",
            )
    else:
        verdicts = pd.DataFrame(
            {
                "Row": rows.index + 1,
                "True": names[judged.y[wrong]],
                "Predicted": names[guesses[wrong]],
                "With probability": judged.p[wrong, guesses[wrong]].round(4),
            },
            rows.index,
        )
        st.dataframe(
            beside(verdicts, rows[[column.name for column in run.dataset.terms.columns]]),
            hide_index=True,
            placeholder="",
        )


def _cross_validation(run: Run) -> None:
    st.subheader("Cross-validation", anchor=False)
    if not st.toggle(
        "Repeat this experiment on five stratified folds",
        help="Preparation is learned again in each fold.",
        key="folds",
    ):
        return

    def make() -> pd.DataFrame:
        with compute.turn_with_a_copy(run.experiment, 5 * run.trace.iterations):
            return cross_validate(
                compute.table(run.experiment), run.experiment, run.dataset, 5, limits.SECONDS, compute.abandon_if_stale
            )

    folds = compute.of_run(run, "folds", make)
    st.markdown(
        f"Accuracy **{folds['accuracy'].mean():.1%}** at a threshold of 0.5, with a deviation of "
        f"{folds['accuracy'].std():.1%} between folds; log-loss **{text.loss(folds['log_loss'].mean())}**."
    )
    shown = {
        "Fold": folds.index,
        "Rows": folds["rows"],
        "Accuracy": folds["accuracy"].map(text.percent),
        "Log-loss": folds["log_loss"].map(text.loss),
        "Stop": [STOPS[stop][0] for stop in folds["stop"]],
    }
    tiles.table(pd.DataFrame(shown))
