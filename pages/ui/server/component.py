"""The Streamlit components. This imports nothing slow, so that the player can be sent ahead of lrcore."""

from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

import streamlit as st
from streamlit.components.v1 import declare_component

from pages.ui.server import internals

_UI = Path(__file__).parents[1]


def _folder(package: str) -> Path:
    """Found without importing it."""
    return Path(str(cast(ModuleSpec, find_spec(package)).origin)).parent


_FOLDERS = {
    "PAGE": _UI / "static",
    "PLAYER": _folder("lrcore") / "display" / "player" / "static",
    "PLOTLY": _folder("plotly") / "package_data",
}


def place(name: str, **arguments: Any) -> Any:
    """Mount the component "player", "tab" or "share"."""
    return _registered(internals.runtime())[name](**arguments)


@cache
def _registered(runtime: object) -> dict[str, Any]:
    """Once for each runtime. The app serves the folders itself, so no other host is asked."""
    served = {word: declare_component(word.lower(), path=folder).name for word, folder in _FOLDERS.items()}
    sheets = " ".join(sorted(sheet.name for sheet in _FOLDERS["PLAYER"].glob("*.css")))

    def register(name: str, loader: str) -> Any:
        script = (_UI / "static" / loader).read_text(encoding="utf-8").replace("MODULE", name).replace("SHEETS", sheets)
        for word, folder in served.items():
            script = script.replace(word, folder)
        return st.components.v2.component(name, js=script, isolate_styles=False)

    return {
        "player": register("player", "load-player.js"),
        "tab": register("tab", "load.js"),
        "share": register("share", "load.js"),
    }
