"""The stage: the data on a plane, and what the player needs to paint a model over it.

The player knows nothing of scaling, slices or terms. On the plane each score is a polynomial in the two coordinates,
and that polynomial's coefficients are all that it gets.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from lrcore.data.prepare import Dataset, Rows
from lrcore.display.figures.style import GREY, INK, Figure, axis, colour, dots, figure, jitter, line
from lrcore.grammar import counted
from lrcore.model import Floats, Ints
from lrcore.model.scores import probabilities, scores

MOST_POINTS = 800
MOST_NUMBERS = 100_000  # of the drawn rows' terms, and again of the weights, sent to the browser
_MARGIN = {"l": 58, "r": 10, "t": 6, "b": 46}


@dataclass(frozen=True, eq=False)
class Stage:
    dataset: Dataset
    picked: int = 0  # a training row that must be drawn

    @cached_property
    def drawn(self) -> tuple[Ints, Ints]:
        """Of the training and the test rows. The split has shuffled them, so the first are a random sample."""
        train, test = self.dataset.train, self.dataset.test
        most = min(MOST_POINTS, max(60, MOST_NUMBERS // train.X.shape[1]))
        share = min(1.0, most / (len(train.y) + len(test.y)))
        first_train, first_test = (_first(len(rows.y), share) for rows in (train, test))
        return np.union1d(first_train, [self.picked, *np.flatnonzero(train.ids < 0)]), first_test

    @cached_property
    def rows(self) -> Rows:
        pairs = zip(self.dataset.train, self.dataset.test, strict=True)
        return Rows._make(np.concatenate([train[self.drawn[0]], test[self.drawn[1]]]) for train, test in pairs)

    @cached_property
    def is_test(self) -> np.ndarray:
        return np.arange(len(self.rows.y)) >= len(self.drawn[0])

    @cached_property
    def positions(self) -> Floats:
        raw = self.dataset.terms.raw(self.rows.X)[:, self.dataset.axes]
        return raw if len(self.dataset.axes) == 2 else np.column_stack([raw, self._strips])

    @cached_property
    def box(self) -> Floats:
        """[[left, bottom], [right, top]]"""
        own = self.positions[self.rows.ids >= 0]
        low, high = own.min(axis=0), own.max(axis=0)
        pad = np.where(high > low, 0.06 * (high - low), 1.0)
        box = np.array(
            [np.minimum(low - pad, self.positions.min(axis=0)), np.maximum(high + pad, self.positions.max(axis=0))]
        )
        if len(self.dataset.axes) == 1:
            box[:, 1] = self._strips.min() - 0.04, 1.13
        return box

    def most_frames(self, classes: int) -> int:
        return max(6, MOST_NUMBERS // (classes * (self.dataset.train.X.shape[1] + 1)))

    def model(self, weights: Floats, tint: str = INK, dashed: bool = False) -> dict[str, Any]:
        """For each frame and class, the coefficients of u^a v^b, with u and v running from -1 to 1 across the box."""
        nodes, solve = _interpolation(self.dataset.terms.degree)
        points = self.box[0] + (nodes + 1) / 2 * (self.box[1] - self.box[0])
        coefficients = np.clip(
            solve @ scores(self.dataset.on_plane(points), weights).reshape(len(nodes), -1), -1e30, 1e30
        )
        return {
            "coefficients": np.ascontiguousarray(coefficients.T, np.float32).ravel(),
            "colour": tint,
            "dashed": dashed,
        }

    def scene(
        self, models: list[dict[str, Any]], keys: list[dict[str, Any]], weights: Floats | None = None
    ) -> dict[str, Any]:
        """`weights` lets the player paint the first model's field and tell a row's probabilities."""
        dataset, (low, high) = self.dataset, self.box
        names = [dataset.terms.inputs[j] for j in dataset.axes]
        x = axis(names[0], range=[low[0], high[0]], automargin=False, showgrid=False)
        y = (
            axis(names[-1], range=[low[1], high[1]], automargin=False, showgrid=False)
            if len(names) == 2
            else _probability_axis(low[1], high[1])
        )
        tints = [colour(k) if weights is not None else GREY for k in range(len(dataset.classes))]
        chart = figure(self._titled(self._plane_title), [*self._markers(tints), *keys], x, y, margin=_MARGIN)
        kind = "plane" if len(names) == 2 else "line"
        return self._common(kind, chart, self.positions, weights) | {
            "box": self.box,
            "degree": dataset.terms.degree,
            "models": models,
        }

    def score_scene(self, weights: Floats, keys: list[dict[str, Any]]) -> dict[str, Any]:
        """Two classes, any number of features: the player slides each row to its score."""
        reach = float(np.clip(np.quantile(abs(scores(self.rows.X, weights[-1])), 0.9) * 1.3, 5, 30))
        z = np.linspace(-reach, reach, 121)
        curve = line(z, probabilities(z[:, None])[:, 1], "sigmoid", INK)
        classes = [dots([None], [None], name, colour(k)) for k, name in enumerate(self.dataset.class_names)]
        x = axis(
            "score z (farther rows wait at the edge)",
            range=[-reach, reach],
            automargin=False,
            zeroline=True,
            zerolinecolor=GREY,
        )
        chart = figure(
            self._titled("Each row's score"),
            [*classes, *self._test_key, curve, *keys],
            x,
            _probability_axis(-0.13, 1.13),
            margin=_MARGIN,
        )
        positions = np.column_stack([np.zeros(len(self._strips)), self._strips])
        return self._common("score", chart, positions, weights) | {
            "box": [[-reach, -0.13], [reach, 1.13]],
            "models": [],
        }

    @cached_property
    def _strips(self) -> Floats:
        """Heights for rows that have no second coordinate: at 0 and 1, or in a strip for each class below 0."""
        offsets, y, classes = jitter(len(self.rows.y)), self.rows.y, len(self.dataset.classes)
        return y + 0.16 * offsets if classes == 2 else -0.03 - (y + 0.5 + 0.6 * offsets) * 0.4 / classes

    @property
    def _plane_title(self) -> str:
        others = len(self.dataset.terms.inputs) - 2
        if others > 0:
            return f"A slice: {counted(others, 'other feature')} held at the mean"
        return "Decision boundary"

    def _titled(self, title: str) -> str:
        total = len(self.dataset.train.y) + len(self.dataset.test.y)
        if len(self.rows.y) < total:
            return f"{title} (a sample of {len(self.rows.y):,} of {total:,} rows)"
        return title

    @property
    def _test_key(self) -> list[dict[str, Any]]:
        return [_TEST_KEY] if self.is_test.any() else []

    def _markers(self, tints: list[str]) -> list[dict[str, Any]]:
        size, traces = 9 if len(self.rows.y) <= 400 else 7, []
        for k, name in enumerate(self.dataset.class_names):
            train, test = (
                self.positions[(self.rows.y == k) & (self.is_test == tested)].T.copy() for tested in (False, True)
            )
            symbol = "circle" if tints[k] != GREY else _SHAPES[k % len(_SHAPES)]
            traces.append(dots(train[0], train[1], name, tints[k], symbol, size, showlegend=k < 10))
            if tints[k] != GREY:
                traces.append(dots(test[0], test[1], "", tints[k], "diamond-open", size - 1))
        if tints[0] != GREY:
            traces += self._test_key
        return traces

    def _common(self, kind: str, chart: Figure, positions: Floats, weights: Floats | None) -> dict[str, Any]:
        classes, (x, y) = self.dataset.class_names, positions.T.copy()
        scene = {"kind": kind, "figure": chart, "classes": classes, "colours": [colour(k) for k in range(len(classes))]}
        if weights is None:
            return scene
        rows = {
            "x": x,
            "y": y,
            "label": self.rows.y,
            "id": self.rows.ids,
            "test": self.is_test,
            "terms": self.rows.X.astype(np.float32).ravel(),
        }
        return scene | {"rows": rows, "weights": weights.astype(np.float32).ravel(), "width": weights.shape[2]}


def _first(rows: int, share: float) -> Ints:
    """The places of the first `share` of some rows: at least one, if there is one."""
    return np.arange(rows)[: max(1, round(rows * share))]


@cache
def _interpolation(degree: int) -> tuple[Floats, Floats]:
    """Points (u, v), and the matrix that turns a polynomial's values there into its coefficients."""
    ticks = np.cos(np.pi * np.arange(degree + 1) / degree)
    u, v = (values.ravel() for values in np.meshgrid(ticks, ticks))
    powers = np.column_stack([u**a * v**b for a in range(degree + 1) for b in range(degree + 1 - a)])
    return np.column_stack([u, v]), np.linalg.pinv(powers)


def _probability_axis(low: float, high: float) -> dict[str, Any]:
    return axis("probability", range=[low, high], automargin=False, tickvals=[0, 0.25, 0.5, 0.75, 1])


_SHAPES = ("circle", "square-open", "x", "triangle-up-open", "cross")
_TEST_KEY = dots([None], [None], "test", GREY, "diamond-open")
MISTAKE_KEY = dots([None], [None], "mistake", INK, "circle-open")
