"""A clock that stands still while Numba compiles, so that a time limit is spent on training alone."""

import threading
import time

from numba.core import event


class _Compiling(event.Listener):
    """Counts the seconds in which any thread holds the compiler's lock, or waits for it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.depth, self.since, self.seconds = 0, 0.0, 0.0

    def on_start(self, _: event.Event) -> None:
        with self.lock:
            if self.depth == 0:
                self.since = time.perf_counter()
            self.depth += 1

    def on_end(self, _: event.Event) -> None:
        with self.lock:
            self.depth -= 1
            if self.depth == 0:
                self.seconds += time.perf_counter() - self.since


_compiling = _Compiling()
event.register("numba:compiler_lock", _compiling)


def now() -> float:
    with _compiling.lock:
        return (_compiling.since if _compiling.depth else time.perf_counter()) - _compiling.seconds
