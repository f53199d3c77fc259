"""How a page that works on the current experiment begins."""

from collections.abc import Iterable

import streamlit as st

from lrcore import Experiment
from pages.ui import compute, controls, state
from pages.ui.sections import upload
from pages.ui.text import literal


def begin(names: Iterable[str] = controls.MAIN) -> Experiment:
    """Settle the experiment, put it in the URL, and show its controls. Ends the page if its file is missing."""
    compute.settle()
    state.write_url()
    if state.visit().awaits_file:
        upload.ask_again()
        st.stop()
    if names:
        controls.bar(names)
    notices()
    return state.experiment()


def notices() -> None:
    here = state.visit()
    with st.container(key="notices"):  # always there, so that what follows keeps its place and is not rebuilt
        for notice in here.notices:
            st.warning(literal(notice), icon=":material/info:")
    here.notices = []
