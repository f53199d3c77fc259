"""The browser side of every chart: Plotly for what stands still, canvases for what moves."""

from collections.abc import Callable
from typing import Any

from lrcore.display.figures.style import Figure, to_json
from pages.ui.server import component, internals
from pages.ui.session import state


def chart(figure: Figure, key: str, on_pick: Callable[[Any], None] | None = None) -> None:
    """`on_pick` gets the x of a point that is clicked."""
    scene = to_json({"figure": figure, "pickable": bool(on_pick)})
    mount(scene, key, (lambda event: on_pick(event["x"])) if on_pick else None)


def mount(scene: bytes, key: str, on_event: Callable[[dict[str, Any]], None] | None = None) -> None:
    here = state.visit()

    def changed() -> None:
        # Streamlit keeps only the last of several quick messages, so each repeats the events just before it.
        for name, event in internals.session_value(key, {}).get("events") or []:
            if on_event and name not in here.events:
                here.events.append(name)
                on_event(event)

    component.place("player", key=key, data=scene, on_events_change=state.while_on_this_page(changed))
