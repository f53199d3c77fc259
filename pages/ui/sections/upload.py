"""Taking a visitor's table in. A file replaces the current data only once it has been read and prepared."""

from collections.abc import Callable
from typing import Any, cast

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from lrcore import DataError, Experiment, limits
from lrcore.data.table import Table
from lrcore.data.text import SEPARATORS
from lrcore.experiment import SETTINGS, UPLOAD
from pages.ui import compute, controls, state
from pages.ui.text import literal
from pages.ui.uploads import Upload

_OPTIONS: dict[str, tuple[str, dict[Any, str]]] = {
    "header": ("First row", {True: "Column names", False: "Data"}),
    "separator": ("Separator", {mark: name.capitalize() for mark, name in SEPARATORS.items()}),
    "decimal": ("1,234 means", {".": "1234", ",": "1.234"}),
    "day_first": ("01/02/2024 means", {True: "1 February", False: "January 2"}),
    "encoding": (
        "Encoding",
        {name: name for name in ("utf-8", "utf-16", "gb18030", "cp1252", "cp1250", "cp1251", "big5", "cp932", "cp949")},
    ),
}


def file_box(label: str, key: str, receive: Callable[[str, bytes], None]) -> None:
    """Hands the file to `receive` and empties itself, so that Streamlit keeps no copy."""
    view = state.visit().view
    own_key = f"{key}-{view.get(f'{key}-files', 0)}"

    def received() -> None:
        if (file := state.widget_value(own_key)) and (context := get_script_run_ctx()):
            view[f"{key}-files"] = view.get(f"{key}-files", 0) + 1
            cast(MemoryUploadedFileManager, context.uploaded_file_mgr).remove_file(context.session_id, file.file_id)
            receive(file.name, file.getvalue())

    st.file_uploader(label, key=own_key, on_change=received, max_upload_size=limits.FILE_MB)


def take_in() -> None:
    file_box(
        "A table: CSV, TSV, text, xlsx, xls, ods or Parquet", "table", lambda name, data: offer(Upload(name, data))
    )
    fold = st.expander("Or paste it", key="paste", on_change="rerun")
    if fold.open:
        with fold.form("pasted", border=False):
            st.text_area("Cells copied from a spreadsheet, or delimited text", key="pasted-text", height=140)
            st.form_submit_button(
                "Use this table",
                on_click=lambda: offer(Upload("pasted.txt", state.widget_value("pasted-text").encode())),
            )
    if refused := state.visit().refused:
        st.error(literal(f"{refused.name}: {refused.error} Your previous data and settings stay."))
        with controls.row("refused"):
            if refused.table and refused.table.frame.shape[1] > 1:
                target = state.bind("refused-target", refused.settings.get("target"), lambda name: offer(refused, name))
                st.selectbox("Try another target", list(refused.table.frame), placeholder="Choose a column", **target)
            if refused.data:
                reading_options(refused, "refused")


def ask_again() -> None:
    st.info("This link uses a table of your own. It holds the settings, but not the data: add the file to go on.")
    take_in()
    st.button("Use a built-in dataset instead", on_click=state.change, kwargs={"dataset": "penguins"})


def offer(upload: Upload, target: str = "") -> None:
    here = state.visit()
    here.refused = None
    try:
        new = _experiment_for(upload, upload.table or upload.read(), target)
        upload.dataset(new.preparation)
    except DataError as error:
        upload.error, upload.settings, here.refused = str(error), {"target": target or None}, upload
        return
    upload.settings, here.upload, here.job, here.last_good = {}, upload, None, None
    here.view.pop("threshold", None)
    state.adopt(new)


def _experiment_for(upload: Upload, table: Table, target: str) -> Experiment:
    here, old = state.visit(), state.experiment()
    if here.awaits_file and not target:
        return state.with_names(old, table)
    same_file = old.source.dataset == UPLOAD and here.upload and here.upload.data is upload.data
    if same_file and target == old.preparation.target and table.frame.columns.equals(compute.table(old).frame.columns):
        return old  # only read in another way, so the roles that were chosen still hold
    fresh = {name: SETTINGS[name].default for name in (*state.TIED_TO_TABLE, "degree")}
    return old.replace(**fresh | {"dataset": UPLOAD, "target": target if target in table.frame else ""})


def reading_options(upload: Upload, prefix: str) -> None:
    """What was assumed in reading the file, to be switched."""
    reading = (
        upload.table.reading if upload.table else {"separator": None, "encoding": None, "header": None}
    ) | upload.options
    sheets = {name: name for name in upload.table.sheets} if upload.table else {}
    target = state.experiment().preparation.target

    def chooser(option: str) -> Callable[[Any], None]:
        # Another sheet is another table, for which the other choices may not hold.
        kept = {} if option == "sheet" else upload.options
        return lambda value: offer(Upload(upload.name, upload.data, kept | {option: value}), target)

    for option, (label, choices) in ({"sheet": ("Sheet", sheets)} | _OPTIONS).items():
        if option in reading and len(choices) > 1:
            value = reading[option]
            names = choices if value is None else {value: str(value)} | choices
            st.selectbox(
                label,
                list(names),
                format_func=names.__getitem__,
                placeholder="Automatic",
                **state.bind(f"{prefix}-{option}", value, chooser(option)),
            )
