"""The loss landscape, the learning-rate sweep and the regularisation path."""

from typing import Any

import numpy as np

from lrcore.analysis.landscape import Landscape
from lrcore.analysis.sweep import Sweep
from lrcore.analysis.validation import Path
from lrcore.data.prepare import Dataset
from lrcore.display.figures.style import GREY, GRID, INK, Figure, axis, colour, dots, faded, figure, line, plain
from lrcore.display.figures.timelines import TEST, weight_lines
from lrcore.model import Floats

SWEPT_LOSSES = (1e-12, 1e4)  # what the sweep's logarithmic axis shows; it has no place for a loss of 0
_VALLEY = [[0, "rgba(138,148,158,0)"], [1, "rgba(138,148,158,0.55)"]]


def contour(x: Floats, y: Floats, loss: Floats, logarithmic: bool = True) -> dict[str, Any]:
    """Levels on a log scale crowd towards the bottom, where the valley's shape shows."""
    height = np.log(loss - loss.min() + 0.01 * np.ptp(loss) + 1e-12) if logarithmic else loss
    return {
        "type": "contour",
        "x": x,
        "y": y,
        "z": height.astype(np.float32),
        "customdata": loss.astype(np.float32),
        "hovertemplate": "loss %{customdata:.4g}<extra></extra>",
        "colorscale": _VALLEY,
        "showscale": False,
        "ncontours": 18,
        "contours": {"coloring": "heatmap"},
        "line": {"color": faded(GREY, 0.8), "width": 1},
    }


def landscape_contours(land: Landscape, names: dict[int, str], titles: tuple[str, str], goal: str) -> Figure:
    paths = [
        line(path[:, 0], path[:, 1], name, colour(place), width=2 if place else 4, hoverinfo="skip")
        for path, (place, name) in zip(land.paths, names.items(), strict=True)
    ]
    starts = np.array([path[0] for path in land.paths])
    marks = [
        dots(starts[:, 0], starts[:, 1], "start", INK),
        dots(land.goal[:1], land.goal[1:], goal, INK, "star", 14),
    ]
    x = axis(titles[0], range=land.across[[0, -1]], showgrid=False, constrain="domain")
    y = axis(titles[1], range=land.up[[0, -1]], showgrid=False, constrain="domain", scaleanchor="x")
    return figure("Loss landscape", [contour(land.across, land.up, land.loss), *paths, *marks], x, y, 480)


def landscape_surface(land: Landscape, names: dict[int, str], titles: tuple[str, str]) -> Figure:
    surface = {
        "type": "surface",
        "x": land.across,
        "y": land.up,
        "z": land.loss,
        "showscale": False,
        "opacity": 0.75,
        "colorscale": [[0, "#dfe6ee"], [1, "#5d6b7a"]],
        "hoverinfo": "z",
    }
    paths = [
        line(
            path[:, 0],
            path[:, 1],
            name,
            colour(place),
            width=6,
            type="scatter3d",
            z=land.heights(path) + 0.005 * np.ptp(land.loss),
            hoverinfo="skip",
        )
        for path, (place, name) in zip(land.paths, names.items(), strict=True)
    ]
    ranges = land.across[[0, -1]], land.up[[0, -1]], None
    scene = {
        f"{name}axis": {
            "title": {"text": plain(title, 30)},
            "range": extent,
            "gridcolor": GRID,
            "showbackground": False,
            "nticks": 5,
        }
        for name, title, extent in zip("xyz", (*titles, "loss"), ranges, strict=True)
    }
    view = {
        "aspectmode": "manual",
        "aspectratio": {"x": 1, "y": 1, "z": 0.6},
        "camera": {"eye": {"x": 1.0, "y": -1.5, "z": 0.9}},
        "dragmode": "turntable",
    }
    return figure("Loss landscape: drag to turn it", [surface, *paths], {}, {}, 520, scene=scene | view)


def sweep_chart(sweep: Sweep, current: float, clickable: bool) -> Figure:
    losses, calm = np.clip(sweep.losses, *SWEPT_LOSSES), ~sweep.unstable
    hover = {"hovertemplate": "rate %{x:g}: loss %{y:.4g}<extra></extra>"}
    span = [losses.min() * 0.9, losses.max() * 1.1]
    traces = [
        line(sweep.rates, losses, "", GREY, width=1.5, hoverinfo="skip"),
        line([current, current], span, "your rate", INK, "dash", 1.5, hoverinfo="skip"),
        dots(sweep.rates[calm], losses[calm], "settles", colour(0), size=12, **hover),
        dots(sweep.rates[~calm], losses[~calm], "diverges or oscillates", TEST, "x", 12, **hover),
    ]
    if sweep.bound >= sweep.rates[0]:  # one far below every valid rate would squeeze the points into a corner
        traces.insert(1, line([sweep.bound] * 2, span, "safe for Batch GD: 2/L", GREY, "dot", hoverinfo="skip"))
    bands = [
        {
            "type": "rect",
            "x0": rate / 1.47,
            "x1": rate * 1.47,
            "yref": "paper",
            "y0": 0,
            "y1": 1,
            "fillcolor": faded(TEST, 0.1),
            "line": {"width": 0},
            "layer": "below",
        }
        for rate in np.geomspace(sweep.rates[0], sweep.rates[-1], len(sweep.rates))[~calm].tolist()
    ]
    x, y = (
        axis("learning rate", type="log", dtick=1, tickformat="~g"),
        axis("final training loss", type="log", tickformat=".4~g", dtick="D2" if span[1] < 100 * span[0] else 1),
    )
    return figure(
        _title("Final loss against learning rate", clickable),
        traces,
        x,
        y,
        400,
        shapes=bands,
        hovermode="closest",
    )


def path_charts(path: Path, dataset: Dataset, penalty: str, clickable: bool) -> tuple[Figure, Figure]:
    x = axis(f"{penalty.upper()} strength", type="log", dtick=1, exponentformat="power", minexponent=2)
    weights, title = weight_lines(path.strengths, path.weights, dataset.terms.names, dataset.classes)
    losses = [
        line(path.strengths, path.train_loss, "train", INK),
        line(path.strengths, path.validation_loss, "validation", TEST, mode="lines+markers"),
    ]
    return figure(title, weights, x, axis(), 360), figure(
        _title("Loss", clickable), losses, x, axis(hoverformat=".4g"), 360, hovermode="x"
    )


def _title(title: str, clickable: bool) -> str:
    return f"{title}: click a point to use it" if clickable else title
