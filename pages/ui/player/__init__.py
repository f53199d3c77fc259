"""The browser side of every chart: Plotly for what stands still, canvases for what moves."""

from collections.abc import Callable
from typing import Any

from pages.ui import component, state
from pages.ui.figures.style import Figure, to_json


def chart(figure: Figure, key: str, on_pick: Callable[[Any], None] | None = None) -> None:
    """`on_pick` gets the x of a point that is clicked."""
    scene = to_json({"figure": figure, "pickable": bool(on_pick)})
    mount(scene, key, (lambda event: on_pick(event["x"])) if on_pick else None)


def mount(scene: bytes, key: str, on_event: Callable[[dict[str, Any]], None] | None = None) -> None:
    def changed() -> None:
        if on_event and (event := state.widget_value(key).get("event")):
            on_event(event)

    component.place(key=key, data=scene, on_event_change=changed)
