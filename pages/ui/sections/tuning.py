"""Choosing a learning rate and a penalty, without the test rows."""

import streamlit as st

from lrcore import Experiment, limits
from lrcore.analysis.sweep import Sweep, sweep_rates
from lrcore.analysis.validation import Path, regularisation_path
from lrcore.experiment import FIRST_ORDER, optimizers_for
from lrcore.run import objective_for
from lrcore.words import counted
from pages.ui import compute, controls, player, state
from pages.ui.figures.tuning import path_charts, sweep_chart
from pages.ui.labels import shown


def show_sweep(experiment: Experiment) -> None:
    if experiment.solver.optimizer not in FIRST_ORDER:
        st.info(
            f"{shown(experiment.solver.optimizer)} has no learning rate. Choose a gradient-descent optimizer above."
        )
        return
    objective, solver = (
        objective_for(compute.dataset(experiment), experiment.model),
        experiment.replace(learning_rate=1).solver,
    )

    def make() -> Sweep:
        best = compute.optimum(experiment).loss
        with compute.turn(objective.work * solver.iterations):
            return sweep_rates(objective, solver, best, compute.abandon_if_stale)

    def use(rate: float) -> None:
        state.change(learning_rate=float(f"{rate:.1g}"), schedule=solver.schedule.replace("inverse", "constant"))

    sweep = compute.cached(experiment, ("sweep", experiment.model, solver), make)
    player.chart(sweep_chart(sweep, experiment.solver.learning_rate), "sweep", use)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(f"Use the best rate, {shown(sweep.best)}", on_click=use, args=[sweep.best], type="primary")
        rows = f"{'a sample of ' * (sweep.rows < objective.rows)}{sweep.rows:,} training rows"
        st.caption(
            f"Each point is {counted(sweep.iterations, 'iteration')} of {shown(solver.optimizer)} on {rows}.",
            width="content",
        )


def show_path(experiment: Experiment) -> None:
    dataset = compute.dataset(experiment)
    penalty = controls.choice(
        "Penalty", "penalty", ["l2", "l1"] if experiment.solver.optimizer in optimizers_for(l1=1) else ["l2"], str.upper
    )

    def make() -> Path:
        with compute.turn_with_a_copy(experiment, 500):
            return regularisation_path(
                compute.table(experiment), experiment, dataset, penalty, limits.SECONDS / 2, compute.abandon_if_stale
            )

    def use(strength: float) -> None:
        state.change(**{penalty: float(f"{strength:.1g}")})

    path = compute.cached(experiment, ("path", penalty, experiment.replace(**{penalty: 0}).model), make)
    weights, losses = path_charts(path, dataset, penalty)
    left, right = st.columns(2)
    with left:
        player.chart(weights, "path-weights")
    with right:
        player.chart(losses, "path-losses", use)
    best = float(path.strengths[path.validation_loss.argmin()])
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(f"Use the best strength, {shown(best)}", on_click=use, args=[best], type="primary")
        st.caption(
            f"Yours is {shown(experiment[penalty])}. Judged on {counted(path.folds, 'held-out quarter')} of "
            f"{path.rows:,} training rows.",
            width="content",
        )
