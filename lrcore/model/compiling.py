"""How Numba turns the formulas and the loops into machine code."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numba import njit, types
from numba.extending import overload, register_jitable

from lrcore.model import Floats

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"fastmath": {"reassoc", "contract", "arcp"}, "error_model": "numpy"}
_SOURCES = "model/compiling", "model/formulas", "model/loops", "model/prefetch", "model/rows", "optim/rules"
_TEXT = b"".join((Path(__file__).parents[1] / f"{name}.py").read_bytes() for name in _SOURCES)
_DIGEST = hashlib.sha256(_TEXT).hexdigest()[:8]


def formula(function: Function) -> Function:
    """It stays a plain Python function, and is also compiled into every kernel that calls it."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def ordered_formula(function: Function) -> Function:
    """A formula whose sums keep their order. That rules out vector instructions, which are slow on scattered data."""
    return register_jitable(forceinline=True, fastmath={"contract"}, error_model="numpy")(function)


def array_formula(function: Function) -> Function:
    """A formula that returns an array. A kernel lends it one as `out`, as one may to a NumPy function."""
    return register_jitable(forceinline=True, _nrt=True, **_OPTIONS)(function)


def by_layout(dense: Callable[..., Any], sparse: Callable[..., Any]) -> Callable[..., Any]:
    """A formula in two versions. Its first argument, the table, decides which of them a kernel is compiled with."""

    def either(X: Any, *others: Any) -> Any:
        return (dense if isinstance(X, np.ndarray) else sparse)(X, *others)

    @overload(either, strict=False, jit_options={"forceinline": True, **_OPTIONS})
    def _choose(X, *others):  # type: ignore[no-untyped-def]
        return dense if isinstance(X, types.Array) else sparse

    return either


def kernel(function: Function) -> Function:
    """A compiled loop that Python calls.

    Kernels are serial and release the GIL, because Numba's own thread pool aborts when two visitors enter it. They
    allocate nothing, so reference counting is off (`_nrt`): it would cost more than a short row's arithmetic.
    """
    # Numba's cache watches only the kernel's own file. The name under which it is cached must tell of the others.
    function.__qualname__ += f"_{_DIGEST}"
    return njit(cache=True, nogil=True, _nrt=False, **_OPTIONS)(function)


def entries(S: Floats, k: int, j: int, count: int) -> tuple[float, ...]:
    """S[:count, k, j] as a tuple."""
    return tuple(S[:count, k, j])


@overload(entries, prefer_literal=True, jit_options={"forceinline": True})
def _entries(S, k, j, count):  # type: ignore[no-untyped-def]
    """A compiled tuple's length must be known, so it is built one entry at a time while compiling."""
    last = count.literal_value - 1
    if last < 0:
        return lambda S, k, j, count: ()
    return lambda S, k, j, count: entries(S, k, j, last) + (S[last, k, j],)  # noqa: RUF005
