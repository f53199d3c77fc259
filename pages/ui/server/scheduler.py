"""Who may compute now, and how much memory they may hold. All waiting for the processor is declared here.

Work queues in lanes, so that it only ever waits for work of its own kind. Nobody holds two turns of one lane.
"""

import gc
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from lrcore import DataError, limits
from pages.ui.server.cache import size_of

T = TypeVar("T")

HEAVY = 300_000_000  # in the units of `lrcore.model.cost.work`: about an eighth of a second
CHECK_EVERY = 0.5  # seconds
CELL = 8  # bytes


class Lane:
    """A queue, of which `width` are served at once."""

    def __init__(self, width: int) -> None:
        self.width = width
        self._places = threading.Semaphore(width)

    @contextmanager
    def turn(self, while_waiting: Callable[[], object] = lambda: None) -> Iterator[None]:
        """`while_waiting` is called now and then, and leaves the queue by raising."""
        while not self._places.acquire(timeout=CHECK_EVERY):
            while_waiting()
        try:
            yield
        finally:
            self._places.release()

    def give_way(self) -> None:
        """In the middle of a turn, let one who is waiting go first."""
        self._places.release()
        time.sleep(0.0002)  # long enough for another thread to wake
        self._places.acquire()


class Budget:
    """Memory that visitors share. A holder counts for as long as it is alive, so nothing has to be given back."""

    def __init__(self, limit: float, size_of: Callable[[Any], float], refusal: str) -> None:
        self.limit = limit
        self._size_of = size_of
        self._refusal = refusal
        self._holders: WeakValueDictionary[int, Any] = WeakValueDictionary()

    def count_in(self, holder: object) -> None:
        self._holders[id(holder)] = holder

    def holders(self) -> list[Any]:
        found = [reference() for reference in self._holders.valuerefs()]  # a snapshot: others may be adding
        return [holder for holder in found if holder is not None]

    def admit(self, size: float) -> None:
        """Refuse with a DataError unless there is room for this much more."""
        if self._has_room_for(size):
            return
        gc.collect()  # what departed visitors held may be waiting for it
        if not self._has_room_for(size):
            raise DataError(self._refusal)

    def _has_room_for(self, size: float) -> bool:
        return sum(map(self._size_of, self.holders())) + size <= self.limit


# Work inside a rerun. Thirty short pieces end sooner two at a time than all fighting for the interpreter.
# Heavy ones queue apart, which bounds their memory and keeps them from holding up the short ones.
short_work = Lane(2)
heavy_work = Lane(2)

# Work beside the pages. One core stays free for everybody's reruns.
long_jobs = Lane(max(1, (os.cpu_count() or 1) - 1))
_job_threads = ThreadPoolExecutor(32, thread_name_prefix="job")

# Reading and preparing briefly take several times the memory that stays. A large file must not hold up built-in data.
loading_uploads = Lane(1)
loading_built_in = Lane(1)

upload_bytes = Budget(
    limits.UPLOADS_MB * 2**20,
    lambda upload: upload.size,
    "The server has no room for this much data just now. Try again in a few minutes, or use a smaller file.",
)
built_in_cells = Budget(
    3 * limits.BUILT_IN_CELLS,
    lambda dataset: size_of([dataset.train.X, dataset.test.X, dataset.texts]) / CELL,
    "The server is busy with other large experiments. Try again in a minute.",
)


def lane_for(cost: float) -> Lane:
    return short_work if cost < HEAVY else heavy_work


def start_job(work: Callable[[], T]) -> Future[T]:
    """`work` should call `long_jobs.give_way` often, so that a short job never waits for the whole of a long one."""

    def in_turn() -> T:
        with long_jobs.turn():
            return work()

    return _job_threads.submit(in_turn)
