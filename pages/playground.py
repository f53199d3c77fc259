"""Watch the model train."""

from functools import partial

import streamlit as st

from lrcore.data.builtin import ABOUT
from lrcore.optim.trace import Stop
from pages.ui.sections import embedded, masthead, opening, player_file, share, shell, training
from pages.ui.session import state
from pages.ui.widgets import controls
from pages.ui.widgets.markdown import literal

shell.require_navigation()


@st.fragment  # a control then reruns only this, not the navigation: a fifth less work for a full room
@shell.plain_errors()
def playground() -> None:
    top = masthead.show()
    experiment, here = opening.begin(), state.visit()
    run = training.play(experiment, training.own_view())
    if not training.is_in_hand(run, here.view.picture):  # the findings are about a run that is then out of sight
        training.show_findings(training.findings(run), run)
    if run.trace.stop != Stop.RUNNING:
        training.offer_to_search_on(experiment)

    with controls.line("about"):
        about = ABOUT[experiment.source.dataset]
        sentences = [about.line] if here.upload else [about.question, about.line]
        if about.credit:
            sentences.append(f"Data: {about.credit}")
        st.caption(literal(" ".join([*sentences, *run.dataset.notes])), width="stretch")
        if (experiment.preparation.added or experiment.preparation.removed) and here.may_change(["added"]):
            controls.button("Restore the points", partial(here.change, added=(), removed=()))
    with top.buttons:
        share.button(int(run.trace.updates[-1]), partial(player_file.button, run))
    training.keep_watching(run)


if state.visit().form == "player":
    embedded.show()
else:
    playground()
