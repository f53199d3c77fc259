"""The visitor's browser tab: its history, and its storage for what a link cannot hold.

Each run tells the tab its address and what to remember. The tab reports a Back or a Forward, and on meeting a new
visit, what it remembers of the last. static/tab.js is the other side.
"""

from contextlib import suppress
from dataclasses import replace
from weakref import WeakValueDictionary

import msgspec
import streamlit as st

from pages.ui.server import component, internals
from pages.ui.session.link import Query
from pages.ui.session.pages import page_at, url_path
from pages.ui.session.visit import MOST_EARLIER, Visit

# A visit lives as long as its session, which waits some minutes for a visitor who has gone.
visits: WeakValueDictionary[str, Visit] = WeakValueDictionary()


class Memory(msgspec.Struct):
    token: str = ""
    own: Query = {}
    untouched: bool = False
    earlier: list[Query] = []
    by_dataset: dict[str, Query] = {}
    lesson: str = ""
    lessons: dict[str, Query] = {}
    guesses: dict[str, str] = {}
    server: str = ""


class Address(msgspec.Struct):
    page: str
    query: Query


class Report(msgspec.Struct):
    to: str  # the token of the visit that it is meant for
    serial: int
    address: Address | None
    memory: Memory | None


def listen(visit: Visit) -> None:
    component.place("tab", key="tab-listener", on_report_change=lambda: None)
    hear(visit)


def hear(visit: Visit) -> None:
    """A fragment must call this too: a report that leaves together with one of its controls reruns only it."""
    heard = internals.session_value("tab-listener", {}).get("report")
    with suppress(msgspec.ValidationError):
        report = msgspec.convert(heard, Report)
        if report.to != visit.token or report.serial <= visit.heard:
            return
        if report.memory and not visit.heard:
            resume(visit, report.memory)
        if report.address:
            visit.land(page_at(report.address.page), report.address.query)
        visit.heard = report.serial


def answer(visit: Visit) -> None:
    query = visit.address()
    memory = Memory(
        visit.token,
        visit.query(),
        visit.untouched,
        visit.earlier,
        visit.by_dataset,
        visit.lesson,
        visit.lessons,
        visit.guesses,
        visit.sharing.address,
    )
    data = {"serial": visit.heard, "page": url_path(visit.page), "query": query, "memory": msgspec.to_builtins(memory)}
    component.place("tab", key="tab-answer", data=data)
    # Streamlit passes this on to a host that frames the app, and sends it back after a reconnection. On the first run
    # the tab's script is not there yet to keep it out of the history.
    if visit.answered:
        st.query_params.from_dict(query)
    visit.answered = True


def resume(visit: Visit, memory: Memory) -> None:
    """Bring back the work of this tab's last visit. The link that began the new one has the last word."""
    wanted = visit.query() if visit.linked else memory.own
    before = visits.get(memory.token)
    if before and not visit.files.upload:
        visit.files = replace(before.files, refusal=None)
    visit.earlier = [*visit.earlier, *memory.earlier][:MOST_EARLIER]
    visit.by_dataset = memory.by_dataset | visit.by_dataset
    visit.lesson = visit.lesson or memory.lesson
    visit.lessons = memory.lessons | visit.lessons
    visit.guesses = memory.guesses | visit.guesses
    visit.sharing.address = memory.server
    visit.open(wanted)
    visit.keep(memory.own, memory.untouched)
    if visit.is_on_screen(memory.own):
        visit.handed = visit.query() if memory.untouched else None
    if before and before.query() == visit.query():
        visit.look(what_if=before.view.what_if)
