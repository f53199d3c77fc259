"""Predict, watch, understand, try."""

from typing import Any

import streamlit as st

from lrcore import Experiment, limits
from lrcore.run import Run
from pages.ui import compute, controls, shell, state
from pages.ui.lessons.catalogue import LESSONS
from pages.ui.lessons.examples import EXAMPLES
from pages.ui.lessons.exhibits import EXHIBITS
from pages.ui.lessons.lesson import Knob, Trial
from pages.ui.sections import opening, share

shell.require_navigation()
experiment, here = opening.begin(()), state.visit()
SKIP = "Just show me"
slugs = list(LESSONS)
slug, lesson, place = here.lesson, LESSONS[here.lesson], slugs.index(here.lesson)


def go_to(other: str) -> None:
    here.lesson = other


def runner(wanted: Experiment) -> Run:
    return compute.run(wanted) if wanted == experiment else compute.limited_run(wanted, limits.SECONDS)


def knob(name: str, declared: Knob) -> Any:
    bound = state.remembered(f"{slug}-{name}", declared.start)
    if declared.options:
        return st.selectbox(declared.label, declared.options, filter_mode=None, **bound)
    return st.slider(declared.label, float(declared.low), float(declared.high), step=declared.step, **bound)


def open_in_playground(chosen: Experiment) -> None:
    st.switch_page(shell.path("playground"), query_params=chosen.to_query())


with st.container(horizontal=True, vertical_alignment="center"):
    titles = {key: f"{number}. {LESSONS[key].title}" for number, key in enumerate(slugs, 1)}
    st.selectbox(
        "Lesson",
        slugs,
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        filter_mode=None,
        width=360,
        **state.bind("lesson", slug, go_to),
    )
    st.button(
        "Next",
        icon=":material/arrow_forward:",
        icon_position="right",
        on_click=go_to,
        args=[slugs[(place + 1) % len(slugs)]],
    )
    share.button("lessons")
    if example := st.menu_button("Worked examples", list(EXAMPLES)):
        open_in_playground(EXAMPLES[example])

st.markdown(f"**Predict first.** {lesson.question}")
guess = st.radio(
    "Your prediction",
    [*lesson.guesses, SKIP],
    horizontal=True,
    label_visibility="collapsed",
    **state.remembered(f"{slug}-guess", None),
)
if guess is None and experiment == lesson.preset:
    st.caption("The experiment runs once you have chosen.")
    st.stop()

with controls.row("lesson"):
    for name in lesson.controls:
        if controls.applies(name, experiment):
            controls.control(name, experiment)
    trial = Trial(experiment, {name: knob(name, declared) for name, declared in lesson.knobs.items()}, runner)
with st.container(key="exhibit"):
    EXHIBITS[lesson.exhibit](trial)

left, right = st.columns([3, 2], gap="large")
with left:
    answer = lesson.guesses[lesson.right]
    verdict = "Right" if guess == answer else "Not quite. The answer" if guess in lesson.guesses else "The answer"
    st.markdown(f"**{verdict}: {answer}.**")
    st.markdown(compute.cached(lesson.preset, ("lesson", slug), lambda: lesson.explanation(lesson.opening(runner))))
with right:
    if lesson.challenge:
        met, measure = lesson.challenge.check(trial)
        tell, icon = (st.success, "check_circle") if met else (st.info, "flag")
        tell(f"**Challenge{' met' * int(met)}:** {lesson.challenge.goal} {measure}", icon=f":material/{icon}:")
    if st.button("Open in the Playground"):
        open_in_playground(experiment)
