"""A link and a QR code for what is on the screen."""

from urllib.parse import urlencode, urlsplit

import segno
import streamlit as st

from lrcore.experiment import UPLOAD
from pages.ui import controls, state
from pages.ui.labels import CONTROLS


def button(page: str = "") -> None:
    panel = st.popover("Share", icon=":material/qr_code_2:", key="share", on_change="rerun")
    if panel.open:
        with panel:
            _panel(page)


def _panel(page: str) -> None:
    here, query = state.visit(), state.link()
    home = (st.context.url or "http://localhost:8501").rstrip("/").removesuffix(f"/{page}")
    address = st.text_input(
        "Address of this server", help="The address at which the others reach it.", **state.remembered("address", home)
    )
    if urlsplit(home).hostname in ("localhost", "127.0.0.1") and address == home:
        st.caption("Other devices cannot reach localhost: type the Network URL that the server printed.")
    if not page:
        step = st.number_input(
            "Open paused at update", 0, 10**11, None, placeholder="Play from the start", key="share-step"
        )
        usable = [name for name in CONTROLS if name != "impute" and controls.applies(name, here.experiment)]
        chosen = st.multiselect(
            "Show only these controls",
            usable,
            format_func=lambda name: CONTROLS[name].label,
            placeholder="All",
            key="share-controls",
        )
        query = {
            name: value
            for name, value in (
                query | {"step": "" if step is None else str(step), "controls": ",".join(chosen)}
            ).items()
            if value
        }
    link = f"{address.strip().rstrip('/')}/{page}?{urlencode(query, safe=',:')}"
    st.code(link, language=None, wrap_lines=True)
    if here.experiment.source.dataset == UPLOAD:
        st.caption("The link holds your settings, but nothing from your file.")
    try:
        code = segno.make(link, micro=False, error="l").png_data_uri(scale=8)
    except segno.DataOverflowError:
        st.caption("This link is too long for a QR code.")
    else:
        st.html(
            f'<img src="{code}" alt="QR code of the link" style="width: min(100%, 22rem); image-rendering: pixelated">'
        )
