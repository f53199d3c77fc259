"""Set the server process up for a room full of visitors, once."""

import gc
import threading
import time
from functools import cache

from starlette.formparsers import MultiPartParser
from threadpoolctl import threadpool_limits

from lrcore import Experiment, run
from lrcore.model import threads


@cache
def set_up() -> None:
    # Each visitor has a thread already. One who took every core would slow all the others.
    threads.count = 1
    threadpool_limits(1)
    # Starlette would pass an upload above 1 MB through a temporary file. Streamlit bounds the size itself.
    MultiPartParser.spool_max_size = 2**40
    gc.freeze()  # the libraries' objects live forever, so collections need not walk them
    threading.Thread(target=_compile_the_rest, daemon=True).start()


def _compile_the_rest() -> None:
    """The first screen compiles what it needs; the kernels behind later clicks follow while it is being read."""
    time.sleep(2)
    for optimizer in "sgd", "auto":
        run(Experiment(optimizer=optimizer, iterations=2, l1=0.01))
