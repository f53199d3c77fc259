"""The data on the plane of one or two features, and what the player needs to paint a model over it.

On the plane each score is a polynomial in the two coordinates. So whatever the scaling, the slice and the terms, that
polynomial's coefficients are all that the player paints from.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from lrcore.display.figures.sample import MOST_KEYS, Sample, Scene, probability_axis
from lrcore.display.figures.style import GREY, INK, axis, dots
from lrcore.model import Floats
from lrcore.model.scores import scores

_SHAPES = ("circle", "square-open", "x", "triangle-up-open", "cross")


@dataclass(frozen=True, eq=False)
class Plane:
    sample: Sample

    @cached_property
    def positions(self) -> Floats:
        dataset = self.sample.dataset
        raw = dataset.terms.raw(self.sample.rows.X)[:, dataset.axes]
        return raw if len(dataset.axes) == 2 else np.column_stack([raw, self.sample.strips])

    @cached_property
    def box(self) -> Floats:
        """[[left, bottom], [right, top]]"""
        own = self.positions[self.sample.rows.ids >= 0]
        low, high = own.min(axis=0), own.max(axis=0)
        pad = np.where(high > low, 0.06 * (high - low), 1.0)
        box = np.array(
            [np.minimum(low - pad, self.positions.min(axis=0)), np.maximum(high + pad, self.positions.max(axis=0))]
        )
        if len(self.sample.dataset.axes) == 1:
            box[:, 1] = self.sample.strips.min() - 0.04, 1.13
        return box

    def surface(self, weights: Floats, tint: str = INK, dashed: bool = False) -> dict[str, Any]:
        """For each frame and class, the coefficients of u^a v^b, with u and v running from -1 to 1 across the box."""
        dataset = self.sample.dataset
        nodes, solve = _interpolation(dataset.terms.degree)
        points = self.box[0] + (nodes + 1) / 2 * (self.box[1] - self.box[0])
        coefficients = np.clip(solve @ scores(dataset.on_plane(points), weights).reshape(len(nodes), -1), -1e30, 1e30)
        return {
            "coefficients": np.ascontiguousarray(coefficients.T, np.float32).ravel(),
            "frames": len(weights),
            "colour": tint,
            "dashed": dashed,
        }

    def scene(self, surfaces: list[dict[str, Any]], keys: list[dict[str, Any]]) -> Scene:
        """The player draws the rows, over the first surface's probabilities."""
        traces = [*self.sample.class_keys, *self.sample.test_key, *keys]
        return self._scene([surfaces[0] | {"shaded": True}, *surfaces[1:]], traces)

    def race_scene(self, surfaces: list[dict[str, Any]], keys: list[dict[str, Any]]) -> Scene:
        """Colours tell the runs apart, so the classes get grey shapes."""
        labels, markers = self.sample.rows.y, []
        size = 9 if len(labels) <= 400 else 7
        for k, name in enumerate(self.sample.dataset.class_names):
            x, y = self.positions[(labels == k) & ~self.sample.is_test].T.copy()
            markers.append(dots(x, y, name, GREY, _SHAPES[k % len(_SHAPES)], size, showlegend=k < MOST_KEYS))
        return self._scene(surfaces, [*markers, *keys]) | {"rows": None}

    def _scene(self, surfaces: list[dict[str, Any]], traces: list[dict[str, Any]]) -> Scene:
        dataset = self.sample.dataset
        axes = [self._axis(place) for place in range(len(dataset.axes))]
        kind, up = ("plane", axes[1]) if len(axes) == 2 else ("line", probability_axis())
        chart = self.sample.figure(self._title, traces, axes[0], up, self.box)
        x, y = self.positions.T.copy()
        scene = self.sample.scene(kind, chart, self.box, x=x, y=y)
        return scene | {"degree": dataset.terms.degree, "surfaces": surfaces}

    def _axis(self, place: int) -> dict[str, Any]:
        dataset = self.sample.dataset
        j = dataset.axes[place]
        plain = axis(dataset.terms.inputs[j], showgrid=False)
        if dataset.schema[dataset.terms.owners[j].name].kind != "date":
            return plain
        days = np.unique(np.linspace(self.box[0, place], self.box[1, place], 7)[1::2].round())
        dates = days.astype("int64").astype("datetime64[D]").astype(str).tolist()
        return plain | {"tickvals": days, "ticktext": dates, "tickangle": -90 * place}

    @property
    def _title(self) -> str:
        if len(self.sample.dataset.terms.inputs) > 2:
            return "A slice: the other features held at the mean"
        return "Decision boundary"


@cache
def _interpolation(degree: int) -> tuple[Floats, Floats]:
    """Points (u, v), and the matrix that turns a polynomial's values there into its coefficients."""
    ticks = np.cos(np.pi * np.arange(degree + 1) / degree)
    u, v = (values.ravel() for values in np.meshgrid(ticks, ticks))
    powers = np.column_stack([u**a * v**b for a in range(degree + 1) for b in range(degree + 1 - a)])
    return np.column_stack([u, v]), np.linalg.pinv(powers)
