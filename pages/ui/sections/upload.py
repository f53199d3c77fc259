"""The boxes that take a visitor's table in, and the switches for how it is read."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from lrcore import AmbiguityError, DataError, limits
from lrcore.data.counting import CountsError, largest_share
from lrcore.reading.table import Table
from pages.ui.sections import questions
from pages.ui.server import internals
from pages.ui.server.reading import OPTIONS, Reading
from pages.ui.server.uploads import Upload
from pages.ui.session import own_data, state
from pages.ui.widgets import controls
from pages.ui.widgets.markdown import literal

PASTED = "pasted.txt"  # the name of a table that came without a file

# Each option's label, and the titles of those values that do not go by their own name.
_LABELS = {
    "header": ("First row", {"true": "Column names", "false": "Data"}),
    "separator": ("Separator", {name: name.capitalize() for name in OPTIONS["separator"]}),
    "quotes": ("Quotes", {"true": "Enclose a cell", "false": "Are part of the text"}),
    "decimal": ("Decimal mark", {"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"}),
    "day_first": ("01/02/2024 means", {"true": "1 February", "false": "January 2"}),
    "encoding": ("Encoding", {}),
}


def file_box(label: str, name: str, receive: Callable[[str, bytes], None]) -> None:
    """Hands the file to `receive` and empties itself, so that Streamlit keeps no copy."""
    key = state.key(name)

    def received() -> None:
        if file := internals.session_value(key):
            state.key(name, fresh=True)
            internals.forget_file(file.file_id)
            receive(file.name, file.getvalue())

    st.file_uploader(label, key=key, on_change=received, max_upload_size=limits.FILE_MB)


def take_in() -> None:
    here = state.visit()
    file_box("A table: CSV, TSV, text, xlsx, xls, ods or Parquet", "table", partial(own_data.receive, here))
    fold = st.expander("Or paste it", key="paste", on_change="rerun")
    if fold.open:
        with fold.form("pasted", border=False):
            st.text_area("Cells copied from a spreadsheet, or delimited text", key="pasted-text", height=140)
            st.form_submit_button(
                "Use this table",
                on_click=lambda: own_data.receive(here, PASTED, internals.session_value("pasted-text").encode()),
            )
    if here.files.refusal and not _is_a_correction():
        _explain_refusal(*here.files.refusal)


def explain_a_refused_correction() -> None:
    """Beside the controls that asked for it, since the top of the page is then out of sight."""
    if (refusal := state.visit().files.refusal) and _is_a_correction():
        _explain_refusal(*refusal)


def _is_a_correction() -> bool:
    here = state.visit()
    if not (here.files.refusal and here.upload):
        return False
    other = here.files.refusal.upload
    return other.data is here.upload.data and other.reading.columns != here.upload.reading.columns


def _explain_refusal(upload: Upload, error: DataError, target: str) -> None:
    here = state.visit()
    if isinstance(error, AmbiguityError):
        st.warning(literal(f"{upload.name} needs an answer before it can be used. Until then, nothing changes."))
        is_about_counts = isinstance(error, CountsError)
        answer = own_data.answer_about_counts if is_about_counts else own_data.answer
        questions.ask(error.questions, lambda options: answer(here, upload, options, target))
        if is_about_counts or not upload.table:
            return
    else:
        st.error(literal(f"{upload.name}: {error} Your previous data and settings stay."))
    if _is_a_correction():
        return
    with controls.row("refused"):
        if upload.table and upload.table.frame.shape[1] > 1:
            controls.select(
                "Try another target",
                "refused-target",
                list(upload.table.frame),
                target or None,
                partial(own_data.offer, here, upload),
                placeholder="Choose a column",
            )
            _offer_totals(upload, upload.table, target)
        if upload.data:
            reading_options(upload, "refused")
        if upload.data and upload.reading != Reading():
            controls.button("Read it afresh", lambda: own_data.offer(here, Upload(upload.name, upload.data)))


def _offer_totals(upload: Upload, table: Table, target: str) -> None:
    """A target that was refused as continuous may be a number of events."""
    if totals := [name for name in table.frame if largest_share(table, target, name)]:
        controls.select(
            "Or it counts events, out of",
            "refused-total",
            totals,
            None,
            lambda total: own_data.answer_about_counts(state.visit(), upload, {"out_of": total}, target),
            placeholder="Choose a column",
        )


def ask_again() -> None:
    with st.container(key="ask-again"):
        st.info("This link uses a table of your own. It holds the settings, but not the data: add the file to go on.")
        take_in()
        controls.button("Use a built-in dataset instead", partial(state.visit().change, dataset="penguins"))


def reading_options(upload: Upload, prefix: str) -> None:
    """What was assumed in reading the file, to be switched."""
    reread = partial(own_data.reread, state.visit(), upload)
    applied: dict[str, Any] = dict.fromkeys(("separator", "encoding", "header"))
    if upload.grid:
        applied, sheets = upload.grid.reading, upload.grid.sheets
        if len(sheets) > 1:
            sheet = applied["sheet"]
            controls.select("Sheet", f"{prefix}-sheet", sheets, sheet, lambda new: reread(sheet=sheets.index(new) + 1))
    for option in OPTIONS:
        if option in applied or getattr(upload.reading, option):
            value = getattr(upload.reading, option) or _name(option, applied[option])
            _option(f"{prefix}-{option}", option, value, reread)


def _name(option: str, value: object) -> str | None:
    """An option's value as a link has it. A detected encoding may be one that is not on offer."""
    names = {value: name for name, value in OPTIONS[option].items()}
    return None if value is None else names.get(value, str(value))


def _option(key: str, option: str, value: str | None, reread: Callable[..., None]) -> None:
    names, (label, titles) = list(OPTIONS[option]), _LABELS[option]
    if value and value not in names:
        names.insert(0, value)
    controls.select(
        label,
        key,
        names,
        value,
        lambda new: reread(**{option: new}),
        format_func=lambda name: titles.get(name, name),
        placeholder="Automatic",
    )
