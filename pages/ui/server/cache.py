"""A cache bounded in bytes, in which a value that many ask for at once is made only once."""

import sys
import threading
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import is_dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached
from scipy import sparse

T = TypeVar("T")
RESULTS = 64 * 2**20  # bytes, which hold a full race of the largest traces and what is drawn from them
OBJECTS = 20_000  # bytes, for the Python objects around an entry's arrays


class _NotToBeShared(Exception):
    """Carries a value past cachetools, which stores whatever is returned."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _make(key: Hashable, make: Callable[[], Any], keep: Callable[[Any], bool]) -> Any:
    value = make()
    if not keep(value):
        raise _NotToBeShared(value)
    return value


class Cache:
    def __init__(self, size: int) -> None:
        self._values: LRUCache[Hashable, Any] = LRUCache(size, getsizeof=lambda value: OBJECTS + size_of(value))
        self._lock = threading.Condition()
        self._make_once = cached(self._values, key=lambda key, make, keep: key, condition=self._lock)(_make)

    @property
    def used(self) -> float:
        return self._values.currsize

    def peek(self, key: Hashable) -> Any:
        with self._lock:
            return self._values.get(key)

    def get(self, key: Hashable, make: Callable[[], T], keep: Callable[[T], bool] = lambda value: True) -> T:
        """Those who ask meanwhile wait for the value. If `make` raises or `keep` refuses it, the next makes its own."""
        try:
            return self._make_once(key, make, keep)
        except _NotToBeShared as refused:
            return refused.value

    def put(self, key: Hashable, value: T) -> T:
        with self._lock, suppress(ValueError):  # too large to keep
            self._values[key] = value
        return value


def size_of(value: Any) -> int:
    """In bytes. What several parts of `value` share is counted once."""
    seen, waiting, total = set(), [value], 0
    while waiting:
        part = waiting.pop()
        if id(part) not in seen:
            seen.add(id(part))
            waiting += _parts(part)
            total += _own_size(part)
    return total


def _parts(value: Any) -> Iterable[Any]:
    if isinstance(value, sparse.csr_array):
        return value.data, value.indices, value.indptr
    if isinstance(value, dict):
        return value.values()
    if is_dataclass(value):
        return vars(value).values()
    return value if isinstance(value, list | tuple) else ()


def _own_size(value: Any) -> int:
    if isinstance(value, np.ndarray) and value.dtype == object:  # it only points to its messages
        return value.nbytes + sum(map(sys.getsizeof, value.flat))
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, pd.DataFrame):
        return int(value.memory_usage(deep=True).sum())
    return sys.getsizeof(value)
