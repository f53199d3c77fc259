"""Navigation, and what surrounds every page."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from pages.ui.server import process
from pages.ui.session.pages import HOME, NAME, PAGES, page_at, script
from pages.ui.widgets.markdown import literal

_FOLDER = Path(__file__).parents[1] / "static"
_SHEETS = (
    "style.css",
    "masthead.css",
    "dock.css",
    "forms.css",
    "data.css",
    "reading.css",
    "models.css",
    "evaluate.css",
)
_STYLE = f"<style>{''.join((_FOLDER / sheet).read_text(encoding='utf-8') for sheet in _SHEETS)}</style>"
_ICON = (_FOLDER / "icon.svg").read_text(encoding="utf-8")
_running = threading.local()


def navigate() -> None:
    process.set_up()
    from pages.ui.session import state  # only now: `set_up` loads lrcore, and keeps the browser busy meanwhile

    st.set_page_config(NAME, _ICON, "wide", initial_sidebar_state="collapsed")
    pages = [
        st.Page(script(name), title=title, icon=f":material/{icon}:", default=name == HOME)
        for name, (title, icon) in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    st.logo(_ICON, size="medium")
    st.html(_STYLE)
    _running.page = True
    try:
        with plain_errors():
            state.enter(page_at(page.url_path))
            page.run()
    finally:
        _running.page = False


@contextmanager
def plain_errors() -> Iterator[None]:
    """Input that cannot be used ends the page with its cause, not with a traceback."""
    from lrcore import DataError, SettingError

    try:
        yield
    except (DataError, SettingError) as error:
        st.error(literal(str(error)))


def require_navigation() -> None:
    """Every page calls this first: on a cold server, a link to a page runs it without running app.py."""
    if not getattr(_running, "page", False):
        navigate()
        st.stop()
