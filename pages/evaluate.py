"""Judge the model, read its coefficients, predict with it, and take it away."""

import streamlit as st

from lrcore.analysis.findings import Separable
from lrcore.display.stops import ending
from lrcore.grammar import counted
from pages.ui.sections import opening, share, shell, training
from pages.ui.sections.evaluate import coefficients, downloads, predict, quality
from pages.ui.session import compute
from pages.ui.widgets import controls

shell.require_navigation()
experiment = opening.begin()
with st.container(horizontal=True, horizontal_alignment="distribute"):
    tabs = {"quality": "Quality", "coefficients": "Coefficients", "predict": "Predict", "download": "Download"}
    view = controls.choice("View", "evaluate", tabs)
    share.button()

if view == "coefficients":
    coefficients.show(experiment)
    st.stop()

run = compute.run(experiment)
with st.container():
    faults = [finding for finding in training.findings(run) if not isinstance(finding, Separable)]
    training.show_findings(faults[:1], run)
    iterations, ended = counted(run.trace.iterations, "iteration"), ending(run, compute.optimum(experiment))
    caption = f"The current run, after {iterations}: {ended}."
    if view == "quality":
        caption += f" Judged on {counted(len(run.dataset.test.y), 'test row')}."
    st.caption(caption)
if view == "quality":
    quality.show(run)
elif view == "predict":
    predict.show(run.predictor(quality.threshold(run)))
else:
    downloads.show(run, quality.threshold(run))
