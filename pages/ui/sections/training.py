"""A run in the player, what the visitor does to it there, and its diagnosis."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from lrcore import Experiment, limits
from lrcore.analysis.diagnosis import diagnose
from lrcore.analysis.findings import Finding, Separable
from lrcore.analysis.history import History, history
from lrcore.display.figures.stage import Stage
from lrcore.display.figures.style import to_json
from lrcore.display.findings import fix_label, sentence
from lrcore.display.player import scenes
from lrcore.model.cost import work
from lrcore.optim.replay import with_frame
from lrcore.optim.trace import Stop
from lrcore.run import Run
from pages.ui.session import compute, state
from pages.ui.session.view import UNSET
from pages.ui.widgets import controls, player
from pages.ui.widgets.markdown import literal

PATIENCE = 0.35  # seconds before a long run is shown as it stands


def play(experiment: Experiment, own: bool = True) -> Run:
    """A run that is not the visitor's `own` is a lesson's, and can only be watched."""
    run = compute.run(experiment, PATIENCE)
    view = _view(experiment) if own else scenes.View(own=False, editable=False)
    optimum = None if run.trace.stop == Stop.RUNNING else compute.optimum(experiment)

    def scene() -> bytes:
        with compute.turn(100 * work(run.objective)):
            if view.step is None or not optimum:
                return to_json(scenes.training(run, _history(run), optimum, view))
            trace = with_frame(run.trace, run.objective, experiment.solver, view.step, state.abandon_if_stale)
            exact, stage = replace(run, trace=trace), Stage(run.dataset)
            frames = history(exact, stage.most_frames(run.objective.shape[0]), stage.drawn, view.step)
            return to_json(scenes.training(exact, frames, optimum, view))

    player.mount(
        compute.of_run(run, (view, compute.identity(optimum)), scene) if optimum else scene(), "player", _handle
    )
    return run


def _view(experiment: Experiment) -> scenes.View:
    here = state.visit()
    return scenes.View(
        scores=here.view.picture == "scores",
        editable=here.may_change(["added"]),
        turnable=here.may_change(["added"]) or not experiment.preparation.added,  # new axes clear the added points
        step=None if here.view.step == UNSET else here.view.step,
    )


def findings(run: Run) -> list[Finding]:
    if run.trace.stop == Stop.RUNNING:
        return []
    optimum = compute.optimum(run.experiment)
    return compute.of_run(
        run,
        ("findings", compute.identity(optimum)),
        lambda: diagnose(run, _history(run), optimum, compute.curve(run.experiment)),
    )


def offer_to_search_on(experiment: Experiment) -> None:
    if not compute.optimum(experiment).settled:
        with controls.line("search"):
            st.info("The search for the optimum ran out of time, so it is not known how far away it is.")
            controls.button("Search on", state.visit().try_again)


def keep_watching(run: Run) -> None:
    """The last call of a page that plays a run."""
    if run.trace.stop == Stop.RUNNING:
        st.rerun()


def show_findings(found: Sequence[Finding], run: Run) -> None:
    here = state.visit()
    for place, finding in enumerate(found):
        offered_above = any(other.fix == finding.fix for other in found[:place])
        headline, evidence = sentence(finding, run)
        with controls.line(f"{finding.code}"):
            tell = st.info if isinstance(finding, Separable) else st.warning
            tell(f"**{headline}:** {literal(evidence)}")
            if finding.fix and not offered_above and here.may_change(finding.fix):
                fix = partial(here.change, **finding.fix)
                controls.button(fix_label(finding), fix, key=f"fix-{finding.code}", type="primary")


def _history(run: Run) -> History:
    stage = Stage(run.dataset)
    most = stage.most_frames(run.objective.shape[0])
    if run.trace.stop == Stop.RUNNING:  # redrawn several times a second, so it gets few frames
        return history(run, min(most, 50_000_000 // work(run.objective), 40), stage.drawn)
    return compute.of_run(run, "history", lambda: history(run, most, stage.drawn))


def _handle(event: dict[str, Any]) -> None:
    ((name, value),) = event.items()
    _ACTIONS[name](value)


def _set_axis(place: int, column: int) -> None:
    here = state.visit()
    dataset = compute.dataset(here.experiment)
    axes = list(dataset.axes)
    if len(axes) < 2 or not 0 <= column < len(dataset.terms.inputs):  # from a picture that has since been replaced
        return
    if axes[1 - place] == column:
        axes[1 - place] = axes[place]
    axes[place] = column
    here.change(axes=tuple(dataset.terms.inputs[j] for j in axes))


def _add(point: list[float]) -> None:
    here = state.visit()
    dataset, preparation = compute.dataset(here.experiment), here.experiment.preparation
    if len(preparation.added) == limits.POINTS:
        here.notices.warn(f"A link holds at most {limits.POINTS} added points. Remove one first.")
        return
    low, high = Stage(dataset).box
    digits = (3 - np.floor(np.log10(high - low))).astype(int)  # finer than a pixel, yet short in a link
    rounded = point[0], round(point[1], digits[0]), round(point[2], digits[1])
    axes = preparation.axes
    if len(dataset.terms.inputs) > 2:  # left to choose themselves, the axes could change under the points
        axes = tuple(dataset.terms.inputs[j] for j in dataset.axes)
    here.change(added=(*preparation.added, rounded), axes=axes)


def _remove(click: dict[str, Any]) -> None:
    """An added point is known by its place among those that the browser showed, which may be a click behind."""
    here, row = state.visit(), click["row"]
    preparation = here.experiment.preparation
    if row < 0:
        gone = tuple(click["of"][-1 - row])
        here.change(added=tuple(point for point in preparation.added if point != gone))
    else:
        here.change(removed=(*preparation.removed, row))


def _stop(_: object) -> None:
    if job := state.visit().job:
        job.stopped = True


def _inspect(update: int) -> None:
    state.visit().look(step=int(update), update=max(1, int(update)), row=0)
    state.visit().go_to("steps")


def _note_playhead(update: int | None) -> None:
    here = state.visit()
    sharing = here.sharing
    if update is not None and (update, here.experiment) != (sharing.playhead, sharing.step_of):
        sharing.step, sharing.step_of = int(update), here.experiment
    sharing.playhead = update


_ACTIONS: dict[str, Callable[[Any], None]] = {
    "view": lambda place: state.visit().look(picture="scores" if place else "boundary"),
    "across": lambda column: _set_axis(0, column),
    "up": lambda column: _set_axis(1, column),
    "add": _add,
    "remove": _remove,
    "stop": _stop,
    "inspect": _inspect,
    "playhead": _note_playhead,
}
