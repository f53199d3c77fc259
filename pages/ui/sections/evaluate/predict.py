"""Use the model: on one made-up row, or on a file. The model is the current run's, or one that was saved."""

import datetime
import math
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from lrcore import AmbiguityError, DataError, load_model
from lrcore.analysis.contributions import AVERAGE_ROW
from lrcore.analysis.summary import Summary
from lrcore.data.encoding import Column
from lrcore.data.words import Vocabulary
from lrcore.display.figures.evaluation import contribution_chart
from lrcore.display.meaning import reach
from lrcore.display.word_weights import parts_by_word
from lrcore.export.spreadsheet import to_csv
from lrcore.grammar import class_name, counted, listed
from lrcore.model import Floats
from lrcore.predictor import Predictor
from lrcore.reading.distinct import spelled
from lrcore.reading.table import beside
from lrcore.run import Run
from pages.ui.sections import questions, upload
from pages.ui.sections.evaluate import intervals
from pages.ui.server.reading import digest
from pages.ui.server.uploads import Upload
from pages.ui.session import compute, state
from pages.ui.session.view import as_items, as_numbers
from pages.ui.widgets import controls, player, tiles
from pages.ui.widgets.markdown import literal

FIRST_FIELDS, MOST_FIELDS = 6, 24
MOST_TILES = 6
MOST_CHARACTERS = 20_000  # of a typed message
MOST_UNKNOWN = 12  # words that are named
DIGITS = 3  # of a default value
EPOCH = datetime.date(1970, 1, 1)
DAYS = range(-100_000, 100_000)  # from it, that the calendar offers
FROM_THE_AVERAGE = (
    "An average row has every column at its mean. The other bars are measured from its score, so even a reference "
    "level has one."
)


def show(run: Run, threshold: float) -> None:
    files = state.visit().files
    name, model = files.model or ("", run.predictor(threshold))
    if name:
        with controls.line("loaded"):
            st.info(literal(f"Using the saved model {name}, which predicts {model.target}."))
            controls.button("Back to the current run", partial(_use_model, None))
    fit, why_not = intervals.source(run)
    _what_if(model, None if name else run, fit, why_not)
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
        _scored(model, files.to_score, fit)


def _examples(run: Run) -> dict[str, str]:
    """The messages of a training row of the last class, for the form to start with."""
    train = run.dataset.train
    row = train.ids[train.y.argmax()]
    return {name: messages[row][:MOST_CHARACTERS] for name, messages in run.dataset.texts.items()}


def _what_if(model: Predictor, run: Run | None, fit: Summary | None, why_not: str) -> None:
    """A saved model comes without its run."""
    examples = _examples(run) if run else {}
    st.subheader("What if", anchor=False)
    columns = model.terms.columns
    row = {column.name: _value(model, column) for column in columns}
    left, right = st.columns(2, gap="medium")
    with left:
        for text in model.terms.vocabularies:
            row[text.name] = _message(text, examples.get(text.name, ""))
        chosen = {}
        if len(columns) > MOST_FIELDS:
            chosen = _chosen(model, columns)
            columns = tuple(column for column in columns if _key(column) in chosen)
        with controls.row("what-if"):
            for column in columns:
                _field(model, column, chosen)
    with right:
        frame = pd.DataFrame([row])
        scored = model.predict(frame).iloc[0]
        if scored["flag"]:
            st.warning(literal(scored["flag"]))
            return
        p, guess = scored.iloc[1:-1].to_numpy(float), model.classes.index(scored["prediction"])
        likeliest = sorted((-p).argsort()[:MOST_TILES])
        x = model.terms_of(frame)[0]
        ends, undetermined = intervals.in_words(fit, frame) if fit else ([], "")
        notes = [ends[k : k + 1] for k in range(len(model.classes))]
        notes[guess].insert(0, "predicted")
        names = [class_name(model.target, label) for label in model.classes]
        tiles.show([(f"p({names[k]})", f"{p[k]:.1%}", "; ".join(notes[k])) for k in likeliest])
        with st.container(key="doubts"):  # one element whatever it holds, so that the chart below is not rebuilt
            for doubt in filter(None, [_outside(model, run, x) if run else "", undetermined]):
                st.info(literal(doubt))
        if why_not:
            st.caption(why_not)
        explained = guess if len(model.classes) > 2 else 1
        parts = parts_by_word(model, x, explained)
        player.chart(contribution_chart(parts, names[explained]), "contributions")
        if AVERAGE_ROW in parts:
            st.caption(FROM_THE_AVERAGE)


def _outside(model: Predictor, run: Run, x: Floats) -> str:
    ends = compute.of_run(run, "ends", lambda: reach.ends_of(run.dataset.terms, run.dataset.train.X))
    return reach.outside(model, ends, x)


def _message(text: Vocabulary, example: str) -> str:
    messages = state.visit().files.messages
    message = messages.get(text.name, example)
    bound = state.bind(f"message-{digest(text.name)}", message, partial(messages.__setitem__, text.name))
    st.text_area(literal(text.name), message, max_chars=MOST_CHARACTERS, placeholder="Type a message", **bound)
    if unknown := [f"“{word}”" for word in text.unknown_in(message)]:
        st.caption(literal(f"Unknown to the model, so not counted: {listed(unknown, MOST_UNKNOWN)}."))
    return message


def _typed() -> dict[str, float]:
    """The what-if values by their columns' keys. A category's is the place of its level."""
    return as_numbers(state.visit().view.what_if)


def _key(column: Column) -> str:
    """Another reference gives the levels other places, so a value that was chosen before must not be used."""
    if column.levels and column.name in dict(state.visit().experiment.preparation.reference):
        return digest(f"{column.name}={column.levels[0]}")
    return digest(column.name)


def _keep_typed(values: dict[str, float]) -> None:
    state.visit().look(what_if=as_items(values))


def _default(model: Predictor, column: Column) -> float:
    """The typical value, without digits that are small beside the column's own spread."""
    if column.levels or model.schema[column.name].kind == "date":
        return round(column.typical)
    spread = model.terms.spread[model.terms.owners.index(column)]
    if column.log:  # then it is a share of the value
        spread *= column.typical
    size = min(abs(column.typical) or 1, spread)
    return round(column.typical, max(0, DIGITS - 1 - math.floor(math.log10(size))))


def _value(model: Predictor, column: Column) -> str | float | datetime.date:
    value = _typed().get(_key(column), _default(model, column))
    if column.levels:
        return column.levels[int(value if 0 <= value < len(column.levels) else column.typical)]
    if model.schema[column.name].kind == "date":
        return EPOCH + datetime.timedelta(min(max(round(value), DAYS[0]), DAYS[-1]))
    return float(value)


def _chosen(model: Predictor, columns: tuple[Column, ...]) -> dict[str, float]:
    """Of many columns, those that have a what-if value; at first, the leading ones."""
    names, typed = {_key(column): column.name for column in columns}, _typed()
    typical = {_key(column): float(_default(model, column)) for column in columns}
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


def _field(model: Predictor, column: Column, chosen: dict[str, float]) -> None:
    label, name, value = literal(column.name), _key(column), _value(model, column)

    def keep(number: float) -> None:
        _keep_typed(chosen | _typed() | {name: float(number)})

    if isinstance(value, str):
        controls.select(label, f"what-if-{name}", column.levels, value, lambda new: keep(column.levels.index(new)))
    elif isinstance(value, datetime.date):
        first, last = (EPOCH + datetime.timedelta(days) for days in (DAYS[0], DAYS[-1]))
        bound = state.bind(f"what-if-{name}", value, lambda new: keep(((new or value) - EPOCH).days))
        st.date_input(label, value, first, last, format="YYYY-MM-DD", **bound)
    else:
        step = 10.0 ** math.floor(math.log10(abs(column.typical) or 10) - 1)
        digits = "%g" if abs(column.typical) < 1e5 else "%.0f"
        st.number_input(label, value=value, step=step, format=digits, **state.bind(f"what-if-{name}", value, keep))


def _scored(model: Predictor, rows: Upload, fit: Summary | None) -> None:
    files = state.visit().files
    try:
        grid, scored = rows.scored(model)
    except AmbiguityError as error:
        questions.ask(error.questions, lambda options: setattr(files, "to_score", rows.answered(options)))
        return
    except DataError as error:
        st.error(literal(f"{rows.name}: {error}"))
        _choose_sheet(rows)
        return
    _choose_sheet(rows)
    flagged = int((scored["flag"] != "").sum())
    notes = [note.sentence() for note in grid.notes[:10]]
    st.markdown(literal(" ".join([f"{rows.name}: {counted(len(scored), 'row')}, {flagged:,} flagged.", *notes])))
    first = grid.cells.iloc[:1000].astype(object).map(lambda cell: spelled(cell) if pd.notna(cell) else "")
    wide_flag = {"flag": st.column_config.TextColumn(width="large" if flagged else "small")}
    shown = intervals.added(scored.iloc[:1000], grid.cells.iloc[:1000], fit)
    st.dataframe(beside(shown, first), hide_index=True, placeholder="", column_config=wide_flag)
    st.download_button(
        "Download all the scored rows",
        lambda: to_csv(beside(grid.cells, intervals.added(scored, grid.cells, fit))),
        "scored.csv",
        "text/csv",
        on_click="ignore",
        type="primary",
    )


def _choose_sheet(rows: Upload) -> None:
    sheets = rows.sheets
    if len(sheets) < 2:
        return
    current = rows.grid.reading["sheet"] if rows.grid else sheets[rows.reading.sheet - 1]

    def choose(sheet: object) -> None:
        state.visit().files.to_score = rows.read_as(replace(rows.reading, sheet=sheets.index(sheet) + 1))

    controls.select("Sheet to score", "score-sheet", sheets, current, choose, width=320)


def _keep_table(name: str, data: bytes) -> None:
    files = state.visit().files
    files.to_score, files.problem = Upload(name, data), ""


def _keep_model(name: str, data: bytes) -> None:
    try:
        _use_model((name, load_model(data)))
    except DataError as error:
        state.visit().files.problem = f"{name}: {error}"


def _use_model(model: tuple[str, Predictor] | None) -> None:
    here = state.visit()
    here.files.model, here.files.problem = model, ""
    here.look(what_if=())
