"""What a visitor's file leaves open, put to them with a button for each answer."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from lrcore.data.notes import RowsDropped
from lrcore.grammar import listed
from lrcore.reading.notes import LikelyMissingCode
from lrcore.reading.questions import Question
from pages.ui.session import compute, own_data, roles, state, terms
from pages.ui.widgets import controls
from pages.ui.widgets.markdown import literal

MOST_AT_ONCE = 3
MANY_ROWS = 0.1  # of the table


def ask(questions: Sequence[Question], answer: Callable[[dict[str, Any]], None]) -> None:
    for number, question in enumerate(questions[:MOST_AT_ONCE]):
        st.markdown(literal(question.cause))
        with st.container(horizontal=True):
            for place, choice in enumerate(question.choices):
                controls.button(literal(choice.label), partial(answer, choice.options), key=f"answer-{number}-{place}")
    if len(questions) > MOST_AT_ONCE:
        st.caption("More questions follow these.")


def offer_missing_codes() -> None:
    here = state.visit()
    if not (here.upload and here.upload.table):
        return
    hints = [note for note in here.upload.table.typed_notes if isinstance(note, LikelyMissingCode)]
    for place, hint in enumerate(hints[:MOST_AT_ONCE]):
        with controls.line(f"code-{place}"):
            st.warning(literal(hint.sentence()))
            accept = partial(own_data.answer, here, here.upload, hint.remedy.options)
            controls.button(literal(f"Read {hint.code} as missing"), accept, key=f"missing-code-{place}")


def warn_of_dropped_rows() -> None:
    here = state.visit()
    if not here.upload:
        return
    experiment = here.experiment
    rows, notes = len(compute.table(experiment).frame), compute.dataset(experiment).typed_notes
    dropped = next((note for note in notes if isinstance(note, RowsDropped)), None)
    if not dropped or dropped.rows <= MANY_ROWS * rows:
        return
    culprits = listed(dropped.costly)
    _, usual = roles.feature_columns(experiment)
    others = [name for name in terms.features_shown(experiment) or usual if name not in dropped.costly]
    with controls.line("dropped"):
        share = f"{dropped.rows:,} of the {rows:,} rows ({dropped.rows / rows:.0%})"
        st.warning(literal(f"Missing values keep {share} out of training, mostly in {culprits}."))
        if here.may_change(["impute", "features"]):
            controls.button("Fill them in", partial(here.change, impute=True))
            if others:
                leave_out = partial(here.change, features=others, terms=terms.within(experiment, others))
                controls.button(literal(f"Leave out {culprits}"), leave_out)
