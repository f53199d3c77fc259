"""Charts over the course of training. The player sweeps a playhead across them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lrcore.analysis.history import History
from lrcore.display.figures.style import GREY, INK, PALETTE, Figure, axis, colour, faded, figure, line
from lrcore.model import Floats
from lrcore.optim.train import Optimum
from lrcore.run import Run

_DASHES = ("dot", "solid", "dash", "dashdot", "longdash")  # the first is the intercept's
MOST_WEIGHTS = 12
TEST = "#d55e00"


@dataclass(frozen=True, eq=False)
class Clock:
    """A shared x axis. It is logarithmic when most of the frames would crowd its start."""

    title: str
    low: float
    high: float
    log: bool

    @classmethod
    def over(cls, title: str, times: Floats) -> "Clock":
        positive = times[times > 0]
        log = bool(len(positive) > 20 and np.median(positive) < positive.max() / 5)
        return cls(title, float(positive.min()) / 2 if log else 0.0, float(times.max()) or 1.0, log)

    def placed(self, times: Floats) -> Floats:
        return np.maximum(times, self.low).astype(np.float32)

    def fractions(self, times: Floats) -> Floats:
        if self.log:
            return np.log(self.placed(times) / self.low) / np.log(self.high / self.low)
        return times / self.high

    def chart(self, title: str, traces: list[dict[str, Any]], **y: Any) -> Figure:
        scale: dict[str, Any] = {"type": "linear", "range": [0, self.high]}
        if self.log:
            decades = np.log10([self.low, self.high])
            scale = {
                "type": "log",
                "range": decades.tolist(),
                "dtick": 1 + int(np.ptp(decades) > 4),
                "tickformat": "~g",
            }
        x = axis(self.title, automargin=False, **scale)
        margin = {"l": 48, "r": 16, "t": 6, "b": 42}
        return figure(title, traces, x, axis(automargin=False, **y), margin=margin, hovermode="x")

    def level(self, value: float, name: str) -> dict[str, Any]:
        return line([self.low, self.high], [value, value], name, GREY, "dot", 2, hoverinfo="skip")


def loss_axis(*curves: Floats) -> dict[str, Any]:
    highest, start = max(curve.max() for curve in curves), max(curve.flat[0] for curve in curves)
    if highest > 8 * start > 0:
        low, high = np.log10([max(0.01, min(curve.min() for curve in curves)) / 1.2, highest * 1.2])
        ticks = 10.0 ** np.arange(np.ceil(low), high, np.ceil((high - low) / 5))
        if high - low < 2.5:  # too few powers of ten
            ticks = np.outer(10.0 ** np.arange(np.floor(low), high), [1, 3]).ravel()
        labels = [f"{tick:.4g}" for tick in ticks]
        return {"type": "log", "range": [low, high], "tickvals": ticks, "ticktext": labels, "hoverformat": ".4g"}
    return {"type": "linear", "rangemode": "tozero", "hoverformat": ".4g"}


def loss_chart(run: Run, history: History, optimum: Optimum | None, clock: Clock, times: Floats) -> Figure:
    x, train = clock.placed(times), "train + penalty" if run.objective.penalised else "train"
    traces = [line(x, _short(history.objective), train, INK)]
    losses = [history.objective]
    if history.test:
        traces.append(line(x, _short(history.test.loss), "test", TEST, "dash"))
        losses.append(history.test.loss)
    if optimum and optimum.exists:
        traces.append(clock.level(optimum.loss, "optimum"))
        losses.append(np.array([optimum.loss]))
    return clock.chart("Loss", traces, **loss_axis(*losses))


def accuracy_chart(history: History, baseline: float, clock: Clock, times: Floats) -> Figure:
    x = clock.placed(times)
    traces = [line(x, _short(history.train.accuracy), "train", INK)]
    if history.test:
        traces.append(line(x, _short(history.test.accuracy), "test", TEST, "dash"))
    return clock.chart(
        "Accuracy", [*traces, clock.level(baseline, "majority")], range=[0, 1.04], tickformat=".0%", hoverformat=".1%"
    )


def weight_lines(
    x: Floats, weights: Floats, terms: list[str], classes: tuple[str, ...]
) -> tuple[list[dict[str, Any]], str]:
    """A line for each of the weights that end largest: coloured by class under softmax, else by term."""
    _, K, width = weights.shape
    names, largest = ["intercept", *terms], np.sort(np.argsort(-abs(weights[-1]).ravel(), kind="stable")[:MOST_WEIGHTS])
    traces = []
    for place, (k, j) in enumerate(divmod(int(entry), width) for entry in largest):
        name = names[j] if K == 1 else f"{classes[k]}: {names[j]}"
        style = _weight_style(place - int(largest[0] == 0), k, j, softmax=K > 1)
        traces.append(
            line(
                x,
                _short(weights[:, k, j]),
                name,
                *style,
                width=2,
                showlegend=K == 1 and len(largest) <= 6,
                hoverlabel={"namelength": -1},
            )
        )
    if K > 1 and width <= 4:
        traces += [line([None], [None], name, GREY, dash, 2) for name, dash in zip(names, _DASHES, strict=False)]
    return traces, _weights_title(K * width, has_legend=any(trace["showlegend"] for trace in traces))


def _weight_style(place: int, k: int, j: int, softmax: bool) -> tuple[str, str]:
    """The colour and dash of the line for weight j of class k, which is at `place` after the intercept's."""
    if softmax and j == 0:
        return colour(k), _DASHES[0]
    if softmax:
        return colour(k), _DASHES[1 + (j - 1) % 4]
    if j == 0:
        return GREY, _DASHES[0]
    lap, within = divmod(place, len(PALETTE) - 1)  # its last colour is the intercept's grey
    return colour(within), _DASHES[1 + lap]


def _weights_title(count: int, has_legend: bool) -> str:
    if count > MOST_WEIGHTS and has_legend:
        return f"Weights, the {MOST_WEIGHTS} largest of {count:,}"
    if count > MOST_WEIGHTS:
        return f"Weights, the {MOST_WEIGHTS} largest of {count:,} (point at one for its name)"
    if has_legend:
        return "Weights"
    return "Weights (point at one for its name)"


def weights_chart(run: Run, history: History, clock: Clock, times: Floats) -> Figure:
    traces, title = weight_lines(
        clock.placed(times), run.trace.weights[history.frames], run.dataset.terms.names, run.dataset.classes
    )
    chart = clock.chart(title, traces, hoverformat=".4g")
    chart["layout"]["hovermode"] = "closest"
    return chart


def race_chart(
    title: str, clock: Clock, entries: dict[int, tuple[str, Floats, Floats]], floor: float | None, log: bool
) -> Figure:
    """Each entry is a name, its times, and its values for each seed; several seeds make a band."""
    traces = []
    for place, (name, times, values) in entries.items():
        x = clock.placed(times)
        if len(values) > 1:
            outline = (
                np.concatenate([x, x[::-1]]),
                _short(np.concatenate([values.min(axis=0), values.max(axis=0)[::-1]])),
            )
            traces.append(
                line(
                    *outline,
                    "",
                    colour(place),
                    width=0,
                    fill="toself",
                    fillcolor=faded(colour(place), 0.22),
                    hoverinfo="skip",
                )
            )
        traces.append(line(x, _short(values[0]), name, colour(place), shape="linear" if len(values) > 1 else "hv"))
    if floor is not None:
        traces.append(clock.level(floor, "optimum"))
    y = (
        {"type": "log", "hoverformat": ".3g", "tickformat": ".1~g", "nticks": 7}
        if log
        else loss_axis(*(values for _, _, values in entries.values()))
    )
    return clock.chart(title, traces, **y)


def _short(values: Floats) -> Floats:
    return np.clip(values, -1e30, 1e30).astype(np.float32)
