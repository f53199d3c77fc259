"""Generated two-feature datasets."""

import numpy as np
import pandas as pd

from lrcore.experiment import Source
from lrcore.model import Floats, Ints
from lrcore.reading.table import Table

LEAST_CLASS_ROWS = 3


def generate(source: Source) -> Table:
    rng = np.random.default_rng(source.data_seed)
    classes = source.classes if source.dataset == "blobs" else 2
    shares = np.full(classes, 1 - source.balance, dtype=float)
    shares[-1] = source.balance
    counts = np.maximum(LEAST_CLASS_ROWS, np.round(shares / shares.sum() * source.size).astype(int))
    counts[counts.argmax()] += source.size - counts.sum()
    y = rng.permutation(np.repeat(np.arange(classes), counts))
    shape = _SHAPES[source.dataset](y, rng.random(len(y)), rng)
    jitter = rng.standard_normal(len(y)) + 1j * rng.standard_normal(len(y))
    points = shape + _BLUR[source.dataset] * source.noise * jitter
    return Table(pd.DataFrame({"x1": points.real, "x2": points.imag, "class": y}), known_target="class")


# Each shape places its points in the complex plane, where exp(i * angle) goes round a circle. `t` is uniform in [0, 1).
def _blobs(y: Ints, t: Floats, rng: np.random.Generator) -> np.ndarray:
    first_angle, radius = 3.8, 0.15  # two blobs lie at the lower left and the upper right
    centres = np.exp(1j * (2 * np.pi * y / (y.max() + 1) + first_angle))
    return centres + radius * np.sqrt(t) * np.exp(2j * np.pi * rng.random(len(y)))


def _moons(y: Ints, t: Floats, rng: np.random.Generator) -> np.ndarray:
    return np.where(y == 0, np.exp(1j * np.pi * t), 1 + 0.5j - np.exp(1j * np.pi * t))


def _circles(y: Ints, t: Floats, rng: np.random.Generator) -> np.ndarray:
    return np.where(y == 0, 1.0, 0.5 * np.sqrt(rng.random(len(y)))) * np.exp(2j * np.pi * t)


def _xor(y: Ints, t: Floats, rng: np.random.Generator) -> np.ndarray:
    gap = 0.05  # between a square and the axes
    corner = gap + t + 1j * (gap + rng.random(len(y)))
    quarter_turns = y + 2 * rng.integers(0, 2, len(y))
    return corner * 1j**quarter_turns


def _spiral(y: Ints, t: Floats, rng: np.random.Generator) -> np.ndarray:
    inner_radius, half_turns = 0.1, 2.5
    return (inner_radius + t) * np.exp(1j * np.pi * (half_turns * t + y))


_SHAPES = {"blobs": _blobs, "moons": _moons, "circles": _circles, "xor": _xor, "spiral": _spiral}
# So that the same noise looks alike on all of them.
_BLUR = {"blobs": 3.0, "moons": 1.25, "circles": 0.9, "xor": 0.9, "spiral": 0.45}
