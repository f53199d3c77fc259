"""Bring a table, and see what was done with it."""

import streamlit as st

from lrcore import limits
from lrcore.display.settings import shown
from pages.ui.sections import columns, masthead, opening, questions, roles, schema, shell, upload
from pages.ui.session import compute, state
from pages.ui.widgets import controls
from pages.ui.widgets.markdown import literal

shell.require_navigation()
top = masthead.show()
experiment = opening.begin(())
masthead.show_question(top, experiment)
fixed = bool(state.visit().view.controls)
if not fixed:
    upload.take_in()
    st.caption(
        f"Your file stays in this visit's memory: not on disk, and not in links. Up to {limits.FILE_MB} MB and "
        f"{limits.COLUMNS:,} columns."
    )

table, dataset = compute.table(experiment), compute.dataset(experiment)
own = state.visit().upload
with controls.line("title"):
    st.header(literal(own.name) if own else shown(experiment.source.dataset), anchor=False, width="stretch")
    controls.button(
        "Train on it", lambda: state.visit().go_to("playground"), type="primary", icon=":material/play_arrow:"
    )
if not fixed:
    with controls.row("data"):
        controls.control("dataset", experiment)
        columns.choose_target(table, dataset)
        controls.control("terms", experiment)
        if controls.applies("impute", experiment):
            controls.control("impute", experiment)
    controls.chips(name for name in controls.names_in(controls.FOLDED) if name != "impute")
    questions.offer_missing_codes()
questions.warn_of_dropped_rows()

left, right = st.columns([2, 3], gap="medium")
with left:
    st.subheader("What was done", anchor=False)
    columns.show_rows(experiment, table, dataset)
    if own and not fixed:
        with controls.row("reading"):
            upload.reading_options(own, "reading")
        schema.show_set_aside(own, table)
with right:
    st.subheader("Columns", anchor=False)
    roles.show(experiment, table, dataset)
    if own and not fixed:
        upload.explain_a_refused_correction()
        schema.show_corrections(own, table)

st.subheader("The first rows", anchor=False)
preview = table.frame.iloc[:100]
days = [name for name, dates in preview.select_dtypes("datetime").items() if dates.equals(dates.dt.normalize())]
without_times = {name: st.column_config.DateColumn(format="YYYY-MM-DD") for name in days}
st.dataframe(preview.set_axis(preview.index + 1), placeholder="", column_config=without_times)
