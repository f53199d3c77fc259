"""The Streamlit component that carries the player. It imports nothing slow, so it can be sent ahead of lrcore."""

from functools import cache
from pathlib import Path
from typing import Any

import plotly
import streamlit as st
from streamlit.runtime import Runtime

_STATIC = Path(__file__).parent / "player" / "static"


def place(**arguments: Any) -> None:
    """Without `data` it only makes the browser load Plotly and the player."""
    _registered(Runtime.instance())(**arguments)


@cache
def _registered(runtime: Runtime) -> Any:
    """Once for each runtime. The app serves both folders itself, so no other host is asked."""
    scripts = st.components.v1.declare_component("scripts", path=_STATIC).name
    library = st.components.v1.declare_component("plotly", path=Path(plotly.__file__).with_name("package_data")).name
    loader = (_STATIC / "loader.js").read_text(encoding="utf-8").replace("SCRIPTS", scripts).replace("PLOTLY", library)
    return st.components.v2.component("player", js=loader, isolate_styles=False)
