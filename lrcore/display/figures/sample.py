"""The rows that the stage draws, and what all its views have in common."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from lrcore.data.prepare import Dataset, Rows
from lrcore.display.figures.style import GREY, INK, Figure, axis, colour, dots, faded, figure, jitter, line
from lrcore.grammar import told_apart
from lrcore.model import Floats, Ints

Scene = dict[str, Any]

MOST_POINTS = 800
MOST_NUMBERS = 100_000  # of the drawn rows' terms, and again of the weights, sent to the browser
MOST_KEYS = 10  # classes named in a legend
NAME_LENGTH = 14  # of a class, on an axis
LEFT_MARGIN = 58
MOST_PILED = 150  # counted rows; more are spread out like any others
# Factors across and up for scores that are straight: the coefficients are those of 1, v, u and uv, from -1 to 1.
STRAIGHT = [[[1, -1], [1, 1]], [[1, -1], [1, 1]]]
CASES_KEY = dots([None], [None], "area: cases", GREY)
PALE_TEST_KEY = dots([None], [None], "paler: test", faded(GREY, 0.4))
TEST_KEY = dots([None], [None], "test", GREY, "diamond-open")
MISTAKE_KEY = dots([None], [None], "mistake", INK, "circle-open")


def most_frames(dataset: Dataset) -> int:
    scored = 1 if len(dataset.classes) == 2 else len(dataset.classes)
    most = 2 * MOST_NUMBERS if dataset.texts else MOST_NUMBERS  # the weights of words are sent in half the bytes
    return max(6, most // (scored * (dataset.train.X.shape[1] + 1)))


@dataclass(frozen=True, eq=False)
class Sample:
    dataset: Dataset
    picked: int = 0  # a training row that must be drawn

    @cached_property
    def _places(self) -> tuple[Ints, Ints]:
        """Of the training and the test rows. The split has shuffled them, so the first are a random sample."""
        train, test = self.dataset.train, self.dataset.test
        most = min(MOST_POINTS, max(60, MOST_NUMBERS // max(1, train.X.size // len(train.y))))
        share = min(1.0, most / (len(train.y) + len(test.y)))
        first_train, first_test = (_first(len(rows.y), share) for rows in (train, test))
        return np.union1d(first_train, [self.picked, *np.flatnonzero(train.ids < 0)]), first_test

    @cached_property
    def rows(self) -> Rows:
        in_train, in_test = self._places
        X, y, ids, counts = (
            [train[in_train], test[in_test]] for train, test in zip(self.dataset.train, self.dataset.test, strict=True)
        )
        return Rows(
            sparse.vstack(X, format="csr") if self.dataset.texts else np.vstack(X),
            np.concatenate(y),
            np.concatenate(ids),
            np.concatenate(counts),
        )

    @property
    def picked_place(self) -> int:
        """Among the drawn rows."""
        return int(self._places[0].searchsorted(self.picked))

    @cached_property
    def is_test(self) -> np.ndarray:
        return np.arange(len(self.rows.y)) >= len(self._places[0])

    @property
    def is_piled(self) -> bool:
        """Counted rows with the same values stay on one spot, where the player draws them as the slices of a disc."""
        return self.dataset.counted and len(self.rows.y) <= MOST_PILED

    @property
    def offsets(self) -> Floats:
        """From -0.5 to 0.5, across a strip."""
        return np.zeros(len(self.rows.y)) if self.is_piled else jitter(len(self.rows.y))

    @cached_property
    def strips(self) -> Floats:
        """Heights beside a probability curve: at 0 and 1, or in a strip for each class below 0."""
        offsets, y, classes = self.offsets, self.rows.y, len(self.dataset.classes)
        return y + 0.16 * offsets if classes == 2 else -0.03 - (y + 0.5 + 0.6 * offsets) * 0.4 / classes

    @property
    def short_names(self) -> list[str]:
        return told_apart(self.dataset.classes, NAME_LENGTH)

    @property
    def class_keys(self) -> list[dict[str, Any]]:
        names = self.dataset.class_names[:MOST_KEYS]
        return [dots([None], [None], name, colour(k)) for k, name in enumerate(names)]

    @property
    def row_keys(self) -> list[dict[str, Any]]:
        if self.dataset.counted:
            return [CASES_KEY, PALE_TEST_KEY] if self.is_test.any() else [CASES_KEY]
        return [TEST_KEY] if self.is_test.any() else []

    def figure(
        self,
        title: str,
        traces: list[dict[str, Any]],
        x: dict[str, Any],
        y: dict[str, Any],
        box: Floats,
        left: int = LEFT_MARGIN,
    ) -> Figure:
        """Ranges and margins are fixed, since the player paints over it. `box` is [[left, bottom], [right, top]]."""
        drawn, total = self.rows.cases.total, self.dataset.train.cases.total + self.dataset.test.cases.total
        if drawn < total:
            title = f"{title} (a sample of {drawn:,} of {total:,} {self.dataset.unit}s)"
        x = x | {"range": box[:, 0].tolist(), "automargin": False}
        y = y | {"range": box[:, 1].tolist(), "automargin": False}
        return figure(title, traces, x, y, margin={"l": left, "r": 10, "t": 6, "b": 46})

    def scene(self, kind: str, chart: Figure, box: Floats, **coordinates: Floats) -> Scene:
        """`coordinates` are the rows' x and y, as far as they do not depend on the weights."""
        classes = self.dataset.class_names
        counts = self.rows.counts if self.dataset.counted else None
        return {
            "kind": kind,
            "figure": chart,
            "box": box,
            "classes": classes,
            "shortNames": self.short_names,
            "colours": [colour(k) for k in range(len(classes))],
            "rows": {"label": self.rows.y, "id": self.rows.ids, "test": self.is_test, "count": counts, **coordinates},
            "surfaces": [],
        }


def stroke_key(name: str, tint: str, dash: str = "solid") -> dict[str, Any]:
    """For the legend alone: the player draws the line."""
    return line([None], [None], name, tint, dash)


def probability_axis() -> dict[str, Any]:
    return axis("probability", tickvals=[0, 0.25, 0.5, 0.75, 1])


def _first(rows: int, share: float) -> Ints:
    """The places of the first `share` of some rows: at least one, if there is one."""
    return np.arange(rows)[: max(1, round(rows * share))]
