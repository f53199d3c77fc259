"""Headline numbers."""

import html

import streamlit as st


def markup(tiles: list[tuple[str, str, str]]) -> str:
    cells = (
        "<div><span>{}</span><strong>{}</strong><span>{}</span></div>".format(*map(html.escape, tile)) for tile in tiles
    )
    return f'<div class="tiles">{"".join(cells)}</div>'


def show(tiles: list[tuple[str, str, str]]) -> None:
    st.html(markup(tiles))
