"""CSV that Excel opens rightly, and in which no text becomes a formula."""

import pandas as pd

from lrcore.reading.layout import unique_names

_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"


def to_csv(frame: pd.DataFrame) -> bytes:
    """The byte order mark tells Excel that the text is UTF-8, and a leading apostrophe that a cell is text."""
    safe = pd.DataFrame({place: _as_text(frame.iloc[:, place]) for place in range(frame.shape[1])})
    header = _as_text(pd.Series(list(map(str, frame.columns)))).tolist()
    return safe.to_csv(index=False, header=header, lineterminator="\r\n").encode("utf-8-sig")


def beside(rows: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """The rows as they came, with their predictions in new columns."""
    names = unique_names([*map(str, rows.columns), *predictions.columns], [])
    return pd.concat([rows, predictions], axis=1).set_axis(names, axis=1)


def _as_text(column: pd.Series) -> pd.Series:
    return column if column.dtype.kind in "iufbM" else column.astype("str").str.replace(_FORMULA, r"'\1", regex=True)
