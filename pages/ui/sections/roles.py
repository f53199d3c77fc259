"""The Columns table: a line for each column, with the outcome's rate along it and its role."""

from functools import partial
from html import escape
from typing import NamedTuple

import pandas as pd
import streamlit as st

from lrcore import DataError, Experiment, limits
from lrcore.data.prepare import Dataset
from lrcore.data.selection import counting_columns
from lrcore.display import rates
from lrcore.display.schema import described
from lrcore.grammar import counted
from lrcore.reading.levels import is_number, is_quantity
from lrcore.reading.roles import FREE_TEXT, has_few_whole_values
from lrcore.reading.table import Table
from pages.ui.session import compute, roles, state
from pages.ui.session.roles import CATEGORY, COUNT, LEFT_OUT, NUMBER, OUT_OF, TARGET, TEXT
from pages.ui.widgets import controls
from pages.ui.widgets.markdown import literal

AT_ONCE = 24  # columns; only these are looked at


class Line(NamedTuple):
    name: str
    role: str
    choices: list[str]
    notes: list[str]
    bars: rates.Bars | None
    may_be_a_category: bool


def show(experiment: Experiment, table: Table, dataset: Dataset) -> None:
    first = _choose_columns(list(table.frame))
    lines = compute.cached(experiment, ("columns", first), lambda: _lines(experiment, table, dataset, first))
    pictures = [line.bars for line in lines if line.bars]
    top = rates.top_of(pictures, len(dataset.classes))
    with st.container(key="columns", gap=None):
        if pictures:
            st.html(rates.legend(pictures, dataset, top))
        for place, line in enumerate(lines, first):
            _show_line(place, line, rates.picture(line.bars, dataset, top) if line.bars else "")


def give(name: str, role: str) -> None:
    here = state.visit()
    try:
        here.change(**roles.giving(here.experiment, name, role))
    except DataError as error:
        here.notices.warn(str(error))


def _choose_columns(names: list[str]) -> int:
    """The place of the first that is shown. The choice is no part of the visit, so its widget holds it."""
    if len(names) <= AT_ONCE:
        return 0
    label = f"{len(names):,} columns, {AT_ONCE} at a time. Go to"
    name = st.selectbox(label, names, None, placeholder="Choose or type a name", key=state.key("go-to-column"))
    start = names.index(name) // AT_ONCE if name else 0
    page = st.pagination(
        -(-len(names) // AT_ONCE), default=start + 1, key=f"{state.key('columns')}-{len(names)}-{name}"
    )
    return (page - 1) * AT_ONCE


def _show_line(place: int, line: Line, picture: str) -> None:
    is_fixed = bool(state.visit().view.controls)
    notes = escape("; ".join(line.notes))
    with st.container(horizontal=True, vertical_alignment="center", key=f"column-line-{place}"):
        st.html(f'<div class="column"><p><strong>{escape(line.name)}</strong><span>{notes}</span></p>{picture}</div>')
        controls.select(
            f"Role of {literal(line.name)}",
            f"role-{place}",
            line.choices,
            line.role,
            partial(give, line.name),
            label_visibility="collapsed",
            filter_mode=None,
            disabled=is_fixed,
        )
        if line.may_be_a_category and not is_fixed:
            as_category = partial(give, line.name, CATEGORY)
            controls.button("Few whole values: use it as a category", as_category, key=f"few-{place}", type="tertiary")


def _lines(experiment: Experiment, table: Table, dataset: Dataset, first: int) -> list[Line]:
    preparation, cases = experiment.preparation, rates.sample(dataset)
    counting = dict(zip(counting_columns(table, preparation), (COUNT, OUT_OF), strict=True))
    shaped = [term.columns[0] for term in preparation.parsed_terms if len(term.columns) == 1]

    def line(name: str, column: pd.Series) -> Line:
        role, note = _role(name, table, dataset, counting)
        kind, missing = described(table.schema[name]), int(column.isna().sum())
        notes = [
            note,
            f"{missing:,} missing" if missing else "",
            f"read as {kind}" if kind not in (NUMBER, TEXT) else "",
        ]
        bars = None
        if role in (NUMBER, CATEGORY) or (role == LEFT_OUT and table.roles[name].left_out in ("", "a date")):
            is_category = role == CATEGORY or (role == LEFT_OUT and not is_quantity(column))
            bars = rates.bars(column, is_category, cases, len(dataset.classes))
            if is_category and column.nunique() > rates.MOST_BARS:
                notes.append(f"the {rates.MOST_BARS} commonest are drawn")
        can_count = role in (COUNT, OUT_OF) or (is_number(column) and (column.dropna() % 1 == 0).all())
        choices = [NUMBER, CATEGORY, TEXT, LEFT_OUT, TARGET, *((COUNT, OUT_OF) if can_count else ())]
        is_open = role == NUMBER and name not in (*preparation.numeric, *shaped)
        return Line(name, role, choices, list(filter(None, notes)), bars, is_open and has_few_whole_values(column))

    return [line(name, column) for name, column in table.frame.iloc[:, first : first + AT_ONCE].items()]


def _role(name: str, table: Table, dataset: Dataset, counting: dict[str, str]) -> tuple[str, str]:
    """With a note on it."""
    used = next((column for column in dataset.terms.columns if column.name == name), None)
    words = next((len(text.words) for text in dataset.terms.vocabularies if text.name == name), 0)
    if name == dataset.target:
        is_events = any(column and role == OUT_OF for column, role in counting.items())
        return TARGET, "the events in each row" if is_events else counted(len(dataset.classes), "class")
    if name in counting:
        return counting[name], "the cases in each row"
    if used and used.levels:
        return CATEGORY, f"{len(used.levels)} levels, against {used.levels[0]}"
    if used:
        return NUMBER, ""
    if words:
        return TEXT, f"the commonest {words:,} words" if words == limits.WORDS else counted(words, "word")
    if name in dataset.constant:
        return LEFT_OUT, "constant in the training rows"
    if table.roles[name].left_out == FREE_TEXT:
        return LEFT_OUT, "free text; can be used as text"
    return LEFT_OUT, table.roles[name].left_out or "not chosen"
