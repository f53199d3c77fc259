"""The chart of an effect, as probability, odds or log-odds."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit, logit

from lrcore.display.figures.style import GREY, Figure, axis, colour, dots, faded, figure, line, names_axis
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
DODGE = 0.6  # of the room for a level, over which its groups are spread
HEADROOM = 1.5  # odds are shown up to this many times the model's highest; their band can be vast


def effect_chart(picture: Picture, scale: str) -> Figure:
    convert, along, curves = SCALES[scale], picture.along, picture.curves
    names = told_apart([curve.name for curve in curves], 30) if len(curves) <= MOST_IN_LEGEND else [""] * len(curves)
    traces = []
    for place, (curve, name) in enumerate(zip(curves, names, strict=True)):
        x, seen_at = picture.values, curve.observed.centres
        if along.levels:
            shift = DODGE * ((place + 0.5) / len(curves) - 0.5)
            x, seen_at = np.arange(len(x), dtype=float) + shift, x.searchsorted(seen_at.round()).astype(float) + shift
        elif picture.is_date:
            x, seen_at = x * MILLISECONDS_A_DAY, seen_at * MILLISECONDS_A_DAY
        traces += (_levels if along.levels else _band)(curve, name, x, convert)
        traces.append(_observed(curve, seen_at, convert, 14 if along.levels else 9))  # a ring must show around a dot
    traces.append(dots([None], [None], "observed", GREY, "circle-open"))
    if curves[0].truth is not None and along.levels:
        traces.append(dots([None], [None], "truth", GREY, "diamond-open"))
    elif curves[0].truth is not None:
        traces.append(line([None], [None], "truth", GREY, "dash"))
    title = f"{scale.capitalize()} of {shortened(picture.subject, 50)}"
    if picture.by is not None:
        title += f", by {shortened(str(picture.by), 40)}"
    return figure(title, traces, _x_axis(picture), _y_axis(curves, scale), 340)


def _band(curve: Curve, name: str, x: Floats, convert: FromLogOdds) -> list[Trace]:
    (value, low, high), tint = convert(curve.log_odds), colour(curve.tint)
    traces = [line(x, value, name, tint, hovertemplate="%{x}: %{y}<extra>%{fullData.name}</extra>")]
    if np.isfinite(low).all():
        around = np.append(x, x[::-1]), np.append(low, high[::-1])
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


def _observed(curve: Curve, x: Floats, convert: FromLogOdds, size: int) -> Trace:
    """A rate of 0 or 1 has no place on some scales."""
    counts, log_odds = curve.observed.counts, logit(curve.observed.rates[:, curve.k])
    y = np.where((log_odds == np.inf) & (convert is not expit), np.nan, convert(log_odds))
    return dots(
        x,
        y,
        "",
        colour(curve.tint),
        "circle-open",
        size,
        customdata=np.column_stack([counts[:, curve.k], counts.sum(axis=1)]),
        hovertemplate="observed %{customdata[0]:,} of %{customdata[1]:,}<extra></extra>",
        cliponaxis=convert is not expit,
    )


def _x_axis(picture: Picture) -> dict[str, Any]:
    along = picture.along
    if along.levels:
        levels = told_apart([along.levels[int(place)] for place in picture.values], 16)
        return names_axis(levels, title=along.name, range=[-0.5, len(levels) - 0.5])
    if picture.is_date:
        return axis(along.name, type="date")
    if along.log:
        return axis(f"{along.name}, on a log scale", type="log", tickformat="~g", hoverformat=".4~r", nticks=6)
    return axis(along.name, hoverformat=".4~r")


def _y_axis(curves: list[Curve], scale: str) -> dict[str, Any]:
    if scale == "probability":
        return axis(scale, rangemode="tozero", tickformat="~%", hoverformat=".3~%")
    if scale == "log-odds":
        return axis(scale, hoverformat=".3f")
    highest = float(SCALES[scale](np.max([curve.log_odds[0] for curve in curves])))
    return axis(scale, rangemode="tozero", hoverformat=".3~g", autorangeoptions={"clipmax": HEADROOM * highest})
