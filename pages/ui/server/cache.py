"""A cache bounded in bytes, in which a value that many ask for at once is made only once."""

import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import is_dataclass
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
from cachetools import LRUCache

T = TypeVar("T")
OBJECTS = 20_000  # bytes, for the Python objects around an entry's arrays


class Cache:
    def __init__(self, size: int) -> None:
        self._values: LRUCache[Hashable, Any] = LRUCache(size, getsizeof=lambda value: OBJECTS + size_of(value))
        self._lock = threading.Lock()
        self._making: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()

    @property
    def used(self) -> float:
        return self._values.currsize

    def peek(self, key: Hashable) -> Any:
        with self._lock:
            return self._values.get(key)

    def get(self, key: Hashable, make: Callable[[], T], keep: Callable[[T], bool] = lambda value: True) -> T:
        with self._lock:
            if key in self._values:
                return self._values[key]
            making = self._making.setdefault(key, threading.Lock())
        with making:
            with self._lock:
                if key in self._values:
                    return self._values[key]
            value = make()
            return self.put(key, value) if keep(value) else value

    def put(self, key: Hashable, value: T) -> T:
        with self._lock, suppress(ValueError):  # too large to keep
            self._values[key] = value
        return value


def size_of(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, bytes | str):
        return len(value)
    if isinstance(value, pd.DataFrame):
        return int(value.memory_usage(deep=True).sum())
    if isinstance(value, dict) or is_dataclass(value):
        value = list((value if isinstance(value, dict) else vars(value)).values())
    return sum(map(size_of, value)) if isinstance(value, list | tuple) else 32
