"""Which picture the stage shows, and the menus that choose another."""

from typing import Any

import numpy as np

from lrcore.data.prepare import Dataset
from lrcore.display.figures.exact import exact_scene, sigmoid_scene
from lrcore.display.figures.plane import Plane
from lrcore.display.figures.sample import MISTAKE_KEY, Sample, Scene, stroke_key
from lrcore.display.figures.style import INK, colour
from lrcore.display.player import payload
from lrcore.grammar import shortened
from lrcore.model import Floats
from lrcore.optim.replay import Update
from lrcore.optim.train import Optimum
from lrcore.run import Run

AFTER = "#d55e00"
MESSAGE_LENGTH = 160  # characters, where the pointer is
_TITLES = {"boundary": "Boundary", "exact": "All features", "scores": "Sigmoid", "slice": "Slice"}


def pictures(dataset: Dataset) -> list[str]:
    """Those that suit this data, with the usual one first."""
    sigmoid = ["scores"] if len(dataset.classes) == 2 else []
    if dataset.texts:
        return sigmoid or ["exact"]
    if len(dataset.terms.inputs) <= 2:
        return ["boundary", *sigmoid]
    return ["exact", *sigmoid, "slice"]


def picture_for(run: Run, wanted: str) -> str:
    possible, preparation = pictures(run.dataset), run.experiment.preparation
    if wanted in possible:
        return wanted
    if "slice" in possible and (preparation.axes or preparation.added):  # they were chosen on a slice
        return "slice"
    return possible[0]


def training(sample: Sample, picture: str, weights: Floats, optimum: Optimum | None) -> Scene:
    if picture == "scores":
        scene = sigmoid_scene(sample, weights[-1], [MISTAKE_KEY])
    elif picture == "exact":
        scene = exact_scene(sample, weights[-1], [MISTAKE_KEY])
    else:
        plane = Plane(sample)
        surfaces, keys = optimum_line(plane, optimum)
        scene = plane.scene([plane.surface(weights), *surfaces], [MISTAKE_KEY, *keys])
    return scene | _scoring(sample, weights)


def _scoring(sample: Sample, weights: Floats) -> Scene:
    """With it the player can place the rows, and say what the pointer is on."""
    dataset, ids = sample.dataset, sample.rows.ids
    scene = {"model": payload.model(dataset, sample.rows.X, weights)}
    if not dataset.texts:
        return scene
    messages = zip(*(column[ids] for column in dataset.texts.values()), strict=True)
    return scene | {"messages": [shortened(" · ".join(parts), MESSAGE_LENGTH) for parts in messages]}


def optimum_line(plane: Plane, optimum: Optimum | None) -> tuple[list[Scene], list[dict[str, Any]]]:
    """Its surface and its key, if it exists."""
    if not (optimum and optimum.exists):
        return [], []
    return [plane.surface(optimum.weights[None], dashed=True)], [stroke_key("optimum", INK, "dash")]


def one_update(dataset: Dataset, update: Update, row: int) -> Scene:
    """Before and after, with a training row singled out. Either the boundary moves, or the rows do."""
    sample, weights = Sample(dataset, row), np.array([update.before, update.after])
    usual = pictures(dataset)[0]
    if usual != "boundary":
        widest, by_scores = max(weights, key=np.linalg.norm), exact_scene if usual == "exact" else sigmoid_scene
        scene = by_scores(sample, widest, [stroke_key("this update's move", AFTER)]) | {"trails": AFTER}
    else:
        plane = Plane(sample)
        before = colour(1) if len(dataset.axes) == 1 and len(dataset.classes) == 2 else INK  # as its curve is drawn
        surfaces = [plane.surface(weights[:1], before), plane.surface(weights[1:], AFTER, dashed=True)]
        scene = plane.scene(surfaces, [stroke_key("before", before), stroke_key("after", AFTER, "dash")])
    return scene | _scoring(sample, weights) | {"picked": sample.picked_place}


def menus(dataset: Dataset, picture: str, turnable: bool) -> list[dict[str, Any]]:
    possible, found = pictures(dataset), []
    if len(possible) > 1:
        titles = [_TITLES[name] for name in possible]
        found.append(
            {
                "name": "picture",
                "label": "View",
                "options": titles,
                "values": possible,
                "value": possible.index(picture),
            }
        )
    if picture == "slice" and turnable:
        for name, label, j in zip(("across", "up"), ("Across", "Up"), dataset.axes, strict=True):
            found.append({"name": name, "label": label, "options": dataset.terms.inputs, "value": j})
    return found
