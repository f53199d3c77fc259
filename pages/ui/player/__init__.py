"""The browser side of every chart: Plotly for what stands still, canvases for what moves."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import plotly
import streamlit as st
from streamlit.runtime import Runtime

from pages.ui import state
from pages.ui.figures.style import Figure, to_json

_STATIC = Path(__file__).with_name("static")


def chart(figure: Figure, key: str, on_pick: Callable[[Any], None] | None = None) -> None:
    """`on_pick` gets the x of a point that is clicked."""
    mount(to_json({"figure": figure, "pickable": bool(on_pick)}), key, on_pick and (lambda event: on_pick(event["x"])))


def mount(scene: bytes, key: str, on_event: Callable[[dict[str, Any]], None] | None = None) -> None:
    def changed() -> None:
        if on_event and (event := state.widget_value(key).get("event")):
            on_event(event)

    _component(Runtime.instance())(key=key, data=scene, on_event_change=changed)


@cache
def _component(runtime: Runtime) -> Any:
    """Registered once with each runtime. The app serves both folders itself, so no other host is asked."""
    scripts = st.components.v1.declare_component("scripts", path=_STATIC).name
    library = st.components.v1.declare_component("plotly", path=Path(plotly.__file__).with_name("package_data")).name
    loader = (_STATIC / "loader.js").read_text(encoding="utf-8").replace("SCRIPTS", scripts).replace("PLOTLY", library)
    return st.components.v2.component("player", js=loader, isolate_styles=False)
