"""Follow one row through one real update."""

import numpy as np
import streamlit as st

from lrcore.display import steps
from lrcore.display.figures.style import to_json
from lrcore.display.player import scenes
from lrcore.display.steps.lines import Walk
from lrcore.grammar import counted
from lrcore.model.cost import work
from lrcore.optim.replay import Update, replay, row_of
from lrcore.optim.trace import Stop
from pages.ui.sections import masthead, opening, share, shell
from pages.ui.sections.steps import derivation, lines
from pages.ui.session import compute, state
from pages.ui.session.view import UNSET
from pages.ui.widgets import controls, player
from pages.ui.widgets.markdown import literal

OPENING_UPDATE = 3  # at the first, every weight is 0, and so is every score

shell.require_navigation()
top = masthead.show()
experiment, here = opening.begin(), state.visit()
with top.buttons:
    share.button()
run = compute.run(experiment)
dataset, updates = run.dataset, int(run.trace.updates[-1])
if run.trace.stop == Stop.DIVERGED and not updates:
    st.info("This run diverged in its first pass over the data, so no update was kept. Try a lower learning rate.")
    st.stop()
if run.trace.stop == Stop.TIME_LIMIT and not updates:
    st.info("This run ran out of time in its first pass over the data, so no update was kept. Try larger batches.")
    st.stop()
if not updates:
    st.info("This run made no update, because it began at the optimum.")
    st.stop()

number = here.view.update or OPENING_UPDATE
if not here.view.update and here.view.step != UNSET:
    number = here.view.step + 1  # a link to the weights after some updates goes on from them
number = min(number, updates)


def replayed() -> Update:
    with compute.turn(work(run.objective) * run.trace.iterations):
        return replay(run.objective, experiment.solver, number - 1, state.abandon_if_stale)


def go_to(other: int) -> None:
    here.look(update=other, step=other)
    if len(update.rows) < run.objective.rows:  # the next batch has other rows
        here.look(row=0)


def follow_row(event: dict[str, int]) -> None:
    here.look(row=event["pick"] + 1 if event["pick"] >= 0 else event["pick"])
    if len(dataset.classes) == 2 and dataset.counted:  # a row of the table may have cases of both classes
        here.look(follow=event["label"])


update = compute.of_run(run, ("update", number), replayed)
picked = np.flatnonzero(dataset.train.ids + (dataset.train.ids >= 0) == here.view.row)
picked = picked[np.argsort(dataset.train.y[picked] != here.view.follow, kind="stable")]
row = int(picked[0] if len(picked) else update.rows[0])
label, table_row = int(dataset.train.y[row]), int(dataset.train.ids[row])
followed = here.view.follow if here.view.follow < len(dataset.classes) else UNSET

left, right = st.columns([5, 6], gap="medium")
with left, st.container(key="in-view"):
    with controls.row("step"):
        st.number_input(f"Update, of {updates:,}", 1, updates, number, **state.bind("update", number, go_to))
        if len(dataset.classes) > 2:
            controls.select(
                "Follow the weights of",
                "follow",
                [UNSET, *range(len(dataset.classes))],
                followed,
                lambda k: here.look(follow=k),
                format_func=lambda k: "its own class" if k == UNSET else f"{k}: {dataset.classes[k]}",
            )
    player.mount(to_json(scenes.one_update(dataset, update, row)), "update-stage", follow_row)
    name = f"Row {table_row + 1}" if table_row >= 0 else "Your point"
    if row not in update.rows:
        role = "It is not in this update's batch, so its gradient is not used here."
    elif len(update.rows) == 1:
        role = "It is the row that was drawn."
    else:
        role = "It is in this update's batch."
    if dataset.counted:
        role = f"It stands for {counted(dataset.train.counts[row], 'training case')}. {role}"
    st.markdown(f"**{name}**, {literal(dataset.class_names[label])}. {role} Click a training point to follow another.")

k = label if followed == UNSET else followed
if len(dataset.classes) == 2:
    k = 0
messages = {name: texts[table_row] for name, texts in dataset.texts.items()}
walk = Walk(run, update, row_of(run.objective, row, update.before), k, here.view.opened, messages)
with right:
    if run.trace.stop == Stop.DIVERGED:
        st.warning(f"This run diverged after update {updates:,}, so the later ones were not kept.")
    with compute.turn(10 * work(run.objective)):
        groups = steps.groups(walk)
    lines.show(walk, groups)
    derivation.show()
