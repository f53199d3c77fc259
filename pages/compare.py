"""Race optimizers, see the landscape that they cross, and choose a rate and a penalty."""

import streamlit as st

from pages.ui import controls, shell, state
from pages.ui.sections import opening, race, share, tuning

shell.require_navigation()
VIEWS = ["Race", "Landscape", "Learning rate", "Penalty"]
racing = state.visit().view.get("compare", VIEWS[0]) in VIEWS[:2]
state.visit().racers = race.solvers()
experiment = opening.begin(("dataset", "features", "scaling") if racing else controls.MAIN)

with st.container(horizontal=True, horizontal_alignment="distribute"):
    view = controls.choice("View", "compare", VIEWS)
    share.button("compare")
with shell.plain_errors():  # a run that cannot be made must not hide the controls that would change it
    if view == "Race":
        race.show(experiment)
    elif view == "Landscape":
        race.show_landscape(experiment, race.solvers())
    elif view == "Learning rate":
        tuning.show_sweep(experiment)
    else:
        tuning.show_path(experiment)
if racing:
    st.subheader("The runs", anchor=False)
    race.edit(experiment)
