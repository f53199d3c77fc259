"""Take the model away. Each file is made when it is asked for."""

from collections.abc import Callable

import streamlit as st

from lrcore import DataError, model_to_json
from lrcore.analysis.predictions import predictions
from lrcore.analysis.summary import Summary
from lrcore.display import description, word_weights
from lrcore.display.report import Choices, report
from lrcore.export.script import script
from lrcore.export.source import scoring_function
from lrcore.export.spreadsheet import to_csv
from lrcore.reading.table import beside
from lrcore.run import Run
from pages.ui.sections import player_file
from pages.ui.sections.evaluate import effects, fitted, heading, increments, models, quality
from pages.ui.sections.upload import PASTED
from pages.ui.session import compute, state
from pages.ui.widgets.markdown import literal


def show(run: Run, threshold: float) -> None:
    model = run.predictor(threshold)
    summary, about = _what_it_says(run)
    _offer_judged(run, threshold, summary, about)
    if run.dataset.texts:
        line = "Every word with its weight, to full precision."
        _offer("Words", "words.csv", line, lambda: to_csv(word_weights.every_word(run)))
    else:
        _offer_coefficients(summary)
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
    _offer_script(run, threshold)
    _offer("Player", player_file.NAME, player_file.ABOUT, player_file.maker(run))


def _what_it_says(run: Run) -> tuple[Summary | None, str]:
    """The coefficient table's fit, if there is one, and the sentences about it."""
    if run.dataset.texts:
        return None, word_weights.description(run)
    try:
        summary = fitted.summary(run.experiment)
    except DataError as error:
        return None, str(error)
    return summary, fitted.description(summary, run.experiment)


def _offer_coefficients(summary: Summary | None) -> None:
    terms = summary.terms.reset_index() if summary and summary.predictor else None
    no_terms = "Not available yet: the Coefficients tab says why."
    _offer(
        "Coefficients",
        "coefficients.csv",
        no_terms if terms is None else "The coefficient table, to full precision.",
        None if terms is None else lambda: to_csv(terms),
    )


def _offer_judged(run: Run, threshold: float, summary: Summary | None, about: str) -> None:
    """The report and the predictions, which hold the figures of the Quality tab."""
    experiment, table = run.experiment, compute.table(run.experiment)
    try:
        rows, refusal = quality.held_out(run), ""
    except DataError as error:
        rows, refusal = None, str(error)
    model = description.in_full(run, heading.source(experiment), threshold, compute.optimum(experiment))
    if found := heading.disagreeing(run):
        about = f"{description.disagreeing(found, has_table=not run.dataset.texts)} {about}"
    notes = tuple(note.sentence() for note in description.reading_notes(table, run.dataset))
    choices = _choices(run, summary)
    weights = "the most telling words" if run.dataset.texts else "coefficients"
    _offer(
        "Report",
        "report.html",
        f"Metrics, charts and {weights} in one page that opens offline.",
        lambda: report(run, threshold, model, rows or refusal, summary, about, notes, choices),
    )
    line = "Every row of the table with its probabilities, for Excel."
    if rows and rows.folds:
        line = f"{line} Quality counts the out-of-fold columns."
    _offer(
        "Predictions",
        "predictions.csv",
        line,
        lambda: to_csv(beside(table.cells, predictions(run, table, threshold, rows))),
    )


def _choices(run: Run, summary: Summary | None) -> Choices:
    """Gathered now, since the report is made outside the visitor's session."""
    compared = models.report_parts(run.experiment)
    if not summary or not summary.predictor:
        return Choices(more=compared)
    steps, truth = increments.chosen(summary.design.terms.columns), fitted.truth(run.experiment, summary)
    return Choices(steps, truth, effects.chosen_picture(run.experiment, summary), state.visit().view.scale, compared)


def _offer_script(run: Run, threshold: float) -> None:
    upload, reading = state.visit().upload, compute.table(run.experiment).reading
    name, pasted = upload.name if upload else "", None
    if not upload:
        line = "Repeats this run with lrcore."
    elif name == PASTED:
        line, pasted = "Repeats this run with lrcore. It holds the table that you pasted.", upload.data
    else:
        line = f"Repeats this run with lrcore, from the folder that holds {literal(name)}."
    _offer("Script", "repeat.py", line, lambda: script(run.as_it_ran, threshold, name, reading, pasted))


def _offer(label: str, name: str, line: str, make: Callable[[], str | bytes] | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            label, make or b"", name, icon=":material/download:", on_click="ignore", disabled=not make, width=190
        )
        st.caption(line, width="content")
