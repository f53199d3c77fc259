"""One visitor's state. This module alone touches st.session_state and the URL."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from lrcore import Experiment, SettingError
from lrcore.data.builtin import ABOUT
from lrcore.data.table import Table
from lrcore.experiment import SETTINGS, UPLOAD, Solver
from pages.ui import links
from pages.ui.jobs import Job
from pages.ui.labels import CONTROLS
from pages.ui.lessons.catalogue import LESSONS
from pages.ui.uploads import Upload

OPENING = Experiment(dataset="penguins", features=ABOUT["penguins"].showcase)
# Settings that name one table's columns, classes or rows.
TIED_TO_TABLE = ("target", "positive", "features", "categorical", "numeric", "axes", "added", "removed")


@dataclass
class Visit:
    # The visitor's own experiment is under "", and each lesson works on a copy of its preset.
    experiments: dict[str, Experiment] = field(default_factory=lambda: {"": OPENING})
    scope: str = ""
    lesson: str = next(iter(LESSONS))
    last_good: Experiment | None = None  # to go back to, if a change turns out not to suit the data
    racers: tuple[Solver, ...] = ()
    step: int | None = None
    shown: tuple[str, ...] = ()  # the only controls to show, if a shared link chose some
    view: dict[str, Any] = field(default_factory=dict)  # choices that change no number
    notices: list[str] = field(default_factory=list)
    upload: Upload | None = None
    refused: Upload | None = None  # kept so that other options or another target can be tried on it
    job: Job | None = None
    written: list[tuple[float, dict[str, str]]] = field(default_factory=list)  # the latest URLs, and when

    @property
    def experiment(self) -> Experiment:
        return self.experiments[self.scope]

    @property
    def awaits_file(self) -> bool:
        return self.experiment.source.dataset == UPLOAD and not self.upload


def visit() -> Visit:
    """Like any use of the session state, this is also where Streamlit abandons a rerun that a newer one replaces."""
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit()
    return st.session_state["visit"]


def experiment() -> Experiment:
    return visit().experiment


def adopt(new: Experiment) -> None:
    here = visit()
    here.experiments[here.scope], here.step = new, None


def change(**changes: Any) -> None:
    """Apply changes, and reset the settings that they make meaningless."""
    here, old = visit(), experiment()
    changes = {name: value for name, value in changes.items() if value != old[name]}
    if changes.keys() & {"features", "categorical", "numeric", "axes", "classes", "target", "positive"}:
        changes = {"added": ()} | changes
    if changes.keys() & {"size", "balance", "classes", "data_seed"}:
        changes = {"removed": ()} | changes
    if changes.keys() & {"dataset", "target", "positive"}:
        here.view.pop("threshold", None)
    if "target" in changes:
        changes = {
            "positive": "",
            "features": [name for name in old.preparation.features if name != changes["target"]],
        } | changes
    if "dataset" in changes:
        if here.upload and old.source.dataset == UPLOAD:
            here.upload.settings = {name: old[name] for name in TIED_TO_TABLE}
        fresh = {name: SETTINGS[name].default for name in TIED_TO_TABLE} | {
            "features": ABOUT[changes["dataset"]].showcase
        }
        changes = fresh | (here.upload.settings if here.upload and changes["dataset"] == UPLOAD else {}) | changes
    try:
        adopt(old.replace(**changes))
    except SettingError as error:
        here.notices.append(f"That change was not made: {error}.")


def bind(key: str, value: Any, apply: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and call `apply` with what the visitor picks."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: apply(st.session_state[key])}


def remembered(key: str, default: Any, valid: Callable[[Any], bool] = lambda value: True) -> dict[str, Any]:
    """`bind` for a choice of view, which outlives its widget."""
    view = visit().view
    value = view[key] if key in view and valid(view[key]) else default
    return bind(key, value, lambda picked: view.update({key: picked}))


def widget_value(key: str) -> Any:
    return st.session_state.get(key)


def enter(page: str) -> None:
    """Take up the URL if the visitor brought it: on arrival, or with the back button."""
    here, query = visit(), st.query_params.to_dict()
    now = time.monotonic()
    # A quick second click can leave before the browser has our last URL, and so carry the one before it.
    here.written = [
        entry for entry, later in zip(here.written, here.written[1:], strict=False) if now - later[0] < 2
    ] + here.written[-1:]
    brought = bool(query) and all(query != written for _, written in here.written)
    problems = []
    if brought and page == "lessons" and "lesson" in query:
        here.lesson = query["lesson"] if query["lesson"] in LESSONS else here.lesson
        problems += ["there is no such lesson"] * (query["lesson"] not in LESSONS)
    scope = here.lesson if page == "lessons" else ""
    if scope != here.scope:
        here.scope, here.last_good = scope, None
    if scope:
        here.experiments.setdefault(scope, LESSONS[scope].preset)
    if brought:
        problems += _read_link(here, query)
    if problems:
        here.notices.append(f"In this link, {'; '.join(problems[:3])}.")


def link() -> dict[str, str]:
    here = visit()
    private = here.experiment.source.dataset == UPLOAD and here.upload
    query = (links.masked(here.experiment) if private else here.experiment).to_query()
    if here.scope:
        return {"lesson": here.scope} | ({} if here.experiment == LESSONS[here.scope].preset else query)
    extras = {
        "race": links.race_to_text(here.racers),
        "step": "" if here.step is None else str(here.step),
        "controls": ",".join(here.shown),
    }
    return query | {name: value for name, value in extras.items() if value}


def write_url() -> None:
    here, query = visit(), link()
    if not here.written or here.written[-1][1] != query:
        here.written = [*here.written[-7:], (time.monotonic(), query)]
    if query != st.query_params.to_dict():
        st.query_params.from_dict(query)


def with_names(linked: Experiment, table: Table) -> Experiment:
    """A link's experiment on an uploaded table."""
    named = links.unmasked(linked, table)
    if links.masked(named) != linked:
        visit().notices.append(
            "This file lacks some columns or classes that the link names; defaults are used for them."
        )
    return named


def _read_link(here: Visit, query: dict[str, str]) -> list[str]:
    base = Experiment() if "dataset" in query else LESSONS[here.scope].preset if here.scope else OPENING
    new, problems = base.with_query(query)
    if here.scope:  # a lesson's text and challenge are about its own data
        lesson = LESSONS[here.scope]
        new = lesson.preset.replace(**{name: new[name] for name in lesson.controls})
    elif new.source.dataset == UPLOAD and here.upload and here.upload.table:
        new = with_names(new, here.upload.table)
    here.experiments[here.scope], here.last_good = new, None
    if here.scope:
        return problems
    step = query.get("step", "")
    here.step = int(step) if step.isdecimal() and len(step) < 13 else None
    problems += ["step must be a whole number"] * bool(step and here.step is None)
    wanted = [name for name in dict.fromkeys(query.get("controls", "").split(",")) if name]
    here.shown = tuple(name for name in wanted if name in CONTROLS)
    problems += ["controls names one that does not exist"] * (len(here.shown) < len(wanted))
    try:
        here.racers = links.race_from_text(query["race"]) if query.get("race") else ()
    except SettingError as error:
        here.racers = ()
        problems.append(f"{error}, so the default race is used")
    return problems
