"""Use the model: on one made-up row, or on a file. The model is the current run's, or one that was saved."""

import math

import pandas as pd
import streamlit as st

from lrcore import DataError, load_model, model_to_json
from lrcore.data.encoding import Column
from lrcore.export.spreadsheet import beside, to_csv
from lrcore.predictor import Predictor
from lrcore.words import class_name, counted
from pages.ui import controls, player, state, text
from pages.ui.figures.evaluation import contribution_chart
from pages.ui.sections import tiles, upload
from pages.ui.uploads import Upload

MOST_FIELDS = 24


def show(current: Predictor) -> None:
    view = state.visit().view
    name, model = view.get("loaded", ("", current))
    if name:
        with controls.line("loaded"):
            st.info(text.literal(f"Using the saved model {name}, which predicts {model.target}."))
            st.button("Back to the current run", on_click=lambda: view.pop("loaded", None))
    _what_if(model)
    left, right = st.columns(2)
    with left:
        st.subheader("Score a file", anchor=False)
        upload.file_box("A table with the model's columns, in any order", "score", _keep_table)
    with right:
        st.subheader("Load a saved model", anchor=False)
        upload.file_box("A model file from the Download tab", "model", _keep_model)
    if problem := view.pop("problem", None):
        st.error(text.literal(problem))
    if rows := view.get("to-score"):
        _scored(model, rows)


def _what_if(model: Predictor) -> None:
    st.subheader("What if", anchor=False)
    columns = model.terms.columns
    row = {column.name: column.levels[int(column.typical)] if column.levels else column.typical for column in columns}
    left, right = st.columns(2, gap="medium")
    with left:
        if len(columns) > MOST_FIELDS:
            names = st.multiselect(
                "Features to change; the others stay typical", list(row), list(row)[:6], max_selections=MOST_FIELDS
            )
            columns = tuple(column for column in columns if column.name in names)
        with controls.row("what-if"):
            row |= {column.name: _field(column) for column in columns}
    with right:
        frame = pd.DataFrame([row])
        scored = model.predict(frame).iloc[0]
        if scored["flag"]:
            st.warning(text.literal(scored["flag"]))
            return
        p, guess = scored.iloc[1:-1].to_numpy(float), model.classes.index(scored["prediction"])
        tiles.show(
            [
                (f"p({class_name(model.target, model.classes[k])})", f"{p[k]:.1%}", "predicted" * int(k == guess))
                for k in sorted((-p).argsort()[:6])
            ]
        )
        k = guess if len(model.classes) > 2 else 0
        parts = pd.Series(model.contributions(frame)[k], model.terms.features).groupby(level=0, sort=False).sum()
        parts = pd.concat([parts, pd.Series({"intercept": model.weights[k, 0]})])
        player.chart(
            contribution_chart(parts, class_name(model.target, model.classes[guess if len(model.classes) > 2 else 1])),
            "contributions",
        )


def _field(column: Column) -> str | float:
    label, key = text.literal(column.name), f"what-if-{hash(column)}"
    if column.levels:
        return st.selectbox(label, column.levels, int(column.typical), key=key)
    step = 10.0 ** math.floor(math.log10(abs(column.typical) or 10) - 1)
    return st.number_input(
        label, value=float(column.typical), step=step, format="%g" if abs(column.typical) < 1e5 else "%.0f", key=key
    )


def _scored(model: Predictor, rows: Upload) -> None:
    if not rows.table:
        return
    frame = rows.table.frame
    scored = rows.cache.get(model_to_json(model), lambda: model.predict(frame))
    flagged = int((scored["flag"] != "").sum())
    st.markdown(
        text.literal(
            " ".join([f"{rows.name}: {counted(len(frame), 'row')}, {flagged:,} flagged.", *rows.table.notes[:10]])
        )
    )
    st.dataframe(beside(scored.iloc[:1000], frame.iloc[:1000]), hide_index=True, placeholder="")
    st.download_button(
        "Download all the scored rows",
        lambda: to_csv(beside(frame, scored)),
        "scored.csv",
        "text/csv",
        on_click="ignore",
        type="primary",
    )


def _keep_table(name: str, data: bytes) -> None:
    rows, view = Upload(name, data), state.visit().view
    try:
        rows.read()
    except DataError as error:
        view["problem"] = f"{name}: {error}"
    else:
        view["to-score"] = rows


def _keep_model(name: str, data: bytes) -> None:
    view = state.visit().view
    try:
        view["loaded"] = name, load_model(data)
    except DataError as error:
        view["problem"] = f"{name}: {error}"
