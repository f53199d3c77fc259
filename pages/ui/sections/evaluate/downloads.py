"""Take the model away. Each file is made when it is asked for."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from lrcore import DataError, model_to_json
from lrcore.display.report import report
from lrcore.export.script import script
from lrcore.export.source import scoring_function
from lrcore.export.spreadsheet import beside, to_csv
from lrcore.run import Run
from pages.ui.sections.evaluate import coefficients
from pages.ui.session import compute, state


def show(run: Run, threshold: float) -> None:
    experiment, model, table = run.experiment, run.predictor(threshold), compute.table(run.experiment)
    upload = state.visit().upload
    try:
        summary = coefficients.summary(experiment)
        about = coefficients.description(summary, experiment)
    except DataError as error:
        summary, about = None, str(error)
    terms = summary.terms.reset_index() if summary and summary.predictor else None
    # A run that was cut short is repeated for as long as it ran.
    repeated = (
        experiment.replace(iterations=max(1, run.trace.iterations))
        if run.trace.stop in ("interrupted", "time_limit")
        else experiment
    )

    def predictions() -> bytes:
        used = np.full(len(table.frame), "not used", dtype=object)
        used[run.dataset.train.ids[run.dataset.train.ids >= 0]], used[run.dataset.test.ids] = "train", "test"
        return to_csv(beside(table.frame, model.predict(table.frame).assign(split=used)))

    _offer(
        "Report",
        "report.html",
        "Metrics, charts and coefficients in one page that opens offline.",
        lambda: report(run, threshold, summary, about, table.notes),
    )
    _offer("Predictions", "predictions.csv", "Every row of the table with its probabilities, for Excel.", predictions)
    no_terms = "Not available yet: the Coefficients tab says why."
    _offer(
        "Coefficients",
        "coefficients.csv",
        no_terms if terms is None else "The coefficient table, to full precision.",
        None if terms is None else lambda: to_csv(terms),
    )
    _offer(
        "Model",
        "model.json",
        "Preparation, classes, weights and threshold. The Predict tab and lrcore load it again.",
        lambda: model_to_json(model),
    )
    _offer(
        "Scoring function",
        "score.py",
        "Plain Python that scores a row, with nothing to install.",
        lambda: scoring_function(model),
    )
    _offer(
        "Script",
        "repeat.py",
        "Repeats this run with lrcore.",
        lambda: script(repeated, threshold, upload.name if upload else "", table.reading),
    )


def _offer(label: str, name: str, line: str, make: Callable[[], str | bytes] | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            label, make or b"", name, icon=":material/download:", on_click="ignore", disabled=not make, width=190
        )
        st.caption(line, width="content")
