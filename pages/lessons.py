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
    st.selectbox("Lesson", slugs, format_func=titles.__getitem__, label_visibility="collapsed", filter_mode=None, width=360, **state.bind("lesson", slug, go_to))
    st.button("Next", icon=":material/arrow_forward:", icon_position="right", on_click=go_to, args=[slugs[(place + 1) % len(slugs)]])
    share.button("lessons")
    if example := st.menu_button("Worked examples", list(EXAMPLES)):
        open_in_playground(EXAMPLES[example])

with st.container(key="prose-question"):
    st.markdown(f"**Predict.** {lesson.question}")
    guess = st.radio("Your prediction", lesson.guesses, horizontal=True, label_visibility="collapsed", **state.remembered(f"{slug}-guess", None))

with controls.row("lesson"):
    for name in lesson.controls:
        if controls.applies(name, experiment):
            controls.control(name, experiment)
    trial = Trial(experiment, {name: knob(name, declared) for name, declared in lesson.knobs.items()}, runner)
EXHIBITS[lesson.exhibit](trial)

with st.container(key="prose-formulas"):
    if guess is None:
        st.caption("Make your prediction above to see the explanation.")
    else:
        right = lesson.guesses[lesson.right]
        st.markdown("**Right.**" if guess == right else f"**Not quite.** The answer: *{right}*.")
        st.markdown(compute.cached(lesson.preset, ("lesson", slug), lambda: lesson.explanation(lesson.opening(runner))))
    if lesson.challenge:
        met, measure = lesson.challenge.check(trial)
        tell = st.success if met else st.info
        tell(f"**Challenge{' met' * int(met)}:** {lesson.challenge.goal} {measure}", icon=":material/check_circle:" if met else ":material/flag:")
    if st.button("Open in the Playground"):
        open_in_playground(experiment)
