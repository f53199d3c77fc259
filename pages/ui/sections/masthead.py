"""The first line of every page: its heading, and the way in and out of presenter mode."""

from functools import partial
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from lrcore import Experiment
from lrcore.data.builtin import ABOUT
from lrcore.data.simulated import SIMULATIONS
from lrcore.experiment import UPLOAD
from pages.ui.session import state
from pages.ui.session.pages import HOME, NAME, PAGES
from pages.ui.widgets import controls

_ABOUT = {
    HOME: "Watch a model learn to turn measurements into probabilities.",
    "compare": "Race optimizers, and choose a learning rate and a penalty.",
    "steps": "Follow one row through one update of the weights.",
}
_ABOUT_AN_UPLOAD = {  # these pages give a built-in dataset's question instead
    "data": "Bring a table, and see what was done with it.",
    "evaluate": "Judge the model, read its coefficients and predict with it.",
}


class Masthead(NamedTuple):
    """The places in the line that a page can add to."""

    middle: DeltaGenerator
    buttons: DeltaGenerator


def show() -> Masthead:
    """Comes before anything that can end the page."""
    page = state.visit().page
    with st.container(horizontal=True, vertical_alignment="center", key=f"masthead-{page}"):
        st.title(NAME if page == HOME else PAGES[page][0], anchor=False, width="content")
        middle = st.container(horizontal=True, vertical_alignment="center", key="purpose")
        buttons = st.container(horizontal=True, width="content", gap="xsmall")
    with middle:
        if page in _ABOUT:
            st.markdown(_ABOUT[page], width="content")
        if page == HOME:
            controls.button("Start with lesson 1", _open_first_lesson, key="first-lesson", type="tertiary")
    with buttons:
        _offer_presenter_mode()
    return Masthead(middle, buttons)


def show_question(top: Masthead, experiment: Experiment) -> None:
    dataset = experiment.source.dataset
    line = _ABOUT_AN_UPLOAD[state.visit().page] if dataset == UPLOAD else ABOUT[dataset].question
    if dataset in SIMULATIONS:
        line += " The data are simulated."
    top.middle.markdown(line, width="content")


def _open_first_lesson() -> None:
    here = state.visit()
    here.lesson = ""  # with none chosen, that page opens the first
    here.go_to("lessons")


def _offer_presenter_mode() -> None:
    here = state.visit()
    if here.form == "presenter":
        leave = partial(setattr, here, "form", "page")
        controls.button("Stop presenting", leave, key="present", icon=":material/cancel_presentation:")
    else:
        enter = partial(setattr, here, "form", "presenter")
        controls.button("Present", enter, key="present", icon=":material/co_present:")
