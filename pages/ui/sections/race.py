"""Several optimizers on the same data: their settings, the race, its table and its landscape."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from lrcore import Experiment, limits
from lrcore.analysis.landscape import Landscape, landscape
from lrcore.analysis.race import Racer, racer
from lrcore.experiment import FIRST_ORDER, Solver, optimizers_for
from lrcore.run import Run, objective_for
from pages.ui import compute, controls, player, state, text
from pages.ui.figures import tuning
from pages.ui.figures.stage import Stage
from pages.ui.figures.style import to_json
from pages.ui.labels import shown
from pages.ui.links import MOST_RACERS
from pages.ui.player import scenes
from pages.ui.sections import tiles
from pages.ui.wording import STOPS

DEFAULT = (Solver(optimizer="gd"), Solver(optimizer="sgd"))


def solvers() -> tuple[Solver, ...]:
    """Those that can take the current penalty."""
    allowed = optimizers_for(state.experiment().model.l1)
    return tuple(solver for solver in state.visit().racers if solver.optimizer in allowed) or DEFAULT


def names(field: tuple[Solver, ...]) -> list[str]:
    def name(solver: Solver) -> str:
        rate = f"{solver.t0:g}/(t+{solver.t1:g})" if solver.schedule == "inverse" else shown(solver.learning_rate)
        return shown(solver.optimizer) + f" {rate}{' cosine' * (solver.schedule == 'cosine')}" * (
            solver.optimizer in FIRST_ORDER
        )

    return [f"{place}. {name(solver)}" for place, solver in enumerate(field, 1)]


def racers(experiment: Experiment, field: tuple[Solver, ...]) -> list[Racer]:
    seconds, dataset = limits.SECONDS / (2 * len(field)), compute.dataset(experiment)

    def entered(solver: Solver) -> Racer:
        run = compute.limited_run(experiment.replace(**vars(solver)), seconds)
        most = min(160, Stage(dataset).most_frames(run.objective.shape[0]))
        return racer(run, compute.optimum(experiment), most, seconds, compute.abandon_if_stale)

    return [
        compute.cached(experiment, ("racer", experiment.model, solver), partial(entered, solver)) for solver in field
    ]


def play(experiment: Experiment, field: tuple[Solver, ...], measure: str = "loss", against: str = "passes") -> None:
    def scene() -> bytes:
        entries = racers(experiment, field)
        return to_json(
            scenes.race(
                compute.dataset(experiment), names(field), entries, compute.optimum(experiment), measure, against
            )
        )

    player.mount(compute.cached(experiment, ("race", experiment.model, field, measure, against), scene), "race")


def show(experiment: Experiment) -> None:
    field, optimum = solvers(), compute.optimum(experiment)
    stage = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        measures = ["loss", "distance"] if optimum.exists else ["loss"]
        measure = controls.choice(
            "Show", "measure", measures, lambda name: "Loss" if name == "loss" else "Distance to the optimum"
        )
        against = controls.choice("Against", "against", ["passes", "updates", "seconds"], str.capitalize)
        if not optimum.exists:
            st.caption(
                "No finite optimum exists to measure against; an L2 penalty, under More, makes one.", width="content"
            )
    with stage:
        play(experiment, field, measure, against)
    tiles.table(_results(experiment, field))


def edit(experiment: Experiment) -> None:
    field = solvers()
    for place, solver in enumerate(field):
        own, apply = experiment.replace(**vars(solver)), _changer(place)
        with st.container(border=True), controls.row(f"racer-{place}"):
            for name in "optimizer", "learning_rate", "iterations", *controls.SOLVER:
                if controls.applies(name, own) and name != "seed":
                    controls.control(name, own, apply, f"racer-{place}-")
            st.button(
                "Remove",
                f"remove-{place}",
                on_click=_enter,
                args=[field[:place] + field[place + 1 :]],
                disabled=len(field) == 1,
            )
    unused = [
        name for name in optimizers_for(experiment.model.l1) if name not in {solver.optimizer for solver in field}
    ]
    newcomer = Solver(optimizer=(unused or ["gd"])[0], learning_rate=0.1, iterations=field[0].iterations)
    st.button(
        "Add a run",
        icon=":material/add:",
        on_click=_enter,
        args=[(*field, newcomer)],
        disabled=len(field) == MOST_RACERS,
    )


def show_landscape(experiment: Experiment, field: tuple[Solver, ...]) -> None:
    dataset, optimum = compute.dataset(experiment), compute.optimum(experiment)

    def make() -> Landscape:
        traces = [entry.trace for entry in racers(experiment, field)]
        goal = optimum.weights if optimum.exists else min(traces, key=lambda trace: trace.losses[-1]).weights[-1]
        return landscape(objective_for(dataset, experiment.model), [trace.weights for trace in traces], goal)

    land = compute.cached(experiment, ("landscape", experiment.model, field), make)
    goal = "optimum" if optimum.exists else "best run's end"
    titles = (
        ("intercept", f"weight of {dataset.terms.names[0]}")
        if land.exact
        else (f"towards the {goal}", "across the paths")
    )
    left, right = st.columns(2, gap="medium")
    with right:
        solid = controls.choice("Style", "solid", [False, True], lambda solid: "3D" if solid else "Contours")
    with left:
        figure = (
            tuning.landscape_surface(land, names(field), titles)
            if solid
            else tuning.landscape_contours(land, names(field), titles, goal)
        )
        player.chart(figure, f"landscape-{solid}")
    plane = (
        f"A plane through the {optimum.weights.size:,} weights that holds the start, the {goal} and {land.held:.0%} "
        "of the paths' spread."
    )
    stretch = f"At the {goal}, the valley is **{text.number(land.stretch, 2)} times** as long as it is wide."
    sample = f" Drawn from a sample of {land.rows:,} rows." * (land.rows < len(dataset.train.y))
    right.markdown(("The model has two parameters, so this is the whole landscape." if land.exact else plane) + sample)
    right.markdown(f"{stretch} The longer it is, the more steps descent needs. Compare the scalings to see it change.")


def _results(experiment: Experiment, field: tuple[Solver, ...]) -> pd.DataFrame:
    dataset, exists = compute.dataset(experiment), compute.optimum(experiment).exists

    def line(name: str, entry: Racer) -> dict[str, str]:
        run = Run(experiment, dataset, objective_for(dataset, experiment.model), entry.trace)
        needed = (
            "no optimum"
            if not exists
            else "not reached"
            if entry.passes_needed is None
            else text.number(entry.passes_needed)
        )
        return {
            "Run": name,
            "Final loss": text.loss(entry.trace.losses[-1]),
            "Test accuracy": text.percent(run.test_accuracy),
            "Passes to within 1%": needed,
            "Stop": STOPS[entry.trace.stop][0],
        }

    return pd.DataFrame(map(line, names(field), racers(experiment, field)))


def _enter(field: tuple[Solver, ...]) -> None:
    state.visit().racers = field


def _changer(place: int) -> Callable[..., None]:
    return lambda **changes: _enter(
        tuple(replace(solver, **changes) if own == place else solver for own, solver in enumerate(solvers()))
    )
