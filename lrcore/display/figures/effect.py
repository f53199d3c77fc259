"""The chart of an effect, as probability, odds or log-odds."""

import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit, logit

from lrcore.display.figures.style import GREY, INK, Figure, axis, colour, dots, faded, figure, line, names_axis, plain
from lrcore.display.meaning.effect import Curve, Picture
from lrcore.grammar import shortened, told_apart
from lrcore.model import Floats

Trace = dict[str, Any]
FromLogOdds = Callable[[Floats], Floats]

SCALES: dict[str, FromLogOdds] = {
    "probability": expit,
    "odds": lambda log_odds: np.exp(np.minimum(log_odds, 200)),
    "log-odds": lambda log_odds: log_odds,
}
MILLISECONDS_A_DAY = 86_400_000
MOST_IN_LEGEND = 10
BELOW, ABOVE = "triangle-down-open", "triangle-up-open"
DODGE = 0.6  # of the room for a level, over which its groups are spread
HEADROOM = 1.5  # odds are shown up to this many times the model's highest among the rings; beyond, they can be vast
MARGIN = 0.07  # of the log-odds' range, where rates of 0% and 100% are marked
FEW_LEVELS, LINE_OF_A_LABEL = 6, 11  # so few have room for labels of several lines, each of so many characters


def effect_chart(picture: Picture, scale: str) -> Figure:
    convert, along, curves = SCALES[scale], picture.along, picture.curves
    names = told_apart([curve.name for curve in curves], 30) if len(curves) <= MOST_IN_LEGEND else [""] * len(curves)
    traces, limits = [], _limits(picture, scale)
    for place, (curve, name) in enumerate(zip(curves, names, strict=True)):
        x, seen_at = picture.values, curve.observed.centres
        if along.levels:
            shift = DODGE * ((place + 0.5) / len(curves) - 0.5)
            x, seen_at = np.arange(len(x), dtype=float) + shift, x.searchsorted(seen_at.round()).astype(float) + shift
        elif picture.is_date:
            x, seen_at = x * MILLISECONDS_A_DAY, seen_at * MILLISECONDS_A_DAY
        traces += (_levels if along.levels else _band)(curve, name, x, convert)
        traces.append(_observed(curve, seen_at, convert, limits, 14 if along.levels else 9))  # to show around a dot
    traces.append(dots([None], [None], "observed", GREY, "circle-open"))
    for symbol, side in (BELOW, "below"), (ABOVE, "above"):
        if any(symbol in trace["marker"]["symbol"] for trace in traces if "customdata" in trace):
            traces.append(dots([None], [None], f"observed, {side} the scale", GREY, symbol))
    if curves[0].truth is not None and along.levels:
        traces.append(dots([None], [None], "truth", GREY, "diamond-open"))
    elif curves[0].truth is not None:
        traces.append(line([None], [None], "truth", GREY, "dash"))
    title = f"{scale.capitalize()} of {shortened(picture.subject, 50)}"
    if picture.by is not None:
        title += f", by {shortened(str(picture.by), 40)}"
    return figure(title, traces, _x_axis(picture), _y_axis(scale, limits), 340, **_beyond_the_data(picture))


def _limits(picture: Picture, scale: str) -> tuple[float, float]:
    """The least and the greatest value that is shown."""
    if scale == "probability":
        return 0, 1
    if scale == "odds":
        return 0, HEADROOM * float(SCALES[scale](_known([_among_the_rings(picture, c) for c in picture.curves]).max()))
    drawn = [curve.log_odds for curve in picture.curves] + [_observed_log_odds(curve) for curve in picture.curves]
    known = _known(drawn + [curve.truth for curve in picture.curves if curve.truth is not None])
    margin = MARGIN * (np.ptp(known) or 1)
    return known.min() - margin, known.max() + margin


def _known(parts: list[Floats]) -> Floats:
    """Their finite values, or else a single 0."""
    values = np.concatenate([part.ravel() for part in parts])
    return values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)


def _among_the_rings(picture: Picture, curve: Curve) -> Floats:
    """The model's log-odds where there is something to compare them with."""
    if picture.along.levels or picture.landmark:
        return curve.log_odds[0]
    return np.interp(curve.observed.centres, picture.values, curve.log_odds[0])


def _observed_log_odds(curve: Curve) -> Floats:
    return logit(curve.observed.rates[:, curve.k])


def _band(curve: Curve, name: str, x: Floats, convert: FromLogOdds) -> list[Trace]:
    (value, low, high), tint = convert(curve.log_odds), colour(curve.tint)
    traces = [line(x, value, name, tint, hovertemplate="%{x}: %{y}<extra>%{fullData.name}</extra>")]
    if (known := np.isfinite(low)).any():
        around = np.append(x[known], x[known][::-1]), np.append(low[known], high[known][::-1])
        traces.insert(0, line(*around, "", tint, width=0, fill="toself", fillcolor=faded(tint, 0.18), hoverinfo="skip"))
    if curve.truth is not None:
        traces.append(line(x, convert(curve.truth), "", tint, "dash", 1.5, hovertemplate="truth %{y}<extra></extra>"))
    return traces


def _levels(curve: Curve, name: str, x: Floats, convert: FromLogOdds) -> list[Trace]:
    (value, low, high), tint = convert(curve.log_odds), colour(curve.tint)
    bars = {"array": high - value, "arrayminus": value - low, "color": tint, "thickness": 2, "width": 0}
    traces = [dots(x, value, name, tint, error_y=bars, hovertemplate="%{y}<extra>%{fullData.name}</extra>")]
    if curve.truth is not None:
        hover = "truth %{y}<extra></extra>"
        traces.append(dots(x, convert(curve.truth), "", tint, "diamond-open", 12, hovertemplate=hover))
    return traces


def _observed(curve: Curve, x: Floats, convert: FromLogOdds, limits: tuple[float, float], size: int) -> Trace:
    """A rate that is off the scale, as 0% is among log-odds, is marked at the edge."""
    counts, y = curve.observed.counts, convert(_observed_log_odds(curve))
    rings = dots(
        x,
        y.clip(*limits),
        "",
        colour(curve.tint),
        "circle-open",
        size,
        customdata=np.column_stack([counts[:, curve.k], counts.sum(axis=1)]),
        hovertemplate="observed %{customdata[0]:,} of %{customdata[1]:,}<extra></extra>",
        cliponaxis=False,
    )
    rings["marker"]["symbol"] = np.select([y < limits[0], y > limits[1]], [BELOW, ABOVE], "circle-open").tolist()
    return rings


def _beyond_the_data(picture: Picture) -> dict[str, Any]:
    """A landmark's line, and a veil over the stretch between it and the data."""
    if not picture.landmark:
        return {}
    name, at = picture.landmark.name, picture.landmark.value
    edge = float(np.clip(at, *picture.seen))
    upright = {"yref": "paper", "y0": 0, "y1": 1, "x0": at}
    shapes = [
        upright | {"type": "rect", "x1": edge, "fillcolor": faded(GREY, 0.2), "line": {"width": 0}},
        upright | {"type": "line", "x1": at, "line": {"color": INK, "width": 2, "dash": "dot"}},
    ]
    text = {"x": np.log10(at) if picture.along.log else at, "xanchor": "left", "yref": "paper", "showarrow": False}
    words = f"{plain(name)}, {at:g}<br>no data in the grey"
    return {"shapes": shapes, "annotations": [text | {"y": 0.02, "align": "left", "xshift": 4, "text": words}]}


def _x_axis(picture: Picture) -> dict[str, Any]:
    along = picture.along
    if along.levels:
        return _levels_axis(along.name, [along.levels[int(place)] for place in picture.values])
    if picture.is_date:
        return axis(along.name, type="date")
    if along.log:
        ticks = _log_ticks(picture.values[0], picture.values[-1])
        return axis(f"{along.name}, on a log scale", type="log", tickformat=",~g", hoverformat=".4~r", **ticks)
    return axis(along.name, hoverformat=".4~r")


def _levels_axis(title: str, levels: list[str]) -> dict[str, Any]:
    """Labels that do not fit side by side stand upright, and none is hidden."""
    look = {"range": [-0.5, len(levels) - 0.5], "autotickangles": [0, 90], "ticklabeloverflow": "allow"}
    if len(levels) > FEW_LEVELS:
        return names_axis(told_apart(levels, 16), 16, title=title, **look)
    lines = [textwrap.wrap(level, LINE_OF_A_LABEL, break_long_words=False) for level in told_apart(levels, 28)]
    return names_axis(levels, 28, title=title, **look) | {
        "ticktext": ["<br>".join(map(plain, label)) for label in lines]
    }


def _log_ticks(low: float, high: float) -> dict[str, Any]:
    """Plotly would set the labels between the powers of ten on a lower line. A short axis has even steps."""
    if high < 10 * low:
        return {"tickvals": np.unique([float(f"{tick:.3g}") for tick in np.linspace(low, high, 5)])}
    if high > 1000 * low:
        return {"dtick": np.ceil(np.log10(high / low) / 6)}
    powers = 10 ** np.arange(np.floor(np.log10(low)), np.log10(high) + 1)
    return {"tickvals": np.outer(powers, [1, 2, 5] if high < 100 * low else [1, 3]).ravel()}


def _y_axis(scale: str, limits: tuple[float, float]) -> dict[str, Any]:
    if scale == "probability":
        return axis(scale, rangemode="tozero", tickformat="~%", hoverformat=".3~%")
    return axis(scale, range=limits, hoverformat=".3f" if scale == "log-odds" else ".3~g")
