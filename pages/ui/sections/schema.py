"""How each column of a visitor's file is read, and the lines that were set aside. All of it can be corrected."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

import pandas as pd
import streamlit as st

from lrcore.grammar import counted
from lrcore.reading.distinct import Distinct, spelled
from lrcore.reading.ledger import SetAside
from lrcore.reading.numbers import BOUND, PERCENT
from lrcore.reading.schema import MISSING, Field
from lrcore.reading.table import Table
from pages.ui.server.uploads import Upload
from pages.ui.session import own_data, state
from pages.ui.widgets import controls, tiles
from pages.ui.widgets.markdown import literal

MOST_LISTED = 20  # lines that were set aside
MOST_OFFERED = 100  # of a column's values
EXAMPLES = 6

# Each option's label, and the titles of its values.
_SWITCHES: dict[str, tuple[str, dict[Any, str]]] = {
    "kind": ("Kind", {"number": "Number", "date": "Date", "text": "Text"}),
    "decimal": ("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
    "percent": ("A percentage of 45 is", {"fraction": "0.45", "number": "45"}),
    "bounds": ("A bound such as 90+ is", {True: "90", False: "Missing"}),
    "day_first": ("Date order", {True: "Day, month", False: "Month, day"}),
    "year_first": ("The year comes", {False: "Last", True: "First"}),
    "match_case": ("AA and aa are", {False: "The same", True: "Different"}),
}


def show_set_aside(upload: Upload, table: Table) -> None:
    kept = upload.reading.keep
    listed = list(islice((line for line in table.set_aside if line.can_keep), MOST_LISTED + 1))
    if not (listed or kept):
        return
    st.subheader("Lines set aside", anchor=False)
    for line in listed[:MOST_LISTED]:
        _show_line(upload, line)
    if len(listed) > MOST_LISTED:
        st.caption(f"These are the first {MOST_LISTED}.")
    if kept:
        again = partial(own_data.answer, state.visit(), upload, {"keep": ()})
        controls.button(f"Undo putting {counted(len(kept), 'line')} back", again, icon=":material/undo:")


def _show_line(upload: Upload, line: SetAside) -> None:
    with controls.line(f"aside-{line.line}"):
        st.markdown(f"**Line {line.line:,}**, {literal(line.reason)}: {literal(line.text)}")
        keep = partial(own_data.answer, state.visit(), upload, {"keep": (*upload.reading.keep, line.line)})
        controls.button("Put it back", keep, key=f"keep-{line.line}")


def show_corrections(upload: Upload, table: Table) -> None:
    here, fields = state.visit(), list(table.schema.values())
    fold = st.expander("Correct how a column is read", key="corrections", on_change="rerun")
    if not fold.open:
        return
    with fold:
        with controls.row("column"):
            place = min(here.files.column, len(fields) - 1)
            choose = partial(setattr, here.files, "column")
            controls.select("Column", "column", range(len(fields)), place, choose, format_func=lambda k: fields[k].name)
            field = fields[place]

            def correct(**correction: Any) -> None:
                own_data.answer(here, upload, {"columns": {field.source: correction}})

            rename = state.bind(f"name-{place}", field.name, lambda name: correct(name=" ".join(name.split())))
            st.text_input("Name", field.name, max_chars=200, **rename)
        cells = upload.cache.get(("distinct", place), lambda: Distinct.of(table.cells[field.source]))
        with controls.row("switches"):
            for option in _switches(field, cells):
                _switch(field, option, correct)
        _missing_codes(field, cells, correct)
        if field.kind != "date":
            _merges(field, table.frame[field.name], correct)
        _examples(table, field)


def _switches(field: Field, cells: Distinct) -> list[str]:
    """Those that would change something in this column."""
    wanted = {
        "kind": True,
        "decimal": field.kind == "number" and (cells.matching("[.,]") & ~cells.typed).any(),
        "percent": field.kind == "number" and cells.matching(PERCENT).any(),
        "bounds": field.kind == "number" and cells.matching(BOUND).any(),
        "year_first": field.kind == "date" and cells.matching(r"^\d\d[-/.]\d\d?[-/.]\d\d($|\D)").any(),
        "day_first": field.kind == "date"
        and not field.year_first
        and cells.matching(r"^\d{1,2}[-/.] ?\d{1,2}[-/.]").any(),
        "match_case": field.kind == "text",
    }
    return [option for option, applies in wanted.items() if applies]


def _switch(field: Field, option: str, correct: Callable[..., None]) -> None:
    label, titles = _SWITCHES[option]
    value = getattr(field, option)
    controls.select(
        label,
        f"column-{option}",
        list(titles),
        value if value in titles else None,
        lambda new: correct(**{option: new}),
        format_func=titles.__getitem__,
        filter_mode=None,
        placeholder="Not shown by the file",
    )


def _missing_codes(field: Field, cells: Distinct, correct: Callable[..., None]) -> None:
    def found(codes: frozenset[str]) -> list[str]:
        return list(dict.fromkeys(cells.examples(cells.among(codes - {""}), MOST_OFFERED)))

    usual = found(MISSING) if field.kind == "text" else found(field.missing_codes - set(field.missing))
    chosen = list(dict.fromkeys([*found(field.missing_codes), *field.missing]))
    commonest = cells.texts.take((-cells.counts).argsort(kind="stable")[:MOST_OFFERED]).to_pylist()

    def choose(codes: list[str]) -> None:
        own = [code.strip() for code in codes if code.strip() and code not in usual]
        correct(missing=own, not_missing=[code for code in (*usual, *field.not_missing) if code not in codes])

    st.multiselect(
        "Values that mean missing",
        list(filter(None, dict.fromkeys([*chosen, *commonest]))),
        chosen,
        accept_new_options=True,
        placeholder="Only blanks. Choose or type a code",
        wrap=True,
        **state.bind("column-missing", chosen, choose),
    )


def _merges(field: Field, values: pd.Series, correct: Callable[..., None]) -> None:
    files = state.visit().files
    if field.kind == "text":
        levels = values.value_counts().index[:MOST_OFFERED].tolist()
        spelling = files.spelling if files.spelling in levels else None
        with controls.row("merge"):
            remember = partial(setattr, files, "spelling")
            controls.select("Merge the spelling", "spelling", levels, spelling, remember, placeholder="Choose one")
            others = [level for level in levels if level != spelling]

            def merge(meaning: str) -> None:
                correct(merge={spelling: meaning})

            controls.select("Into", "meaning", others, None, merge, placeholder="Choose one", disabled=not spelling)
    if field.merge:
        with controls.line("merged"):
            pairs = (f"{spelling} is read as {meaning}" for spelling, meaning in islice(field.merge.items(), EXAMPLES))
            st.caption(literal("; ".join(pairs) + "."))
            if _has_own_merges(field):
                controls.button("Undo my merges", partial(correct, merge={}))


def _has_own_merges(field: Field) -> bool:
    upload = state.visit().upload
    corrections: Any = upload and upload.table and upload.table.reading.get("columns", {})
    return bool(corrections and corrections.get(field.source, {}).get("merge"))


def _examples(table: Table, field: Field) -> None:
    cells = table.cells[field.source].iloc[:1000]
    rows = cells.drop_duplicates().index[:EXAMPLES]
    shown = pd.DataFrame({"In the file": cells[rows].astype(object), "Read as": table.frame[field.name][rows]})
    tiles.table(shown.astype(object).map(lambda cell: spelled(cell) if pd.notna(cell) else "(missing)"))
