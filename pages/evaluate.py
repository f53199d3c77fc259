"""Judge the model, read its coefficients, predict with it, and take it away."""

import streamlit as st

from pages.ui.sections import masthead, share, shell
from pages.ui.sections.evaluate import coefficients, downloads, effects, heading, models, predict, quality
from pages.ui.session import compute
from pages.ui.widgets import controls

shell.require_navigation()
top = masthead.show()
experiment = heading.begin()
masthead.show_question(top, experiment)
tabs = {name: name.capitalize() for name in ("quality", "coefficients", "effects", "models", "predict", "download")}
view = controls.choice("View", "evaluate", tabs)
with top.buttons:
    share.button()

run = compute.run(experiment)
with st.container(key="model"):
    if not heading.uses_saved_model():
        heading.show(run)
if view == "quality":
    quality.show(run)
elif view == "coefficients" and run.dataset.texts:
    coefficients.show_words(run)
elif view == "coefficients":
    coefficients.show(experiment)
elif view == "effects":
    effects.show(experiment)
elif view == "models":
    models.show(experiment)
elif view == "predict":
    predict.show(run, quality.threshold(run))
else:
    downloads.show(run, quality.threshold(run))
