"""Choosing a learning rate and a penalty, without the test rows."""

from functools import partial

import streamlit as st

from lrcore import Experiment, limits
from lrcore.analysis.sweep import Sweep, sweep_rates
from lrcore.analysis.validation import Path, regularisation_path
from lrcore.display.figures.tuning import path_charts, sweep_chart
from lrcore.display.settings import shown
from lrcore.grammar import counted
from lrcore.model.cost import work
from lrcore.run import objective_for
from pages.ui.sections.compare import race
from pages.ui.session import compute, state
from pages.ui.widgets import controls, player


def show_sweep(experiment: Experiment) -> None:
    if not experiment.solver.first_order:
        st.info(
            f"{shown(experiment.solver.optimizer)} has no learning rate. Choose a gradient-descent optimizer above."
        )
        return
    objective, solver = (
        objective_for(compute.dataset(experiment), experiment.model),
        experiment.replace(learning_rate=1).solver,
    )

    optimum, usable = compute.optimum(experiment), state.visit().may_change(_rate_changes(experiment, 1.0))

    def make() -> Sweep:
        with compute.turn(work(objective) * solver.iterations):
            return sweep_rates(objective, solver, optimum.loss, state.abandon_if_stale)

    sweep = compute.cached(experiment, ("sweep", experiment.model, solver, compute.identity(optimum)), make)
    player.chart(sweep_chart(sweep, experiment.solver.learning_rate, usable), "sweep", _use_rate if usable else None)
    with st.container(horizontal=True, vertical_alignment="center"):
        if sweep.unstable.all():
            st.warning("No rate settles on this data.", width=260)
        elif usable:
            controls.button(f"Use the best rate, {shown(sweep.best)}", partial(_use_rate, sweep.best), type="primary")
        iterations, optimizer = counted(sweep.iterations, "iteration"), shown(solver.optimizer)
        cases = counted(sweep.cases, f"training {compute.dataset(experiment).unit}")
        if sweep.cases < objective.cases:
            cases = f"a sample of {cases}"
        st.caption(f"Each point is {iterations} of {optimizer} on {cases}.", width="content")


def _rate_changes(experiment: Experiment, rate: float) -> dict[str, object]:
    """The t0 / (t + t1) schedule has no rate, so it is swept, and used, as a constant one."""
    if experiment.solver.schedule == "inverse":
        return {"learning_rate": rate, "schedule": "constant"}
    return {"learning_rate": rate}


def _use_rate(picked: float) -> None:
    here, rate = state.visit(), float(f"{picked:.1g}")
    here.change(**_rate_changes(here.experiment, rate))
    place = race.enter(here.experiment.solver)
    if place is None:
        here.notices.confirm(
            f"Your experiment now has the learning rate {shown(rate)}. The race is full, so it is not in it."
        )
    else:
        here.notices.confirm(
            f"Your experiment, and run {place + 1} of the race, now have the learning rate {shown(rate)}."
        )


def show_path(experiment: Experiment) -> None:
    here, dataset = state.visit(), compute.dataset(experiment)
    penalties = {"l2": "L2", "l1": "L1"} if experiment.applies("l1") else {"l2": "L2"}
    penalty = controls.choice("Penalty", "penalty", penalties)
    usable = here.may_change([penalty])

    def make(_: Path | None) -> Path:
        with compute.turn_with_a_copy(experiment, 500):
            return regularisation_path(
                compute.table(experiment), experiment, dataset, penalty, limits.SECONDS / 2, state.abandon_if_stale
            )

    def use(strength: float) -> None:
        here.change(**{penalty: float(f"{strength:.1g}")})

    key = "path", penalty, experiment.replace(**{penalty: 0}).model
    path = compute.within_time(experiment, key, make, lambda path: path.complete)
    weights, losses = path_charts(path, dataset, penalty, usable)
    left, right = st.columns(2)
    with left:
        player.chart(weights, "path-weights")
    with right:
        player.chart(losses, "path-losses", use if usable else None)
    if not path.complete:
        st.warning("Some of these fits ran out of time, so their points are not the optimum's.")
    best = float(path.strengths[path.validation_loss.argmin()])
    with st.container(horizontal=True, vertical_alignment="center"):
        if usable:
            controls.button(f"Use the best strength, {shown(best)}", partial(use, best), type="primary")
        st.caption(
            f"Yours is {shown(experiment[penalty])}. Judged on {counted(path.folds, 'held-out quarter')} of "
            f"{path.cases:,} training {dataset.unit}s.",
            width="content",
        )
