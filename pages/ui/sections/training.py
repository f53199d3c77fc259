"""A run in the player, and its diagnosis."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from lrcore import Experiment
from lrcore.analysis.diagnosis import diagnose
from lrcore.analysis.findings import Finding, RareClass, Separable
from lrcore.analysis.history import History, history
from lrcore.display.figures.sample import most_frames
from lrcore.display.figures.style import to_json
from lrcore.display.findings import fix_label, sentence
from lrcore.display.player import by_hand, scenes
from lrcore.model.cost import work
from lrcore.optim.replay import with_frame
from lrcore.optim.trace import Stop
from lrcore.run import Run
from pages.ui.sections import stage_events
from pages.ui.session import compute, state
from pages.ui.session.view import UNSET
from pages.ui.widgets import controls, player
from pages.ui.widgets.markdown import literal

PATIENCE = 0.35  # seconds before a long run is shown as it stands
LESSON = scenes.View(own=False, editable=False)  # a lesson's run can only be watched


def play(experiment: Experiment, view: scenes.View) -> Run:
    run = compute.run(experiment, PATIENCE)
    optimum = None if run.trace.stop == Stop.RUNNING else compute.optimum(experiment)

    def scene() -> bytes:
        with compute.turn(100 * work(run.objective)):
            if is_in_hand(run, view.picture):
                return to_json(scenes.in_hand(run, optimum, view))
            if view.step is None or not optimum:
                return to_json(scenes.training(run, _history(run), optimum, view))
            trace = with_frame(run.trace, run.objective, experiment.solver, view.step, state.abandon_if_stale)
            exact = replace(run, trace=trace)
            frames = history(exact, most_frames(run.dataset), view.step)
            return to_json(scenes.training(exact, frames, optimum, view))

    shown = compute.of_run(run, (view, compute.identity(optimum)), scene) if optimum else scene()
    player.mount(shown, "player", stage_events.handle)
    return run


def is_in_hand(run: Run, picture: str) -> bool:
    return picture == "hand" and by_hand.is_possible(run.dataset)


def own_view() -> scenes.View:
    here = state.visit()
    return scenes.View(
        here.view.picture,
        editable=here.may_change(["added"]),
        turnable=here.may_change(["added"]) or not here.experiment.preparation.added,  # new axes clear the added points
        startable=here.may_change(["start"]),
        line=here.view.line,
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
            tell = st.info if isinstance(finding, Separable | RareClass) else st.warning
            tell(f"**{headline}:** {literal(evidence)}")
            if finding.fix and not offered_above and here.may_change(finding.fix):
                fix = partial(here.change, **finding.fix)
                controls.button(fix_label(finding), fix, key=f"fix-{finding.code}", type="primary")


def _history(run: Run) -> History:
    most = most_frames(run.dataset)
    if run.trace.stop == Stop.RUNNING:  # redrawn several times a second, so it gets few frames
        return history(run, min(most, 50_000_000 // work(run.objective), 40))
    return compute.of_run(run, "history", lambda: history(run, most))
