"""Headline numbers, and short tables of them."""

import pandas as pd
import streamlit as st

from lrcore.display import markup


def show(tiles: list[tuple[str, str, str]]) -> None:
    st.html(markup.tiles(tiles))


def table(frame: pd.DataFrame) -> None:
    """Plain HTML: st.dataframe would first load its grid, and st.table reads cells as Markdown."""
    st.html(markup.table(frame))
