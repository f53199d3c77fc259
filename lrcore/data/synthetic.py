"""Generated two-feature datasets."""

import numpy as np
import pandas as pd

from lrcore.experiment import Source
from lrcore.model import Floats, Ints
from lrcore.reading.table import Table


def generate(source: Source) -> Table:
    rng = np.random.default_rng(source.data_seed)
    classes = source.classes if source.dataset == "blobs" else 2
    shares = np.array([1 - source.balance] * (classes - 1) + [source.balance])
    counts = np.maximum(3, np.round(shares / shares.sum() * source.size).astype(int))
    counts[counts.argmax()] += source.size - counts.sum()
    y = rng.permutation(np.repeat(np.arange(classes), counts))
    points = _SHAPES[source.dataset](y, rng.random(len(y)), rng) + _BLUR[source.dataset] * source.noise * (
        rng.standard_normal(len(y)) + 1j * rng.standard_normal(len(y))
    )
    return Table(pd.DataFrame({"x1": points.real, "x2": points.imag, "class": y}), known_target="class")


# Each shape places its points in the complex plane, where exp(i * angle) goes round a circle. `t` is uniform in [0, 1).
def _blobs(y: Ints, t: Floats, rng: np.random.Generator) -> np.ndarray:
    return np.exp(1j * (2 * np.pi * y / (y.max() + 1) + 3.8)) + 0.15 * np.sqrt(t) * np.exp(
        2j * np.pi * rng.random(len(y))
    )


def _moons(y: Ints, t: Floats, rng: np.random.Generator) -> np.ndarray:
    return np.where(y == 0, np.exp(1j * np.pi * t), 1 + 0.5j - np.exp(1j * np.pi * t))


def _circles(y: Ints, t: Floats, rng: np.random.Generator) -> np.ndarray:
    return np.where(y == 0, 1.0, 0.5 * np.sqrt(rng.random(len(y)))) * np.exp(2j * np.pi * t)


def _xor(y: Ints, t: Floats, rng: np.random.Generator) -> np.ndarray:
    corner = 0.05 + t + 1j * (0.05 + rng.random(len(y)))
    return corner * 1j ** (y + 2 * rng.integers(0, 2, len(y)))


def _spiral(y: Ints, t: Floats, rng: np.random.Generator) -> np.ndarray:
    return (0.1 + t) * np.exp(1j * np.pi * (2.5 * t + y))


_SHAPES = {"blobs": _blobs, "moons": _moons, "circles": _circles, "xor": _xor, "spiral": _spiral}
_BLUR = {
    "blobs": 3.0,
    "moons": 1.25,
    "circles": 0.9,
    "xor": 0.9,
    "spiral": 0.45,
}  # so that one noise looks alike on all
