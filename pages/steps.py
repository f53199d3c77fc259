"""Follow one row through one real update."""

import numpy as np
import pandas as pd
import streamlit as st
from pages.ui.formulas import Walk

from lrcore.display.figures.style import to_json
from lrcore.display.player import scenes
from lrcore.grammar import listed
from lrcore.model.cost import work
from lrcore.optim.replay import Update, replay
from pages.ui.sections import opening, share, shell
from pages.ui.sections.steps import derivation
from pages.ui.session import compute, state
from pages.ui.session.view import UNSET
from pages.ui.widgets import controls, player, tiles
from pages.ui.widgets.markdown import literal

shell.require_navigation()
experiment, here = opening.begin(), state.visit()
run = compute.run(experiment)
dataset, updates = run.dataset, int(run.trace.updates[-1])
if not updates:
    st.info("This run made no update: it began at the optimum, or its first step diverged. Try another learning rate.")
    st.stop()
done = min(max(here.view.step, 0), updates - 1)


def replayed() -> Update:
    with compute.turn(work(run.objective) * run.trace.iterations):
        return replay(run.objective, experiment.solver, done, state.abandon_if_stale)


def go_to(number: int) -> None:
    here.look(step=number - 1, row=0)


def follow_row(event: dict[str, int]) -> None:
    here.look(row=event["pick"] + 1 if event["pick"] >= 0 else event["pick"])


update = compute.of_run(run, ("update", done), replayed)
picked = np.flatnonzero(dataset.train.ids + (dataset.train.ids >= 0) == here.view.row)
row = int(picked[0] if len(picked) else update.rows[0])
label, table_row = int(dataset.train.y[row]), int(dataset.train.ids[row])

left, right = st.columns([5, 6], gap="medium")
with left:
    with controls.row("step"):
        st.number_input(f"Update, of {updates:,}", 1, updates, done + 1, **state.bind("update", done + 1, go_to))
        followed = 0
        if len(dataset.classes) > 2:
            followed = here.view.follow if here.view.follow < len(dataset.classes) else UNSET
            controls.select(
                "Follow the weights of",
                "follow",
                [UNSET, *range(len(dataset.classes))],
                followed,
                lambda k: here.look(follow=k),
                format_func=lambda k: "its own class" if k == UNSET else f"{k}: {dataset.classes[k]}",
            )
        share.button()
    player.mount(to_json(scenes.one_update(dataset, update, row)), "update-stage", follow_row)
    st.caption("Click a training point to follow it.")

walk = Walk(run, update, done, row, label if followed < 0 else followed)
with right:
    name = f"Row {table_row + 1}" if table_row >= 0 else "Your point"
    drawn = "the row that was drawn" if len(update.rows) == 1 else "in this update's batch"
    role = drawn if row in update.rows else "not in this update's batch, so its gradient is not used here"
    st.markdown(
        f"**{name}**, {literal(dataset.classes[label])}: {role}. Its features: "
        f"{literal(listed(dataset.terms.inputs, 5))}."
    )
    st.container(key="formulas").markdown(
        "\n\n".join(
            f"**{place}. {line.title}**&ensp;${line.formula}$  \n${line.numbers}$"
            for place, line in enumerate(walk.lines(), 1)
        )
    )
    st.markdown("**Check by finite differences**: $(J(w + h) - J(w - h)) / 2h$ on this batch")
    names = ["intercept", *dataset.terms.names]
    checks = pd.DataFrame(
        [(names[j], f"{exact:.7g}", f"{measured:.7g}") for j, exact, measured in walk.check()],
        columns=["Weight", "Gradient g", "Finite difference"],
    )
    tiles.table(checks)

derivation.show()
