"""The scene in which the visitor is the optimizer: static/hand.js turns their drags into weights."""

import numpy as np

from lrcore.data.prepare import Dataset
from lrcore.display.figures.plane import Plane
from lrcore.display.figures.sample import MISTAKE_KEY, STRAIGHT, Sample, Scene, stroke_key
from lrcore.display.figures.style import INK, Figure, axis, dots, figure
from lrcore.display.player import payload
from lrcore.model import Floats
from lrcore.run import Run

MOST_ROWS = 30_000  # whose loss the browser can sum in every frame
HIGHEST_BAR = 4
LOSS_COLOUR = "#d6336c"
ADVICE = "Drag the handles to lower the loss. The arrows point downhill, against the gradient."


def is_possible(dataset: Dataset) -> bool:
    """The hand holds a straight line, which means nothing between the levels of a category."""
    only_numbers = not dataset.texts and not any(column.levels for column in dataset.terms.columns)
    return len(dataset.classes) == 2 and len(dataset.terms.inputs) <= 2 and only_numbers


def stage(sample: Sample, weights: Floats) -> Scene:
    """The boundary is straight, whatever terms the model has. The hand gives the surface its coefficients."""
    surface = {"frames": 1, "colour": INK}
    keys = [MISTAKE_KEY, dots([None], [None], "loss", LOSS_COLOUR)]
    if len(sample.dataset.axes) == 2:
        keys.append(stroke_key("p = 0.9", INK, "dot"))
    return Plane(sample).scene([surface], keys) | {
        "factors": STRAIGHT,
        "lossColour": LOSS_COLOUR,
        "model": payload.model(sample.dataset, sample.rows.X, weights),
    }


def bench(run: Run, line: tuple[float, ...], optimum: str, can_descend: bool) -> Scene:
    """`optimum` says what the lowest loss is."""
    dataset, objective, start = run.dataset, run.objective, run.experiment.solver.start_weights
    inputs, label = len(dataset.terms.inputs), "Your loss + penalty" if objective.penalised else "Your loss"
    if objective.rows > MOST_ROWS:
        label = f"{label}, on {MOST_ROWS:,} of the rows"
    return {
        "id": str(
            hash((run.experiment.source.dataset, *dataset.terms.names[:inputs], *dataset.classes, *dataset.axes, start))
        ),
        "axes": dataset.axes,
        "start": line if len(line) == 1 + inputs else _line(run),
        "training": {
            "rows": payload.packed(objective.X[-MOST_ROWS:, :inputs]),  # the last, since added points are there
            "labels": np.ascontiguousarray(objective.y[-MOST_ROWS:]),
            "counts": dataset.train.counts[-MOST_ROWS:] if dataset.counted else None,
            "classWeight": objective.class_weight,
            "l2": objective.l2,
            "l1": objective.l1,
        },
        "lossLabel": label,
        "optimum": optimum,
        "advice": ADVICE,
        "canDescend": can_descend,
        "figure": _losses_chart(dataset.unit),
    }


def _line(run: Run) -> list[float] | None:
    """The starting weights as an intercept and a slope for each axis, in the units of the plane."""
    if not run.experiment.solver.start_weights:
        return None
    terms, axes, weights = run.dataset.terms, list(run.dataset.axes), run.trace.weights[0, 0]
    slopes = weights[1:][axes] / terms.spread[axes]
    return [weights[0] - slopes @ terms.centre[axes], *slopes]


def _losses_chart(unit: str) -> Figure:
    x = axis(f"training {unit}s, from the worst fitted", range=[0, 1], tickvals=[], automargin=False)
    y = axis(f"log-loss, cut off at {HIGHEST_BAR}", range=[0, HIGHEST_BAR], automargin=False)
    margin = {"l": 52, "r": 10, "t": 10, "b": 30}
    return figure(f"Each {unit}'s loss", [stroke_key("your loss", INK)], x, y, margin=margin)
