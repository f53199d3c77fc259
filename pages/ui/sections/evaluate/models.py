"""Which model is best, and how does each feature's effect change with its company?"""

from functools import partial
from html import escape
from typing import NamedTuple

import streamlit as st

from lrcore import DataError, Experiment
from lrcore.data.selection import feature_names
from lrcore.display import verdict
from lrcore.grammar import counted, listed, shortened
from pages.ui.sections.evaluate import fitted, increments
from pages.ui.server.reading import digest
from pages.ui.session import comparing, compute, pins, state
from pages.ui.session.view import MOST_PINS
from pages.ui.widgets import controls
from pages.ui.widgets.markdown import literal

CURRENT = "Current"
LONGEST_LABEL = 40  # characters
WORDS = "A model of words has no coefficient table, so it cannot be pinned or compared. Quality says how good it is."
NOT_BY_FIRTH = (
    "Firth's method applies under Coefficients and Effects. A model here has the ordinary fit, which AIC and the "
    "tests need, unless it is marked otherwise."
)


class Pin(NamedTuple):
    name: str
    text: str  # as the View holds it
    model: Experiment | None
    problem: str  # why there is no model
    is_current: bool


def pin_button(experiment: Experiment) -> None:
    pinned = _pinned(experiment)
    label, refusal = "Pin this model", ""
    if compute.text_columns(experiment):
        refusal = WORDS
    elif any(pin.is_current for pin in pinned):
        label, refusal = "Pinned", "Change the features or terms, and the Models tab shows both side by side."
    elif len(pinned) >= MOST_PINS:
        refusal = f"At most {MOST_PINS} models can be pinned. Remove one under Models."
    controls.button(
        label,
        partial(_add, pins.written(experiment, compute.table(experiment))),
        key="pin-model",
        icon=":material/keep:",
        disabled=bool(refusal),
        help=refusal or "Keeps it under Models, to compare with whatever you try next.",
    )


def all_rows_button(experiment: Experiment) -> None:
    here = state.visit()
    if experiment.preparation.test_share and not fitted.on_all_rows() and here.may_change(["test_share"]):
        controls.button(
            "Fit on all rows",
            partial(here.change, test_share=0.0),
            help="Sets the test share to 0, as a textbook does. Quality then uses cross-validation.",
        )


def show(experiment: Experiment) -> None:
    pinned = _pinned(experiment)
    has_words = bool(compute.text_columns(experiment))
    found = None if has_words else _compared(experiment, pinned)
    with controls.line("models"):
        st.markdown(literal(_about(experiment, found, pinned) if found else WORDS), width="stretch")
        if found:
            pin_button(experiment)
            all_rows_button(experiment)
    refused = found.refused if found else {}
    with st.container(horizontal=True, gap="xsmall", key="pins"):
        for pin in pinned:
            _chip(pin, experiment, usable=pin.name not in refused)
    for sentence in _left_out(pinned, refused):
        st.warning(literal(sentence))
    if found and found.is_separated:
        remedy = "Firth's method" if len(compute.dataset(experiment).classes) == 2 else "a small penalty"
        controls.toggle(f"Where the classes are separated, use {remedy}, which gives finite estimates", "remedy")
    if found and found.html:
        if state.visit().view.firth and len(compute.dataset(experiment).classes) == 2:
            st.caption(NOT_BY_FIRTH)
        st.html(found.html)


def report_parts(experiment: Experiment) -> list[str]:
    """As HTML. Without a pin there is nothing to report."""
    pinned = _pinned(experiment)
    if not pinned or compute.text_columns(experiment):
        return []
    found = _compared(experiment, pinned)
    sentences = [_rows_used(experiment, found), *_left_out(pinned, found.refused)]
    parts = ["<h2>Beside other models</h2>", *(f"<p>{escape(sentence)}</p>" for sentence in sentences)]
    return [*parts, found.html]


def _pinned(experiment: Experiment) -> list[Pin]:
    table, found = compute.table(experiment), []
    for number, text in enumerate(state.visit().view.pins, 1):
        try:
            model = pins.read(text, experiment, table)
        except DataError as error:
            found.append(Pin(f"Pin {number}", text, None, str(error), False))
        else:
            is_current = pins.identity(model, table) == pins.identity(experiment, table)
            found.append(Pin(f"Pin {number}", text, model, "", is_current))
    return found


def _compared(experiment: Experiment, pinned: list[Pin]) -> comparing.Compared:
    models = {CURRENT: experiment} | {pin.name: pin.model for pin in pinned if pin.model and not pin.is_current}
    return comparing.compared(experiment, models, increments.chosen)


def _about(experiment: Experiment, found: comparing.Compared, pinned: list[Pin]) -> str:
    rows = _rows_used(experiment, found)
    if not pinned:
        return f"Pin this model, then change the features or terms to see both side by side. {rows}"
    if all(pin.is_current for pin in pinned):
        return f"Now change the features or terms to see both side by side. {rows}"
    return rows


def _rows_used(experiment: Experiment, found: comparing.Compared) -> str:
    if not found.html:
        return "No model could be fitted."
    is_split = experiment.preparation.test_share and not fitted.on_all_rows()
    dataset = compute.dataset(experiment)
    cases = counted(found.cases, f"training {dataset.unit}" if is_split else dataset.unit)
    sentences = [f"Every model here is fitted on the same {cases}."]
    if found.lost:
        sentences.append(
            f"That leaves out {found.lost:,} more, for a missing value in the features of {listed(found.lost_to)}."
        )
    if found.could_use_more:
        sentences.append(
            f"Missing values cost {CURRENT} {counted(dataset.dropped, 'row')} of the table, so no model has those."
        )
    return " ".join(sentences)


def _left_out(pinned: list[Pin], refused: dict[str, str]) -> list[str]:
    problems = refused | {pin.name: pin.problem for pin in pinned if pin.problem}
    return [f"{name} is left out. {problem}" for name, problem in sorted(problems.items())]


def _chip(pin: Pin, experiment: Experiment, usable: bool) -> None:
    """Its name makes it the current model again, and its cross removes it."""
    here, label, changes = state.visit(), pin.name, {}
    if pin.model:
        changes = {name: value for name, value in pins.settings_of(pin.model).items() if value != experiment[name]}
        about = verdict.formula(_parts(pin.model), CURRENT, _parts(experiment))
        label += " is the current model" if pin.is_current else f": {shortened(about, LONGEST_LABEL)}"
    can_return = bool(pin.model and usable and not pin.is_current and here.may_change(changes))
    with st.container(horizontal=True, gap=None, width="content", wrap=False, key=f"pinned-{pin.name[-1]}"):
        controls.button(
            literal(label),
            partial(here.change, **changes),
            key=f"use-pin-{digest(pin.text)}",
            icon=":material/undo:" if can_return else ":material/keep:",
            disabled=not can_return,
            help="Make it the current model again." if can_return else None,
        )
        controls.button(
            f"Remove {pin.name}",
            partial(_remove, pin.text),
            key=f"remove-pin-{digest(pin.text)}",
            icon=":material/close:",
        )


def _parts(model: Experiment) -> list[str]:
    return verdict.parts_of(feature_names(compute.table(model), model.preparation)[0], model.preparation)


def _add(text: str) -> None:
    here = state.visit()
    here.look(pins=tuple(dict.fromkeys([*here.view.pins, text]))[:MOST_PINS])


def _remove(text: str) -> None:
    here = state.visit()
    here.look(pins=tuple(other for other in here.view.pins if other != text))
