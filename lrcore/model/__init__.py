"""The maths: formulas.py to be read, loops.py to be fast, and the objective that is built from them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Real = Any  # a number, or an array of them that is treated entry by entry
