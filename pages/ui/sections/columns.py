"""The card of what was done with a table: its target, its rows and each column's role."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from lrcore import Experiment, limits
from lrcore.analysis.leaks import giveaways
from lrcore.data.prepare import Dataset
from lrcore.display import description
from lrcore.display.schema import described
from lrcore.display.settings import shown
from lrcore.grammar import counted, listed
from lrcore.reading.notes import LikelyMissingCode
from lrcore.reading.roles import FREE_TEXT
from lrcore.reading.table import Table
from pages.ui.server import internals
from pages.ui.session import compute, state, terms
from pages.ui.widgets import controls
from pages.ui.widgets.markdown import literal

NUMBER, CATEGORY, TEXT, LEFT_OUT, TARGET = "number", "category", "text", "left out", "target"


def choose_target(table: Table, dataset: Dataset) -> None:
    change = state.visit().change
    controls.select(
        "Target",
        "target",
        list(table.frame),
        dataset.target,
        lambda name: change(target=name),
        help="The column to predict.",
    )
    if len(dataset.classes) == 2:
        controls.select(
            "Positive class",
            "positive",
            sorted(dataset.classes),
            dataset.classes[1],
            lambda label: change(positive=label),
            help="The class whose probability the model gives.",
        )


def show_rows(experiment: Experiment, table: Table, dataset: Dataset) -> None:
    train, test = len(dataset.train.y), len(dataset.test.y)
    counts = np.bincount(np.concatenate([dataset.train.y, dataset.test.y]), minlength=len(dataset.classes))
    classes = ", ".join(f"{label} ({count:,})" for label, count in zip(dataset.classes, counts, strict=True))
    notes = description.reading_notes(table, dataset)
    lines = [
        f"{counted(len(table.frame), 'row')} read, {dataset.dropped:,} dropped; {train:,} for training and "
        f"{test:,} for testing.",
        f"Classes: {classes}.",
        *[note.sentence() for note in notes if not isinstance(note, LikelyMissingCode)][:30],
        *dataset.notes[:30],
        *_about_text(experiment, dataset),
    ]
    st.markdown("\n".join(f"- {literal(line)}" for line in lines))
    if leaks := compute.cached(experiment, "leaks", lambda: giveaways(dataset)):
        if len(leaks) == 1:
            warning = f"{leaks[0]} alone gives the target away. If it is only known after the outcome, leave it out."
        else:
            warning = f"{listed(leaks)} each give the target away. Leave out any that is only known after the outcome."
        st.warning(literal(warning))


def _about_text(experiment: Experiment, dataset: Dataset) -> list[str]:
    lines = [description.vocabulary(text) for text in dataset.terms.vocabularies]
    if lines and experiment.model.l2:
        penalty = shown(experiment.model.l2)
        lines.append(f"Words nearly always separate the classes; the L2 penalty of {penalty} keeps the weights finite.")
    return lines


def show_roles(experiment: Experiment, table: Table, dataset: Dataset) -> None:
    card = compute.cached(experiment, "card", lambda: _card(table, dataset))
    key = state.key("roles")

    def edited() -> None:
        state.key("roles", fresh=True)  # a fresh editor shows what really applies
        for place, cells in internals.session_value(key)["edited_rows"].items():
            _give_role(card["Column"][int(place)], cells["Role"])

    roles = st.column_config.SelectboxColumn(
        "Role (editable)", options=[NUMBER, CATEGORY, TEXT, LEFT_OUT, TARGET], required=True
    )
    st.data_editor(
        card,
        hide_index=True,
        disabled=bool(state.visit().view.controls) or ["Column", "Read as", "Missing", "Note"],
        column_config={"Role": roles},
        key=key,
        on_change=state.while_on_this_page(edited),
    )


def _card(table: Table, dataset: Dataset) -> pd.DataFrame:
    used = {column.name: column for column in dataset.terms.columns}
    words = {text.name: len(text.words) for text in dataset.terms.vocabularies}

    def role(name: str) -> tuple[str, str]:
        if name == dataset.target:
            return TARGET, counted(len(dataset.classes), "class")
        if name in used and (levels := used[name].levels):
            return CATEGORY, f"{len(levels)} levels, against {levels[0]}"
        if name in used:
            return NUMBER, ""
        if name in words and words[name] == limits.WORDS:
            return TEXT, f"the commonest {words[name]:,} words"
        if name in words:
            return TEXT, counted(words[name], "word")
        if name in dataset.constant:
            return LEFT_OUT, "constant in the training rows"
        if table.roles[name].left_out == FREE_TEXT:
            return LEFT_OUT, "free text; can be used as text"
        return LEFT_OUT, table.roles[name].left_out or "not chosen"

    def line(name: str, column: pd.Series) -> dict[str, Any]:
        kind = described(table.schema[name])
        given, note = role(name)
        return {"Column": name, "Role": given, "Note": note, "Read as": kind, "Missing": int(column.isna().sum())}

    return pd.DataFrame(line(name, column) for name, column in table.frame.items())


def _give_role(name: str, role: str) -> None:
    here = state.visit()
    experiment = here.experiment
    preparation, (columns, usual) = experiment.preparation, controls.feature_columns(experiment)
    chosen = _with_or_without(terms.features_shown(experiment) or usual, name, role != LEFT_OUT)
    if role == TARGET:
        here.change(target=name)
    elif name not in columns:
        here.notices.warn(f"{name} is the target. Choose another target first.")
    elif not chosen:
        here.notices.warn("At least one feature is needed.")
    else:
        text = tuple(sorted(_with_or_without(compute.text_columns(experiment), name, role == TEXT)))
        _, usual = controls.feature_columns(experiment.replace(text=text))
        here.change(
            features=() if chosen == set(usual) else tuple(column for column in columns if column in chosen),
            text=text,
            categorical=tuple(sorted(_with_or_without(preparation.categorical, name, role == CATEGORY))),
            numeric=tuple(sorted(_with_or_without(preparation.numeric, name, role == NUMBER))),
        )


def _with_or_without(names: Iterable[str], name: str, wanted: bool) -> set[str]:
    if wanted:
        return set(names) | {name}
    return set(names) - {name}
