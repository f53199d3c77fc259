"""Predict, watch, understand, try."""

from functools import partial
from typing import Any

import streamlit as st

from lrcore import DataError, Experiment, limits
from lrcore.run import Run
from pages.ui.lessons.catalogue import LESSONS
from pages.ui.lessons.examples import EXAMPLES
from pages.ui.lessons.exhibits import EXHIBITS
from pages.ui.lessons.lesson import Knob, Trial
from pages.ui.sections import masthead, opening, share, shell
from pages.ui.server import internals
from pages.ui.session import compute, state, tab
from pages.ui.widgets import controls

shell.require_navigation()
top = masthead.show()
here, slugs = state.visit(), list(LESSONS)
SKIP = "Just show me"
if here.lesson not in LESSONS:
    if here.lesson:
        here.notices.warn("In this link, there is no such lesson.")
    here.lessons.pop(here.lesson, None)
    here.lesson = slugs[0]
slug, lesson = here.lesson, LESSONS[here.lesson]


def runner(wanted: Experiment) -> Run:
    return compute.run(wanted) if wanted == experiment else compute.limited_run(wanted, limits.SECONDS)


def current() -> Trial:
    """A lesson works on its own copy of an experiment, so the visitor's is untouched."""
    trial, errors = lesson.from_query(here.lessons.get(slug, {}), runner)
    here.notices.bad_link(errors)
    try:
        compute.dataset(trial.experiment)
    except DataError as error:
        here.notices.warn(f"{error} The lesson's own settings are used.")
        return lesson.opening(runner)
    return trial


def change(**changes: Any) -> None:
    changed = current().but(**changes)
    here.lessons[slug] = lesson.to_query(changed.experiment, changed.knobs)


def knob(name: str, declared: Knob, value: Any) -> None:
    def apply(new: Any) -> None:
        change(**{name: new})

    if declared.options:
        controls.select(declared.label, f"{slug}-{name}", declared.options, value, apply, filter_mode=None)
    else:
        bound = state.bind(f"{slug}-{name}", value, apply)
        controls.slider(declared.label, declared.low, declared.high, value, declared.step, **bound)


def open_in_playground(chosen: Experiment) -> None:
    here.start_over(chosen)
    here.go_to("playground")


trial = current()
experiment, here.lessons[slug] = trial.experiment, lesson.to_query(trial.experiment, trial.knobs)
tab.answer(here)
opening.notices()
with top.buttons:
    share.button()

with top.middle:
    titles = {key: f"{number}. {LESSONS[key].title}" for number, key in enumerate(slugs, 1)}
    go_to = partial(setattr, here, "lesson")
    controls.select(
        "Lesson", "lesson", slugs, slug, go_to,
        format_func=titles.__getitem__, label_visibility="collapsed", filter_mode=None, width=360,
    )  # fmt: skip
    following = slugs[(slugs.index(slug) + 1) % len(slugs)]
    controls.button("Next", partial(go_to, following), icon=":material/arrow_forward:", icon_position="right")
    open_example = state.while_on_this_page(lambda: open_in_playground(EXAMPLES[internals.session_value("example")]))
    st.menu_button("Worked examples", list(EXAMPLES), key="example", on_click=open_example)

st.markdown(f"**Predict first.** {lesson.question}")
guesses = [*lesson.guesses, SKIP]
guess = here.guesses[slug] if here.guesses.get(slug) in guesses else None
st.radio(
    "Your prediction",
    guesses,
    guesses.index(guess) if guess else None,
    horizontal=True,
    label_visibility="collapsed",
    **state.bind(f"{slug}-guess", guess, partial(here.guesses.__setitem__, slug)),
)
if guess is None and not here.lessons[slug]:
    st.caption("The experiment runs once you have chosen.")
    st.stop()

with controls.row("lesson"):
    for name in lesson.controls:
        if experiment.applies(name):
            controls.control(name, experiment, change, f"{slug}-")
    for name, declared in lesson.knobs.items():
        knob(name, declared, trial.knobs[name])
with st.container(key="exhibit"):
    EXHIBITS[lesson.exhibit](trial)

left, right = st.columns([3, 2], gap="large")
with left:
    answer = lesson.guesses[lesson.right]
    if guess == answer:
        st.markdown(f"**Right: {answer}.**")
    elif guess in lesson.guesses:
        st.markdown(f"**Not quite. The answer: {answer}.**")
    else:
        st.markdown(f"**The answer: {answer}.**")
    st.markdown(compute.cached(lesson.preset, ("lesson", slug), lambda: lesson.explanation(lesson.opening(runner))))
with right:
    if lesson.challenge:
        met, measure = lesson.challenge.check(trial)
        if met:
            st.success(f"**Challenge met:** {lesson.challenge.goal} {measure}", icon=":material/check_circle:")
        else:
            st.info(f"**Challenge:** {lesson.challenge.goal} {measure}", icon=":material/flag:")
    controls.button("Open in the Playground", partial(open_in_playground, experiment))
