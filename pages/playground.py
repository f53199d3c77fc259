"""Watch the model train."""

import streamlit as st

from lrcore.data.builtin import ABOUT
from pages.ui import controls, shell, state
from pages.ui.sections import opening, share, training
from pages.ui.text import literal

shell.require_navigation()


@st.fragment  # a control then reruns only this, not the navigation: a fifth less work for a full room
@shell.plain_errors()
def playground() -> None:
    if destination := state.visit().view.pop("leave_for", None):
        st.switch_page(shell.path(destination))

    experiment = opening.begin()
    run = training.play(experiment)
    training.show_findings(training.findings(run), run)

    with controls.line("about"):
        about = ABOUT[experiment.source.dataset]
        st.caption(
            literal(" ".join([about.line, about.credit and f"Data: {about.credit}", *run.dataset.notes])),
            width="stretch",
        )
        if experiment.preparation.added or experiment.preparation.removed:
            st.button("Restore the points", on_click=state.change, kwargs={"added": (), "removed": ()})
        share.button()
    training.keep_watching(run)


playground()
