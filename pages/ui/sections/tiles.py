"""Headline numbers, and short tables of them."""

import html

import pandas as pd
import streamlit as st


def markup(tiles: list[tuple[str, str, str]]) -> str:
    cells = (
        "<div><span>{}</span><strong>{}</strong><span>{}</span></div>".format(*map(html.escape, tile)) for tile in tiles
    )
    return f'<div class="tiles">{"".join(cells)}</div>'


def show(tiles: list[tuple[str, str, str]]) -> None:
    st.html(markup(tiles))


def table_markup(frame: pd.DataFrame) -> str:
    return f'<div class="table">{frame.to_html(index=False, border=0, escape=True)}</div>'


def table(frame: pd.DataFrame) -> None:
    """Plain HTML: st.dataframe would first load its grid, and st.table reads cells as Markdown."""
    st.html(table_markup(frame))
