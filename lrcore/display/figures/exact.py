"""Views in which a row is placed by its scores, so that it lies on the wrong side exactly when it is a mistake.

The regions stand still and the rows move. `weights`, those of the last frame, only decide how far the axes reach.
"""

from typing import Any

import numpy as np
from scipy.sparse.linalg import svds

from lrcore.display.figures.sample import Sample, Scene, probability_axis
from lrcore.display.figures.style import GREY, INK, axis, faded, jitter, line, names_axis
from lrcore.model import Floats
from lrcore.model.scores import probabilities, scores

Keys = list[dict[str, Any]]

LETTER_WIDTH = 7.5  # pixels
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
    traces = [*sample.class_keys, *sample.test_key, curve, *keys]
    chart = sample.figure("Each row's score", traces, x, probability_axis(), box)
    return sample.scene("score", chart, box, y=sample.strips)


def _score_and_rest(sample: Sample, z: Floats, keys: Keys) -> Scene:
    heights = main_variation(sample.rows.X, z)
    pad = 0.06 * np.ptp(heights) or 1.0
    box = np.column_stack([_reach(z), [heights.min() - pad, heights.max() + pad]])
    x = axis("score z", showgrid=False)
    y = axis("what else varies most", showgrid=False)
    traces = [*sample.class_keys, *sample.test_key, _border([0, 0], box[:, 1]), *keys]
    chart = sample.figure("All features: each row at its score", traces, x, y, box)
    return sample.scene("score", chart, box, y=heights) | _shading(box, [[1, 0]])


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
        "All features: each row at its scores", [*sample.class_keys, *sample.test_key, borders, *keys], x, y, box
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
    left = round(16 + LETTER_WIDTH * max(map(len, names)))
    traces = [wrong_side, _border([0, 0], box[:, 1]), *sample.test_key, *keys]
    chart = sample.figure("All features: each row's lead", traces, x, y, box, left)
    return sample.scene("lanes", chart, box, y=labels + 0.64 * jitter(len(labels)))


def _reach(values: Floats) -> Floats:
    """An axis's range, with room on both sides of 0. A few far rows must not crowd the rest: they wait at its edge."""
    most = 2.5 * np.quantile(abs(values), 0.9)
    low, high = 1.08 * np.clip([values.min(), values.max()], -most, most)
    room = 0.25 * max(-low, high) or 1.0
    return np.array([min(low, -room), max(high, room)])


def _border(x: Any, y: Any) -> dict[str, Any]:
    return line(x, y, "", INK, width=2.75)


def _shading(box: Floats, slopes: list[list[float]]) -> Scene:
    """Each score is its `slopes` times (x, y). The coefficients are in the order of `Plane.surface`: 1, v, u."""
    middle, half, along = box.mean(axis=0), (box[1] - box[0]) / 2, np.array(slopes)
    coefficients = np.column_stack([along @ middle, along[:, 1] * half[1], along[:, 0] * half[0]])
    return {"degree": 1, "surfaces": [{"coefficients": coefficients.ravel(), "frames": 1, "shaded": True}]}
