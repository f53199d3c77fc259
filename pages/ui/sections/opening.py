"""How a page that works on the current experiment begins."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from lrcore import Experiment
from lrcore.display.settings import CONTROLS, reference_in_words, shown, term_in_words
from lrcore.experiment import UPLOAD
from lrcore.grammar import counted, listed
from pages.ui.sections import questions, upload
from pages.ui.session import own_data, settling, state, tab
from pages.ui.session.link import Link, Query
from pages.ui.widgets import controls
from pages.ui.widgets.markdown import literal

_NAMED = ("dataset", "features", "terms", "optimizer", "learning_rate")


def begin(names: Sequence[str] = controls.MAIN, racing: bool = False) -> Experiment:
    """Settle the experiment, put it in the URL, and show its controls. Ends the page if its file is missing."""
    here = state.visit()
    tab.hear(here)
    state.follow(here.page)
    settling.settle()
    tab.answer(here)
    if (names or here.view.controls) and not here.awaits_file:
        controls.bar(names, racing)
    with notices():
        _offer_the_way_back()
        if here.page != "data":  # that page shows it beneath its table's name
            questions.warn_of_dropped_rows()
    if here.awaits_file:
        upload.ask_again()
        st.stop()
    return here.experiment


def notices() -> DeltaGenerator:
    here = state.visit()
    box = st.container(key="notices")  # always there, so that what follows keeps its place and is not rebuilt
    for notice in here.notices.on((here.page, *here.address().items())):
        tell = box.warning if notice.is_warning else box.success
        tell(literal(notice.text), icon=":material/info:")
    return box


def _offer_the_way_back() -> None:
    here = state.visit()
    if not (here.earlier or here.files.replaced):
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="earlier"):
        st.markdown("Your earlier work is kept.", width="content")
        if file := here.files.replaced:
            go_back = partial(own_data.go_back_to_file, here)
            controls.button(f"Back to {literal(file.name)}", go_back, key="earlier-file", icon=":material/undo:")
        for place, query in enumerate(here.earlier):
            go_back = partial(here.go_back_to, query)
            controls.button(f"Back to {_described(query)}", go_back, key=f"earlier-{place}", icon=":material/undo:")
        controls.button("Dismiss", _dismiss, type="tertiary")


def _dismiss() -> None:
    here = state.visit()
    here.earlier, here.files.replaced = [], None


def _described(query: Query) -> str:
    experiment = Link.from_query(query)[0].experiment
    data, optimizer = shown(experiment.source.dataset), shown(experiment.solver.optimizer)
    if experiment.applies("learning_rate"):
        described = f"{data} with {optimizer} at {shown(experiment.solver.learning_rate)}"
    else:
        described = f"{data} with {optimizer}"
    others = [name for name in experiment.settings() if name in CONTROLS and name not in _NAMED]
    texts = [*_terms(experiment), *(controls.setting_text(name, experiment) for name in others)]
    if not texts:
        return described
    return f"{described} ({listed(texts, most=3)})"


def _terms(experiment: Experiment) -> list[str]:
    preparation = experiment.preparation
    texts = [
        *map(term_in_words, preparation.parsed_terms),
        *(reference_in_words(*pair) for pair in preparation.reference),
    ]
    if texts and experiment.source.dataset == UPLOAD:  # its link holds no names
        return [counted(len(texts), "term")]
    return list(map(literal, texts))
