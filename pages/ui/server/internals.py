"""All that reaches past Streamlit's public API from Python. tests/browser/test_internals.py tries each function.

It imports nothing slow, because it is needed before lrcore has loaded.
"""

import gc
import selectors
import socket
from contextlib import suppress
from typing import Any

from starlette.formparsers import MultiPartParser
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

LOOK_EVERY = 10.0  # seconds between two looks at whether a visitor has gone
RECENT_WIDGETS = 100  # stay known after they have left the page, since a late answer may name one


def session_value(key: str, default: Any = None) -> Any:
    """`st.session_state.get`, except that a newer rerun cannot interrupt it and leave a callback half done."""
    with suppress(KeyError):
        return _context().session_state._state[key]
    return default


def forget_file(file_id: str) -> None:
    """Streamlit would keep its own copy of an uploaded file for as long as the session lasts."""
    context = _context()
    context.uploaded_file_mgr.remove_file(context.session_id, file_id)


def forget_old_widgets() -> None:
    """Streamlit keeps the callback and the key of every widget that a session ever had, and ours get fresh keys."""
    state = _context().session_state._state
    known, keys = state._new_widget_state.widget_metadata, state._key_id_mapper
    for widget in list(known)[:-RECENT_WIDGETS]:
        if widget not in state._old_state and widget not in state._new_widget_state.states:
            with suppress(KeyError):  # it has no key, or a run that is being replaced has just forgotten it too
                del known[widget]
                if keys.get_id_from_key(key := keys.get_key_from_id(widget)) == widget:
                    keys.delete(key)


def keep_uploads_off_the_disk() -> None:
    """Starlette would pass an upload above 1 MB through a temporary file. Streamlit bounds the size itself."""
    MultiPartParser.spool_max_size = 2**40


def send_without_delay() -> None:
    """Turn off Nagle's algorithm, which holds the end of each answer back for 40 ms.

    asyncio does so itself only for a socket made with `proto=IPPROTO_TCP`, and Streamlit makes its listener without.
    The event loop knows the listener and the open connections. Later ones inherit the listener's option.
    """
    loop = Runtime.instance()._get_async_objs().eventloop
    selector = getattr(loop, "_selector", None)
    if not isinstance(selector, selectors.BaseSelector):
        return  # uvloop needs no help, Windows' loop keeps no such list, and AppTest has no loop

    def set_on_each_socket() -> None:
        for watched in selector.get_map().values():
            # `fromfd` makes a duplicate, so closing it closes nothing. The loop's wake-up socket is not TCP.
            with suppress(OSError), socket.fromfd(watched.fd, socket.AF_INET, socket.SOCK_STREAM) as duplicate:
                duplicate.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    loop.call_soon_threadsafe(set_on_each_socket)


def empty_on_departure() -> None:
    """Empty the current session as soon as its visitor can no longer reconnect to it.

    Streamlit drops such a session only when another one disconnects, and then leaves it to the garbage collector.
    """
    sessions = getattr(Runtime.instance(), "_session_mgr", None)
    if not (found := sessions and sessions.get_session_info(_context().session_id)):
        return  # under AppTest there is no server
    session = found.session

    def look() -> None:
        if sessions.get_session_info(session.id):
            session._event_loop.call_later(LOOK_EVERY, look)
            return
        session.shutdown()
        session.session_state.clear()
        session.session_state._new_widget_state.widget_metadata.clear()  # callbacks hold their page's variables
        session._fragment_storage.clear()
        session.flush_browser_queue()
        gc.collect()

    session._event_loop.call_soon_threadsafe(look)


def runtime() -> object:
    """The server that runs this script. Under AppTest each run has a new one."""
    return Runtime.instance()


def _context() -> Any:
    return get_script_run_ctx()
