"""Views in which a row is placed by its scores, so that it lies on the wrong side exactly when it is a mistake.

The regions stand still and the rows move. `weights`, those of the last frame, only decide how far the axes reach.
"""

from typing import Any

import numpy as np
from scipy.sparse.linalg import svds

from lrcore.display.figures.sample import LEFT_MARGIN, STRAIGHT, Sample, Scene, probability_axis
from lrcore.display.figures.style import GREY, INK, axis, faded, jitter, line, names_axis
from lrcore.grammar import told_apart
from lrcore.model import Floats
from lrcore.model.scores import probabilities, scores

Keys = list[dict[str, Any]]

LETTER_WIDTH = 7.5  # pixels
MOST_GROUPS, GROUP_LENGTH = 16, 18  # lines, and the letters of each one's name
ROUNDING = 1e-9


def exact_scene(sample: Sample, weights: Floats, keys: Keys) -> Scene:
    z, classes = scores(sample.rows.X, weights), len(sample.dataset.classes)
    if classes == 2:
        return _score_and_rest(sample, z[:, 0], keys)
    if classes == 3:
        return _wedges(sample, z, keys)
    return _lanes(sample, z, keys)


def sigmoid_scene(sample: Sample, weights: Floats, keys: Keys) -> Scene:
    """Two classes: each row slides to its score, under the curve that makes that a probability."""
    reach = float(np.clip(np.quantile(abs(scores(sample.rows.X, weights)), 0.9) * 1.3, 5, 30))
    z, box = np.linspace(-reach, reach, 121), np.array([[-reach, -0.13], [reach, 1.13]])
    curve = line(z, probabilities(z[:, None])[:, 1], "sigmoid", INK)
    x = axis("score z (farther rows wait at the edge)", zeroline=True, zerolinecolor=GREY)
    traces = [*sample.class_keys, *sample.row_keys, curve, *keys]
    chart = sample.figure("Each row's score", traces, x, probability_axis(), box)
    return sample.scene("score", chart, box, y=sample.strips)


def _score_and_rest(sample: Sample, z: Floats, keys: Keys) -> Scene:
    x, left = axis("score z", showgrid=False), LEFT_MARGIN
    if groups := _groups(sample):
        names, heights = groups
        y, left = names_axis(names) | {"showgrid": True}, _room_for(names)
        box = np.column_stack([_reach(z), [len(names) - 0.2, -0.8]])
    else:
        y, heights = axis("what else varies most", showgrid=False), main_variation(sample.rows.X, z)
        pad = (0.12 if sample.is_piled else 0.06) * np.ptp(heights) or 1.0
        box = np.column_stack([_reach(z), [heights.min() - pad, heights.max() + pad]])
    if sample.is_piled:  # room for the discs
        box[:, 0] += 0.1 * np.ptp(box[:, 0]) * np.array([-1, 1])
    traces = [*sample.class_keys, *sample.row_keys, _border([0, 0], box[:, 1]), *keys]
    chart = sample.figure("All features: each row at its score", traces, x, y, box, left)
    return sample.scene("score", chart, box, y=heights) | _shading(box, [[1, 0]])


def _groups(sample: Sample) -> tuple[list[str], Floats] | None:
    """For a small table of counts by categories: a name for each combination of levels, and each row's place."""
    terms = sample.dataset.terms
    if not (sample.is_piled and all(column.levels for column in terms.columns)):
        return None
    is_marked = terms.raw(sample.rows.X) > 0.5
    levels = [is_marked[:, terms.places(column.name)] @ np.arange(1, len(column.levels)) for column in terms.columns]
    groups, places = np.unique(np.column_stack(levels), axis=0, return_inverse=True)
    if len(groups) > MOST_GROUPS:
        return None
    names = [", ".join(column.levels[k] for column, k in zip(terms.columns, group, strict=True)) for group in groups]
    return told_apart(names, GROUP_LENGTH), places.astype(float)


def _room_for(names: list[str]) -> int:
    return round(16 + LETTER_WIDTH * max(map(len, names)))


def main_variation(X: Floats, z: Floats) -> Floats:
    """Each row's place along the first principal component of the z-scored terms, once z is regressed out of them."""
    rest = (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), ROUNDING * abs(X).max(axis=0) + 1e-300)
    z = z - z.mean()
    if z.any():
        z = z / abs(z).max()
        rest -= np.outer(z, z @ rest) / (z @ z)
    if abs(rest).max() < ROUNDING:  # the score is all there is
        return jitter(len(z))
    direction = svds(rest, k=1, rng=0)[2][0]
    return rest @ direction * np.sign(direction[abs(direction).argmax()])  # its sign is otherwise arbitrary


def _wedges(sample: Sample, z: Floats, keys: Keys) -> Scene:
    """Adding one number to all three scores changes nothing, so two differences tell everything."""
    first, second, third = sample.short_names
    box = np.column_stack([_reach(z[:, 1] - z[:, 0]), _reach(z[:, 2] - (z[:, 0] + z[:, 1]) / 2)])
    far = 2 * abs(box).max()
    borders = _border([-far, 0, 0, 0, far], [far / 2, 0, -far, 0, far / 2])
    x = axis(f"scores: {second} − {first}", showgrid=False)
    y = axis(f"{third} − their mean", showgrid=False)
    chart = sample.figure(
        "All features: each row at its scores", [*sample.class_keys, *sample.row_keys, borders, *keys], x, y, box
    )
    return sample.scene("wedges", chart, box) | _shading(box, [[-0.5, 0], [0.5, 0], [0, 1]])


def _lanes(sample: Sample, z: Floats, keys: Keys) -> Scene:
    labels, names = sample.rows.y, sample.short_names
    is_own = labels[:, None] == np.arange(len(names))
    margins = z[is_own] - np.where(is_own, -np.inf, z).max(axis=1)
    box = np.column_stack([_reach(margins), [len(names) - 0.5, -0.5]])  # the first class is on top
    wrong_side = line([box[0, 0], 0, 0, box[0, 0]], box[[0, 0, 1, 1], 1], "", GREY, width=0)
    wrong_side |= {"fill": "toself", "fillcolor": faded(GREY, 0.2)}
    x, y = axis("own class's score − the best other's"), names_axis(names)
    traces = [wrong_side, _border([0, 0], box[:, 1]), *sample.row_keys, *keys]
    chart = sample.figure("All features: each row's lead", traces, x, y, box, _room_for(names))
    return sample.scene("lanes", chart, box, y=labels + 0.64 * sample.offsets)


def _reach(values: Floats) -> Floats:
    """An axis's range, with room on both sides of 0. A few far rows must not crowd the rest: they wait at its edge."""
    most = 2.5 * np.quantile(abs(values), 0.9)
    low, high = 1.08 * np.clip([values.min(), values.max()], -most, most)
    room = 0.25 * max(-low, high) or 1.0
    return np.array([min(low, -room), max(high, room)])


def _border(x: Any, y: Any) -> dict[str, Any]:
    return line(x, y, "", INK, width=2.75)


def _shading(box: Floats, slopes: list[list[float]]) -> Scene:
    """Each score is its `slopes` times (x, y). The coefficients are those of STRAIGHT."""
    middle, half, along = box.mean(axis=0), (box[1] - box[0]) / 2, np.array(slopes)
    coefficients = np.column_stack([along @ middle, along[:, 1] * half[1], along[:, 0] * half[0], np.zeros(len(along))])
    return {"factors": STRAIGHT, "surfaces": [{"coefficients": coefficients.ravel(), "frames": 1, "shaded": True}]}
