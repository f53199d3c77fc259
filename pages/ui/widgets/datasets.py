"""The dataset menu's groups and questions.

Streamlit's list holds one line of text for a choice, so a style sheet writes these around the titles.
"""

from functools import cache

import streamlit as st

from lrcore.data.builtin import ABOUT, GROUPS

NAMES = tuple(name for group in GROUPS.values() for name in group)


def describe_the_choices() -> None:
    st.html(_style())


@cache
def _style() -> str:
    def rule(name: str, side: str, text: str) -> str:
        choice = f'[role="listbox"][aria-label="Dataset"] > [data-key="{NAMES.index(name)}"]'
        return f'{choice}{side} {{ content: "{text}" / ""; }}'  # after the slash: a choice's name stays its title

    headings = [rule(group[0], "::before", title) for title, group in GROUPS.items()]
    questions = [rule(name, " > div::after", ABOUT[name].question) for name in NAMES]
    return f"<style>{''.join(headings + questions)}</style>"
