"""Judge the model, read its coefficients, predict with it, and take it away."""

import streamlit as st

from lrcore.words import counted
from pages.ui import compute, controls, shell
from pages.ui.sections import coefficients, downloads, opening, predict, quality, training
from pages.ui.wording import STOPS

shell.require_navigation()
experiment = opening.begin()
view = controls.choice("View", "evaluate", ["Quality", "Coefficients", "Predict", "Download"])

if view == "Coefficients":
    coefficients.show(experiment)
    st.stop()

run = compute.run(experiment)
with st.container():
    training.show_findings([finding for finding in training.findings(run) if finding.code != "separation"][:1], run)
    judged = f" Judged on {counted(len(run.dataset.test.y), 'test row')}." * (view == "Quality")
    st.caption(
        f"The current run, after {counted(run.trace.iterations, 'iteration')}: {STOPS[run.trace.stop][1]}.{judged}"
    )
if view == "Quality":
    quality.show(run)
elif view == "Predict":
    predict.show(run.predictor(quality.threshold(run)))
else:
    downloads.show(run, quality.threshold(run))
