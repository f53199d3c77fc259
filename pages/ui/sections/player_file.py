"""The playing run as one HTML file."""

from collections.abc import Callable

import streamlit as st

from lrcore.display.player import offline
from lrcore.model.cost import work
from lrcore.optim.trace import Stop
from lrcore.run import Run
from pages.ui.server import scheduler
from pages.ui.session import compute, state

NAME = "player.html"
ABOUT = "The run, playing in one page that opens offline. It holds a sample of the rows, or all of a small table."


def button(run: Run) -> None:
    make = maker(run)
    st.download_button(
        "Download the player", make or b"", NAME, icon=":material/download:", on_click="ignore", disabled=not make
    )
    st.caption(ABOUT if make else "Available when training has ended.")


def maker(run: Run) -> Callable[[], str] | None:
    """Streamlit calls the result after a click, on a thread that knows no visit, so the visit is read here."""
    if run.trace.stop == Stop.RUNNING:
        return None
    picture, optimum = state.visit().view.picture, compute.optimum(run.experiment)

    def make() -> str:
        with scheduler.lane_for(100 * work(run.objective)).turn():
            return offline.page(run, picture, optimum)

    return make
