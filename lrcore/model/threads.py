"""Share a pass over many rows between the processor's cores."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

S = TypeVar("S")
T = TypeVar("T")

WORTH_SHARING = 600_000  # multiplications; below this, waking a thread costs more than it saves
WORK_PER_PART = 4_000_000
MOST_PARTS = 8
count = min(MOST_PARTS, os.cpu_count() or 1)  # a server that must keep its cores for other visitors sets this to 1
_thread = threading.local()  # one that works beside another must not take that one's core too


@cache
def _helpers() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MOST_PARTS, thread_name_prefix="lrcore")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_helpers.cache_clear)  # a fork inherits the pool without its threads


def parts(work: int) -> int:
    """How many parts a pass is cut into. It depends on the data alone, so the sums are the same on any machine."""
    return 1 if work < WORTH_SHARING else min(MOST_PARTS, 1 << max(1, (work // WORK_PER_PART).bit_length() - 1))


def over_rows(task: Callable[[int, int], T], rows: int, work: int) -> list[T]:
    """The results of task(first, last) on consecutive parts of the rows."""
    pieces = parts(work)
    if pieces == 1:
        return [task(0, rows)]
    workers = 1 if getattr(_thread, "beside", False) else min(count, pieces)

    def share(worker: int) -> list[T]:
        mine = range(pieces * worker // workers, pieces * (worker + 1) // workers)
        return [task(rows * piece // pieces, rows * (piece + 1) // pieces) for piece in mine]

    others = [_helpers().submit(share, worker) for worker in range(1, workers)]
    return share(0) + [result for other in others for result in other.result()]


def pipelined(finish: Callable[[S], T], items: Iterator[S]) -> Iterator[T]:
    """map(finish, items), with each item finished on another core while the next is being made."""
    if count == 1:
        yield from map(finish, items)
        return
    with ThreadPoolExecutor(1, initializer=setattr, initargs=(_thread, "beside", True)) as helper:
        pending = helper.submit(finish, next(items))
        for item in items:
            ready, pending = pending, helper.submit(finish, item)
            yield ready.result()
        yield pending.result()
