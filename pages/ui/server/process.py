"""Set the server process up for a room full of visitors, once."""

import gc
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import streamlit as st
from threadpoolctl import threadpool_limits

from pages.ui.server import component, internals

_ready = threading.Event()
_first_visitor = threading.Lock()


def set_up() -> None:
    slot = st.empty()
    if _ready.is_set():
        return
    with slot:
        component.place("player", key="preload")  # the browser loads Plotly while the server loads its own libraries
    # On a thread of its own, because threadpoolctl holds on to its caller's thread, and so to that visitor.
    with _first_visitor, ThreadPoolExecutor(1) as thread:
        thread.submit(_configure).result()
    _ready.set()
    slot.empty()


@cache
def _configure() -> None:
    internals.send_without_delay()
    gc.disable()  # the libraries' objects live forever, so no collection need ever walk them
    try:
        from lrcore.model import threads
    finally:
        gc.freeze()
        gc.enable()
    # Each visitor has a thread already. One who took every core would slow all the others.
    threads.count = 1
    threadpool_limits(1)
    internals.keep_uploads_off_the_disk()
    threading.Thread(target=_compile_the_rest, daemon=True).start()


def _compile_the_rest() -> None:
    """The first screen compiles what it needs; the kernels behind later clicks follow while it is being read."""
    from lrcore import Experiment, run
    from lrcore.optim.table import OPTIMIZERS

    time.sleep(1.5)
    for name, declared in OPTIMIZERS.items():
        run(Experiment(optimizer=name, iterations=2, l1=0.01 if declared.takes_l1 else 0))
