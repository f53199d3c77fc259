"""The widgets that edit an Experiment. Their bounds come from its own declarations."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import streamlit as st

from lrcore import Experiment
from lrcore.experiment import FIRST_ORDER, SETTINGS, SYNTHETIC, UPLOAD, optimizers_for
from pages.ui import compute, state
from pages.ui.labels import CONTROLS, shown

T = TypeVar("T")

MAIN = ("dataset", "features", "optimizer", "learning_rate", "iterations")
SOLVER = ("batch_size", "momentum", "nesterov", "schedule", "t0", "t1", "start", "seed")
FOLDED = {
    "Model": ("degree", "l2", "l1", "class_weight"),
    "Data": ("scaling", "size", "noise", "balance", "classes", "data_seed", "test_share", "split_seed", "stratify"),
    "Training": (*SOLVER, "tol", "min_change"),
}


def applies(name: str, experiment: Experiment) -> bool:
    """Does this setting have any effect, given the others?"""
    optimizer, dataset, inverse = experiment["optimizer"], experiment["dataset"], experiment["schedule"] == "inverse"
    first_order = optimizer in FIRST_ORDER
    return {
        **dict.fromkeys(("size", "noise", "balance", "data_seed"), dataset in SYNTHETIC),
        **dict.fromkeys(("momentum", "nesterov"), optimizer == "momentum"),
        **dict.fromkeys(("t0", "t1"), first_order and inverse),
        "classes": dataset == "blobs",
        "learning_rate": first_order and not inverse,
        "schedule": first_order,
        "batch_size": optimizer in ("minibatch", "momentum", "adam"),
        "l1": optimizer in optimizers_for(l1=1),
    }.get(name, True)


def control(name: str, experiment: Experiment, apply: Callable[..., None] = state.change, prefix: str = "") -> None:
    declared, (label, help_line, stops), value = SETTINGS[name], CONTROLS[name], experiment[name]
    bound = state.bind(prefix + name, list(value) if name == "features" else value, lambda new: apply(**{name: new}))
    common: dict[str, Any] = bound | {"help": help_line, "disabled": not applies(name, experiment)}
    kind = type(declared.default)
    if name == "features":
        columns, usual = feature_columns(experiment)
        st.multiselect(label, columns, placeholder=f"All {len(usual)}", wrap=False, **common)
    elif declared.choices:
        st.selectbox(label, _choices(name, experiment), format_func=shown, filter_mode=None, **common)
    elif stops:
        options = sorted({kind(stop) for stop in stops if declared.low <= stop <= declared.high} | {value})
        st.select_slider(
            label,
            options,
            format_func=lambda stop: "usual" if name == "batch_size" and not stop else shown(stop),
            **common,
        )
    elif kind is bool:
        st.checkbox(label, **common)
    elif name.endswith("seed"):
        st.number_input(label, int(declared.low), int(declared.high), **common)
    else:
        st.slider(label, kind(declared.low), kind(declared.high), **common)


def choice(label: str, key: str, options: Sequence[T], name: Callable[[T], str] = str) -> T:
    """Buttons side by side that choose a view. The first is the default."""
    bound = state.remembered(key, options[0], options.__contains__)
    picked = st.segmented_control(
        label, options, format_func=name, required=True, label_visibility="collapsed", **bound
    )
    return options[0] if picked is None else picked


def pick(label: str, key: str, options: Sequence[T], name: Callable[[T], str] = str, default: int = 0) -> T:
    """`choice` as a list, in which users' text is shown as it is."""
    return st.selectbox(
        label, options, format_func=name, **state.remembered(key, options[default], options.__contains__)
    )


def feature_columns(experiment: Experiment) -> tuple[list[str], list[str]]:
    """The columns that can be features, and those that are by default."""
    table = compute.table(experiment)
    columns = [name for name in table.frame if name != (experiment.preparation.target or table.target)]
    return columns, [name for name in columns if not table.roles[name].left_out]


def row(key: str) -> Any:
    """Controls side by side, which wrap on a narrow screen."""
    return st.container(horizontal=True, vertical_alignment="center", key=f"row-{key}")


def line(key: str) -> Any:
    """Text that takes what room is left, with buttons beside it."""
    return st.container(horizontal=True, vertical_alignment="center", key=f"wide-{key}")


def bar(names: Iterable[str] = MAIN) -> None:
    """The controls in plain view, and the switch that unfolds the rest."""
    here = state.visit()
    with st.container():  # one element whether folded or not, so that the charts below are not rebuilt
        with row("main"):
            for name in here.shown or names:
                control(name, here.experiment)
            if here.shown:
                st.button("All controls", on_click=lambda: setattr(here, "shown", ()), type="tertiary")
                return
            unfolded = st.toggle("More", help="Every other setting.", **state.remembered("more", False))
        if unfolded:
            with st.container(key="folded"):
                _folded(here.experiment, tuple(names))


def _folded(experiment: Experiment, beside: tuple[str, ...]) -> None:
    training = "optimizer" in beside  # a race sets these for each of its runs
    groups = {title: names for title, names in FOLDED.items() if training or title != "Training"}
    for title, names in groups.items():
        st.subheader(title, anchor=False)
        for name in names:
            if applies(name, experiment) and name not in beside:
                control(name, experiment)
    if training and applies("learning_rate", experiment):
        rate = SETTINGS["learning_rate"]
        typed = state.bind("exact_rate", experiment["learning_rate"], lambda new: state.change(learning_rate=new))
        st.number_input(
            "Exact learning rate",
            float(rate.low),
            float(rate.high),
            format="%g",
            help="For a rate between the slider's stops.",
            **typed,
        )
    st.button(
        "Reset these settings",
        on_click=state.change,
        kwargs={name: SETTINGS[name].default for names in groups.values() for name in names},
    )


def _choices(name: str, experiment: Experiment) -> tuple[str, ...]:
    if name == "optimizer":
        return optimizers_for(experiment.model.l1)
    has_file = state.visit().upload or experiment.source.dataset == UPLOAD
    return tuple(choice for choice in SETTINGS[name].choices if choice != UPLOAD or has_file)
