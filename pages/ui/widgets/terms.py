"""The control that adds an interaction, a log, a curve or a reference level."""

from collections.abc import Callable, Iterable, Sequence

import streamlit as st

from lrcore import Experiment
from lrcore.notation import CURVE, INTERACTION, LOG, Term
from pages.ui.session import compute, state, terms

REFERENCE = "reference"
KINDS = {
    INTERACTION: ("Interaction", "One column's effect depends on another."),
    LOG: ("Log", "Each doubling of a number counts the same."),
    CURVE: ("Smooth curve", "A number's effect may bend."),
    REFERENCE: ("Reference level", "The level that a category's others are compared with."),
}


def suitable(experiment: Experiment) -> dict[str, list[str]]:
    """The kinds that some column can take, each with those columns."""
    offers = terms.offers(experiment, only_features=not state.visit().may_change(["features"]))
    return {kind: columns for kind, columns in offers._asdict().items() if columns}


def add_a_term(experiment: Experiment) -> None:
    """The last choice adds the term. Until then the choices are no part of the visit, so the widgets hold them."""
    offers = suitable(experiment)
    if not offers:
        return
    with st.popover("Add a term", icon=":material/add:", key=state.key("add-term")):
        kind = st.radio(
            "Kind of term",
            list(offers),
            format_func=lambda kind: KINDS[kind][0],
            horizontal=True,
            label_visibility="collapsed",
            key=_key("term-kind", offers),
        )
        st.caption(KINDS[kind][1])
        if kind in (LOG, CURVE):
            _last("Of the number", offers[kind], lambda name: terms.adding(experiment, Term(kind, (name,))))
        elif kind == INTERACTION:
            _interaction(experiment, offers[kind])
        else:
            _reference(experiment, offers[kind])


def _interaction(experiment: Experiment, columns: list[str]) -> None:
    first = _first("Of the column", columns)
    others = terms.partners(experiment, first, columns) if first else []
    _last("With the column", others, lambda second: terms.adding(experiment, Term(INTERACTION, (first, second))))


def _reference(experiment: Experiment, columns: list[str]) -> None:
    name = _first("Of the category", columns)
    levels = {column.name: column.levels[1:] for column in compute.dataset(experiment).terms.columns}
    so_far = dict(experiment.preparation.reference)
    _last("Compare with", levels.get(name, ()), lambda level: {"reference": so_far | {name: level}})


def _first(label: str, columns: list[str]) -> str:
    only = 0 if len(columns) == 1 else None
    return st.selectbox(label, columns, only, placeholder="Choose", key=_key("term-first", [label, *columns])) or ""


def _last(label: str, options: Sequence[str], changes: Callable[[str], terms.Changes]) -> None:
    def add(choice: str) -> None:
        state.visit().change(**changes(choice))
        for name in "add-term", "term-first":
            state.key(name, fresh=True)  # a new popover is a closed one

    bound = state.bind("term-last", None, add, (label, *options))
    st.selectbox(label, options, None, placeholder="Choose", disabled=not options, **bound)


def _key(name: str, options: Iterable[str]) -> str:
    """With other options it is a new widget."""
    return f"{state.key(name)}-{hash(tuple(options))}"
