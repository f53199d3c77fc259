"""A link and a QR code for what is on the screen."""

import html
import ipaddress
import re
from collections.abc import Callable
from functools import partial
from urllib.parse import urlencode, urlsplit

import segno
import streamlit as st

from lrcore.display.settings import CONTROLS
from pages.ui.server import component
from pages.ui.session import state
from pages.ui.session.link import forms_of, in_form
from pages.ui.session.pages import NAME, PAGES, url_path
from pages.ui.widgets import controls

_NAME = re.compile(r"([\w-]+\.)*[^\W\d][\w-]*")  # its last part is no number
_FORMS = {"page": "The whole page", "presenter": "Large type, for a projector", "player": "Only the player, to embed"}


def button(updates: int | None = None, download: Callable[[], None] | None = None) -> None:
    """A page that plays a run gives the number of its `updates`. `download` draws a button beneath the choices."""
    sharing = state.visit().sharing
    controls.button("Share", partial(setattr, sharing, "is_open", True), key="share", icon=":material/qr_code_2:")
    if sharing.is_open:
        dialog = st.dialog("Share", width="medium", on_dismiss=partial(setattr, sharing, "is_open", False))
        dialog(_dialog)(updates, download)


def server_address(typed: str) -> str | None:
    """The address as the start of a link, however it was typed or pasted. None if it is no web address."""
    typed = typed.strip()
    try:
        parts = urlsplit(typed if "://" in typed else f"http://{typed}")
        _ = parts.port  # raises if it is out of range
        if not _NAME.fullmatch(parts.hostname or ""):
            ipaddress.ip_address(parts.hostname or "")
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or parts.username or " " in parts.path:
        return None
    base, _, last = parts.path.rstrip("/").rpartition("/")
    path = base if last in PAGES else parts.path.rstrip("/")
    return f"{parts.scheme}://{parts.netloc}{path}"


def _dialog(updates: int | None, download: Callable[[], None] | None) -> None:
    here = state.visit()
    left, right = st.columns(2, gap="medium")
    with left:
        server = _choose_server()
        form = _choose_form()
        query = in_form(here.content(), form)
        if updates is not None:
            query = query | {"step": _choose_start(updates)}
        if form == "player":
            query = query | {"controls": "", "more": "", "embed": "true"}  # Community Cloud allows a frame only with it
        elif here.page != "lessons":
            query = query | {"controls": _choose_controls()}
        query = {name: text for name, text in query.items() if text}
        if here.upload and here.page != "lessons":
            st.caption("The link holds your settings, but nothing from your file.")
        if download:
            download()
    with right:
        if not server:
            st.error("That is not a web address. It should look like 192.168.1.20:8501, or be left empty.")
            return
        link = f"{server}/{url_path(here.page)}?{urlencode(query, safe=',:')}"
        beside = {"frame": _iframe(link)} if form == "player" else {"code": _qr_code(link)}
        component.place("share", key="share-link", data={"link": link} | beside)


def _iframe(link: str) -> str:
    return f'<iframe src="{html.escape(link)}" title="{NAME}" width="100%" height="600" style="border: 0"></iframe>'


def _qr_code(link: str) -> str:
    try:
        return segno.make(link, micro=False, error="l").png_data_uri(scale=4)
    except segno.DataOverflowError:
        st.caption("This link is too long for a QR code.")
        return ""


def _choose_form() -> str:
    here = state.visit()
    forms = [form for form in forms_of(here.page) if not (form == "player" and here.upload)]  # a link holds no file
    form = here.sharing.form if here.sharing.form in forms else "page"
    st.radio(
        "Open as",
        forms,
        forms.index(form),
        format_func=_FORMS.__getitem__,
        **state.bind("share-form", form, partial(setattr, here.sharing, "form")),
    )
    return form


def _choose_server() -> str | None:
    sharing = state.visit().sharing
    home = server_address(st.context.url or "localhost:8501")
    st.text_input(
        "Address of this server",
        sharing.address,
        placeholder=home,
        help="The address at which the others reach it.",
        **state.bind("share-address", sharing.address, partial(setattr, sharing, "address")),
    )
    server = server_address(sharing.address) if sharing.address.strip() else home
    if server and urlsplit(server).hostname in ("localhost", "127.0.0.1", "0.0.0.0", "::1", "::"):
        st.caption("Other devices cannot reach this address: type the Network URL that the server printed.")
    return server


def _choose_start(updates: int) -> str:
    here = state.visit()
    sharing = here.sharing
    if sharing.step_of != here.experiment:
        sharing.step, sharing.step_of = None, here.experiment
    step = None if sharing.step is None else min(sharing.step, updates)
    st.number_input(
        "Open paused at update",
        0,
        updates,
        step,
        placeholder="Play from the start",
        **state.bind("share-step", step, partial(setattr, sharing, "step")),
    )
    return "" if step is None else str(step)


def _choose_controls() -> str:
    here = state.visit()
    sharing = here.sharing
    usable = [name for name in CONTROLS if controls.applies(name, here.experiment)]
    wanted = here.view.controls if sharing.controls is None else sharing.controls
    chosen = [name for name in wanted if name in usable]
    st.multiselect(
        "Show only these controls",
        usable,
        chosen,
        format_func=lambda name: CONTROLS[name].label,
        placeholder="All",
        wrap=True,
        **state.bind("share-controls", chosen, lambda names: setattr(sharing, "controls", tuple(names))),
    )
    return ",".join(chosen)
