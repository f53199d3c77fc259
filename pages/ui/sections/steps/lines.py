"""The lines of one update, typeset."""

import inspect
import textwrap
from collections.abc import Callable
from functools import cache, partial
from html import escape
from itertools import count
from typing import Any

import streamlit as st

from lrcore.display import markup
from lrcore.display.steps.lines import Line, Walk
from lrcore.optim.replay import RuleStep
from pages.ui.session import state
from pages.ui.widgets import controls
from pages.ui.widgets.markdown import literal


def show(walk: Walk, groups: dict[str, list[Line]]) -> None:
    numbers = count(1)
    for title, lines in groups.items():
        st.subheader(title, anchor=False)
        if title == "Predict" and not walk.softmax:
            zero, one = map(literal, walk.run.dataset.class_names)
            st.markdown(f"Class 1 means **{one}**, and class 0 means **{zero}**.")
        if title == "Measure the error" and walk.softmax:
            name = literal(walk.run.dataset.class_names[walk.k])
            st.markdown(f"From the gradient on, the numbers are those of one class $k$: **{name}**.")
        if title == "Learn" and isinstance(walk.update.step, RuleStep) and _uses_t(lines):
            st.markdown(f"$t$ counts the updates before this one, so here $t = {walk.update.done}$.")
        for line in lines:
            with st.container(key=f"line-{line.name}", gap="xsmall"):
                _show(next(numbers), line, line.name == walk.opened)


def _uses_t(lines: list[Line]) -> bool:
    return any(line.name == "rate" or "t + 1" in line.formula for line in lines)


def _show(number: int, line: Line, opened: bool) -> None:
    words = f"**{number}. {line.title}**&ensp;${line.formula}$\n\n{line.meaning}\n\n{_source(line.source)}"
    st.markdown(words, unsafe_allow_html=True)  # all ours: the data's names go through st.html, escaped
    st.html(markup.sums(line.sums) if line.table is None else markup.table(line.table))
    if line.shortened:
        toggle = partial(state.visit().look, opened="" if opened else line.name)
        controls.button("Show fewer" if opened else "Show all", toggle, key=f"open-{line.name}", type="tertiary")


@cache
def _source(functions: tuple[Callable[..., Any], ...]) -> str:
    parts = []
    for function in functions:
        code = textwrap.dedent(inspect.getsource(function))
        parts.append(f"# {function.__module__.replace('.', '/')}.py\n{code}")
    code = escape("\n".join(parts)).replace("\n", "&#10;")  # an empty line would end the HTML, in Markdown
    return f'<details><summary>Source</summary><div class="source">{code}</div></details>'
