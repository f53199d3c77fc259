"""The current visitor's Visit, and how widgets are tied to it. This module alone touches st.session_state."""

import secrets
from collections.abc import Callable, Hashable
from typing import Any

import streamlit as st

from pages.ui.server import internals
from pages.ui.session import tab
from pages.ui.session.pages import script
from pages.ui.session.visit import Visit

_ABSENT = object()


def visit() -> Visit:
    return internals.session_value("visit")


def enter(page: str) -> None:
    """The start of every full run."""
    if "visit" not in st.session_state:
        new = Visit()
        new.land(page, st.query_params.to_dict())
        new.handed = new.query()
        st.session_state["visit"] = tab.visits[new.token] = new
        internals.empty_on_departure()
    here = visit()
    tab.listen(here)
    follow(page)


def follow(page: str) -> None:
    """Leave `page` if the visitor has been sent to another."""
    here = visit()
    if here.heading_for not in ("", page):
        st.switch_page(script(here.heading_for))
    here.turn_to(page)
    internals.forget_old_widgets()


def abandon_if_stale(_: object = None) -> None:
    """Any use of the session state ends a run that a newer one has replaced. Long work calls this now and then."""
    st.session_state.get("visit")


def key(name: str, fresh: bool = False) -> str:
    """A widget's key. Under a fresh one it is a new widget, which the browser draws from its default."""
    keys = visit().keys
    if fresh or name not in keys:
        keys[name] = f"{name}--{secrets.token_hex(4)}"
    return keys[name]


def bind(name: str, value: Any, apply: Callable[[Any], None], looks: Hashable = None) -> dict[str, Any]:
    """Arguments for a widget whose default is `value`. `apply` gets what the visitor picks.

    A widget is never assigned to: the browser might miss that, or send the old value back as if it had been chosen.
    One that does not hold `value`, or whose `looks` have changed, is replaced.
    """
    held = internals.session_value(key(name), _ABSENT)
    own = key(name, fresh=held != value or visit().looks.get(name) != hash(looks))
    visit().looks[name] = hash(looks)

    def changed() -> None:
        if visit().keys.get(name) == own:
            apply(internals.session_value(own))

    return {"key": own, "on_change": changed}


def while_on_this_page(action: Callable[[], object]) -> Callable[[], None]:
    """A click can arrive after its page has gone. It must not change the next page behind its back."""
    page = visit().page

    def guarded() -> None:
        if visit().page == page:
            action()

    return guarded
