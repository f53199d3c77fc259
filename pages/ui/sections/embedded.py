"""The player alone, for an iframe on a course's page.

It never answers the tab: the frames of one page share their storage, and would take up each other's visits.
"""

import streamlit as st

from pages.ui.sections import opening, training
from pages.ui.session import settling, state


def show() -> None:
    here = state.visit()
    with st.container(key="embedded"):
        settling.settle()
        opening.notices()
        if here.awaits_file:
            st.info("This link uses a table of your own. It holds no data, so the player has nothing to show.")
            return
        run = training.play(here.experiment, training.own_view()._replace(own=False, editable=False))
    training.keep_watching(run)
