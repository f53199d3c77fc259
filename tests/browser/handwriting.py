"""Digits as a pen draws them. Each is a list of strokes, with x and y from 0 to 100 and y downwards."""

import numpy as np
from scipy.interpolate import make_interp_spline

# A comma parts points, a bar makes a corner, and a semicolon lifts the pen.
SHAPES = [
    (0, "50 0, 24 20, 20 65, 45 100, 76 75, 78 25, 46 2"),
    (1, "52 0, 49 50, 50 100"),
    (1, "28 32, 58 0 | 58 0, 57 100"),
    (2, "22 22, 48 0, 73 22, 55 62, 20 98 | 20 98, 82 97"),
    (3, "24 10, 52 0, 72 20, 44 46 | 44 46, 77 68, 56 98, 20 90"),
    (4, "58 0, 14 66 | 14 66, 86 66; 62 20, 60 100"),
    (4, "28 0, 20 55 | 20 55, 82 54; 68 2, 66 100"),
    (5, "76 0, 30 2 | 30 2, 25 44 | 25 44, 58 40, 77 68, 54 98, 20 90"),
    (6, "66 0, 34 28, 22 74, 48 100, 76 76, 54 52, 24 70"),
    (7, "18 2, 80 0 | 80 0, 40 100"),
    (7, "25 20, 75 20 | 75 20, 45 85"),
    (7, "20 2, 76 0 | 76 0, 44 100; 34 52, 84 50"),
    (8, "70 12, 48 0, 27 20, 50 47, 75 76, 50 100, 24 78, 50 47, 70 12"),
    (9, "73 14, 48 0, 23 24, 46 46, 74 18 | 74 18, 74 68, 54 99, 26 90"),
    (9, "73 12, 48 0, 23 24, 46 45, 74 14 | 74 14, 68 100"),
]


def strokes(shape, points=8):
    return [np.concatenate([_curve(part, points) for part in stroke.split("|")]) for stroke in shape.split(";")]


def _curve(text, points):
    knots = np.array([point.split() for point in text.split(",")], float)
    spline = make_interp_spline(np.linspace(0, 1, len(knots)), knots, k=min(2, len(knots) - 1))
    return spline(np.linspace(0, 1, (len(knots) - 2) * points + 2))
