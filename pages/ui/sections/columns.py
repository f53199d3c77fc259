"""The card of what was done with a table: its target and its rows."""

import streamlit as st

from lrcore import Experiment
from lrcore.analysis.leaks import giveaways
from lrcore.data.cases import Cases
from lrcore.data.prepare import Dataset
from lrcore.display import description
from lrcore.display.settings import shown
from lrcore.grammar import counted, listed
from lrcore.reading.notes import LikelyMissingCode
from lrcore.reading.table import Table
from pages.ui.sections import roles
from pages.ui.session import compute, state
from pages.ui.session.roles import TARGET
from pages.ui.widgets import controls
from pages.ui.widgets.markdown import literal


def choose_target(table: Table, dataset: Dataset) -> None:
    change = state.visit().change
    controls.select(
        "Target",
        "target",
        list(table.frame),
        dataset.target,
        lambda name: roles.give(name, TARGET),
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
    train, test = dataset.train.cases, dataset.test.cases
    counts = Cases.joined([train, test]).by_class(len(dataset.classes))
    cases = f". They stand for {counted(counts.sum(), 'case')}:" if dataset.counted else ";"
    classes = ", ".join(f"{label} ({count:,})" for label, count in zip(dataset.classes, counts, strict=True))
    notes = description.reading_notes(table, dataset)
    removed = experiment.preparation.removed
    gone = f"{dataset.dropped:,} dropped" + (f", {len(removed)} left out by hand" if removed else "")
    lines = [
        f"{counted(len(table.frame), 'row')} read, {gone}{cases} {train.total:,} for training and "
        f"{test.total:,} for testing.",
        *description.left_out(removed),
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
