"""An app that calls each function of `internals` on a real server, and says what came of it."""

import os
import socket
import tempfile
import time
import weakref
from contextlib import suppress
from pathlib import Path

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.ui.server import internals

NOTES = Path(os.environ["NOTES"])


class Belongings:
    """Stands for all that a visitor holds."""


@st.cache_resource
def first_runtime():
    internals.LOOK_EVERY = 0.2
    internals.keep_uploads_off_the_disk()
    internals.send_without_delay()
    rollover = tempfile.SpooledTemporaryFile.rollover

    def noted_rollover(file):
        (NOTES / "on-disk").touch()
        rollover(file)

    tempfile.SpooledTemporaryFile.rollover = noted_rollover
    return internals.runtime()


def delays():
    """For each of this process's own TCP sockets, whether Nagle's algorithm is on."""
    found = []
    for descriptor in os.listdir("/dev/fd"):
        with suppress(OSError), socket.fromfd(int(descriptor), socket.AF_INET, socket.SOCK_STREAM) as duplicate:
            found.append(not duplicate.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY))
    return found


def forget():
    context, file = get_script_run_ctx(), internals.session_value("file")
    before = context.uploaded_file_mgr.get_files(context.session_id, [file.file_id])
    internals.forget_file(file.file_id)
    after = context.uploaded_file_mgr.get_files(context.session_id, [file.file_id])
    st.session_state["copies"] = f"{len(before)} then {len(after)}"


def hold():
    (NOTES / "holding").touch()
    while not (NOTES / "let-go").exists():
        time.sleep(0.02)
    internals.session_value("typed")
    (NOTES / "finished").touch()


st.text(f"same runtime: {first_runtime() is internals.runtime()}")
if "belongings" not in st.session_state:
    st.session_state["belongings"] = Belongings()
    weakref.finalize(st.session_state["belongings"], (NOTES / f"freed-{st.query_params.get('name')}").touch)
    internals.empty_on_departure()


@st.fragment
def holder(belongings):
    st.button("Holds on", on_click=lambda: belongings)


holder(st.session_state["belongings"])
st.text_input("Type", key="typed")
st.text(f"typed: {internals.session_value('typed')}, absent: {internals.session_value('absent', 'default')}")
st.file_uploader("File", key="file", on_change=forget)
st.text(f"copies: {st.session_state.get('copies')}")
st.button("Hold", on_click=hold)
if st.button("Sockets"):
    st.text(f"listener and connection: {len(delays()) >= 2}, delayed: {sum(delays())}")

internals.RECENT_WIDGETS = 2
internals.forget_old_widgets()
st.session_state["runs"] = runs = st.session_state.get("runs", 0) + 1
for place in range(5):
    st.checkbox("Short-lived", key=f"short-{runs}-{place}")
st.button("Once more")
known = internals._context().session_state._state._new_widget_state.widget_metadata
st.text(f"run {runs} knows {sum('short-' in widget for widget in known)}")
