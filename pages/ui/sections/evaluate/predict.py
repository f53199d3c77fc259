"""Use the model: on one made-up row, or on a file. The model is the current run's, or one that was saved."""

import math
from contextlib import suppress
from functools import partial

import pandas as pd
import streamlit as st

from lrcore import DataError, load_model, model_to_json
from lrcore.analysis.effects import score_parts
from lrcore.data.encoding import Column
from lrcore.display.figures.evaluation import contribution_chart
from lrcore.export.spreadsheet import beside, to_csv
from lrcore.grammar import class_name, counted
from lrcore.predictor import Predictor
from pages.ui.sections import upload
from pages.ui.server.uploads import Upload
from pages.ui.session import state
from pages.ui.session.link import digest
from pages.ui.widgets import controls, player, tiles
from pages.ui.widgets.markdown import literal

FIRST_FIELDS, MOST_FIELDS = 6, 24
MOST_TILES = 6


def show(current: Predictor) -> None:
    files = state.visit().files
    name, model = files.model or ("", current)
    if name:
        with controls.line("loaded"):
            st.info(literal(f"Using the saved model {name}, which predicts {model.target}."))
            controls.button("Back to the current run", partial(_use_model, None))
    _what_if(model)
    left, right = st.columns(2)
    with left:
        st.subheader("Score a file", anchor=False)
        upload.file_box("A table with the model's columns, in any order", "score", _keep_table)
    with right:
        st.subheader("Load a saved model", anchor=False)
        upload.file_box("A model file from the Download tab", "model", _keep_model)
    if files.problem:
        st.error(literal(files.problem))
    if files.to_score:
        _scored(model, files.to_score)


def _what_if(model: Predictor) -> None:
    st.subheader("What if", anchor=False)
    columns = model.terms.columns
    row = {column.name: _value(column) for column in columns}
    left, right = st.columns(2, gap="medium")
    with left:
        chosen = {}
        if len(columns) > MOST_FIELDS:
            chosen = _chosen(columns)
            columns = tuple(column for column in columns if digest(column.name) in chosen)
        with controls.row("what-if"):
            for column in columns:
                _field(column, chosen)
    with right:
        frame = pd.DataFrame([row])
        scored = model.predict(frame).iloc[0]
        if scored["flag"]:
            st.warning(literal(scored["flag"]))
            return
        p, guess = scored.iloc[1:-1].to_numpy(float), model.classes.index(scored["prediction"])
        likeliest = sorted((-p).argsort()[:MOST_TILES])
        notes = {guess: "predicted"}
        names = [class_name(model.target, label) for label in model.classes]
        tiles.show([(f"p({names[k]})", f"{p[k]:.1%}", notes.get(k, "")) for k in likeliest])
        explained = guess if len(model.classes) > 2 else 1
        player.chart(contribution_chart(score_parts(model, frame, explained), names[explained]), "contributions")


def _typed() -> dict[str, float]:
    """The what-if values by their columns' digests. A category's is the place of its level."""
    values = {}
    for item in state.visit().view.what_if:
        name, _, number = item.partition(":")
        with suppress(ValueError):
            values[name] = float(number)
    return {name: value for name, value in values.items() if abs(value) < 1e15}


def _keep_typed(values: dict[str, float]) -> None:
    state.visit().look(what_if=tuple(f"{name}:{value!r}" for name, value in values.items()))


def _value(column: Column) -> str | float:
    value = _typed().get(digest(column.name), column.typical)
    if not column.levels:
        return float(value)
    return column.levels[int(value if 0 <= value < len(column.levels) else column.typical)]


def _chosen(columns: tuple[Column, ...]) -> dict[str, float]:
    """Of many columns, those that have a what-if value; at first, the leading ones."""
    names, typed = {digest(column.name): column.name for column in columns}, _typed()
    typical = {digest(column.name): float(column.typical) for column in columns}
    values = {key: typed[key] for key in typed if key in names} or dict(list(typical.items())[:FIRST_FIELDS])

    def choose(keys: list[str]) -> None:
        _keep_typed({key: (typical | _typed())[key] for key in keys})

    st.multiselect(
        "Features to change; the others stay typical",
        list(names),
        list(values),
        format_func=names.__getitem__,
        max_selections=max(MOST_FIELDS, len(values)),
        **state.bind("what-if", list(values), choose),
    )
    return values


def _field(column: Column, chosen: dict[str, float]) -> None:
    label, name, value = literal(column.name), digest(column.name), _value(column)

    def apply(new: str | float) -> None:
        _keep_typed(chosen | _typed() | {name: column.levels.index(new) if column.levels else float(new)})

    if isinstance(value, str):
        controls.select(label, f"what-if-{name}", column.levels, value, apply)
        return
    step = 10.0 ** math.floor(math.log10(abs(column.typical) or 10) - 1)
    digits = "%g" if abs(column.typical) < 1e5 else "%.0f"
    st.number_input(label, value=value, step=step, format=digits, **state.bind(f"what-if-{name}", value, apply))


def _scored(model: Predictor, rows: Upload) -> None:
    if not rows.table:
        return
    frame = rows.table.frame
    scored = rows.cache.get(model_to_json(model), lambda: model.predict(frame))
    flagged = int((scored["flag"] != "").sum())
    st.markdown(
        literal(" ".join([f"{rows.name}: {counted(len(frame), 'row')}, {flagged:,} flagged.", *rows.table.notes[:10]]))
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
    rows, files = Upload(name, data), state.visit().files
    try:
        rows.read()
    except DataError as error:
        files.problem = f"{name}: {error}"
    else:
        files.to_score, files.problem = rows, ""


def _keep_model(name: str, data: bytes) -> None:
    try:
        _use_model((name, load_model(data)))
    except DataError as error:
        state.visit().files.problem = f"{name}: {error}"


def _use_model(model: tuple[str, Predictor] | None) -> None:
    here = state.visit()
    here.files.model, here.files.problem = model, ""
    here.look(what_if=())
