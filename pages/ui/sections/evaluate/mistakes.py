"""The held-out rows that the model gets wrong with the most confidence."""

import numpy as np
import pandas as pd
import streamlit as st

from lrcore.analysis.validation import HeldOut
from lrcore.display import formats
from lrcore.display.figures.evaluation import image_strip
from lrcore.grammar import shortened
from lrcore.reading.table import beside
from lrcore.run import Run
from pages.ui.session import compute
from pages.ui.widgets import player
from pages.ui.widgets.markdown import literal

MOST_MISTAKES = 10
MOST_CHARACTERS = 400  # of a message


def show(run: Run, judged: HeldOut, threshold: float) -> None:
    found, names = judged.mistakes(threshold, MOST_MISTAKES), np.array(run.dataset.classes, dtype=object)
    rows = compute.table(run.experiment).frame.iloc[found["id"]]
    verdicts = pd.DataFrame(
        {
            "Row": rows.index + 1,
            "True": names[found["true"]],
            "Predicted": names[found["predicted"]],
            "With probability": found["probability"].round(4),
        }
    )
    if found.empty:
        st.caption(f"There is no mistake on the {judged.unit}s that were held out.")
    elif run.experiment.source.dataset == "digits" and run.dataset.target == "digit":
        _draw_digits(run, rows, verdicts)
    elif run.dataset.terms.columns:
        if run.dataset.counted:
            verdicts["Cases"] = found["cases"]
        features = rows[run.dataset.terms.sources].reset_index(drop=True)
        st.dataframe(beside(verdicts, features), hide_index=True, placeholder="")
    else:
        _list_messages(run, verdicts)


def _draw_digits(run: Run, rows: pd.DataFrame, verdicts: pd.DataFrame) -> None:
    pixels = list(rows.columns[:64])
    captions = [f"{true} as {guess}" for true, guess in zip(verdicts["True"], verdicts["Predicted"], strict=True)]
    misread = image_strip("Misread digits", rows[pixels].to_numpy().reshape(-1, 8, 8), captions, signed=False)
    weights = pd.DataFrame(run.weights[:, 1:], columns=run.dataset.terms.names).reindex(columns=pixels, fill_value=0.0)
    title, classes = "Each class's weights: orange for, blue against", list(run.dataset.class_names)
    left, right = st.columns(2)
    with left:
        player.chart(misread, "misread")
    with right:
        player.chart(image_strip(title, weights.to_numpy().reshape(-1, 8, 8), classes, signed=True), "templates")


def _list_messages(run: Run, verdicts: pd.DataFrame) -> None:
    """A grid would cut each message short."""
    lines = []
    for row, true, predicted, p in verdicts.itertuples(index=False):
        quoted = (f"“{shortened(messages[row - 1], MOST_CHARACTERS)}”" for messages in run.dataset.texts.values())
        verdict = f"Row {row:,}, {true} taken for {predicted} at {formats.percent(p)}"
        lines.append(f"- **{literal(verdict)}:** {literal(' '.join(quoted))}")
    st.markdown("\n".join(lines))
