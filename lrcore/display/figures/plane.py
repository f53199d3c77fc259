"""The data on the plane of one or two features, and what the player needs to paint a model over it.

On the plane every term is f(x) * g(y). So whatever the scaling, the slice and the terms, a score is a weighted sum of
products of a few factors along each axis, and the player paints from those factors and their coefficients.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import qr

from lrcore.display.figures.axes import Axis
from lrcore.display.figures.sample import MOST_KEYS, Sample, Scene, probability_axis
from lrcore.display.figures.style import GREY, INK, dots
from lrcore.model import Floats
from lrcore.model.scores import scores

_SHAPES = ("circle", "square-open", "x", "triangle-up-open", "cross")
STOPS = 400  # along an axis, at which the factors are given; the player joins them by straight lines
BAND = 0.8  # the share of a level's band that its rows are spread over
SMALLEST_MARKER, LARGEST_MARKER = 4, 26  # pixels across, where the area shows the cases


@dataclass(frozen=True, eq=False)
class Plane:
    sample: Sample

    @cached_property
    def axes(self) -> list[Axis]:
        return [Axis(self.sample.dataset, j) for j in self.sample.dataset.axes]

    @cached_property
    def positions(self) -> Floats:
        raw = self.sample.dataset.terms.raw(self.sample.rows.X)
        places = [axis.positions(raw[:, axis.j]) for axis in self.axes]
        for place, axis in enumerate(self.axes):
            if axis.column.levels:
                places[place] += BAND * self._within_band(place)
        return np.column_stack(places if len(places) == 2 else [*places, self.sample.strips])

    def _within_band(self, place: int) -> Floats:
        """Offsets from -0.5 to 0.5. Beside a number, each class has a lane, so that a rare one is not buried."""
        sample = self.sample
        if sample.is_piled:
            return np.zeros(len(sample.rows.y))
        anywhere = np.random.RandomState(place).random_sample(len(sample.rows.y))
        if all(axis.column.levels for axis in self.axes):
            return anywhere - 0.5
        return (sample.rows.y + 0.1 + BAND * anywhere) / len(sample.dataset.classes) - 0.5

    @cached_property
    def box(self) -> Floats:
        """[[left, bottom], [right, top]]"""
        own = self.positions[self.sample.rows.ids >= 0]
        low, high = own.min(axis=0), own.max(axis=0)
        pad = np.where(high > low, 0.06 * (high - low), 1.0)
        box = np.array(
            [np.minimum(low - pad, self.positions.min(axis=0)), np.maximum(high + pad, self.positions.max(axis=0))]
        )
        for place, axis in enumerate(self.axes):
            if axis.column.levels:
                box[:, place] = -0.5, 1.5
        if len(self.axes) == 1:
            box[:, 1] = self.sample.strips.min() - (0.13 if self.sample.is_piled else 0.04), 1.13
        return box

    def point_at(self, x: float, y: float) -> tuple[float, float]:
        """The values of a point that is put there by hand. With one axis, the height means nothing."""
        places = zip(self.axes, (x, y), self.box.T, strict=False)
        values = [axis.short_value(position, *ends) for axis, position, ends in places]
        return values[0], values[1] if len(values) == 2 else round(y, 3)

    @property
    def _stops(self) -> Floats:
        return np.linspace(self.box[0], self.box[1], STOPS)

    @cached_property
    def _factors(self) -> list[Floats]:
        """Across and up, each shaped (stops, factors). Without a second axis, nothing changes upwards."""
        found = [axis.factors(self._stops[:, place]) for place, axis in enumerate(self.axes)]
        return found if len(found) == 2 else [*found, np.ones((2, 1))]

    @cached_property
    def _probes(self) -> tuple[Floats, Floats]:
        """The terms at a few points, and the matrix that turns a score's values there into its coefficients."""
        chosen = [qr(factors.T, mode="r", pivoting=True)[1][: factors.shape[1]] for factors in self._factors]
        across, up = (factors[stops] for factors, stops in zip(self._factors, chosen, strict=True))
        grid = np.meshgrid(*chosen, indexing="ij")
        points = [axis.values(self._stops[grid[place].ravel(), place]) for place, axis in enumerate(self.axes)]
        return self.sample.dataset.on_plane(np.column_stack(points)), np.linalg.inv(np.kron(across, up))

    def surface(self, weights: Floats, tint: str = INK, dashed: bool = False) -> dict[str, Any]:
        """For each frame and class, the coefficient of each factor across times each factor up."""
        X, solve = self._probes
        coefficients = np.clip(solve @ scores(X, weights).reshape(len(X), -1), -1e30, 1e30)
        return {
            "coefficients": np.ascontiguousarray(coefficients.T, np.float32).ravel(),
            "frames": len(weights),
            "colour": tint,
            "dashed": dashed,
        }

    def scene(self, surfaces: list[dict[str, Any]], keys: list[dict[str, Any]]) -> Scene:
        """The player draws the rows, over the first surface's probabilities."""
        traces = [*self.sample.class_keys, *self.sample.row_keys, *keys]
        return self._scene([surfaces[0] | {"shaded": True}, *surfaces[1:]], traces)

    def race_scene(self, surfaces: list[dict[str, Any]], keys: list[dict[str, Any]]) -> Scene:
        """Colours tell the runs apart, so the classes get grey shapes."""
        markers = []
        for k, name in enumerate(self.sample.dataset.class_names):
            spots, look = self._spots((self.sample.rows.y == k) & ~self.sample.is_test)
            x, y = spots.T.copy()
            marker = dots(x, y, name, GREY, _SHAPES[k % len(_SHAPES)], showlegend=k < MOST_KEYS)
            markers.append(marker | {"marker": marker["marker"] | look})
        return self._scene(surfaces, [*markers, *keys]) | {"rows": None}

    def _spots(self, is_wanted: np.ndarray) -> tuple[Floats, dict[str, Any]]:
        """Where some rows lie, and how they look. Counted rows on one spot share a marker, sized by their cases."""
        rows = self.sample.rows
        if not self.sample.dataset.counted:
            return self.positions[is_wanted], {"size": 9 if len(rows.y) <= 400 else 7}
        spots, places = np.unique(self.positions, axis=0, return_inverse=True)
        cases = np.bincount(places, rows.counts * is_wanted)
        sizes = LARGEST_MARKER * np.sqrt(cases / np.bincount(places, rows.counts).max())
        return spots[cases > 0], {"size": sizes[cases > 0].clip(SMALLEST_MARKER), "opacity": 0.7}

    def _scene(self, surfaces: list[dict[str, Any]], traces: list[dict[str, Any]]) -> Scene:
        axes = [axis.layout(self.box[:, place], upright=place == 1) for place, axis in enumerate(self.axes)]
        kind, up = ("plane", axes[1]) if len(axes) == 2 else ("line", probability_axis())
        chart = self.sample.figure(self._title, traces, axes[0], up, self.box)
        x, y = self.positions.T.copy()
        scene = self.sample.scene(kind, chart, self.box, x=x, y=y)
        return scene | {"factors": [factors.astype(np.float32, "C") for factors in self._factors], "surfaces": surfaces}

    @property
    def _title(self) -> str:
        if len(self.sample.dataset.terms.inputs) > 2:
            return "A slice: the other features held at the mean"
        return "Decision boundary"
