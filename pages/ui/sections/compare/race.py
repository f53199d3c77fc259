"""Several optimizers on the same data: their settings, the race, its table and its landscape."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from lrcore import Experiment, limits
from lrcore.analysis.landscape import Landscape, landscape
from lrcore.analysis.metrics import confusion, judged_rows
from lrcore.analysis.race import Racer, racer
from lrcore.display import formats
from lrcore.display.figures import tuning
from lrcore.display.figures.sample import most_frames
from lrcore.display.figures.style import to_json
from lrcore.display.player import scenes
from lrcore.display.settings import shown
from lrcore.display.stops import headline, standing
from lrcore.experiment import Solver, optimizers_for
from lrcore.optim.second_order import MOST_DENSE
from lrcore.optim.trace import Stop
from lrcore.optim.train import Optimum
from lrcore.run import Run, objective_for
from pages.ui.sections import training
from pages.ui.session import compute, state
from pages.ui.session.view import MOST_RACERS
from pages.ui.widgets import controls, player, tiles

Field = tuple[Solver, ...]
CANNOT_RUN = "Cannot run with an L1 penalty"
TOO_WIDE = f"Cannot run on more than {MOST_DENSE:,} weights"


def names(field: Field) -> list[str]:
    return [f"{place}. {_name(solver)}" for place, solver in enumerate(field, 1)]


def _name(solver: Solver) -> str:
    optimizer = shown(solver.optimizer)
    if not solver.first_order:
        return optimizer
    if solver.schedule == "inverse":
        return f"{optimizer} {solver.t0:g}/(t+{solver.t1:g})"
    if solver.schedule == "cosine":
        return f"{optimizer} {shown(solver.learning_rate)} cosine"
    return f"{optimizer} {shown(solver.learning_rate)}"


def can_run(solver: Solver, experiment: Experiment) -> bool:
    return not _obstacle(solver, experiment)


def _obstacle(solver: Solver, experiment: Experiment) -> str:
    if solver.optimizer not in optimizers_for(experiment.model.l1):
        return CANNOT_RUN
    if solver.exact and objective_for(compute.dataset(experiment), experiment.model).size > MOST_DENSE:
        return TOO_WIDE
    return ""


def why_none_can_run(experiment: Experiment) -> str:
    if experiment.model.l1:
        return "None of these runs can take an L1 penalty. Add one that can, or clear the penalty."
    return "None of these runs can take so many weights. Add one that can, such as L-BFGS."


def racers(experiment: Experiment, field: Field) -> dict[int, Racer]:
    """Those that can run, by their place in the field."""
    seconds = limits.SECONDS / (2 * len(field))
    dataset, optimum = compute.dataset(experiment), compute.optimum(experiment)

    def entered(solver: Solver) -> Racer:
        run = compute.limited_run(experiment.replace(**vars(solver)), seconds)

        def measures() -> dict[str, Any]:
            """Without the trace, which is cached already and would count twice."""
            entry = racer(run, optimum, most_frames(dataset), seconds, state.abandon_if_stale)
            return {name: value for name, value in vars(entry).items() if name != "trace"}

        return Racer(run.trace, **compute.of_run(run, ("racer", compute.identity(optimum)), measures))

    return {place: entered(solver) for place, solver in enumerate(field) if can_run(solver, experiment)}


def _identity(experiment: Experiment, field: Field) -> Hashable:
    """All that a picture of the race depends on."""
    reached = tuple(entry.trace.iterations for entry in racers(experiment, field).values())
    return experiment.model, field, reached, compute.identity(compute.optimum(experiment))


def play(experiment: Experiment, field: Field, measure: str = "loss", against: str = "passes") -> None:
    def scene() -> bytes:
        dataset, optimum = compute.dataset(experiment), compute.optimum(experiment)
        return to_json(scenes.race(dataset, names(field), racers(experiment, field), optimum, measure, against))

    player.mount(compute.cached(experiment, ("race", _identity(experiment, field), measure, against), scene), "race")


def show(experiment: Experiment, field: Field) -> None:
    optimum, stage = compute.optimum(experiment), st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        measures = {"loss": "Loss", "distance": "Distance to the optimum"} if optimum.exists else {"loss": "Loss"}
        measure = controls.choice("Show", "measure", measures)
        against = controls.choice(
            "Against", "against", {"passes": "Passes", "updates": "Updates", "seconds": "Seconds"}
        )
        if optimum.ruled_out:
            st.caption(
                "No finite optimum exists to measure against; an L2 penalty, under More, makes one.", width="content"
            )
    with stage:
        play(experiment, field, measure, against)
    tiles.table(_results(experiment, field))
    training.offer_to_search_on(experiment)


def edit(experiment: Experiment, field: Field) -> None:
    here = state.visit()
    offered = [name for name in controls.RACER if name != "seed" and here.may_change([name])]
    if not offered:
        return
    st.subheader("The runs", anchor=False)
    fixed = bool(here.view.controls)
    for place, solver in enumerate(field):
        own = experiment.replace(**vars(solver), l1=0)
        with st.container(border=True):
            with controls.row(f"racer-{place}"):
                if "optimizer" not in offered:
                    st.markdown(f"**{names(field)[place]}**")
                for name in offered:
                    if own.applies(name):
                        controls.control(name, own, partial(_change, place), f"racer-{place}-")
                remove = partial(here.look, race=field[:place] + field[place + 1 :])
                if not fixed:
                    controls.button("Remove", remove, key=f"remove-{place}", disabled=len(field) == 1)
            obstacle = _obstacle(solver, experiment)
            if obstacle == CANNOT_RUN:
                st.warning(f"{CANNOT_RUN}. It joins the race again when the penalty is 0.")
            elif obstacle == TOO_WIDE:
                st.warning(f"{TOO_WIDE}: its Hessian has a number for each pair of them. L-BFGS needs none.")
    if fixed:
        return
    entered = {solver.optimizer for solver in field}
    unused = [name for name in optimizers_for(experiment.model.l1) if name not in entered]
    newcomer = Solver(learning_rate=0.1, iterations=field[0].iterations)
    if unused:
        newcomer = replace(newcomer, optimizer=unused[0])
    add = partial(here.look, race=(*field, newcomer))
    controls.button("Add a run", add, icon=":material/add:", disabled=len(field) == MOST_RACERS)


def enter(solver: Solver) -> int | None:
    """Put `solver` in place of a run that differs only in its rate, or add it. Gives its place, if there is room."""
    here = state.visit()
    field, solver = here.view.race, replace(solver, start_weights=())  # runs in a race outlast their dataset
    alike = [replace(other, learning_rate=solver.learning_rate) for other in field]
    place = alike.index(solver) if solver in alike else len(field)
    if place == MOST_RACERS:
        return None
    here.look(race=(*field[:place], solver, *field[place + 1 :]))
    return place


def _change(place: int, **changes: object) -> None:
    here = state.visit()
    field = list(here.view.race)
    if place < len(field):
        field[place] = replace(field[place], **changes)  # type: ignore[arg-type]
        here.look(race=tuple(field))


def show_landscape(experiment: Experiment, field: Field) -> None:
    dataset, optimum = compute.dataset(experiment), compute.optimum(experiment)
    entries = racers(experiment, field)
    drawn = {place: names(field)[place] for place in entries}

    def make() -> Landscape:
        traces = [entry.trace for entry in entries.values()]
        goal = optimum.weights if optimum.exists else min(traces, key=lambda trace: trace.losses[-1]).weights[-1]
        return landscape(objective_for(dataset, experiment.model), [trace.weights for trace in traces], goal)

    land = compute.cached(experiment, ("landscape", _identity(experiment, field)), make)
    goal = "optimum" if optimum.exists else "best run's end"
    titles = (
        ("intercept", f"weight of {dataset.terms.names[0]}")
        if land.exact
        else (f"towards the {goal}", "across the paths")
    )
    left, right = st.columns(2, gap="medium")
    with right:
        solid = controls.choice("Style", "landscape", {"contours": "Contours", "3d": "3D"}) == "3d"
    with left:
        figure = (
            tuning.landscape_surface(land, drawn, titles)
            if solid
            else tuning.landscape_contours(land, drawn, titles, goal)
        )
        player.chart(figure, f"landscape-{solid}")
    if land.exact:
        about = ["The model has two parameters, so this is the whole landscape."]
    else:
        about = [
            f"A plane through the {optimum.weights.size:,} weights that holds the start, the {goal} and "
            f"{land.held:.0%} of the paths' spread."
        ]
    if land.cases < dataset.train.cases.total:
        about.append(f"Drawn from a sample of {land.cases:,} {dataset.unit}s.")
    right.markdown(" ".join(about))
    stretch = f"At the {goal}, the valley is **{formats.number(land.stretch, 2)} times** as long as it is wide."
    remedies = "scalings" if controls.applies("scaling", experiment) else "L2 penalties"
    right.markdown(
        f"{stretch} The longer it is, the more steps descent needs. Compare the {remedies} to see it change."
    )


def _results(experiment: Experiment, field: Field) -> pd.DataFrame:
    dataset, optimum, entries = compute.dataset(experiment), compute.optimum(experiment), racers(experiment, field)

    def line(place: int, name: str) -> list[str]:
        if place not in entries:
            return [name, "", "", "", _obstacle(field[place], experiment)]
        trace = entries[place].trace
        run = Run(experiment, dataset, objective_for(dataset, experiment.model), trace)
        stop, needed = headline(trace.stop, optimum), _passes_needed(entries[place], optimum)
        if trace.stop in (Stop.ITERATIONS, Stop.STALLED):
            stop = f"{stop}: {standing(run, optimum)}"
        rows = judged_rows(dataset)
        accuracy = confusion(rows.y, run.probabilities(rows), counts=rows.counts).accuracy
        return [name, formats.loss(trace.losses[-1]), formats.percent(accuracy), needed, stop]

    columns = ["Run", "Final loss", scenes.accuracy_label(dataset), "Passes to stay within 1%", "Stop"]
    return pd.DataFrame([line(place, name) for place, name in enumerate(names(field))], columns=columns)


def _passes_needed(entry: Racer, optimum: Optimum) -> str:
    if not optimum.exists:
        return "no optimum" if optimum.ruled_out else "unknown"
    return "not reached" if entry.passes_needed is None else formats.number(entry.passes_needed)
