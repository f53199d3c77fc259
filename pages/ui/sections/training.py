"""A run in the player, what the visitor does to it there, and its diagnosis."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from lrcore import Experiment, limits
from lrcore.analysis.diagnosis import diagnose
from lrcore.analysis.findings import Finding
from lrcore.analysis.history import History, history
from lrcore.optim.trace import Stop
from lrcore.run import Run
from pages.ui import compute, controls, player, state
from pages.ui.figures.stage import Stage
from pages.ui.figures.style import to_json
from pages.ui.player import scenes
from pages.ui.text import literal
from pages.ui.wording import fix_label, sentence

PATIENCE = 0.35  # seconds before a long run is shown as it stands


def play(experiment: Experiment, editable: bool = True) -> Run:
    here, run = state.visit(), compute.run(experiment, PATIENCE)
    view = scenes.View(editable and here.view.get("scores", False), editable, here.step if editable else None)
    running = run.trace.stop == Stop.RUNNING

    def scene() -> bytes:
        optimum = None if running else compute.optimum(experiment)
        with compute.turn(100 * run.objective.work):
            return to_json(scenes.training(run, _history(run), optimum, view))

    player.mount(scene() if running else compute.of_run(run, view, scene), "player", _handle)
    return run


def findings(run: Run) -> list[Finding]:
    if run.trace.stop == Stop.RUNNING:
        return []
    return compute.of_run(
        run,
        "findings",
        lambda: diagnose(run, _history(run), compute.optimum(run.experiment), compute.curve(run.experiment)),
    )


def keep_watching(run: Run) -> None:
    """The last call of a page that plays a run."""
    if run.trace.stop == Stop.RUNNING:
        st.rerun()


def show_findings(found: list[Finding], run: Run) -> None:
    for finding in found:
        headline, evidence = sentence(finding, run)
        with controls.line(f"{finding.code}"):
            (st.info if finding.code == "separation" else st.warning)(f"**{headline}:** {literal(evidence)}")
            if finding.fix:
                st.button(
                    fix_label(finding), f"fix-{finding.code}", on_click=state.change, kwargs=finding.fix, type="primary"
                )


def _history(run: Run) -> History:
    stage = Stage(run.dataset)
    most = stage.most_frames(run.objective.shape[0])
    if run.trace.stop == Stop.RUNNING:  # redrawn several times a second, so it gets few frames
        return history(run, min(most, 50_000_000 // run.objective.work, 40), stage.drawn)
    return compute.of_run(run, "history", lambda: history(run, most, stage.drawn))


def _handle(event: dict[str, Any]) -> None:
    ((name, value),) = event.items()
    _ACTIONS[name](value)


def _set_axis(place: int, column: int) -> None:
    dataset = compute.dataset(state.experiment())
    axes = list(dataset.axes)
    axes[1 - place] = axes[place] if axes[1 - place] == column else axes[1 - place]
    axes[place] = column
    state.change(axes=tuple(dataset.terms.inputs[j] for j in axes))


def _add(point: list[float]) -> None:
    experiment = state.experiment()
    dataset, added = compute.dataset(experiment), experiment.preparation.added
    if len(added) == limits.POINTS:
        state.visit().notices.append(f"A link holds at most {limits.POINTS} added points. Remove one first.")
        return
    low, high = Stage(dataset).box
    digits = (3 - np.floor(np.log10(high - low))).astype(int)  # finer than a pixel, yet short in a link
    rounded = point[0], round(point[1], digits[0]), round(point[2], digits[1])
    # The axes are pinned: left to choose themselves, they could change under the points.
    axes = (
        tuple(dataset.terms.inputs[j] for j in dataset.axes)
        if len(dataset.terms.inputs) > 2
        else experiment.preparation.axes
    )
    state.adopt(experiment.replace(added=(*added, rounded), axes=axes))


def _remove(row: int) -> None:
    preparation = state.experiment().preparation
    if row < 0:
        state.change(added=tuple(point for place, point in enumerate(preparation.added) if place != -1 - row))
    else:
        state.change(removed=(*preparation.removed, row))


def _stop(_: object) -> None:
    if job := state.visit().job:
        job.stopped = True


def _inspect(update: int) -> None:
    state.visit().step = int(update)
    state.visit().view["leave_for"] = "steps"


_ACTIONS: dict[str, Callable[[Any], None]] = {
    "view": lambda place: state.visit().view.update(scores=bool(place)),
    "across": lambda column: _set_axis(0, column),
    "up": lambda column: _set_axis(1, column),
    "add": _add,
    "remove": _remove,
    "stop": _stop,
    "inspect": _inspect,
}
