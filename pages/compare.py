"""Race optimizers, see the landscape that they cross, and choose a rate and a penalty."""

import streamlit as st

from pages.ui.sections import masthead, opening, share, shell
from pages.ui.sections.compare import race, tuning
from pages.ui.session import state
from pages.ui.widgets import controls

shell.require_navigation()
top = masthead.show()
racing = state.visit().view.compare in ("race", "landscape")
experiment = opening.begin(("dataset", "features", "scaling") if racing else controls.MAIN, racing)
field = state.visit().view.race

tabs = {"race": "Race", "landscape": "Landscape", "rate": "Learning rate", "penalty": "Penalty"}
tab = controls.choice("View", "compare", tabs)
with top.buttons:
    share.button()
with shell.plain_errors():  # a run that cannot be made must not hide the controls that would change it
    if racing and not any(race.can_run(solver, experiment) for solver in field):
        st.info(race.why_none_can_run(experiment))
    elif tab == "race":
        race.show(experiment, field)
    elif tab == "landscape":
        race.show_landscape(experiment, field)
    elif tab == "rate":
        tuning.show_sweep(experiment)
    else:
        tuning.show_path(experiment)
if racing:
    race.edit(experiment, field)
