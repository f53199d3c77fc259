"""One palette and one look for every figure."""

import html
from typing import Any

import numpy as np
import orjson

from lrcore.grammar import shortened
from lrcore.model import Floats

Figure = dict[str, Any]

# Okabe and Ito's colour-blind-safe set, then three from Paul Tol's.
PALETTE = ("#1f83c9", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#b5a800", "#8d6fd6", "#a0526d", "#8a949e")
INK = "#1c2430"  # the player swaps this for the theme's text colour
GREY, GRID = "#8a949e", "rgba(138,148,158,0.22)"
BLUES = [[0, "rgba(31,131,201,0.04)"], [1, "rgba(31,131,201,0.75)"]]


def colour(place: int) -> str:
    return PALETTE[place % len(PALETTE)]


def faded(hex_colour: str, opacity: float) -> str:
    return f"rgba({','.join(str(channel) for channel in bytes.fromhex(hex_colour[1:]))},{opacity})"


def plain(text: object, most: int = 200) -> str:
    """Plotly reads tags in any text, so users' text is escaped."""
    return html.escape(shortened(str(text), most), quote=False)


def axis(title: str = "", **more: Any) -> dict[str, Any]:
    named = {"title": {"text": plain(title, 60), "standoff": 6, "font": {"size": 15}}} if title else {}
    return {
        "gridcolor": GRID,
        "zeroline": False,
        "fixedrange": True,
        "automargin": True,
        "exponentformat": "SI",
        "ticklabelstandoff": 3,
        **named,
        **more,
    }


def names_axis(names: list[str], most: int = 28, **more: Any) -> dict[str, Any]:
    """Ticks at 0, 1, 2 ...: names that look like numbers or dates stay names."""
    return axis(
        tickvals=list(range(len(names))), ticktext=[plain(name, most) for name in names], showgrid=False, **more
    )


def figure(
    title: str, traces: list[dict[str, Any]], x: dict[str, Any], y: dict[str, Any], height: int = 320, **layout: Any
) -> Figure:
    look = {
        "title": {"text": plain(title)},
        "xaxis": x,
        "yaxis": y,
        "height": height,
        "font": {"family": '"Source Sans", sans-serif', "size": 14, "color": INK},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 8, "r": 12, "t": 8, "b": 8},
        "dragmode": False,
    }
    return {"data": traces, "layout": look | layout}


def line(
    x: Any, y: Any, name: str, tint: str, dash: str = "solid", width: float = 2.5, shape: str = "linear", **more: Any
) -> dict[str, Any]:
    """A line without a name stays out of the legend."""
    style = {"color": tint, "dash": dash, "width": width, "shape": shape}
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "name": plain(name, 40),
        "showlegend": bool(name),
        "line": style,
        **more,
    }


def dots(x: Any, y: Any, name: str, tint: str, symbol: str = "circle", size: float = 8, **more: Any) -> dict[str, Any]:
    marker = {
        "color": tint,
        "symbol": symbol,
        "size": size,
        "line": {"color": tint, "width": 2 * symbol.endswith("open")},
    }
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "name": plain(name, 40),
        "showlegend": bool(name),
        "marker": marker,
        **more,
    }


def jitter(count: int) -> Floats:
    """Offsets from -0.5 to 0.5 that keep dots in a strip apart: golden-ratio steps are even, and never change."""
    return np.arange(count) * 0.618034 % 1 - 0.5


def to_json(content: Any) -> bytes:
    return orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY, default=lambda array: array.tolist())
