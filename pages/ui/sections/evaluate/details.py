"""Which parts of Quality are unfolded. That is in the link, as `details` and `folds`."""

import streamlit as st

from pages.ui.session import state
from pages.ui.session.view import CHOICES, View

TITLES = {
    "threshold": "Threshold and costs",
    "curves": "Curves",
    "classes": "Each class",
    "mistakes": "Mistakes",
    "folds": "Cross-validation",
}
OF_THE_THRESHOLD = ("threshold", "alarm_cost", "miss_cost")
NONE = ("none",)  # all are folded, even a threshold that the link sets


def choose(has_threshold: bool) -> list[str]:
    """A pill for each part. Gives those that are unfolded."""
    offered = [name for name in TITLES if has_threshold or name != "threshold"]
    unfolded = [name for name in offered if name in _unfolded(state.visit().view)]
    st.pills(
        "Also show",
        offered,
        selection_mode="multi",
        default=unfolded,
        format_func=TITLES.__getitem__,
        label_visibility="collapsed",
        **state.bind("details", unfolded, _unfold, has_threshold),
    )
    return unfolded


def set_threshold(**choices: float) -> None:
    """Or a cost. Their part is then unfolded, and stays so even if they are back at their defaults."""
    here = state.visit()
    here.look(**choices)
    _unfold([*_unfolded(here.view), "threshold"])


def _unfolded(view: View) -> list[str]:
    names = list(view.details or _implied(view))
    return [*names, "folds"] if view.folds else names


def _implied(view: View) -> tuple[str, ...]:
    is_set = any(getattr(view, name) != CHOICES[name].default for name in OF_THE_THRESHOLD)
    return ("threshold",) if is_set else ()


def _unfold(names: list[str]) -> None:
    here = state.visit()
    details = tuple(name for name in TITLES if name in names and name != "folds")
    if not details and _implied(here.view):
        details = NONE
    here.look(details=details, folds="folds" in names)
