"""How Numba turns the formulas and the loops into machine code."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from numba import njit
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy"}
_SOURCES = "model/compiling", "model/formulas", "model/loops", "model/prefetch", "optim/rules"
_TEXT = b"".join((Path(__file__).parents[1] / f"{name}.py").read_bytes() for name in _SOURCES)
_DIGEST = hashlib.sha256(_TEXT).hexdigest()[:8]


def formula(function: Function) -> Function:
    """It stays a plain Python function, and is also compiled into every kernel that calls it."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def array_formula(function: Function) -> Function:
    """A formula that returns an array. A kernel lends it one as `out`, as one may to a NumPy function."""
    return register_jitable(forceinline=True, _nrt=True, **_OPTIONS)(function)


def kernel(function: Function) -> Function:
    """A compiled loop that Python calls.

    Kernels are serial and release the GIL, because Numba's own thread pool aborts when two visitors enter it. They
    allocate nothing, so reference counting is off (`_nrt`): it would cost more than a short row's arithmetic.
    """
    # Numba's cache watches only the kernel's own file. The name under which it is cached must tell of the others.
    function.__qualname__ += f"_{_DIGEST}"
    return njit(cache=True, nogil=True, _nrt=False, **_OPTIONS)(function)
