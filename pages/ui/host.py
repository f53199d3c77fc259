"""Set the server process up for a room full of visitors, once."""

import gc
import socket
import threading
import time
from contextlib import suppress
from functools import cache

import streamlit as st
from starlette.formparsers import MultiPartParser
from threadpoolctl import threadpool_limits

from pages.ui import component

_ready = threading.Event()


def set_up() -> None:
    slot = st.empty()
    if not _ready.is_set():
        with slot:
            component.place(key="preload")  # the browser loads Plotly while the server loads its own libraries
        _configure()
        _ready.set()
        slot.empty()


@cache
def _configure() -> None:
    gc.disable()  # the libraries' objects live forever, so no collection need ever walk them
    try:
        from lrcore.model import threads
    finally:
        _send_without_delay()
        gc.freeze()
        gc.enable()
    # Each visitor has a thread already. One who took every core would slow all the others.
    threads.count = 1
    threadpool_limits(1)
    # Starlette would pass an upload above 1 MB through a temporary file. Streamlit bounds the size itself.
    MultiPartParser.spool_max_size = 2**40
    threading.Thread(target=_compile_the_rest, daemon=True).start()


def _send_without_delay() -> None:
    """Streamlit leaves Nagle's algorithm on, which holds the end of each answer back for 40 ms.

    It has no setting for this and does not hand out its socket. New connections inherit the listener's option.
    """
    for found in gc.get_objects():
        if type(found) is socket.socket:
            with suppress(OSError):  # closed, or not TCP
                found.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def _compile_the_rest() -> None:
    """The first screen compiles what it needs; the kernels behind later clicks follow while it is being read."""
    from lrcore import Experiment, run

    time.sleep(1.5)
    for optimizer in "sgd", "auto":
        run(Experiment(optimizer=optimizer, iterations=2, l1=0.01))
