"""The steps that odds ratios are given for. The View holds them by digest, so that no link names a column."""

import math
import re
from collections.abc import Iterable
from functools import partial

import streamlit as st

from lrcore.analysis.summary import Summary
from lrcore.data.encoding import Column
from lrcore.display.meaning.rows import shown_factors
from lrcore.display.meaning.sentences import Reader
from pages.ui.server.reading import digest
from pages.ui.session import state
from pages.ui.session.view import as_items, as_numbers
from pages.ui.widgets import controls

SMALLEST, LARGEST = 1e-12, 1e12
LARGEST_FACTOR = 1e6
UNITS = {"number": "", "log": ", as a factor", "date": ", in days"}


def chosen(columns: Iterable[Column]) -> dict[str, float]:
    """By column."""
    kept = as_numbers(state.visit().view.per)
    steps = ((column, kept.get(_key(column), 0)) for column in columns)
    return {column.name: step for column, step in steps if _makes_sense(column, step)}


def offer(fit: Summary) -> None:
    reader = Reader(fit, steps=chosen(fit.design.terms.columns))
    columns = [fit.design.column(factor[0]) for factor in shown_factors(fit) if len(factor) == 1]
    numbers = [column for column in columns if not column.levels and not reader.is_curved(column)]
    numbers = [column for column in numbers if reader.step(column).kind in UNITS]
    if not numbers:
        return
    box = st.popover("Change the steps", key="steps", on_change="rerun")
    if not box.open:
        return
    with box:
        st.caption("Give each odds ratio for a step of")
        for column in numbers:
            size, kind = reader.step(column)
            bound = state.bind(f"per-{_key(column)}", size, partial(_keep, column))
            label = f"{column.name}{UNITS[kind]}"
            spoken = re.sub(r"[\W_]+", " ", label)  # a screen reader would read out the escapes of `literal`
            with st.container(gap="xxsmall"):
                st.text(label)
                st.number_input(
                    f"Step of {spoken}", value=size, step=size, format="%g", label_visibility="collapsed", **bound
                )
        if reader.steps:
            controls.button("Back to the usual steps", partial(state.visit().look, per=()))


def _keep(column: Column, step: float) -> None:
    """A step that makes no sense, such as 0, brings back the usual one."""
    here = state.visit()
    steps = {key: value for key, value in as_numbers(here.view.per).items() if key != _key(column)}
    if _makes_sense(column, step):
        steps[_key(column)] = float(step)
    elif column.log:
        here.notices.warn(f"The step of a log is a factor above 0, other than 1 and at most {LARGEST_FACTOR:,.0f}.")
    else:
        here.notices.warn(f"A step must lie between {SMALLEST:g} and {LARGEST:g}.")
    here.look(per=as_items(steps))


def _makes_sense(column: Column, step: float) -> bool:
    """A factor of 1 is no step at all."""
    if column.log:
        return SMALLEST <= step <= LARGEST_FACTOR and not math.isclose(step, 1)
    return SMALLEST <= step <= LARGEST


def _key(column: Column) -> str:
    """A log's step is a factor, so it is kept apart from the plain column's."""
    return digest(f"log({column.name})" if column.log else column.name)
